from setuptools import find_packages, setup

setup(
    name="rei_bench",
    version="0.1.0",
    packages=find_packages(),
    package_data={"": ["py.typed", "data/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/rei_bench"]),
        ("share/rei_bench", ["package.xml"]),
        ("share/rei_bench/launch", ["launch/eval.launch.py"]),
    ],
    entry_points={
        "console_scripts": ["bench_node = rei_bench.ros.node:main", "rei = rei_bench.cli:main"],
        "rei.checks": ["bench = rei_bench.doctor:examine"],
        "rei.task_solvers": ["embedded = rei_bench.dry_run:DryRun"],
        "rei.commands": [
            "chat = rei_bench.cli.chat:add_command",
            "compare = rei_bench.cli.analysis:add_compare",
            "eval = rei_bench.cli.runs:add_eval",
            "report = rei_bench.cli.analysis:add_report",
            "sheet = rei_bench.cli.sheet:add_sheet",
            "sweep = rei_bench.cli.runs:add_sweep",
        ],
    },
)
