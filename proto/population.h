// The limits of population.proto, and what can be said of a population without baking it.
#pragma once

#include <cstddef>
#include <string>

#include "absl/status/status.h"
#include "vicinity/v1/population.pb.h"

namespace vicinity {

inline constexpr int kMaxLods = 8;
inline constexpr double kMaxLodDistance = 1e5;
inline constexpr double kMaxDensity = 100;
inline constexpr double kMaxExpectedInstances = 250e6;
inline constexpr double kMinInstanceScale = 1e-3;
inline constexpr double kMaxInstanceScale = 1e3;
inline constexpr size_t kMaxPopulationBytes = size_t{256} << 20;

// For messages: scatter "pines", district "port".
std::string PlacementName(const v1::Placement& placement);

// Square metres. Where its rings, circles and mask overlap, each counts.
double AreaOf(const v1::Plot& plot);

// The instances for each square metre that a placement gives where nothing keeps them out. A scatter's is
// below its density if the spacing leaves no room for that; a district's is a rough figure.
double DensityOf(const v1::Placement& placement);

// Before exclusions and the ground have their say.
inline double ExpectedInstances(const v1::Placement& placement) {
  return AreaOf(placement.plot()) * DensityOf(placement);
}

// InvalidArgument, naming the model or placement and the cause. It does not look at assets or at the names of
// layouts.
absl::Status ValidateModel(const v1::Model& model);
absl::Status ValidatePlacement(const v1::Placement& placement);
// Those two for all, and what concerns them together.
absl::Status ValidatePopulation(const v1::Population& population);

}  // namespace vicinity
