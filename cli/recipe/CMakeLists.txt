find_package(tomlplusplus CONFIG REQUIRED)
pkg_check_modules(uv REQUIRED IMPORTED_TARGET libuv)

# What needs neither the importer nor a daemon.
add_library(vicinity_recipe STATIC
  ../file_state.cc ../suggestion.cc fingerprint.cc table_values.cc terrain_table.cc toml_file.cc value.cc watch_loop.cc)
target_link_libraries(vicinity_recipe PUBLIC vicinity_common PRIVATE tomlplusplus::tomlplusplus PkgConfig::uv)

add_library(vicinity_recipe_steps STATIC
  area_tables.cc areas_step.cc model_table.cc objects_step.cc placement_table.cc plot_table.cc population_plan.cc
  population_step.cc population_tables.cc recipe.cc terrain_step.cc watch.cc)
target_link_libraries(vicinity_recipe_steps
  PUBLIC vicinity_population_files vicinity_recipe vicinity_scene_areas vicinity_terrain_files)
