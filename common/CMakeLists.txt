# How the programs and the SDK find a world, its daemon and the operating system.
add_library(vicinity_common STATIC
  file_set.cc launcher.cc os_files_posix.cc os_posix.cc os_service_posix.cc overlay_file.cc overlay_name.cc token.cc
  world_folder.cc)
target_link_libraries(vicinity_common PUBLIC vicinity_contract Threads::Threads ${CMAKE_DL_LIBS} PRIVATE PkgConfig::xxhash)
target_compile_definitions(vicinity_common PUBLIC VICINITY_VERSION="${PROJECT_VERSION}")

add_library(vicinity_channel STATIC area_client.cc channel.cc edit_client.cc object_upload.cc terrain_upload.cc)
target_link_libraries(vicinity_channel PUBLIC vicinity_common vicinity_services)

if(VICINITY_BUILD_DAEMON)
  find_package(CLI11 CONFIG REQUIRED)
  add_library(vicinity_command_line STATIC command_line.cc)
  target_link_libraries(vicinity_command_line PUBLIC vicinity_common PRIVATE CLI11::CLI11)
endif()
