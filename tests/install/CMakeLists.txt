# It has the protocol's own messages on the full runtime, and shows their symbols to every library that it loads.
set(host_messages ${CMAKE_CURRENT_BINARY_DIR}/vicinity/v1/world.pb)
add_custom_command(
  OUTPUT ${host_messages}.cc ${host_messages}.h
  COMMAND protobuf::protoc -I ${PROJECT_SOURCE_DIR}/proto --cpp_out=${CMAKE_CURRENT_BINARY_DIR} vicinity/v1/world.proto
  DEPENDS ${PROJECT_SOURCE_DIR}/proto/vicinity/v1/world.proto)
set_source_files_properties(${host_messages}.cc PROPERTIES COMPILE_OPTIONS -w)
add_executable(vicinity_protobuf_host protobuf_host.cc ${host_messages}.cc)
target_include_directories(vicinity_protobuf_host SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/sdk/include)
target_link_libraries(vicinity_protobuf_host PRIVATE protobuf::libprotobuf ${CMAKE_DL_LIBS})
target_compile_options(vicinity_protobuf_host PRIVATE -O0)
set_target_properties(vicinity_protobuf_host PROPERTIES
  ENABLE_EXPORTS ON CXX_VISIBILITY_PRESET default RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# VICINITY_PYTHON is found in ../python.
add_test(NAME Install COMMAND ${VICINITY_PYTHON} -B -m pytest -q ${CMAKE_CURRENT_SOURCE_DIR}/test_install.py)
set_tests_properties(Install PROPERTIES ENVIRONMENT "VICINITY_BUILD_DIR=${PROJECT_BINARY_DIR}" TIMEOUT 300)
