"""A grid of runs, as shards on Dask workers. docs/sweeps.md describes it."""
