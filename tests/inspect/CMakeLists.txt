vicinity_test(inspect_test
  SOURCES top_test.cc trace_test.cc why_test.cc
  LIBRARIES vicinity_cli_test_support vicinity_sdk
  PROGRAMS vicinity_cli vicinityd)
