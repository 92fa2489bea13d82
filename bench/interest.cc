// interest: the scenes of object_scene.h, in process. A tick is from being given the new positions until
// every viewer's enters and leaves are in a list; see our_tracker.cc and box2d_tracker.cc. A run is the mean
// of 5 ticks, and the first fill is not timed.
//
// The figure is for flat sensors, spread out, and without hysteresis, which Box2D lacks. The two sides' runs
// alternate, and afterwards every viewer of each is compared with brute force. Then come the three policies
// with their default hysteresis in each scene, in runs of 10, where every twentieth viewer is compared.
// Load-all has only 50 viewers: 1,000 would have 100 million claims.

#include <cmath>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "bench/scenarios.h"
#include "bench/tracker.h"
#include "proto/status_macros.h"

namespace vicinity::bench {
namespace {

using Viewers = ObjectScene::Viewers;

constexpr int kRuns = 5;
constexpr int kTicksInRun = 5;
constexpr int kTicksInPolicyRun = 10;
constexpr int kLoadAllViewers = 50;
constexpr double kHysteresis = 0.25;
constexpr double kChunkMetres = 64;
// Box2D's positions are floats.
constexpr double kBox2dTolerance = 0.005;

// A tracker, with its times and what it has said that each viewer holds.
class Side {
 public:
  Side(const ObjectScene& scene, std::unique_ptr<Tracker> tracker, int viewers = ObjectScene::kViewers)
      : scene_(scene), tracker_(std::move(tracker)), held_(viewers) {
    Step();
    Note(false);
    crossings_ = 0;
  }

  void Run(int ticks = kTicksInRun) {
    double milliseconds = 0;
    for (int i = 0; i < ticks; ++i) milliseconds += Step();
    times_.Add(milliseconds / ticks);
    Note(times_.size() == kRuns);
  }

  // Each `stride`th viewer must hold all that the rule chooses, and nothing that it has let go.
  absl::Status Check(const ObjectRule& rule, int stride, double tolerance) const {
    if (!alternate_) return absl::InternalError("An object entered or left a viewer twice in a row.");
    std::vector<glm::dvec3> objects(ObjectScene::kObjects);
    for (int object = 0; object < ObjectScene::kObjects; ++object)
      objects[object] = scene_.ObjectAt(object, tick_);
    for (int viewer = 0; viewer < std::ssize(held_); viewer += stride) {
      const glm::dvec3 at = scene_.ViewerAt(viewer, tick_);
      for (int object = 0; object < ObjectScene::kObjects; ++object) {
        if (Reaches(rule.policy, rule.radius - tolerance, at, objects[object]) &&
            !held_[viewer].contains(object))
          return absl::InternalError(absl::StrCat("Viewer ", viewer, " lacks object ", object, "."));
      }
      for (const int object : held_[viewer]) {
        if (!Reaches(rule.policy, rule.radius * (1 + rule.hysteresis) + tolerance, at, objects[object]))
          return absl::InternalError(absl::StrCat("Viewer ", viewer, " still holds object ", object, "."));
      }
    }
    return absl::OkStatus();
  }

  const Samples& times() const { return times_; }
  double CrossingsEachTick() const { return std::round(crossings_ / tick_); }
  double HeldByEach() const {
    double held = 0;
    for (const auto& objects : held_) held += static_cast<double>(objects.size());
    return std::round(held / static_cast<double>(held_.size()));
  }

 private:
  static bool Reaches(ObjectPolicy policy, double radius, const glm::dvec3& viewer,
                      const glm::dvec3& object) {
    if (policy == ObjectPolicy::kSensor) return ObjectScene::Distance(viewer, object) <= radius;
    const auto chunk = [](double metres) { return std::floor(metres / kChunkMetres); };
    for (int axis = 0; policy == ObjectPolicy::kChunk && axis < 3; ++axis) {
      if (chunk(object[axis] + ObjectScene::kHalfExtent) < chunk(viewer[axis] - radius) ||
          chunk(object[axis] - ObjectScene::kHalfExtent) > chunk(viewer[axis] + radius))
        return false;
    }
    return true;
  }

  double Step() {
    Tick tick = {++tick_};
    for (int viewer = 0; viewer < std::ssize(held_); ++viewer)
      tick.viewers.push_back(scene_.ViewerAt(viewer, tick_));
    for (int object = 0; object < ObjectScene::kMoving; ++object)
      tick.objects.push_back(scene_.ObjectAt(object, tick_));
    return tracker_->Step(tick);
  }

  void Note(bool last) {
    for (const auto& [viewer, object, enters] : tracker_->TakeCrossings(last)) {
      alternate_ &= enters ? held_[viewer].insert(object).second : held_[viewer].erase(object) == 1;
      ++crossings_;
    }
  }

  const ObjectScene& scene_;
  const std::unique_ptr<Tracker> tracker_;
  std::vector<absl::flat_hash_set<int>> held_;
  int tick_ = -1;
  Samples times_;
  double crossings_ = 0;
  bool alternate_ = true;
};

absl::StatusOr<Report> CompareWithBox2d(Viewers viewers) {
  const ObjectScene scene(2, viewers);
  const ObjectRule rule = {.flat = true, .radius = ObjectScene::kRadius};
  Side ours(scene, MakeOurTracker(scene, rule, ObjectScene::kViewers));
  Side peer(scene, MakeBox2dTracker(scene));
  for (int run = 0; run < kRuns; ++run) {
    ours.Run();
    peer.Run();
  }
  VIC_RETURN_IF_ERROR(ours.Check(rule, 1, 0));
  VIC_RETURN_IF_ERROR(peer.Check(rule, 1, kBox2dTolerance));
  Report report = CompareMedians(ours.times(), peer.times(), "ms");
  report.peer_name = "Box2D sensors";
  report.figures.push_back({"ours_crossings", "enters and leaves each tick, ours", ours.CrossingsEachTick()});
  report.figures.push_back({"peer_crossings", "enters and leaves each tick, peer", peer.CrossingsEachTick()});
  return report;
}

absl::Status MeasurePolicies(const ObjectScene& scene, const char* scene_name, Report& report) {
  for (const auto& [policy, name] : {std::pair(ObjectPolicy::kSensor, "sensor"),
                                     {ObjectPolicy::kChunk, "chunk"},
                                     {ObjectPolicy::kAll, "all"}}) {
    const ObjectRule rule = {.policy = policy,
                             .flat = scene.dimensions() == 2,
                             .radius = ObjectScene::kRadius,
                             .hysteresis = kHysteresis};
    const int viewers = policy == ObjectPolicy::kAll ? kLoadAllViewers : ObjectScene::kViewers;
    Side side(scene, MakeOurTracker(scene, rule, viewers), viewers);
    for (int run = 0; run < kRuns; ++run) side.Run(kTicksInPolicyRun);
    VIC_RETURN_IF_ERROR(side.Check(rule, 20, 0));
    const std::string key = absl::StrCat(name, "_", scene_name, "_", scene.dimensions(), "d");
    report.figures.insert(
        report.figures.end(),
        {{key, absl::StrCat(scene.dimensions(), "D, ", scene_name, ", ", name, ", ", viewers, " viewers"),
          side.times().Median(), "ms"},
         {key + "_held", "  objects that a viewer holds", side.HeldByEach()},
         {key + "_crossings", "  enters and leaves each tick", side.CrossingsEachTick()}});
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Report> RunInterest(const Workspace& /*workspace*/) {
  VIC_ASSIGN_OR_RETURN(Report report, CompareWithBox2d(Viewers::kSpread));
  VIC_ASSIGN_OR_RETURN(const Report jumping, CompareWithBox2d(Viewers::kTeleporting));
  report.figures.push_back({"ours_teleporting", "the same teleporting, ours", jumping.ours, "ms"});
  report.figures.push_back({"peer_teleporting", "the same teleporting, peer", jumping.peer, "ms"});
  for (const int dimensions : {2, 3}) {
    VIC_RETURN_IF_ERROR(MeasurePolicies({dimensions, Viewers::kSpread}, "spread", report));
    VIC_RETURN_IF_ERROR(MeasurePolicies({dimensions, Viewers::kCrowded}, "crowded", report));
    VIC_RETURN_IF_ERROR(MeasurePolicies({dimensions, Viewers::kRacing}, "racing", report));
    VIC_RETURN_IF_ERROR(MeasurePolicies({dimensions, Viewers::kTeleporting}, "teleporting", report));
  }
  return report;
}

}  // namespace vicinity::bench
