# This also builds by itself, against an installed SDK: cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  cmake_minimum_required(VERSION 3.25)
  project(vicinity_game LANGUAGES CXX)
  find_package(vicinity CONFIG REQUIRED)
endif()

find_package(glm CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(game_libraries REQUIRED IMPORTED_TARGET sdl2 epoxy stb)

set(shaders common ground model sea shadow sky terrain text)
list(TRANSFORM shaders REPLACE ".+" "shaders/\\0.glsl")
add_custom_command(OUTPUT shaders.cc
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=shaders.cc -P ${CMAKE_CURRENT_SOURCE_DIR}/shaders/embed.cmake
  DEPENDS ${shaders} shaders/embed.cmake VERBATIM)

add_executable(vicinity_game
  controls.cc game.cc headless.cc main.cc options.cc path.cc pilot.cc player.cc start.cc tools.cc window.cc world.cc
  render/assets.cc render/canvas.cc render/gl.cc render/model_list.cc render/model_pass.cc render/renderer.cc
  render/scenery.cc render/shadows.cc render/terrain_pass.cc render/terrain_patches.cc render/terrain_textures.cc
  render/text_pass.cc shaders.cc)
target_compile_features(vicinity_game PRIVATE cxx_std_20)
target_include_directories(vicinity_game PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(vicinity_game PRIVATE vicinity::cull glm::glm PkgConfig::game_libraries)
