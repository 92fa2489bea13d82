find_package(draco CONFIG REQUIRED)
find_package(GDAL CONFIG REQUIRED)
find_program(GLTFPACK gltfpack REQUIRED)

vicinity_test(scene_test
  SOURCES bad_gltf_test.cc compressed_test.cc gltf_builder.cc gltf_test.cc image_test.cc real_scenes_test.cc
  LIBRARIES vicinity_scene_files vicinity_cli_test_support draco::draco GDAL::GDAL)
target_compile_definitions(scene_test PRIVATE GLTFPACK="${GLTFPACK}")
