<?xml version="1.0"?>
<package format="3">
  <name>rei_lm</name>
  <version>0.1.0</version>
  <description>The language-model protocol, its back ends and the model node.</description>
  <maintainer email="maintainers@rei.invalid">The rei maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>rclpy</exec_depend>
  <exec_depend>rei_core</exec_depend>
  <exec_depend>rei_interfaces</exec_depend>
  <!-- From pip, into the venv that runs colcon: torch, transformers and llguidance for a local model,
       and openai for one behind a URL. See docs/install.md. -->

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
