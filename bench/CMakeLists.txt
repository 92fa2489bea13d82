find_package(zstd CONFIG REQUIRED)

add_executable(vicinity_bench
  bench_world.cc daemon_process.cc disk.cc edit.cc fill.cc first_ground.cc frame.cc in_process_streamer.cc main.cc
  measure.cc region_file.cc report.cc sdk_streamer.cc streamer.cc world_recipe.cc
  ${PROJECT_SOURCE_DIR}/cli/import/terrain3d_file.cc)
target_link_libraries(vicinity_bench PRIVATE
  vicinity_sdk vicinity_generate vicinity_channel vicinity_command_line PkgConfig::liblz4 zstd::libzstd_shared)
target_compile_definitions(vicinity_bench PRIVATE
  VICINITY_DEFAULT_BENCH_DIR="${PROJECT_BINARY_DIR}/bench-cache"
  VICINITY_DEFAULT_TEST_DATA="${PROJECT_SOURCE_DIR}/../shared/data")
add_dependencies(vicinity_bench vicinityd)
