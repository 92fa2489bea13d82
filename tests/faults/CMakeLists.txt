add_library(vicinity_sync_log MODULE sync_log.cc)
target_link_libraries(vicinity_sync_log PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(vicinity_sync_log PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# VICINITY_PYTHON is found in ../python.
foreach(name access backup check clients disk kills pack)
  add_test(NAME Faults.${name} COMMAND ${VICINITY_PYTHON} -B -m pytest -q ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(Faults.${name} PROPERTIES ENVIRONMENT "VICINITY_BUILD_DIR=${PROJECT_BINARY_DIR}" TIMEOUT 300)
endforeach()
