#include "cli/import/generated_terrain.h"

#include <gtest/gtest.h>

#include <array>
#include <set>

namespace vicinity {
namespace {

constexpr int kSize = 32;
constexpr int kSide = kSize + 1;
using Layers = std::array<std::array<uint32_t, size_t{kSide} * kSide>, 3>;

Layers Fill(int32_t x, int32_t z) {
  Layers layers{};
  const auto bytes = [&](int layer) { return std::as_writable_bytes(std::span<uint32_t>(layers[layer])); };
  const std::array spans = {bytes(0), bytes(1), bytes(2)};
  EXPECT_TRUE(GeneratedTerrain({.region_size = kSize}, 3)(x, z, spans).value_or(false));
  return layers;
}

TEST(GeneratedTerrain, NeighboursShareTheirEdgesInEveryLayer) {
  for (int32_t at = -3000; at <= 3000; at += 75) {
    const Layers here = Fill(at - 1, -at - 1);
    const Layers east = Fill(at, -at - 1);
    const Layers south = Fill(at - 1, -at);
    for (int layer = 0; layer < 3; ++layer) {
      for (int k = 0; k < kSide; ++k) {
        ASSERT_EQ(here[layer][k * kSide + kSize], east[layer][k * kSide]) << at;
        ASSERT_EQ(here[layer][kSize * kSide + k], south[layer][k]) << at;
      }
    }
  }
}

TEST(GeneratedTerrain, NoTwoRegionsHaveTheSameHeights) {
  std::set<Layers::value_type> seen;
  for (int32_t z = -10; z < 10; ++z) {
    for (int32_t x = -10; x < 10; ++x) seen.insert(Fill(x, z)[0]);
  }
  EXPECT_EQ(seen.size(), 400);
}

}  // namespace
}  // namespace vicinity
