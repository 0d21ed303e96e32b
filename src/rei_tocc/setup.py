from setuptools import find_packages, setup

setup(
    name="rei_tocc",
    version="0.1.0",
    packages=find_packages(),
    package_data={
        "": ["py.typed", "data/*"],
        "rei_tocc.lang": ["*/*.*"],
        "rei_tocc.model": ["*.*"],
    },
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/rei_tocc"]),
        ("share/rei_tocc", ["package.xml"]),
        ("share/rei_tocc/launch", ["launch/assistant.launch.py"]),
        ("share/rei_tocc/config", ["config/assistant.yaml"]),
    ],
    entry_points={
        "console_scripts": [
            "memory_node = rei_tocc.ros.memory_node:main",
            "tocc_node = rei_tocc.ros.tocc_node:main",
        ],
        "rei.commands": [
            "doctor = rei_tocc.cli.doctor:add_command",
            "replay = rei_tocc.cli.replay:add_command",
            "resolve = rei_tocc.cli.resolve:add_command",
            "serve = rei_tocc.cli.serve:add_command",
        ],
    },
)
