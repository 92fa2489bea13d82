# What both ends share that needs no Protobuf: ids, grid maths and the codec.
add_library(vicinity_contract STATIC area.cc asset_codec.cc grid.cc hash.cc item_key.cc layers.cc object.cc reach.cc strip_codec.cc strip_filter.cc
  text.cc)
target_include_directories(vicinity_contract PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(vicinity_contract
  PUBLIC absl::status absl::statusor absl::strings absl::str_format absl::flat_hash_map absl::flat_hash_set glm::glm
  PRIVATE hwy::hwy PkgConfig::liblz4 PkgConfig::xxhash)

set(services vicinity/v1/stream.proto vicinity/v1/edit.proto vicinity/v1/inspect.proto
  vicinity/v1/maintain.proto vicinity/v1/survey.proto vicinity/v1/trace.proto)
set(VICINITY_PROTO_FILES vicinity/v1/world.proto vicinity/v1/area.proto vicinity/v1/population.proto
  vicinity/v1/work.proto ${services})
set(VICINITY_PROTO_FILES ${VICINITY_PROTO_FILES} PARENT_SCOPE)

vicinity_proto_library(vicinity_messages MESSAGES ${CMAKE_CURRENT_SOURCE_DIR} ${VICINITY_PROTO_FILES})
target_sources(vicinity_messages PRIVATE batch.cc population.cc convert.cc convert_area.cc convert_asset.cc convert_edit.cc convert_object.cc)
target_link_libraries(vicinity_messages PUBLIC vicinity_contract)

vicinity_proto_library(vicinity_services SERVICES ${CMAKE_CURRENT_SOURCE_DIR} ${services})
target_link_libraries(vicinity_services PUBLIC vicinity_messages gRPC::grpc++)
