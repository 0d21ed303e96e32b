<?xml version="1.0"?>
<package format="3">
  <name>rei_core</name>
  <version>0.1.0</version>
  <description>Dialogues, scenes, skills and goals as plain types, what all rei nodes share, bags, and the rei command.</description>
  <maintainer email="maintainers@rei.invalid">The rei maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>rei_interfaces</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <!-- From pip, only to write or read a bag: mcap and rosbags. See docs/robot.md. -->

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
