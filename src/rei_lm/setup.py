from setuptools import find_packages, setup

setup(
    name="rei_lm",
    version="0.1.0",
    packages=find_packages(),
    package_data={"": ["py.typed", "data/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/rei_lm"]),
        ("share/rei_lm", ["package.xml"]),
    ],
    entry_points={"console_scripts": ["model_node = rei_lm.ros.node:main"]},
)
