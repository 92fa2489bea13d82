#include "sdk/src/layout.h"

#include <algorithm>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "proto/convert.h"
#include "proto/text.h"

namespace vicinity::sdk {
namespace {

uint64_t RoundUp(uint64_t value, uint64_t multiple) { return (value + multiple - 1) / multiple * multiple; }

}  // namespace

Layout::Layout(const v1::Terrain& terrain, const Host& host) : grid(FromProto(terrain.grid())) {
  const std::vector<LayerSpec> layers = FromProto(terrain.layers());
  std::vector<std::string> names;
  names.reserve(layers.size());
  for (const LayerSpec& layer : layers) names.push_back(layer.name);
  for (const std::string& name : host.all_layers ? names : host.layers) {
    const auto index = static_cast<uint32_t>(std::ranges::find(names, name) - names.begin());
    if (index == names.size()) {
      missing.Update(absl::NotFoundError(absl::StrCat("The terrain has no layer \"", PlainText(name),
                                                      "\". It has: ", absl::StrJoin(names, ", "), ".")));
      continue;
    }
    chosen.push_back(index);
    vic_layer& layer = info.layers[info.layer_count++];
    name.copy(layer.name, sizeof(layer.name) - 1);
    layer.type = static_cast<uint32_t>(layers[index].type);
    layer.sample_bytes = SampleBytes(layers[index].type);
    layer.offset = info.slot_bytes;
    layer.row_pitch = RoundUp(layer.sample_bytes * grid.side(), host.row_alignment);
    info.slot_bytes = RoundUp(layer.offset + layer.row_pitch * grid.side(), 64);
    item_bytes += uint64_t{layer.sample_bytes} * grid.side() * grid.side();
    if (index == 0) height_layer = &layer;
  }

  const auto edge = [&](int axis, int64_t sample) {
    return grid.origin[axis] + static_cast<double>(sample) * grid.spacing[axis];
  };
  info.size = sizeof(info);
  info.region_size = grid.region_size;
  info.levels = grid.LevelCount();
  info.width = grid.size[0];
  info.depth = grid.size[1];
  info.origin_x = grid.origin[0];
  info.origin_z = grid.origin[1];
  info.spacing_x = grid.spacing[0];
  info.spacing_z = grid.spacing[1];
  info.min = {edge(0, grid.Samples(0, 0).first), terrain.min_height(), edge(1, grid.Samples(1, 0).first)};
  info.max = {edge(0, grid.Samples(0, 0).last), terrain.max_height(), edge(1, grid.Samples(1, 0).last)};
}

Layout::Part Layout::PartAt(uint32_t index) const {
  const int strips = StripCount(grid.region_size);
  const int strip = static_cast<int>(index) % strips;
  const vic_layer& layer = info.layers[index / strips];
  const Range rows = StripRows(grid.region_size, strip);
  return {index / strips, rows, ShapeOfStrip(grid.region_size, strip, layer.sample_bytes),
          layer.offset + rows.first * layer.row_pitch, layer.row_pitch};
}

bool Layout::Matches(const Layout& other) const {
  return grid.region_size == other.grid.region_size && grid.origin == other.grid.origin &&
         grid.spacing == other.grid.spacing &&
         std::memcmp(info.layers, other.info.layers, sizeof(info.layers)) == 0;
}

}  // namespace vicinity::sdk
