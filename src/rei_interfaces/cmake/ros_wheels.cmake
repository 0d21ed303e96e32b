# Lets the interfaces build against ROS from pip wheels. On a system ROS, neither macro does anything.

macro(rei_find_ros_wheels)
  if(NOT Python3_EXECUTABLE AND Python_EXECUTABLE)
    set(Python3_EXECUTABLE "${Python_EXECUTABLE}")
  endif()
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  # Under pip's build isolation the wheels' prefix is not sys.prefix.
  execute_process(
    COMMAND "${Python3_EXECUTABLE}" -c
      "import importlib.metadata as m, os; print(os.path.abspath(m.distribution('ros-ament-cmake-core').locate_file('../../..')))"
    OUTPUT_VARIABLE REI_WHEELS_PREFIX OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(REI_WHEELS_PREFIX)
    list(PREPEND CMAKE_PREFIX_PATH "${REI_WHEELS_PREFIX}")
    set(ENV{AMENT_PREFIX_PATH} "${REI_WHEELS_PREFIX}")
  endif()
  if(SKBUILD)
    set(PYTHON_INSTALL_DIR "${SKBUILD_PLATLIB_DIR}" CACHE STRING "" FORCE)
  endif()
endmacro()

# The wheels export the include folders of the machine that built them.
macro(rei_mend_ros_wheels)
  if(REI_WHEELS_PREFIX)
    find_package(Python3 REQUIRED COMPONENTS Interpreter Development NumPy)
    get_directory_property(_rei_targets IMPORTED_TARGETS)
    list(FILTER _rei_targets INCLUDE REGEX "__rosidl_generator_py$")
    foreach(_rei_target IN LISTS _rei_targets)
      set_target_properties(${_rei_target} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES
        "${Python3_INCLUDE_DIRS};${Python3_NumPy_INCLUDE_DIRS}")
    endforeach()
  endif()
endmacro()
