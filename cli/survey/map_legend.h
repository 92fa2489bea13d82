#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cli/survey/map_picture.h"

namespace vicinity::cli {

// Explains what one map has, and nothing that it lacks.
class MapLegend {
 public:
  static constexpr int kWidth = 250;

  // `grid_level` is that of the region grid, if one is drawn.
  MapLegend(const MapContent& content, std::optional<int> grid_level);

  int height() const;
  void Draw(Canvas& canvas, const Frame& frame, int left) const;

 private:
  using Sign = std::function<void(Canvas&, const PixelRect&)>;
  struct Row {
    std::string text;
    Sign sign;  // Null for a heading.
  };

  void AddGround(const v1::WorldMap& world, std::optional<int> grid_level);
  void AddContent(const v1::WorldMap& world);
  void AddClients(const MapContent& content);

  std::vector<Row> rows_;
};

}  // namespace vicinity::cli
