find_package(RocksDB CONFIG REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED)
pkg_check_modules(uv REQUIRED IMPORTED_TARGET libuv)

add_subdirectory(bake)

# Plain logic, free of gRPC, RocksDB and libuv.
add_library(vicinity_pipeline STATIC
  feeds/area_feed.cc feeds/area_items.cc feeds/object_feed.cc interest/area_gate.cc interest/area_policy.cc
  interest/area_trigger.cc interest/attachment_policy.cc interest/batch_policy.cc interest/claim_interest.cc
  interest/object_interest.cc interest/policies/all.cc interest/policies/chunk.cc interest/policies/sensor.cc
  interest/rim.cc interest/rule_watch.cc interest/stand_in_policy.cc interest/terrain_policy.cc interest/zone.cc
  space/area_index.cc space/area_view.cc space/chunk.cc space/chunk_grid.cc space/object_space.cc
  space/object_state.cc space/tile_table.cc stream/audience.cc stream/budget.cc stream/client_stream.cc
  stream/groups.cc stream/holdings.cc stream/ledger.cc stream/mover.cc stream/sender.cc stream/viewer_set.cc
  bake/lod_plan.cc)
target_link_libraries(vicinity_pipeline PUBLIC vicinity_contract absl::btree absl::node_hash_map PRIVATE vicinity_messages)

vicinity_proto_library(vicinity_records MESSAGES ${CMAKE_CURRENT_SOURCE_DIR}/store vicinity/store/records.proto)
target_link_libraries(vicinity_records PUBLIC vicinity_messages)
add_dependencies(vicinity_records vicinity_messages)

add_library(vicinity_world STATIC
  areas/area_draft.cc areas/area_records.cc areas/asset_table.cc instances/instance_edits.cc
  instances/instance_view.cc instances/population.cc instances/population_record.cc instances/terrain_ground.cc
  objects/object_draft.cc objects/object_links.cc objects/object_pages.cc objects/object_record.cc
  objects/object_store.cc objects/object_table.cc objects/overlay_objects.cc objects/store_moves.cc store/collect.cc
  store/figures.cc store/files.cc store/keys.cc store/overlay_record.cc store/pack.cc store/pack_writer.cc
  store/payload_cache.cc store/payload_stage.cc store/record_stage.cc store/recovery.cc store/salvage.cc
  store/store.cc terrain/derive.cc terrain/derived_cache.cc terrain/edits.cc terrain/fold.cc terrain/patch.cc
  terrain/patch_index.cc terrain/region_intake.cc terrain/region_record.cc terrain/terrain.cc terrain/terrain_draft.cc
  terrain/terrain_view.cc transfer/area_import.cc transfer/area_merge.cc transfer/area_reader.cc
  transfer/asset_intake.cc transfer/instance_reader.cc transfer/object_import.cc transfer/population_import.cc
  transfer/terrain_import.cc transfer/terrain_reader.cc world/asset_sweep.cc world/batch_cache.cc world/collector.cc
  world/edit_records.cc world/editor.cc world/editor_overlays.cc world/editor_transfer.cc
  world/instance_draft.cc world/migration.cc world/mount.cc world/overlay_content.cc world/upkeep.cc
  world/world.cc bake/bake_pool.cc bake/batch_builder.cc bake/pyramid.cc bake/region_samples.cc)
target_link_libraries(vicinity_world
  PUBLIC vicinity_pipeline vicinity_placers vicinity_records vicinity_common vicinity_monitor
  PRIVATE RocksDB::rocksdb-shared PkgConfig::xxhash)

set(descriptors ${VICINITY_GENERATED_DIR}/descriptors)
list(TRANSFORM VICINITY_PROTO_FILES PREPEND ${PROJECT_SOURCE_DIR}/proto/ OUTPUT_VARIABLE proto_paths)
add_custom_command(
  OUTPUT ${descriptors}.inc
  COMMAND protobuf::protoc -I ${PROJECT_SOURCE_DIR}/proto -o ${descriptors}.bin ${proto_paths}
  COMMAND ${CMAKE_COMMAND} -DINPUT=${descriptors}.bin -DOUTPUT=${descriptors}.inc -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${proto_paths})

add_library(vicinity_server STATIC
  main/access.cc main/daemon.cc main/handover.cc main/reflection.cc server/bake_queue.cc server/baker.cc
  server/call_limits.cc server/commands.cc server/daemon_state.cc server/loop.cc server/metrics.cc
  server/object_hub.cc server/prefetcher.cc server/recorder.cc server/response_writer.cc server/session.cc
  server/stream_service.cc server/world_source.cc services/edit_service.cc services/inspect_service.cc
  services/maintain_service.cc services/survey_service.cc services/trace_service.cc services/upload_memory.cc
  ${descriptors}.inc)
target_link_libraries(vicinity_server
  PUBLIC vicinity_pipeline vicinity_world vicinity_channel
  PRIVATE gRPC::grpc++_reflection prometheus-cpp::pull PkgConfig::uv)

add_executable(vicinityd main/main.cc)
target_link_libraries(vicinityd PRIVATE vicinity_server vicinity_command_line)
if(NOT VICINITY_SANITIZE)
  pkg_check_modules(jemalloc REQUIRED IMPORTED_TARGET jemalloc)
  target_sources(vicinityd PRIVATE main/allocator.cc)
  target_link_libraries(vicinityd PRIVATE PkgConfig::jemalloc)
endif()

add_subdirectory(inspect)
add_subdirectory(maintain)
add_subdirectory(monitor)
add_subdirectory(survey)
