vicinity_test(sdk_test
  SOURCES game.cc api_test.cc edit_test.cc examples_test.cc frame_test.cc overlay_test.cc pool_test.cc reconnect_test.cc streaming_test.cc terrain_test.cc
  LIBRARIES vicinity::sdk
  PROGRAMS vicinityd vicinity_cli vicinity_dig_and_save vicinity_game_loop vicinity_collision_server)
