set(VICINITY_GENERATED_DIR ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${VICINITY_GENERATED_DIR})

# vicinity_proto_library(TARGET MESSAGES|SERVICES ROOT FILE...) compiles .proto files named relative to ROOT.
#
# Messages use the lite runtime, which registers nothing in the process. A game that uses Protobuf itself, or
# loads the SDK twice, therefore cannot clash with it. The daemon adds the descriptors for reflection itself.
function(vicinity_proto_library target part root)
  if(part STREQUAL "SERVICES")
    set(suffix grpc.pb)
    set(generator --grpc_out=${VICINITY_GENERATED_DIR} --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>)
  else()
    set(suffix pb)
    set(generator --cpp_out=lite:${VICINITY_GENERATED_DIR})
  endif()
  add_library(${target} STATIC)
  foreach(file ${ARGN})
    string(REGEX REPLACE "proto$" ${suffix} stem ${VICINITY_GENERATED_DIR}/${file})
    add_custom_command(
      OUTPUT ${stem}.cc ${stem}.h
      COMMAND protobuf::protoc -I ${root} -I ${PROJECT_SOURCE_DIR}/proto ${generator} ${root}/${file}
      DEPENDS ${root}/${file})
    target_sources(${target} PRIVATE ${stem}.cc)
  endforeach()
  target_include_directories(${target} SYSTEM PUBLIC ${VICINITY_GENERATED_DIR})
  target_compile_options(${target} PRIVATE -w)
  target_link_libraries(${target} PUBLIC protobuf::libprotobuf)
endfunction()
