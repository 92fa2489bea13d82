pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)

add_library(vicinity_canvas STATIC canvas.cc font.cc)
target_link_libraries(vicinity_canvas PUBLIC vicinity_contract PRIVATE PkgConfig::stb)

add_library(vicinity_survey_commands STATIC
  budget_command.cc budget_report.cc chart.cc heat_map.cc map_command.cc map_legend.cc map_picture.cc map_style.cc
  options.cc survey_calls.cc)
target_link_libraries(vicinity_survey_commands PRIVATE vicinity_canvas vicinity_sdk_client)

target_sources(vicinity_cli PRIVATE commands.cc)
target_link_libraries(vicinity_cli PRIVATE vicinity_survey_commands)
