find_package(meshoptimizer CONFIG REQUIRED)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)

target_sources(vicinity_cli_core PRIVATE area_report.cc asset_set.cc attachment.cc mark.cc)

# Between glTF and areas. Only vicinity-import links it.
add_library(vicinity_scene_areas STATIC
  area_plan.cc content.cc custom_properties.cc export_scene.cc glb_document.cc glb_writer.cc import_scene.cc
  placement.cc render_assets.cc scene_library.cc simplify.cc stand_in.cc store_plan.cc)
target_link_libraries(vicinity_scene_areas
  PUBLIC vicinity_cli_core vicinity_recipe vicinity_scene_files
  PRIVATE meshoptimizer::meshoptimizer PkgConfig::stb)
