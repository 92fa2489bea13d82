// The instances that `cull` and `ray` share, and their peers. No daemon is involved.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <glm/mat4x4.hpp>
#include <glm/vec3.hpp>
#include <vector>

#include "vicinity/vicinity.h"

namespace vicinity::bench {

inline constexpr int kForestModels = 4;
inline constexpr float kForestSide = 4000;
inline constexpr std::array<float, 3> kForestLodDistances = {60, 240, 1200};
inline constexpr std::array<float, 4> kForestScales = {0.8F, 1, 1.2F, 1.4F};

struct FloatBox {
  glm::vec3 min, max;
};

struct ForestInstance {
  glm::vec3 position;
  float yaw;
  int scale;  // In kForestScales.
  int model;
  FloatBox bounds;  // In the world.
};

// Square batches on rolling ground, each with a run in Z-order for every model. An instance's id is its
// index.
class ForestScene {
 public:
  ForestScene(int batches_a_side, int count);
  ForestScene(const ForestScene&) = delete;
  ForestScene& operator=(const ForestScene&) = delete;

  static float GroundAt(float x, float z);
  static FloatBox ModelBounds(int model);

  const std::vector<ForestInstance>& instances() const { return instances_; }
  const std::vector<vic_batch>& batches() const { return batches_; }

 private:
  void AddBatch(const glm::vec3& corner, float side, int count);

  std::vector<ForestInstance> instances_;
  std::vector<vic_instance> packed_;
  std::array<vic_lod, kForestLodDistances.size()> lods_{};
  std::vector<vic_run> runs_;
  std::vector<vic_batch> batches_;
};

struct ForestCamera {
  glm::dvec3 eye;
  glm::dmat4 view;
  glm::dmat4 projection;
  std::array<glm::dvec4, 6> planes;  // In the world, normalised.
};

inline constexpr uint8_t kNotDrawn = UINT8_MAX;

// Culls one frame. Unless `lods` is null, it also sets there the LOD of each instance that is drawn.
using Culler = std::function<void(const ForestCamera& camera, std::vector<uint8_t>* lods)>;

Culler MakeOsgCuller(const ForestScene& forest);
Culler MakeFlatCuller(const ForestScene& forest);

struct ForestRay {
  glm::vec3 from;
  glm::vec3 direction;  // Of unit length.
};

struct ForestHit {
  int64_t instance = -1;
  float distance = 0;
};

// Sets the nearest hit on an instance's bounds for each ray.
using Caster = std::function<void(const std::vector<ForestRay>& rays, std::vector<ForestHit>& hits)>;

// Empty if Embree fails.
Caster MakeEmbreeCaster(const ForestScene& forest);

}  // namespace vicinity::bench
