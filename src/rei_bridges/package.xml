<?xml version="1.0"?>
<package format="3">
  <name>rei_bridges</name>
  <version>0.1.0</version>
  <description>Optional nodes that connect the assistant to vision_msgs and ROS4HRI.</description>
  <maintainer email="maintainers@rei.invalid">The rei maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>rclpy</exec_depend>
  <exec_depend>rei_core</exec_depend>
  <exec_depend>rei_interfaces</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <!-- Only the detections node needs this. -->
  <exec_depend>vision_msgs</exec_depend>
  <!-- Only the hri node needs these. -->
  <exec_depend>hri_actions_msgs</exec_depend>
  <exec_depend>hri_msgs</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
