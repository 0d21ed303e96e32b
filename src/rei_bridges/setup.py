from setuptools import find_packages, setup

setup(
    name="rei_bridges",
    version="0.1.0",
    packages=find_packages(),
    package_data={"": ["py.typed"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/rei_bridges"]),
        ("share/rei_bridges", ["package.xml"]),
    ],
    entry_points={
        "console_scripts": [
            "detections_node = rei_bridges.ros.detections_node:main",
            "hri_node = rei_bridges.ros.hri_node:main",
        ]
    },
)
