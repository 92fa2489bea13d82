find_package(GDAL CONFIG REQUIRED)
find_package(meshoptimizer CONFIG REQUIRED)

# From glTF to models, and from polygons and images to plots. Only vicinity-import links it.
add_library(vicinity_population_files STATIC
  bare_mesh.cc coarser_lods.cc figure.cc geojson.cc mask.cc model_library.cc portrait.cc projection.cc
  supplied_lods.cc)
target_link_libraries(vicinity_population_files
  PUBLIC vicinity_scene_areas
  PRIVATE vicinity_object_files vicinity_terrain_files GDAL::GDAL meshoptimizer::meshoptimizer)
