find_package(box2d CONFIG REQUIRED)
find_package(embree 3 CONFIG REQUIRED)
find_package(OpenSceneGraph MODULE REQUIRED osgDB osgUtil)
find_package(zstd CONFIG REQUIRED)

add_library(vicinity_bench_scene STATIC object_scene.cc)
target_link_libraries(vicinity_bench_scene PUBLIC vicinity_contract)
# Shared, to keep the daemon's classes apart from those of the same name in the SDK's C++ header.
add_library(vicinity_bench_tracker SHARED our_tracker.cc)
target_link_libraries(vicinity_bench_tracker PRIVATE vicinity_bench_scene vicinity_pipeline)

add_library(vicinity_bench_streamer STATIC in_process_streamer.cc measure.cc region_file.cc streamer.cc)
target_link_libraries(vicinity_bench_streamer PUBLIC vicinity_common PRIVATE PkgConfig::liblz4 zstd::libzstd_shared)
add_executable(vicinity_bench_peer_game games/peer.cc)
target_link_libraries(vicinity_bench_peer_game PRIVATE vicinity_bench_streamer)
add_executable(vicinity_bench_game games/ours.cc)
target_link_libraries(vicinity_bench_game PRIVATE vicinity_bench_streamer vicinity_sdk)

add_executable(vicinity_bench
  area_world.cc areas.cc arrays.cc bench_world.cc box2d_tracker.cc cached_world.cc child.cc cold_start.cc crowd.cc
  cull.cc daemon_process.cc disk.cc edit.cc embree_caster.cc fill.cc first_ground.cc flat_culler.cc footprint.cc
  forest_scene.cc forest_world.cc frame.cc growth.cc idle.cc instructions.cc interest.cc main.cc memory.cc
  object_client.cc object_world.cc osg_culler.cc osg_streamer.cc pager.cc paging.cc ray.cc report.cc sdk_streamer.cc
  world_recipe.cc ${PROJECT_SOURCE_DIR}/cli/import/terrain3d_file.cc)
target_link_libraries(vicinity_bench PRIVATE
  vicinity_sdk vicinity_arrays vicinity_bench_scene vicinity_bench_streamer vicinity_bench_tracker vicinity_generate
  vicinity_channel vicinity_command_line box2d::box2d zstd::libzstd_shared
  vicinity_cull embree hwy::hwy ${OPENSCENEGRAPH_LIBRARIES})
target_include_directories(vicinity_bench SYSTEM PRIVATE ${OPENSCENEGRAPH_INCLUDE_DIRS})
target_compile_definitions(vicinity_bench PRIVATE
  VICINITY_DEFAULT_BENCH_DIR="${PROJECT_BINARY_DIR}/bench-cache"
  VICINITY_DEFAULT_TEST_DATA="${PROJECT_SOURCE_DIR}/../shared/data")
add_dependencies(vicinity_bench vicinityd vicinity_cli vicinity_bench_game vicinity_bench_peer_game)
