#include "cli/terrain_report.h"

#include <cmath>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "cli/output.h"
#include "proto/convert.h"
#include "proto/text.h"

namespace vicinity::cli {

std::string TerrainText(const v1::Terrain& terrain) {
  const Grid grid = FromProto(terrain.grid());
  const auto extent = [&](int axis) {
    return FormatMetres(static_cast<double>(grid.size[axis] - 1) * grid.spacing[axis]);
  };
  std::vector<std::string> layers;
  for (const LayerSpec& layer : FromProto(terrain.layers())) {
    layers.push_back(absl::StrFormat("%s (%s)", layer.name, SampleTypeName(layer.type)));
  }
  const double hole_share = static_cast<double>(terrain.holes()) / static_cast<double>(grid.size[0]) /
                            static_cast<double>(grid.size[1]);
  std::string text = Field("Terrain", absl::StrFormat("%d x %d samples, %s x %s", grid.size[0], grid.size[1],
                                                      extent(0), extent(1)));
  text += Field("Spacing", absl::StrFormat("%.6g x %.6g m", grid.spacing[0], grid.spacing[1]));
  text += Field("Origin", absl::StrFormat("%.12g, %.12g", grid.origin[0], grid.origin[1]));
  if (grid.first != glm::i64vec2(0, 0)) {
    const glm::dvec2 start = grid.origin + glm::dvec2(grid.first) * grid.spacing;
    text += Field("First sample", absl::StrFormat("%.12g, %.12g (column %d, row %d)", start.x, start.y,
                                                  grid.first.x, grid.first.y));
  }
  text +=
      Field("Heights", std::isnan(terrain.min_height())
                           ? "none"
                           : absl::StrFormat("%.6g to %.6g m", terrain.min_height(), terrain.max_height()));
  text += Field("Holes", terrain.holes() == 0
                             ? "none"
                             : absl::StrFormat("%s (%.3g%%)", FormatCount(terrain.holes(), "sample"),
                                               100 * hole_share));
  text += Field("Regions", absl::StrFormat("%d x %d of size %d, %s", grid.Regions(0, 0).size(),
                                           grid.Regions(1, 0).size(), grid.region_size,
                                           FormatCount(terrain.levels(), "level")));
  return text + Field("Layers", absl::StrJoin(layers, ", "));
}

Json TerrainJson(const v1::Terrain& terrain) {
  const v1::Grid& grid = terrain.grid();
  Json layers = Json::Array();
  for (const LayerSpec& layer : FromProto(terrain.layers())) {
    layers.Append(Json::Object({{"name", layer.name}, {"type", SampleTypeName(layer.type)}}));
  }
  return Json::Object({{"width", grid.width()},
                       {"depth", grid.depth()},
                       {"spacing", Json::Array({grid.spacing_x(), grid.spacing_z()})},
                       {"origin", Json::Array({grid.origin_x(), grid.origin_z()})},
                       {"first", Json::Array({grid.first_x(), grid.first_z()})},
                       {"min", terrain.min_height()},
                       {"max", terrain.max_height()},
                       {"holes", terrain.holes()},
                       {"region_size", grid.region_size()},
                       {"levels", terrain.levels()},
                       {"layers", layers}});
}

std::string StoredText(const v1::ImportTerrainResponse& stored) {
  return TerrainText(stored.terrain()) +
         Field("Stored", absl::StrFormat("%s in %s over all levels", FormatBytes(stored.stored_bytes()),
                                         FormatCount(stored.regions(), "region"))) +
         Field("Changed", FormatCount(stored.changed_regions(), "level-0 region"));
}

Json StoredJson(const v1::ImportTerrainResponse& stored) {
  return Json::Object({{"terrain", TerrainJson(stored.terrain())},
                       {"regions", stored.regions()},
                       {"stored_bytes", stored.stored_bytes()},
                       {"changed_regions", stored.changed_regions()}});
}

std::vector<std::string> StoredWarnings(const v1::ImportTerrainResponse& stored) {
  std::vector<std::string> warnings;
  for (const std::string& overlay : stored.moved_overlays()) {
    warnings.push_back(absl::StrFormat(
        "The origin or spacing changed, and the edits of overlay \"%s\" stay on the same sample indices, so "
        "they have moved in the world. To put them back, import with the old --origin, --first and "
        "--spacing.",
        overlay));
  }
  for (const std::string& overlay : stored.hidden_overlays()) warnings.push_back(HiddenEditsWarning(overlay));
  return warnings;
}

std::string HiddenEditsWarning(const std::string& overlay) {
  return absl::StrFormat(
      "Some edits of overlay \"%s\" lie outside the terrain, or in a layer that it lacks. They are kept, and "
      "show once it has a place for them.",
      overlay);
}

}  // namespace vicinity::cli
