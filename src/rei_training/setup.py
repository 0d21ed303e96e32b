from setuptools import find_packages, setup

setup(
    name="rei_training",
    version="0.1.0",
    packages=find_packages(),
    package_data={"": ["py.typed", "*.toml", "labels/*", "text/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/rei_training"]),
        ("share/rei_training", ["package.xml"]),
    ],
)
