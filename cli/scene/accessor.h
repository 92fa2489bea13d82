#pragma once

#include <vector>

#include "cli/scene/buffers.h"

namespace vicinity::scene {

// Elements of `width` numbers each, one after another. A double holds every index and every float.
struct Values {
  size_t count() const { return numbers.size() / width; }

  int width = 1;
  std::vector<double> numbers;
};

// Both take an element of accessors. This one may be interleaved, sparse or of whole numbers.
absl::StatusOr<Values> ReadAccessor(Buffers& buffers, const Field& accessor);
// Scales whole numbers to between 0 or -1 and 1, if the accessor says so.
void Normalise(const Field& accessor, Values& values);

}  // namespace vicinity::scene
