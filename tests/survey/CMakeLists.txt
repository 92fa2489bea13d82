pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)

vicinity_test(survey_test
  SOURCES budget_command_test.cc budget_test.cc map_test.cc survey_test.cc
  LIBRARIES vicinity_cli_test_support vicinity_canvas vicinity::sdk PkgConfig::stb
  PROGRAMS vicinity_cli vicinityd)
