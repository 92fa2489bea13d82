# Where instances stand. Plain logic, free of the store.
add_library(vicinity_placers STATIC placer.cc plot.cc scatter.cc)
target_sources(vicinity_placers PRIVATE
  district.cc district_geometry.cc district_ground.cc district_lots.cc district_paving.cc
  layouts/grid.cc layouts/lanes.cc layouts/layout.cc)
target_link_libraries(vicinity_placers PUBLIC vicinity_messages)
# Fused multiply-adds would move instances, and change their ids, from one processor to another.
target_compile_options(vicinity_placers PRIVATE -ffp-contract=off)
