add_library(vicinity_cull SHARED
  src/api.cc src/box_tree.cc src/draw_list.cc src/follow.cc src/geometry.cc src/kernels.cc src/meshes.cc
  src/queries.cc src/range_trees.cc src/ray_walk.cc src/scene.cc src/terrain.cc src/view.cc src/wide_tree.cc)
add_library(vicinity::cull ALIAS vicinity_cull)
target_include_directories(vicinity_cull
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(vicinity_cull PUBLIC vicinity_sdk PRIVATE glm::glm hwy::hwy)
target_compile_options(vicinity_cull PRIVATE -fno-exceptions -fno-math-errno)
# Symbols are bound at load time, so that no frame pays for a lookup.
target_link_options(vicinity_cull PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/src/exports.map LINKER:--no-undefined LINKER:-z,now)
set_target_properties(vicinity_cull PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION 1 LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/src/exports.map)

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()
add_executable(vicinity_look_around examples/look_around.c)
target_link_libraries(vicinity_look_around PRIVATE vicinity::cull m)
target_compile_options(vicinity_look_around PRIVATE -Wpedantic -Wmissing-field-initializers)
