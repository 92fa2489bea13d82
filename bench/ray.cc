// The processor time for one ray to find its nearest hit among the bounds of 1,000,000 instances.
#include <cmath>
#include <glm/geometric.hpp>
#include <numbers>
#include <random>
#include <vicinity/cull.hpp>

#include "absl/strings/str_format.h"
#include "bench/forest_scene.h"
#include "bench/scenarios.h"

namespace vicinity::bench {
namespace {

constexpr int kRuns = 9;
constexpr int kRays = 200'000;

// From anywhere, in no order. Half are lines of sight at head height, and half come down from the air.
std::vector<ForestRay> Rays() {
  std::mt19937 random(1);
  const auto next = [&](float low, float high) {
    return low + (high - low) * static_cast<float>(random() >> 8) / (1 << 24);
  };
  std::vector<ForestRay> rays;
  for (int i = 0; i < kRays; ++i) {
    const bool level = i % 2 == 0;
    const float x = next(0, kForestSide);
    const float z = next(0, kForestSide);
    const float height = level ? 1.7F : next(30, 200);
    const float yaw = next(0, 2 * std::numbers::pi_v<float>);
    const float slope = level ? next(-0.1F, 0.1F) : next(-2, -0.2F);
    rays.push_back({{x, ForestScene::GroundAt(x, z) + height, z},
                    glm::normalize(glm::vec3(std::cos(yaw), slope, std::sin(yaw)))});
  }
  return rays;
}

// Whether the hit only grazes its box, so that rounding may make it a miss.
bool Grazes(const ForestScene& forest, const ForestRay& ray, const ForestHit& hit) {
  if (hit.instance < 0) return false;
  const FloatBox& box = forest.instances()[hit.instance].bounds;
  const glm::dvec3 a = (glm::dvec3(box.min) + 0.002 - glm::dvec3(ray.from)) / glm::dvec3(ray.direction);
  const glm::dvec3 b = (glm::dvec3(box.max) - 0.002 - glm::dvec3(ray.from)) / glm::dvec3(ray.direction);
  const double entry = std::max({std::min(a.x, b.x), std::min(a.y, b.y), std::min(a.z, b.z), 0.0});
  return entry > std::min({std::max(a.x, b.x), std::max(a.y, b.y), std::max(a.z, b.z), hit.distance + 0.01});
}

}  // namespace

absl::StatusOr<Report> RunRay(const Workspace& /*workspace*/) {
  const ForestScene forest(32, 1'000'000);
  cull::Scene scene;
  const double start = CpuMilliseconds();
  for (uint32_t slot = 0; slot < forest.batches().size(); ++slot) {
    const Status status = scene.PutBatch(slot, forest.batches()[slot]);
    if (!status.ok()) return absl::InternalError(status.message);
  }
  const double built = CpuMilliseconds();
  const Caster peer = MakeEmbreeCaster(forest);
  const double peer_built = CpuMilliseconds();
  if (!peer) return absl::InternalError("Embree could not build its scene.");
  const Caster ours = [&](const std::vector<ForestRay>& rays, std::vector<ForestHit>& hits) {
    for (size_t i = 0; i < rays.size(); ++i) {
      const auto& [from, direction] = rays[i];
      const cull::Hit hit = scene.Cast(
          {.from = {from.x, from.y, from.z}, .direction = {direction.x, direction.y, direction.z}});
      hits[i] = hit ? ForestHit{static_cast<int64_t>(hit.instance_id), static_cast<float>(hit.distance)}
                    : ForestHit{};
    }
  };

  const std::vector<ForestRay> rays = Rays();
  std::array<std::vector<ForestHit>, 2> hits = {std::vector<ForestHit>(kRays), std::vector<ForestHit>(kRays)};
  std::array<Samples, 2> times;
  for (int run = 0; run < kRuns; ++run) {
    for (const int side : {0, 1}) {
      const double before = CpuMilliseconds();
      (side == 0 ? ours : peer)(rays, hits[side]);
      times[side].Add((CpuMilliseconds() - before) * 1e6 / kRays);
    }
  }

  double hitting = 0;
  double grazing = 0;
  for (int i = 0; i < kRays; ++i) {
    const ForestHit& a = hits[0][i];
    const ForestHit& b = hits[1][i];
    hitting += a.instance >= 0 ? 1 : 0;
    if ((a.instance < 0) == (b.instance < 0) && std::abs(a.distance - b.distance) < 0.01) continue;
    if (++grazing > kRays / 1000.0 || !(Grazes(forest, rays[i], a) || Grazes(forest, rays[i], b))) {
      return absl::InternalError(absl::StrFormat("Ray %d hits %d at %g m, and in Embree %d at %g m.", i,
                                                 a.instance, a.distance, b.instance, b.distance));
    }
  }

  Report report = CompareMedians(times[0], times[1], "ns");
  report.peer_name = "Embree";
  report.figures.insert(report.figures.end(), {{"rays", "rays in a run", kRays},
                                               {"hits", "those that hit", hitting},
                                               {"grazing", "those that graze a box, and differ", grazing},
                                               {"ours_build", "building, ours", built - start, "ms"},
                                               {"peer_build", "building, peer", peer_built - built, "ms"}});
  return report;
}

}  // namespace vicinity::bench
