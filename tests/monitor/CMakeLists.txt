# VICINITY_PYTHON is found in ../python.
foreach(name files log metrics prometheus)
  add_test(NAME Monitor.${name} COMMAND ${VICINITY_PYTHON} -B -m pytest -q ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(Monitor.${name} PROPERTIES ENVIRONMENT "VICINITY_BUILD_DIR=${PROJECT_BINARY_DIR}" TIMEOUT 300)
endforeach()
