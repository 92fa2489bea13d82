// The data of a batch of instances. See Batch in population.proto.
#pragma once

#include <array>
#include <cstdint>

#include "vicinity/v1/population.pb.h"

namespace vicinity {

// Set in the id of every instance that a placement gives, and of no other.
inline constexpr uint64_t kScatteredBit = uint64_t{1} << 63;
inline constexpr uint64_t kMaxBatchBytes = uint64_t{256} << 20;

struct PackedInstance {
  uint64_t id;
  std::array<float, 3> position;
  float scale;
  std::array<float, 4> orientation;
};
static_assert(sizeof(PackedInstance) == 40);

// Whether its runs follow one another and have its LOD, and all that it lays out is in its data.
bool IsWellFormed(const v1::Batch& batch);

}  // namespace vicinity
