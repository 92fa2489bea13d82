add_library(vicinity_generate STATIC import/generated_terrain.cc)
target_link_libraries(vicinity_generate PUBLIC vicinity_channel)
# Vectorised, but with no fused multiply-adds, so that a seed gives the same bits on every machine.
target_compile_options(vicinity_generate PRIVATE -O3 -fno-trapping-math -ffp-contract=off)
