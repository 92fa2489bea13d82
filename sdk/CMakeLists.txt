add_library(vicinity_sdk SHARED
  src/api_area.cc src/api_asset.cc src/area_book.cc
  src/api_client.cc src/api_edit.cc src/api_object.cc src/api_overlay.cc src/api_terrain.cc src/arena.cc
  src/client.cc src/conversation.cc src/courier.cc src/host.cc src/intake.cc src/layout.cc src/link.cc
  src/mailbox.cc src/move_queue.cc src/move_sender.cc src/item_layout.cc src/item_pool.cc src/item_receiver.cc src/item_table.cc src/options.cc src/receiver.cc src/region_table.cc src/sizing.cc src/slot_numbers.cc
  src/slot_pool.cc src/terrain_queries.cc src/viewer_sender.cc src/viewers.cc src/writer.cc)
add_library(vicinity::sdk ALIAS vicinity_sdk)
target_include_directories(vicinity_sdk PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(vicinity_sdk PRIVATE vicinity_channel)
# Symbols are bound at load time, so that no frame pays for a lookup. The library is never unloaded, because gRPC's
# threads outlive the last client.
target_link_options(vicinity_sdk PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/src/exports.map LINKER:--no-undefined LINKER:-z,now,-z,nodelete)
set_target_properties(vicinity_sdk PROPERTIES
  OUTPUT_NAME vicinity VERSION ${PROJECT_VERSION} SOVERSION 1 LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/src/exports.map)

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()
add_executable(vicinity_area_walk examples/area_walk.cc)
add_executable(vicinity_game_loop examples/game_loop.cc)
add_executable(vicinity_collision_server examples/collision_server.c)
add_executable(vicinity_dig_and_save examples/dig_and_save.cc)
add_executable(vicinity_collisions examples/collisions.cc)
target_link_libraries(vicinity_collisions PRIVATE vicinity::arrays)
foreach(example vicinity_area_walk vicinity_collisions vicinity_dig_and_save vicinity_game_loop vicinity_collision_server)
  target_link_libraries(${example} PRIVATE vicinity::sdk)
  target_compile_options(${example} PRIVATE -Wpedantic -Wmissing-field-initializers)
endforeach()
