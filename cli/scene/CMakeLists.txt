find_package(draco CONFIG REQUIRED)
find_package(meshoptimizer CONFIG REQUIRED)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)

# Reads glTF, and needs no daemon.
add_library(vicinity_scene_files STATIC
  accessor.cc buffers.cc document.cc draco_mesh.cc field.cc gltf_file.cc image.cc materials.cc mesh_reader.cc
  nodes.cc scene.cc)
target_link_libraries(vicinity_scene_files
  PUBLIC vicinity_contract
  PRIVATE vicinity_object_files draco::draco meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json PkgConfig::stb)
