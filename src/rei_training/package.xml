<?xml version="1.0"?>
<package format="3">
  <name>rei_training</name>
  <version>0.1.0</version>
  <description>Fits, calibrates, evaluates and exports the grounded resolver's model.</description>
  <maintainer email="maintainers@rei.invalid">The rei maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>rei_core</exec_depend>
  <exec_depend>rei_data</exec_depend>
  <exec_depend>rei_lm</exec_depend>
  <exec_depend>rei_tocc</exec_depend>
  <!-- From pip, into the venv that runs colcon: onnxruntime, torch, transformers and onnx. -->

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
