pkg_check_modules(ncursesw REQUIRED IMPORTED_TARGET ncursesw)

add_library(vicinity_trace_player STATIC trace_player.cc)
target_link_libraries(vicinity_trace_player PUBLIC vicinity_sdk_client PRIVATE vicinity_object_files)

target_sources(vicinity_cli PRIVATE
  client_choice.cc frame.cc interrupt.cc status_json.cc terminal.cc top.cc top_frame.cc top_map.cc trace.cc trace_lines.cc
  trace_record.cc trace_replay.cc why.cc)
target_link_libraries(vicinity_cli PRIVATE vicinity_object_files vicinity_trace_player PkgConfig::ncursesw)
