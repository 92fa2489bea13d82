add_library(vicinity_generate STATIC import/generated_terrain.cc)
target_link_libraries(vicinity_generate PUBLIC vicinity_channel)
# Vectorised, but with no fused multiply-adds, so that a seed gives the same bits on every machine.
target_compile_options(vicinity_generate PRIVATE -O3 -fno-trapping-math -ffp-contract=off)

find_package(nlohmann_json CONFIG REQUIRED)

# What both programs use.
add_library(vicinity_cli_core STATIC
  arguments.cc commands/apply.cc commands/export.cc commands/import.cc commands/scene.cc daemon_calls.cc
  daemon_imports.cc export/pending_file.cc globals.cc import/terrain_options.cc json.cc output.cc population_report.cc
  terrain_report.cc)
target_link_libraries(vicinity_cli_core PUBLIC vicinity_channel vicinity_command_line nlohmann_json::nlohmann_json)

add_subdirectory(areas)
add_subdirectory(import)
add_subdirectory(objects)
add_subdirectory(population)
add_subdirectory(recipe)
add_subdirectory(scene)

add_executable(vicinity_import main/vicinity_import.cc)
target_link_libraries(vicinity_import PRIVATE vicinity_recipe_steps)
set_target_properties(vicinity_import PROPERTIES OUTPUT_NAME vicinity-import)

add_library(vicinity_sdk_client STATIC sdk_client.cc)
target_link_libraries(vicinity_sdk_client PUBLIC vicinity_cli_core vicinity_sdk)

add_executable(vicinity_cli
  commands/areas.cc commands/assets.cc commands/export_instances.cc export/instance_csv.cc
  commands/fly.cc commands/generate.cc commands/import_objects.cc commands/info.cc commands/metrics.cc
  commands/overlay.cc commands/probe.cc commands/status.cc commands/stop.cc flight.cc main/vicinity.cc probe/areas.cc
  probe/edits.cc probe/instances.cc
  probe/events.cc probe/objects.cc probe/probe.cc probe/replies.cc probe/settings.cc)
target_link_libraries(vicinity_cli PRIVATE vicinity_generate vicinity_sdk_client absl::time)
set_target_properties(vicinity_cli PROPERTIES OUTPUT_NAME vicinity)
add_dependencies(vicinity_cli vicinity_import)

add_subdirectory(inspect)
add_subdirectory(maintain)
add_subdirectory(survey)
