<?xml version="1.0"?>
<package format="3">
  <name>rei_sim</name>
  <version>0.1.0</version>
  <description>Household simulators and the simulator node.</description>
  <maintainer email="maintainers@rei.invalid">The rei maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>rclpy</exec_depend>
  <exec_depend>rei_core</exec_depend>
  <exec_depend>rei_interfaces</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <!-- From pip, and only for AI2-THOR: ai2thor, Flask and Werkzeug. See docs/ai2-thor.md. -->

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
