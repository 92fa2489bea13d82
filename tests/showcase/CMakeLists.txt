# VICINITY_PYTHON is found by tests/python.
foreach(name island heightmaps)
  add_test(NAME Showcase.${name}
    COMMAND ${VICINITY_PYTHON} -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(Showcase.${name} PROPERTIES ENVIRONMENT "VICINITY_BUILD_DIR=${PROJECT_BINARY_DIR}" TIMEOUT 300)
endforeach()
