vicinity_test(pipeline_test
  SOURCES area_simulation_test.cc sim/area_client.cc sim/area_simulation.cc
          object_pipeline_test.cc object_simulation_test.cc pipeline_test.cc simulation_test.cc small_steps_test.cc
    sim/model_client.cc sim/model_world.cc sim/object_model.cc sim/object_simulation.cc sim/simulation.cc
  LIBRARIES vicinity_pipeline)
vicinity_test(world_test
  SOURCES asset_sweep_test.cc collect_test.cc edit_model.cc edit_model_test.cc editor_test.cc migration_test.cc
    object_fixture.cc
    object_model_test.cc object_store_test.cc store_moves_test.cc world_fixture.cc world_test.cc
  LIBRARIES vicinity_world)

find_file(reflection_proto grpc/reflection/v1alpha/reflection.proto PATHS /usr/share/grpc-proto REQUIRED)
string(REPLACE "/grpc/reflection/v1alpha/reflection.proto" "" grpc_protos ${reflection_proto})
vicinity_proto_library(grpc_standard_messages MESSAGES ${grpc_protos} grpc/health/v1/health.proto grpc/reflection/v1alpha/reflection.proto)
vicinity_test(server_test SOURCES call_limits_test.cc lifecycle_test.cc protocol_test.cc
  LIBRARIES grpc_standard_messages vicinity_server PROGRAMS vicinityd vicinity_cli)
