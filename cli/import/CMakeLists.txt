find_package(GDAL CONFIG REQUIRED)
find_package(OpenEXR CONFIG REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(zstd CONFIG REQUIRED)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)

# Import and export. Its libraries are slow to load, so `vicinity` does not link it.
add_library(vicinity_terrain_files STATIC
  formats/ascii_grid_check.cc formats/byte_stream.cc formats/exr_raster.cc formats/file_checks.cc
  formats/gdal_file.cc formats/gdal_raster.cc formats/packed_hgt.cc formats/png_byte_order.cc
  formats/raster_files.cc formats/raw_raster.cc formats/tall_strips.cc
  georeference.cc height_decoder.cc heightmap_source.cc import_terrain.cc layer_source.cc raster_sheet.cc
  region_cutter.cc sample_store.cc scratch_file.cc source_files.cc survey.cc terrain3d_file.cc
  terrain3d_source.cc tile_layout.cc
  ../export/export_terrain.cc ../export/r32_writer.cc ../export/tiff_writer.cc)
target_link_libraries(vicinity_terrain_files
  PUBLIC vicinity_cli_core
  PRIVATE GDAL::GDAL OpenEXR::OpenEXR PkgConfig::libzip TIFF::TIFF ZLIB::ZLIB zstd::libzstd_shared)
