from setuptools import find_packages, setup

setup(
    name="rei_planner",
    version="0.1.0",
    packages=find_packages(),
    package_data={"": ["py.typed", "data/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/rei_planner"]),
        ("share/rei_planner", ["package.xml"]),
    ],
    entry_points={"console_scripts": ["planner_node = rei_planner.ros.node:main"]},
)
