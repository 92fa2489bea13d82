find_package(draco CONFIG REQUIRED)
find_package(GDAL CONFIG REQUIRED)
find_program(GLTFPACK gltfpack REQUIRED)

vicinity_test(scene_test
  SOURCES area_import_test.cc area_marks_test.cc bad_gltf_test.cc compressed_test.cc gltf_builder.cc gltf_test.cc
    image_test.cc model_test.cc real_scenes_test.cc
  LIBRARIES vicinity_scene_files vicinity_cli_test_support draco::draco GDAL::GDAL
  PROGRAMS vicinity_cli vicinityd)
target_compile_definitions(scene_test PRIVATE GLTFPACK="${GLTFPACK}")
