pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)

vicinity_test(game_test
  SOURCES game_test.cc material_test.cc play_test.cc terrain_test.cc
  LIBRARIES PkgConfig::stb
  PROGRAMS vicinity_game vicinity_cli vicinityd
  PROPERTIES ENVIRONMENT LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.txt:print_suppressions=0)
