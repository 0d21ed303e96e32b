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
    # No setup.cfg moves it to lib/, so it lands in bin/, which colcon's setup.bash puts on PATH.
    entry_points={"console_scripts": ["rei = rei_core.cli:main"]},
)
