vicinity_test(sdk_test
  SOURCES game.cc api_test.cc area_edit_test.cc area_stream_test.cc area_watch.cc batch_stream_test.cc
    edit_test.cc examples_test.cc forest_game.cc frame_test.cc instance_edit_test.cc key_map_test.cc object_edit_test.cc
    object_paging_test.cc object_pool_test.cc object_rule_test.cc object_watch.cc overlay_test.cc pool_test.cc
    reconnect_test.cc streaming_test.cc terrain_test.cc ${PROJECT_SOURCE_DIR}/sdk/src/arena.cc
  LIBRARIES vicinity::sdk
  PROGRAMS vicinityd vicinity_cli vicinity_area_walk vicinity_dig_and_save vicinity_game_loop vicinity_collision_server)
