#include "bench/forest_scene.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

namespace vicinity::bench {
namespace {

// The even bits of a place in Z-order, as a share of the side.
float EvenBits(uint32_t code) {
  uint32_t value = 0;
  for (int bit = 0; bit < 16; ++bit) value |= (code >> 2 * bit & 1) << bit;
  return static_cast<float>(value) / 65536;
}

FloatBox BoundsOf(const ForestInstance& instance) {
  const glm::vec3 top = ForestScene::ModelBounds(instance.model).max * kForestScales[instance.scale];
  const float reach = top.x * (std::abs(std::cos(instance.yaw)) + std::abs(std::sin(instance.yaw)));
  return {instance.position - glm::vec3(reach, 0, reach), instance.position + glm::vec3(reach, top.y, reach)};
}

}  // namespace

ForestScene::ForestScene(int batches_a_side, int count) {
  for (size_t lod = 0; lod < lods_.size(); ++lod) lods_[lod] = {{0, lod + 1}, kForestLodDistances[lod]};
  const int64_t batch_count = int64_t{batches_a_side} * batches_a_side;
  // Batches point into these two.
  packed_.reserve(count);
  runs_.reserve(batch_count * kForestModels);
  const float side = kForestSide / static_cast<float>(batches_a_side);
  for (int64_t z = 0, done = 0; z < batches_a_side; ++z) {
    for (int64_t x = 0; x < batches_a_side; ++x, ++done) {
      AddBatch(glm::vec3(x, 0, z) * side, side,
               static_cast<int>(count * (done + 1) / batch_count - count * done / batch_count));
    }
  }
}

float ForestScene::GroundAt(float x, float z) {
  return 30 * std::sin(x / 310) * std::cos(z / 270) + 6 * std::sin(x / 47 + z / 61);
}

FloatBox ForestScene::ModelBounds(int model) {
  constexpr std::array<float, kForestModels> kRadii = {0.4F, 0.7F, 1, 1.3F};
  constexpr std::array<float, kForestModels> kHeights = {1, 4, 8, 12};
  return {{-kRadii[model], 0, -kRadii[model]}, {kRadii[model], kHeights[model], kRadii[model]}};
}

void ForestScene::AddBatch(const glm::vec3& corner, float side, int count) {
  std::mt19937 random(batches_.size());
  std::array<std::vector<uint32_t>, kForestModels> places;
  for (int i = 0; i < count; ++i) {
    const auto model = random() % kForestModels;
    places[model].push_back(random());
  }
  const size_t first = packed_.size();
  batches_.push_back({.size = sizeof(vic_batch),
                      .shown = 1,
                      .area = "",
                      .position = {corner.x, corner.y, corner.z},
                      .instances = packed_.data() + first,
                      .runs = runs_.data() + runs_.size(),
                      .instance_count = static_cast<uint32_t>(count),
                      .run_count = kForestModels});
  for (int model = 0; model < kForestModels; ++model) {
    const auto [min, max] = ModelBounds(model);
    runs_.push_back({.model = "tree",
                     .lods = lods_.data(),
                     .lod_count = static_cast<uint32_t>(lods_.size()),
                     .first = static_cast<uint32_t>(packed_.size() - first),
                     .count = static_cast<uint32_t>(places[model].size()),
                     .min = {min.x, min.y, min.z},
                     .max = {max.x, max.y, max.z}});
    std::ranges::sort(places[model]);
    for (const uint32_t place : places[model]) {
      glm::vec3 at = corner + glm::vec3(EvenBits(place), 0, EvenBits(place >> 1)) * side;
      at.y = GroundAt(at.x, at.z);
      const float yaw = static_cast<float>(random() % 3600) * std::numbers::pi_v<float> / 1800;
      ForestInstance instance = {at, yaw, static_cast<int>(random() % kForestScales.size()), model};
      instance.bounds = BoundsOf(instance);
      packed_.push_back({instances_.size(),
                         {at.x - corner.x, at.y, at.z - corner.z},
                         kForestScales[instance.scale],
                         {0, std::sin(yaw / 2), 0, std::cos(yaw / 2)}});
      instances_.push_back(instance);
    }
  }
}

}  // namespace vicinity::bench
