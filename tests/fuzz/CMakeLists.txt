add_library(vicinity_fuzz_targets STATIC codec_targets.cc daemon_targets.cc file_targets.cc sdk_targets.cc target.cc)
target_link_libraries(vicinity_fuzz_targets
  PUBLIC vicinity_test_support
  PRIVATE vicinity_recipe_steps vicinity_sdk vicinity_server vicinity_test_files vicinity_trace_player)
target_compile_definitions(vicinity_fuzz_targets PRIVATE PROTOC="$<TARGET_FILE:protobuf::protoc>")
target_compile_options(vicinity_fuzz_targets PRIVATE -O1)
vicinity_test(fuzz_test SOURCES replay_test.cc LIBRARIES vicinity_fuzz_targets)

# Only Clang has libFuzzer. Every build compiles the file, so that it is linted.
add_library(vicinity_fuzz_entry OBJECT fuzzer.cc)
target_link_libraries(vicinity_fuzz_entry PUBLIC vicinity_fuzz_targets)
target_compile_options(vicinity_fuzz_entry PRIVATE -fvisibility=default)
if(VICINITY_SANITIZE MATCHES fuzzer)
  add_executable(vicinity_fuzzer)
  target_link_libraries(vicinity_fuzzer PRIVATE vicinity_fuzz_entry)
  target_link_options(vicinity_fuzzer PRIVATE -fsanitize=fuzzer)
endif()
