from setuptools import find_packages, setup

setup(
    name="rei_core",
    version="0.1.0",
    packages=find_packages(),
    package_data={"": ["py.typed", "data/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/rei_core"]),
        ("share/rei_core", ["package.xml"]),
    ],
)
