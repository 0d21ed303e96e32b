<?xml version="1.0"?>
<package format="3">
  <name>rei_data</name>
  <version>0.1.0</version>
  <description>The episode format, the starter episodes and the REI-Bench reader.</description>
  <maintainer email="maintainers@rei.invalid">The rei maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>python3-requests</exec_depend>
  <exec_depend>python3-tqdm</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <exec_depend>rei_core</exec_depend>
  <!-- From pip, into the venv that runs colcon: msgspec. See docs/install.md. -->

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
