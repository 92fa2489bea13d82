#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/import/terrain_source.h"

namespace vicinity::cli {

// What a source holds.
struct Survey {
  float min = std::numeric_limits<float>::infinity();
  float max = -std::numeric_limits<float>::infinity();
  // The first sample, row by row, that is as high as `max`.
  glm::i64vec2 highest{0, 0};
  uint64_t holes = 0;
  std::vector<std::string> warnings;
};

// Reads every sample once, with a progress bar. A source without ground is an error.
absl::StatusOr<Survey> SurveyTerrain(const TerrainSource& source);

}  // namespace vicinity::cli
