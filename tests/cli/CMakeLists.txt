find_package(GDAL CONFIG REQUIRED)
find_package(OpenEXR CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
find_package(zstd CONFIG REQUIRED)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)

add_library(vicinity_cli_test_support STATIC cli_test.cc)
target_link_libraries(vicinity_cli_test_support PUBLIC vicinity_test_support)

add_library(vicinity_test_files STATIC engine_files.cc heightmap_files.cc)
target_link_libraries(vicinity_test_files
  PUBLIC vicinity_cli_test_support
  PRIVATE GDAL::GDAL OpenEXR::OpenEXR PkgConfig::libzip ZLIB::ZLIB zstd::libzstd_shared)
target_compile_options(vicinity_test_files PRIVATE -O1)

vicinity_test(cli_test
  SOURCES commands_test.cc generated_terrain_test.cc overlay_test.cc probe_area_test.cc probe_test.cc
  LIBRARIES vicinity_cli_test_support vicinity_generate
  PROGRAMS vicinity_cli vicinityd)
vicinity_test(cli_import_test
  SOURCES bad_import_test.cc import_test.cc real_heightmaps_test.cc
    export_test.cc import_formats_test.cc import_layers_test.cc import_library_test.cc
    import_terrain3d_test.cc import_tiles_test.cc
  LIBRARIES vicinity_test_files GDAL::GDAL ZLIB::ZLIB
    vicinity_terrain_files OpenEXR::OpenEXR PkgConfig::libzip zstd::libzstd_shared
  PROGRAMS vicinity_cli vicinityd)
vicinity_test(cli_recipe_test
  SOURCES apply_test.cc recipe_test.cc watch_test.cc
  LIBRARIES vicinity_cli_test_support vicinity_recipe
  PROGRAMS vicinity_cli vicinityd)
vicinity_test(cli_population_test
  SOURCES plot_test.cc population_test.cc
  LIBRARIES vicinity_cli_test_support
  PROGRAMS vicinity_cli vicinityd)
vicinity_test(cli_object_files_test SOURCES object_files_test.cc LIBRARIES vicinity_object_files)
vicinity_test(cli_objects_test
  SOURCES objects_test.cc
  LIBRARIES vicinity_cli_test_support
  PROGRAMS vicinity_cli vicinityd)
