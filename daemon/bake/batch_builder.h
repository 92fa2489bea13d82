// Packs instances into a batch, and merges their meshes. Any thread.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "daemon/bake/placer.h"
#include "vicinity/v1/population.pb.h"

namespace vicinity {

// A model of the population, with what its assets say.
struct ModelAssets {
  // What one instance adds to a batch of that LOD.
  double InstanceBytes(uint32_t lod) const;

  const v1::Model* model = nullptr;
  std::vector<v1::Asset> meshes;  // One for each LOD.
  Box bounds;                     // Of all those.
  uint32_t family = 0;            // Its index.
};

struct BuiltBatch {
  v1::Batch header;
  std::string data;
};

// The result does not depend on the order of `instances`, which lie in `square` and whose models all have
// `lod`. `read` gives the data of a mesh that is merged. ResourceExhausted if it would be too large.
absl::StatusOr<BuiltBatch> BuildBatch(std::span<const Instance> instances, const MapRect& square,
                                      uint32_t lod, std::span<const ModelAssets> models,
                                      absl::FunctionRef<absl::StatusOr<std::string>(const v1::Asset&)> read);

}  // namespace vicinity
