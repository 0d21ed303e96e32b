from setuptools import find_packages, setup

setup(
    name="rei_data",
    version="0.1.0",
    packages=find_packages(),
    package_data={"": ["py.typed", "data/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/rei_data"]),
        ("share/rei_data", ["package.xml"]),
    ],
    entry_points={
        "rei.commands": [
            "data = rei_data.cli.data:add_command",
            "generate = rei_data.cli.generate:add_command",
        ]
    },
)
