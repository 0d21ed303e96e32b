# A sweep that repeats Table 3 of the REI-Bench paper on a small scale. It plays SayCan with six
# methods at three levels of vagueness, under the paper's protocol.
# Copy this file next to your REI-Bench checkout and run: rei sweep table-3.yaml --workers 1
# For the whole table, delete `limit` and set `model` to the paper's own,
# meta-llama/Llama-3.1-8B-Instruct.
dataset: REI-Bench
protocol: paper
planner: saycan
methods: [none, no-context, ap, cot, icl, tocc]
model: HuggingFaceTB/SmolLM2-360M-Instruct
conditions: [standard-explicit, standard-mixed, standard-implicit]
limit: 18
max_seconds: 1500
cache: cache
