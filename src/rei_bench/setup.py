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
        "console_scripts": ["bench_node = rei_bench.ros.node:main", "rei = rei_bench.cli:main"]
    },
)
