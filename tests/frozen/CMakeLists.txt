# A game for each release, which sees only that one's headers.
file(GLOB releases CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} [0-9]*)
foreach(release ${releases})
  add_executable(frozen_client_${release} client.c)
  target_include_directories(frozen_client_${release} SYSTEM PRIVATE ${release})
  target_link_libraries(frozen_client_${release} PRIVATE $<TARGET_LINKER_FILE:vicinity_sdk> $<TARGET_LINKER_FILE:vicinity_cull>)
  add_dependencies(frozen_client_${release} vicinity_sdk vicinity_cull)
  set_target_properties(frozen_client_${release} PROPERTIES BUILD_RPATH ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
  set_target_properties(frozen_client_${release} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endforeach()

# VICINITY_PYTHON is found in ../python.
foreach(name interfaces worlds)
  add_test(NAME Frozen.${name} COMMAND ${VICINITY_PYTHON} -B -m pytest -q ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(Frozen.${name} PROPERTIES ENVIRONMENT "VICINITY_BUILD_DIR=${PROJECT_BINARY_DIR}" TIMEOUT 300)
endforeach()
