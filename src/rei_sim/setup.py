from setuptools import find_packages, setup

setup(
    name="rei_sim",
    version="0.1.0",
    packages=find_packages(),
    package_data={"": ["py.typed", "data/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/rei_sim"]),
        ("share/rei_sim", ["package.xml"]),
    ],
    entry_points={"console_scripts": ["sim_node = rei_sim.ros.node:main"]},
)
