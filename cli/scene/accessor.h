#pragma once

#include <glm/vec4.hpp>
#include <vector>

#include "cli/scene/buffers.h"

namespace vicinity::scene {

// Elements of `width` numbers each, one after another. A double holds every index and every float.
struct Values {
  size_t count() const { return numbers.size() / width; }
  // Components that it lacks are 1.
  template <int Size>
  std::vector<glm::vec<Size, float>> Vectors() const {
    std::vector<glm::vec<Size, float>> vectors(count(), glm::vec<Size, float>(1));
    for (size_t i = 0; i < vectors.size(); ++i) {
      for (int part = 0; part < Size && part < width; ++part)
        vectors[i][part] = static_cast<float>(numbers[i * width + part]);
    }
    return vectors;
  }

  int width = 1;
  std::vector<double> numbers;
};

// Both take an element of accessors. This one may be interleaved, sparse or of whole numbers.
absl::StatusOr<Values> ReadAccessor(Buffers& buffers, const Field& accessor);
// Scales whole numbers to between 0 or -1 and 1, if the accessor says so.
void Normalise(const Field& accessor, Values& values);

}  // namespace vicinity::scene
