# Debian installs pytest and NumPy for its own Python, which need not be the first on PATH.
find_program(VICINITY_PYTHON python3 HINTS /usr/bin)
if(NOT VICINITY_PYTHON)
  set(VICINITY_PYTHON /usr/bin/python3)
endif()

foreach(name abi areas blender instances objects package terrain)
  add_test(NAME Python.${name} COMMAND ${VICINITY_PYTHON} -B -m pytest -q ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(Python.${name} PROPERTIES
    ENVIRONMENT "VICINITY_BUILD_DIR=${PROJECT_BINARY_DIR};CC=${CMAKE_C_COMPILER}" TIMEOUT 300)
endforeach()
# pytest's status when it has nothing to run, as on a machine without Blender.
set_tests_properties(Python.blender PROPERTIES SKIP_RETURN_CODE 5)
