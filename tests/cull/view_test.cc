// Culling and LODs against brute force, and the work that they take.
#include <gmock/gmock.h>

#include <algorithm>
#include <glm/geometric.hpp>
#include <optional>
#include <thread>

#include "tests/cull/model.h"
#include "tests/support/seeds.h"

namespace vicinity::test {
namespace {

using testing::HasSubstr;

constexpr double kSlack = 2e-3;  // Metres within which either answer is right.

glm::dvec3 Relative(const Vec3& v, const glm::dvec3& zero) { return glm::dvec3(v.x, v.y, v.z) - zero; }

cull::ViewOptions Modes(uint32_t culling, uint32_t lod) {
  cull::ViewOptions options;
  options.culling = culling;
  options.lod = lod;
  return options;
}

// The larger of the distances along X and Z.
void MeasureOnTheMap(void* /*user*/, const float* min, const float* max, float* nearest, float* farthest) {
  *nearest = std::max({min[0], -max[0], min[2], -max[2], 0.0F});
  *farthest = std::max({-min[0], max[0], -min[2], max[2]});
}

// Runs a view, and checks each frame against the model and against the frame before.
class Watcher {
 public:
  Watcher(const Model& model, const cull::ViewOptions& options)
      : model_(model), options_(options), view_(model.scene, options) {}

  cull::Frame Run(const cull::Camera& camera) {
    const glm::dvec3 eye = Relative(camera.eye, model_.zero);
    if (!anchor_ || glm::distance(eye, *anchor_) > options_.lod_interval ||
        camera.lod_scale != camera_.lod_scale || camera.refresh_lod != 0)
      anchor_ = eye;
    camera_ = camera;
    const cull::Frame frame = view_.Run(camera);
    EXPECT_TRUE(frame.status.ok()) << frame.status.message;
    ReadDraws(frame);
    CheckThings();
    CheckChanges(frame);
    return frame;
  }

  size_t drawn = 0;  // In all frames.
  size_t kept_by_hysteresis = 0;

 private:
  using DrawKey = std::array<uint32_t, 4>;
  using Ranges = std::vector<std::pair<uint32_t, uint32_t>>;

  static DrawKey KeyOf(const vic_cull_draw& draw) { return {draw.kind, draw.slot, draw.run, draw.lod}; }
  static Ranges RangesOf(const vic_cull_draw& draw) {
    Ranges ranges;
    for (const vic_cull_range& range : cull::RangesOf(draw)) ranges.emplace_back(range.first, range.count);
    return ranges;
  }

  void ReadDraws(const cull::Frame& frame) {
    lods_.clear();
    for (const vic_cull_draw& draw : frame.draws()) {
      const bool object = draw.kind == VIC_CULL_OBJECT;
      if (object || draw.kind == VIC_CULL_STAND_IN) {
        ASSERT_TRUE(lods_.emplace(ThingKey(object, draw.slot, 0), 0).second);
        continue;
      }
      const Model::Held& held = model_.At(draw.slot);
      ASSERT_NEAR(draw.local[0], held.batch.position.x - camera_.origin.x, 1e-4);
      ASSERT_EQ(draw.kind == VIC_CULL_MERGED, held.batch.primitive_count > 0);
      const bool merged = draw.kind == VIC_CULL_MERGED;
      const vic_run& run = held.runs.at(draw.run);
      ASSERT_EQ(draw.mesh.low, merged ? 0 : held.lods[draw.run].at(draw.lod).mesh.low);
      uint32_t count = 0;
      int64_t end = -1;
      for (const auto& [first, size] : merged ? Ranges{{0, held.batch.instance_count}} : RangesOf(draw)) {
        ASSERT_TRUE(first > end && size > 0);
        end = first + size;
        ASSERT_TRUE(merged || (first >= run.first && end <= run.first + run.count));
        for (uint32_t i = first; i < end; ++i, ++count)
          ASSERT_TRUE(lods_.emplace(ThingKey(false, draw.slot, i), draw.lod).second) << "drawn twice";
      }
      ASSERT_TRUE(count == draw.instance_count && count > 0);
    }
    drawn += lods_.size();
  }

  // How far the box reaches into the view; negative if it is outside.
  double Depth(const Thing& thing) const {
    double depth = INFINITY;
    const glm::dvec3 origin = Relative(camera_.origin, model_.zero);
    for (uint32_t i = 0; i < camera_.plane_count && options_.culling != VIC_CULL_OFF; ++i) {
      const glm::dvec3 normal(camera_.planes[i][0], camera_.planes[i][1], camera_.planes[i][2]);
      const glm::dvec3 corner = glm::mix(thing.min, thing.max, glm::greaterThan(normal, glm::dvec3(0)));
      depth =
          std::min(depth, (glm::dot(normal, corner - origin) + camera_.planes[i][3]) / glm::length(normal));
    }
    return depth;
  }

  // The run's lod_count if it is out of range.
  uint32_t LodOf(const Thing& thing, double slack, double stretch) const {
    if (thing.run == nullptr || options_.lod == VIC_CULL_OFF) return thing.lod;
    const glm::dvec3 gap = glm::abs(glm::clamp(*anchor_, thing.min, thing.max) - *anchor_);
    const double distance = (options_.measure != nullptr ? std::max(gap.x, gap.z) : glm::length(gap)) + slack;
    uint32_t lod = thing.lod;
    while (lod < thing.run->lod_count &&
           distance > thing.run->lods[lod].distance * camera_.lod_scale * stretch)
      ++lod;
    return lod;
  }

  void CheckThings() {
    std::map<ThingKey, uint32_t> seen;
    size_t found = 0;
    const double stretch = 1 + options_.lod_hysteresis;
    for (const Thing& thing : model_.Things()) {
      const auto drawn_at = lods_.find(thing.key());
      const bool is_drawn = drawn_at != lods_.end();
      found += is_drawn ? 1 : 0;
      const double depth = Depth(thing);
      const bool alone = thing.run == nullptr ||
                         (thing.kind == VIC_CULL_INSTANCED && options_.culling == VIC_CULL_PER_OBJECT);
      ASSERT_FALSE(alone && is_drawn && depth < -kSlack) << "drawn, but out of view";
      if (!is_drawn && depth < kSlack) continue;
      const uint32_t lod = is_drawn ? drawn_at->second : thing.run != nullptr ? thing.run->lod_count : 1;
      const uint32_t due = LodOf(thing, kSlack, 1);
      ASSERT_TRUE(lod >= thing.lod && lod <= due) << "at " << lod << ", but due " << due;
      if (thing.kind != VIC_CULL_INSTANCED || options_.lod != VIC_CULL_PER_OBJECT) continue;

      ASSERT_GE(lod, LodOf(thing, -kSlack, stretch));
      if (const auto last = seen_.find(thing.key());
          last != seen_.end() && !model_.touched.contains({false, thing.slot})) {
        ASSERT_GE(lod, std::min(last->second, LodOf(thing, -kSlack, 1))) << "changed before it had to";
        ASSERT_LE(lod, std::max(last->second, LodOf(thing, kSlack, stretch))) << "changed before it had to";
        kept_by_hysteresis += lod < due ? 1 : 0;
      }
      seen[thing.key()] = lod;
    }
    EXPECT_EQ(found, lods_.size()) << "something hidden or removed is drawn";
    seen_ = seen;
  }

  void CheckChanges(const cull::Frame& frame) {
    for (const vic_cull_change& change : frame.changes()) {
      const DrawKey key = KeyOf(*change.draw);
      ASSERT_EQ(mirror_.contains(key), change.type != VIC_CULL_ADDED);
      const bool put = model_.touched.contains({key[0] == VIC_CULL_OBJECT, key[1]});
      ASSERT_TRUE(change.type != VIC_CULL_CHANGED || put || mirror_[key] != RangesOf(*change.draw));
      mirror_[key] = RangesOf(*change.draw);
      if (change.type == VIC_CULL_REMOVED) mirror_.erase(key);
    }
    ASSERT_EQ(mirror_.size(), frame.draw_count);
    for (const vic_cull_draw& draw : frame.draws()) {
      ASSERT_TRUE(mirror_.at(KeyOf(draw)) == RangesOf(draw));
      ASSERT_TRUE(!model_.touched.contains({draw.kind == VIC_CULL_OBJECT, draw.slot}) ||
                  std::ranges::count(frame.changes(), &draw, &vic_cull_change::draw) == 1);
    }
  }

  const Model& model_;
  cull::ViewOptions options_;
  cull::View view_;
  cull::Camera camera_;
  std::optional<glm::dvec3> anchor_;
  std::map<ThingKey, uint32_t> lods_;
  std::map<ThingKey, uint32_t> seen_;  // The LODs of what was in view in the last frame, in range or not.
  std::map<DrawKey, Ranges> mirror_;
};

// Shows that some seeds gave the exact camera something to do. A single seed may not.
struct Coverage {
  void Check() const {
    EXPECT_GT(kept_by_hysteresis, 0U);
    EXPECT_LT(drawn, present / 2);
  }

  size_t present = 0;
  size_t drawn = 0;
  size_t kept_by_hysteresis = 0;
};

// Every pair of modes is a camera of its own on one changing scene. Odd seeds are millions of kilometres out.
void Wander(uint64_t seed, Coverage& coverage) {
  SCOPED_TRACE(seed);
  cull::SceneOptions scene_options;
  scene_options.leaf_size = std::array{16, 8, 40}[seed % 3];
  Model model(seed, scene_options, glm::dvec3(6e9, -2e5, -9e9) * static_cast<double>(seed % 2));
  for (int i = 0; i < 70; ++i) model.Change();
  std::vector<std::unique_ptr<Watcher>> watchers;
  for (uint32_t modes = 0; modes < 10; ++modes) {
    cull::ViewOptions options = modes < 9 ? Modes(modes / 3, modes % 3) : Modes(2, 2);
    if (modes == 9) options.measure = MeasureOnTheMap;
    options.group_size = model.Below(50);
    options.group_extent = model.Next(0, 25);
    options.lod_interval = model.Below(3) * 4;
    options.lod_hysteresis = modes == 8 ? 0.2 : model.Below(3) * 0.125;
    watchers.push_back(std::make_unique<Watcher>(model, options));
  }
  glm::dvec3 eye(0);
  double yaw = 0;
  double scale = 1;
  for (int frame = 0; frame < 40; ++frame) {
    eye = model.Below(20) == 0 ? model.Within(200, 30) : model.Below(3) == 0 ? eye : eye + model.Within(4, 1);
    yaw += model.Below(6) == 0 ? model.Next(-3, 3) : model.Next(-0.1, 0.1);
    if (model.Below(15) == 0) scale = model.Next(0.5, 2);
    while (model.Below(2) == 0) model.Change();
    cull::Camera camera = Looking(model.zero, eye, yaw, model.Next(-0.1, 0.1));
    camera.lod_scale = scale;
    camera.refresh_lod = model.Below(15) == 0 ? 1 : 0;
    for (size_t modes = 0; modes < watchers.size(); ++modes) {
      watchers[modes]->Run(camera);
      ASSERT_FALSE(testing::Test::HasFailure()) << "frame " << frame << ", modes " << modes;
    }
    model.touched.clear();
  }
  coverage.present += watchers[0]->drawn;
  coverage.drawn += watchers[8]->drawn;
  coverage.kept_by_hysteresis += watchers[8]->kept_by_hysteresis;
}

TEST(Culling, EveryModeAgreesWithBruteForceWhileTheSceneChanges) {
  Coverage coverage;
  for (uint64_t seed = 10; seed < 10 + SeedCount(4) && !HasFailure(); ++seed) Wander(seed, coverage);
  coverage.Check();
}

TEST(Culling, EveryInstructionSetAgreesWithBruteForce) {
  ForEachInstructionSet([](uint64_t number) {
    Coverage coverage;
    for (uint64_t seed = 2 * number; seed < 2 * number + 2; ++seed) Wander(seed, coverage);
    coverage.Check();
  });
}

// 16 batches of 2000 instances, from -200 to 200 m.
class Wood : public testing::Test {
 protected:
  void Plant(const std::vector<double>& distances) {
    for (uint32_t slot = 0; slot < 16; ++slot) {
      const glm::dvec3 corner(slot & 3, 0, slot >> 2);
      model.Put(slot, model.Square(corner * 100.0 - glm::dvec3(200, 0, 200), 100, {2000}, distances));
    }
    model.touched.clear();
  }
  static cull::Camera From(const glm::dvec3& eye, double yaw = 0) { return Looking({0, 0, 0}, eye, yaw); }

  Model model{1};
  cull::ViewOptions exact = Modes(VIC_CULL_PER_OBJECT, VIC_CULL_PER_OBJECT);
};

TEST_F(Wood, OnlyThePlanesStillInDoubtAreTested) {
  Plant({INFINITY});
  cull::Camera one;
  one.plane_count = 1;
  one.planes[0][0] = one.planes[0][2] = 1;
  cull::Camera eight = one;
  for (; eight.plane_count < 8; ++eight.plane_count) {
    eight.planes[eight.plane_count][eight.plane_count % 3] = 1;
    eight.planes[eight.plane_count][3] = 1000;
  }
  const uint64_t tests = Watcher(model, exact).Run(one).plane_tests;
  EXPECT_LT(tests, 32000U / 8) << "only those near the plane";
  EXPECT_EQ(Watcher(model, exact).Run(eight).plane_tests, tests + 7) << "the root settles the other seven";
}

TEST_F(Wood, WhatStaysWhollyInsideOrOutsideIsNotDescended) {
  Plant({500, 600, 2000});
  Watcher watcher(model, exact);
  EXPECT_GT(watcher.Run(From({-550, 0, 0})).nodes_visited, 200U);
  const cull::Frame inside = watcher.Run(From({-549, 0, 0}, 0.05));
  EXPECT_EQ(inside.nodes_visited, 1U);
  EXPECT_EQ(inside.subtrees_reused, 1U);
  EXPECT_EQ(inside.change_count, 0U);
  EXPECT_EQ(watcher.Run(From({-549, 0, 0}, 3)).nodes_visited, 1U);
}

TEST_F(Wood, WithinOneBatchTooWhatStaysInsideIsNotDescended) {
  model.Put(0, model.Square({0, 0, -200}, 400, {40000}, {40, 80, 120, 160, 200, 240, 280, 320, 360, 1000}));
  model.touched.clear();
  cull::Camera camera;
  camera.plane_count = 1;
  camera.planes[0][2] = 1;
  camera.planes[0][3] = 190;
  Watcher watcher(model, exact);
  const uint64_t first = watcher.Run(camera).nodes_visited;
  camera.planes[0][3] = 189;
  const cull::Frame second = watcher.Run(camera);
  EXPECT_GT(second.subtrees_reused, 0U);
  EXPECT_LT(second.nodes_visited, first / 4);
}

TEST_F(Wood, LodsAreChosenOnlyForWhatIsInViewAndOnlyOnceAnInterval) {
  Plant({40, 90, 150});
  exact.lod_interval = 5;
  const uint64_t all =
      Watcher(model, Modes(VIC_CULL_OFF, VIC_CULL_PER_OBJECT)).Run(From({0, 0, 0})).lod_tests;
  Watcher watcher(model, exact);
  EXPECT_LT(watcher.Run(From({0, 0, 0})).lod_tests, all / 3);
  EXPECT_GT(watcher.Run(From({0, 0, 0}, 3)).lod_tests, 0U) << "never seen";
  EXPECT_EQ(watcher.Run(From({4.9, 0, 0})).lod_tests, 0U) << "back in view, and still fresh";
  EXPECT_GT(watcher.Run(From({5.1, 0, 0})).lod_tests, 0U) << "moved the interval";
  EXPECT_GT(watcher.Run(From({5.1, 0, 0}, 3)).lod_tests, 0U) << "back in view, and stale";
}

TEST_F(Wood, WhatStaysAtTheLowestLodIsNotDescended) {
  Plant({40, 90, 5000});
  Watcher watcher(model, exact);
  for (const double x : {-600, -590}) {
    const cull::Frame frame = watcher.Run(From({x, 0, 0}));
    EXPECT_EQ(frame.lod_tests, 16U);
    EXPECT_EQ(frame.nodes_visited, 31U + 16) << "the tree of batches, and the list of runs of each";
    EXPECT_EQ(frame.range_count, 16U);
  }
}

TEST_F(Wood, AGroupIsNotDescendedAndSmallerGroupsFitCloser) {
  Plant({40, 90, 150});
  const auto run = [&](uint32_t size, double extent) {
    cull::ViewOptions options;
    options.group_size = size;
    options.group_extent = extent;
    Watcher watcher(model, options);
    const cull::Frame frame = watcher.Run(From({3, 0, 3}));
    EXPECT_EQ(frame.range_count == frame.draw_count, size == 2000 || extent > 0);
    return std::pair(frame.nodes_visited, watcher.drawn);
  };
  Watcher each(model, exact);
  each.Run(From({3, 0, 3}));
  EXPECT_LE(run(2000, 0).first, 31U + 16);
  EXPECT_EQ(run(0, 130), run(2000, 0));
  EXPECT_LT(run(0, 0).second, run(200, 0).second);
  EXPECT_LT(run(0, 0).second, each.drawn * 13 / 10);
}

TEST_F(Wood, WhatIsOffCostsNothingAndNorDoesOneEndlessLod) {
  Plant({40, 90, 150});
  EXPECT_EQ(Watcher(model, Modes(VIC_CULL_OFF, VIC_CULL_PER_OBJECT)).Run(From({0, 0, 0})).plane_tests, 0U);
  EXPECT_EQ(Watcher(model, Modes(VIC_CULL_PER_OBJECT, VIC_CULL_OFF)).Run(From({0, 0, 0})).lod_tests, 0U);
  Watcher neither(model, Modes(VIC_CULL_OFF, VIC_CULL_OFF));
  neither.Run(From({0, 0, 0}));
  EXPECT_EQ(neither.Run(From({50, 0, 0}, 1)).nodes_visited, 1U);
  Plant({INFINITY});
  EXPECT_EQ(Watcher(model, exact).Run(From({0, 0, 0})).lod_tests, 0U);
}

TEST_F(Wood, AMergedBatchIsOneDrawUntilItIsOutOfRange) {
  auto held = model.Square({0, 0, 0}, 20, {300}, {40, 100}, 1);
  held->batch.primitive_count = 1;
  for (Thing& thing : held->things) thing.kind = VIC_CULL_MERGED;
  model.Put(0, std::move(held));
  model.touched.clear();
  Watcher watcher(model, exact);
  for (const auto& [x, draws] : {std::pair(-110, 0U), {-95, 1U}, {-110, 1U}, {-120, 0U}}) {
    const cull::Frame frame = watcher.Run(From({x, 0, 10}));
    EXPECT_EQ(frame.draw_count, draws) << x;
    EXPECT_EQ(frame.nodes_visited, 1U);
  }
}

TEST_F(Wood, AChangeWritesOnlyOnePathOfTheTreeEvenIfAllBoxesAreTheSame) {
  const auto held = model.Square({0, 0, 0}, 10, {5}, {100});
  for (const double step : {0.0, 10.0}) {
    for (uint32_t slot = 0; slot < 4096; ++slot) {
      held->batch.position.x = step * slot;
      const uint64_t before = model.scene.stats().tree_writes;
      ASSERT_TRUE(model.scene.PutBatch(slot, held->batch).ok());
      ASSERT_LT(model.scene.stats().tree_writes - before, 100U) << slot;
    }
  }
  vic_cull_object object = {.mesh = {0, 1}};
  ASSERT_TRUE(model.scene.PutObject(0, object).ok() && model.scene.PutObject(1, object).ok());
  const uint64_t before = model.scene.stats().tree_writes;
  object.position.x = 0.9;
  ASSERT_TRUE(model.scene.PutObject(1, object).ok());
  EXPECT_EQ(model.scene.stats().tree_writes, before) << "a move within the margin";
}

TEST_F(Wood, AFrameThatDoesNotFitNamesTheLimitAndTheNextIsWhole) {
  Plant({40, 90, 5000});
  for (const bool draws : {true, false}) {
    cull::ViewOptions options = Modes(VIC_CULL_OFF, VIC_CULL_PER_OBJECT);
    (draws ? options.max_draws : options.max_ranges) = 16;
    cull::View view(model.scene, options);
    for (int again = 0; again < 2; ++again) {
      const cull::Frame part = view.Run(From({0, 0, 0}));
      EXPECT_EQ(part.status.code, VIC_ERROR_OUT_OF_MEMORY);
      EXPECT_THAT(part.status.message, HasSubstr(draws ? "Raise max_draws" : "Raise max_ranges"));
      EXPECT_LE(draws ? part.draw_count : part.range_count, 16U);
    }
    const cull::Frame whole = view.Run(From({-600, 0, 0}));
    EXPECT_TRUE(whole.status.ok());
    EXPECT_EQ(whole.draw_count, 16U);
  }
}

TEST_F(Wood, CamerasRunOnSeveralThreadsAtOnce) {
  Plant({40, 90, 150});
  const auto fly = [&](double yaw) {
    Watcher watcher(model, exact);
    for (int frame = 0; frame < 8; ++frame) watcher.Run(From({frame * 3, 0, 0}, yaw + frame * 0.1));
    EXPECT_GT(watcher.drawn, 10000U);
  };
  const std::jthread other(fly, 2);
  fly(0);
}

TEST(Frustum, DepthMayRunFromZeroOrFromMinusOne) {
  Model model(1);
  for (const uint32_t slot : {0, 1, 2, 3}) model.PutObject(slot, {0, 0, 200.0 * slot - 300});
  cull::View view(model.scene);
  cull::Camera camera;
  const std::array<float, 16> box = {0.005F, 0, 0, 0, 0, 0.005F, 0, 0, 0, 0, 0.005F, 0, 0, 0, 0, 1};
  camera.SetFrustum(box.data());
  EXPECT_EQ(view.Run(camera).draw_count, 2U);
  camera.SetFrustum(box.data(), /*zero_to_one=*/true);
  const cull::Frame frame = view.Run(camera);
  ASSERT_EQ(frame.draw_count, 1U);
  EXPECT_EQ(frame.draws()[0].slot, 2U);
  EXPECT_THAT(frame.draws()[0].local, testing::ElementsAre(0, 0, 100));
}

}  // namespace
}  // namespace vicinity::test
