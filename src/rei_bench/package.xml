<?xml version="1.0"?>
<package format="3">
  <name>rei_bench</name>
  <version>0.1.0</version>
  <description>The bench node, its bags and reports, and its commands.</description>
  <maintainer email="maintainers@rei.invalid">The rei maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>launch</exec_depend>
  <exec_depend>python3-filelock</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-psutil</exec_depend>
  <exec_depend>python3-tabulate</exec_depend>
  <exec_depend>python3-tqdm</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>rei_core</exec_depend>
  <exec_depend>rei_data</exec_depend>
  <exec_depend>rei_interfaces</exec_depend>
  <exec_depend>rei_lm</exec_depend>
  <exec_depend>rei_planner</exec_depend>
  <exec_depend>rei_sim</exec_depend>
  <exec_depend>rei_tocc</exec_depend>
  <!-- From pip, into the venv that runs colcon: mcap, msgspec and rosbags. See docs/install.md.
       Optional: matplotlib for figures, pandas for data frames and distributed for sweeps. -->

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
