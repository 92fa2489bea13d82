// The processor time of one frame's culling and choice of LODs for 1,000,000 instances, along a camera path.
// The figure that is compared decides for each instance in every frame, as the peer does.
#include <cmath>
#include <glm/ext/matrix_clip_space.hpp>
#include <glm/ext/matrix_transform.hpp>
#include <memory>
#include <vicinity/cull.hpp>

#include "absl/strings/str_format.h"
#include "bench/forest_scene.h"
#include "bench/scenarios.h"
#include "proto/status_macros.h"

namespace vicinity::bench {
namespace {

constexpr int kRuns = 7;
constexpr int kFrames = 120;
constexpr int kCheckEvery = 8;

// Over the treetops at 2 m a frame, looking from side to side.
std::vector<ForestCamera> CameraPath() {
  std::vector<ForestCamera> path(kFrames);
  for (int frame = 0; frame < kFrames; ++frame) {
    ForestCamera& camera = path[frame];
    const glm::vec2 at(1800 + 1.6 * frame, 1900 + 1.2 * frame);
    const double yaw = 0.64 + 0.9 * std::sin(frame / 25.0);
    camera.eye = {at.x, ForestScene::GroundAt(at.x, at.y) + 25, at.y};
    camera.view =
        glm::lookAt(camera.eye, camera.eye + glm::dvec3(std::cos(yaw), -0.1, std::sin(yaw)), {0, 1, 0});
    camera.projection =
        glm::perspective(glm::radians(60.0), 16.0 / 9, 0.5, double{kForestLodDistances.back()});
    const glm::dmat4 rows = glm::transpose(camera.projection * camera.view);
    for (int side = 0; side < 6; ++side) {
      const glm::dvec4 plane = rows[3] + (side % 2 == 0 ? rows[side / 2] : -rows[side / 2]);
      camera.planes[side] = plane / glm::length(glm::dvec3(plane));
    }
  }
  return path;
}

// One view. Every frame that it runs leaves its result here.
struct Ours {
  Ours(const ForestScene& instances, const cull::Scene& scene, const cull::ViewOptions& options)
      : forest(instances), view(scene, options) {}

  void operator()(const ForestCamera& from, std::vector<uint8_t>* lods) {
    cull::Camera camera;
    camera.eye = {from.eye.x, from.eye.y, from.eye.z};
    for (const glm::dvec4& plane : from.planes) std::copy_n(&plane.x, 4, camera.planes[camera.plane_count++]);
    frame = view.Run(camera);
    if (!frame.status.ok()) status = absl::InternalError(frame.status.message);
    if (lods == nullptr) return;
    for (const vic_cull_draw& draw : frame.draws()) {
      for (const vic_cull_range& range : cull::RangesOf(draw)) {
        for (const vic_instance& instance :
             std::span(forest.batches()[draw.slot].instances + range.first, range.count))
          (*lods)[instance.id] = static_cast<uint8_t>(draw.lod);
      }
    }
  }

  double InstancesDrawn() const {
    double count = 0;
    for (const vic_cull_draw& draw : frame.draws()) count += draw.instance_count;
    return count;
  }

  const ForestScene& forest;
  cull::View view;
  cull::Frame frame{};
  absl::Status status;
};

// Whether a plane or an LOD's distance passes through the sphere around an instance's bounds. OpenSceneGraph
// tests the turned box and measures to its centre, so there it may decide otherwise.
bool IsOnAnEdge(const ForestCamera& camera, const FloatBox& box) {
  const glm::dvec3 centre = (box.min + box.max) / 2.0F;
  const double radius = glm::distance(box.min, box.max) / 2 + 0.01;
  bool near = false;
  for (const glm::dvec4& plane : camera.planes)
    near = near || std::abs(glm::dot(plane, {centre, 1})) < radius;
  for (const float reach : kForestLodDistances)
    near = near || std::abs(glm::distance(centre, camera.eye) - reach) < radius;
  return near;
}

absl::Status Compare(const ForestScene& forest, const std::vector<ForestCamera>& path, const Culler& ours,
                     const Culler& other, const char* name, double share) {
  for (int frame = 0; frame < kFrames; frame += kCheckEvery) {
    std::vector<uint8_t> our_lods(forest.instances().size(), kNotDrawn);
    std::vector<uint8_t> their_lods = our_lods;
    ours(path[frame], &our_lods);
    other(path[frame], &their_lods);
    int drawn = 0;
    int differing = 0;
    for (size_t i = 0; i < our_lods.size(); ++i) {
      drawn += our_lods[i] != kNotDrawn ? 1 : 0;
      if (our_lods[i] == their_lods[i]) continue;
      ++differing;
      if (!IsOnAnEdge(path[frame], forest.instances()[i].bounds))
        return absl::InternalError(
            absl::StrFormat("In frame %d, %s differs on instance %d.", frame, name, i));
    }
    if (drawn == 0 || differing > share * drawn)
      return absl::InternalError(
          absl::StrFormat("In frame %d, %s differs on %d of %d.", frame, name, differing, drawn));
  }
  return absl::OkStatus();
}

// The median microseconds that it takes to put one of the forest's batches, into a scene that has held them.
absl::StatusOr<double> Fill(const ForestScene& forest, cull::Scene& scene) {
  Samples times;
  for (const bool timed : {false, true}) {
    for (uint32_t slot = 0; slot < forest.batches().size(); ++slot) {
      const double start = CpuMilliseconds();
      const Status status = scene.PutBatch(slot, forest.batches()[slot]);
      if (timed) times.Add((CpuMilliseconds() - start) * 1000);
      if (!status.ok()) return absl::InternalError(status.message);
    }
  }
  return times.Median();
}

}  // namespace

absl::StatusOr<Report> RunCull(const Workspace& /*workspace*/) {
  const ForestScene forest(32, 1'000'000);
  const ForestScene large_batches(5, 25 * 20'000);
  cull::Scene scene;
  cull::Scene other_scene;
  VIC_ASSIGN_OR_RETURN(const double put, Fill(forest, scene));
  VIC_ASSIGN_OR_RETURN(const double put_large, Fill(large_batches, other_scene));

  cull::ViewOptions exact;
  exact.culling = exact.lod = VIC_CULL_PER_OBJECT;
  exact.lod_interval = exact.lod_hysteresis = 0;
  Ours ours(forest, scene, exact);
  Ours usual(forest, scene, {});
  const std::array<Culler, 4> sides = {std::ref(ours), MakeOsgCuller(forest), MakeFlatCuller(forest),
                                       std::ref(usual)};
  const std::vector<ForestCamera> path = CameraPath();
  VIC_RETURN_IF_ERROR(Compare(forest, path, sides[0], sides[1], "OpenSceneGraph", 0.02));
  VIC_RETURN_IF_ERROR(Compare(forest, path, sides[0], sides[2], "the flat scan", 0.0001));

  std::array<Samples, 4> times;
  for (int run = 0; run < kRuns; ++run) {
    for (size_t side = 0; side < sides.size(); ++side) {
      const double start = CpuMilliseconds();
      for (const ForestCamera& camera : path) sides[side](camera, nullptr);
      times[side].Add((CpuMilliseconds() - start) * 1000 / kFrames);
    }
  }
  VIC_RETURN_IF_ERROR(ours.status);
  VIC_RETURN_IF_ERROR(usual.status);

  Report report = CompareMedians(times[0], times[1], "us");
  report.peer_name = "OpenSceneGraph's CullVisitor";
  report.figures.insert(
      report.figures.end(),
      {{"flat_scan", "a flat SIMD scan", times[2].Median(), "us"},
       {"instances", "last frame: instances drawn", ours.InstancesDrawn()},
       {"draws", "last frame: draws", static_cast<double>(ours.frame.draw_count)},
       {"ranges", "last frame: ranges", static_cast<double>(ours.frame.range_count)},
       {"per_node", "ours with the default options, per node", times[3].Median(), "us"},
       {"per_node_instances", "  last frame: instances drawn", usual.InstancesDrawn()},
       {"per_node_draws", "  last frame: draws", static_cast<double>(usual.frame.draw_count)},
       {"per_node_ranges", "  last frame: ranges", static_cast<double>(usual.frame.range_count)},
       {"put_batch", "putting a batch of 977 instances", put, "us"},
       {"put_large_batch", "putting a batch of 20,000", put_large, "us"}});
  return report;
}

}  // namespace vicinity::bench
