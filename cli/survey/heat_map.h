#pragma once

#include <string>
#include <utility>
#include <vector>

#include "cli/survey/chart.h"

namespace vicinity::cli {

// Pixels along the longer side of a panel.
inline constexpr uint32_t kHeatPanelSize = 400;

struct HeatMap {
  Canvas canvas;
  // "memory", and the name of each kind for its slots.
  std::vector<std::pair<std::string, Frame>> panels;
};

// `ground` is a map of the budget's bounds.
HeatMap DrawHeatMap(const std::string& title, const v1::Budget& budget, const v1::WorldMap& ground);

}  // namespace vicinity::cli
