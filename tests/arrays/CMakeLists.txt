vicinity_test(arrays_test
  SOURCES arrays_test.cc compile_errors_test.cc components_test.cc
  LIBRARIES vicinity::arrays)
target_compile_definitions(arrays_test PRIVATE VICINITY_COMPILER="${CMAKE_CXX_COMPILER}")
target_compile_options(arrays_test PRIVATE -Wpedantic)

vicinity_test(arrays_sdk_test
  SOURCES adapter_test.cc example_test.cc
  LIBRARIES vicinity::arrays vicinity::sdk
  PROGRAMS vicinityd vicinity_collisions)
target_compile_definitions(arrays_sdk_test PRIVATE
  VICINITY_COMPILER="${CMAKE_CXX_COMPILER}" VICINITY_CMAKE="${CMAKE_COMMAND}" VICINITY_GENERATOR="${CMAKE_GENERATOR}"
  VICINITY_BUILD_DIR="${PROJECT_BINARY_DIR}")
