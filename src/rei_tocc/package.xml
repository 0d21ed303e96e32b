<?xml version="1.0"?>
<package format="3">
  <name>rei_tocc</name>
  <version>0.1.0</version>
  <description>Dialogue memory, the resolvers that make vague requests clear, and a robot's commands.</description>
  <maintainer email="maintainers@rei.invalid">The rei maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>rclpy</exec_depend>
  <exec_depend>rei_core</exec_depend>
  <exec_depend>rei_interfaces</exec_depend>
  <exec_depend>rei_lm</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <!-- From pip, into the venv that runs colcon: onnxruntime and tokenizers before 1.0; for bags, mcap and rosbags. See docs/robot.md. -->

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
