<?xml version="1.0"?>
<package format="3">
  <name>rei_data</name>
  <version>0.1.0</version>
  <description>The episode format, the starter episodes, the REI-Bench reader and the dialogue generator.</description>
  <maintainer email="maintainers@rei.invalid">The rei maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>python3-platformdirs</exec_depend>
  <exec_depend>python3-requests</exec_depend>
  <exec_depend>python3-tabulate</exec_depend>
  <exec_depend>python3-tqdm</exec_depend>
  <exec_depend>rei_core</exec_depend>
  <exec_depend>rei_lm</exec_depend>
  <!-- From pip, into the venv that runs colcon: msgspec, and py7zr for `rei data fetch`. See docs/install.md. -->
  <!-- `rei generate` also needs rei_bench, which depends on this package and is found as an entry point. -->

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
