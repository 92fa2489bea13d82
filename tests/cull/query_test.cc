// Rays and overlaps against brute force, and the edges of the C ABI.
#include <gmock/gmock.h>

#include <algorithm>
#include <cstdlib>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

#include "tests/cull/model.h"
#include "tests/support/seeds.h"

namespace vicinity::test {
namespace {

using testing::HasSubstr;
using Polygon = std::vector<glm::dvec3>;

constexpr double kSlack = 1e-3;  // Metres within which either answer is right.

// Where a ray enters a thing's bounds, grown by `slack`; infinity if it does not.
double Enters(const Thing& thing, double slack, const glm::dvec3& from, const glm::dvec3& along) {
  double entry = 0;
  double exit = INFINITY;
  for (int axis = 0; axis < 3; ++axis) {
    const auto [low, high] = std::minmax({(thing.min[axis] - slack - from[axis]) / along[axis],
                                          (thing.max[axis] + slack - from[axis]) / along[axis]});
    entry = std::max(entry, low);
    exit = std::min(exit, high);
  }
  return entry <= exit ? entry : INFINITY;
}

double Pierces(const Corners& t, const glm::dvec3& from, const glm::dvec3& along) {
  const glm::dvec3 solved = glm::inverse(glm::dmat3(t[1] - t[0], t[2] - t[0], -along)) * (from - t[0]);
  return solved.x >= 0 && solved.y >= 0 && solved.x + solved.y <= 1 && solved.z >= 0 ? solved.z : INFINITY;
}

// Whether any of a polygon is left once the six sides of a box around zero have cut it.
bool SurvivesClipping(Polygon polygon, const glm::dvec3& half) {
  for (int side = 0; side < 6; ++side) {
    const auto depth = [&](const glm::dvec3& p) {
      return half[side / 2] - (side % 2 == 0 ? 1 : -1) * p[side / 2];
    };
    Polygon kept;
    for (size_t i = 0; i < polygon.size(); ++i) {
      const glm::dvec3& a = polygon[i];
      const glm::dvec3& b = polygon[(i + 1) % polygon.size()];
      if (depth(a) >= 0) kept.push_back(a);
      if (depth(a) * depth(b) < 0) kept.push_back(glm::mix(a, b, depth(a) / (depth(a) - depth(b))));
    }
    polygon = kept;
  }
  return !polygon.empty();
}

// By halving, for as long as a part of it might be within the radius and none is known to be.
bool ComesWithin(const Corners& t, double radius) {
  const double nearest = std::min({glm::length(t[0]), glm::length(t[1]), glm::length(t[2])});
  const double size =
      std::max({glm::distance(t[0], t[1]), glm::distance(t[1], t[2]), glm::distance(t[2], t[0])});
  if (nearest <= radius) return true;
  if (nearest * nearest - size * size > radius * radius || size < 1e-3) return false;
  const Corners m = {(t[0] + t[1]) / 2.0, (t[1] + t[2]) / 2.0, (t[2] + t[0]) / 2.0};
  return ComesWithin(m, radius) || ComesWithin({t[0], m[0], m[2]}, radius) ||
         ComesWithin({t[1], m[0], m[1]}, radius) || ComesWithin({t[2], m[1], m[2]}, radius);
}

bool Touches(const Thing& thing, const vic_cull_shape& shape, const glm::dvec3& centre, double slack) {
  const double gap = glm::distance(glm::clamp(centre, thing.min, thing.max), centre);
  const glm::dvec3 half =
      glm::dvec3(shape.half_extents.x, shape.half_extents.y, shape.half_extents.z) + slack;
  if (gap > (shape.box != 0 ? glm::length(half) : shape.radius + slack)) return false;
  const glm::dmat3 back = glm::transpose(TurnOf(shape.orientation));
  if (shape.triangles != 0) {
    return std::ranges::any_of(thing.mesh->triangles, [&](const Corners& corners) {
      Corners t = thing.Place(corners);
      for (glm::dvec3& corner : t) corner = back * (corner - centre);
      return shape.box != 0 ? SurvivesClipping({t.begin(), t.end()}, half)
                            : ComesWithin(t, shape.radius + slack);
    });
  }
  bool touches = shape.box == 0 || gap == 0;
  for (int face = 0; face < 6; ++face) {
    Polygon polygon;
    for (const int step : {0, 1, 3, 2}) {
      glm::bvec3 high(face % 2 == 0);
      high[(face / 2 + 1) % 3] = (step & 1) != 0;
      high[(face / 2 + 2) % 3] = (step & 2) != 0;
      polygon.push_back(back * (glm::mix(thing.min, thing.max, high) - centre));
    }
    touches = touches || SurvivesClipping(polygon, half);
  }
  return touches;
}

ThingKey KeyOf(const vic_cull_hit& hit) { return {hit.kind == VIC_CULL_OBJECT, hit.slot, hit.instance}; }

// Returns the kind that it hit.
uint32_t CheckRay(Model& model, const std::vector<Thing>& things, const glm::dvec3& target) {
  glm::dvec3 along = glm::normalize(model.Within(1, 0.5));
  if (model.Below(5) == 0) along = glm::dmat3(-1.0)[static_cast<int>(model.Below(3))];
  const glm::dvec3 from =
      model.zero + (target - along * (model.Below(10) == 0 ? 1e5 : model.Next(0, 60))) - model.zero;
  const vic_cull_ray ray = {.triangles = model.Below(2),
                            .skip = model.Below(4) == 0 ? model.Below(16) : 0,
                            .from = ToVec3(model.zero + from),
                            .direction = ToVec3(along * 3.0),
                            .max_distance = model.Below(4) == 0 ? model.Next(1, 60) : 0,
                            .origin = ToVec3(model.zero)};
  const cull::Hit hit = model.scene.Cast(ray);
  const double limit = ray.max_distance > 0 ? ray.max_distance : 1e9;
  bool known = !hit;
  for (const Thing& thing : things) {
    if ((thing.kind & ray.skip) != 0 || Enters(thing, kSlack, from, along) > limit) continue;
    double distance = ray.triangles != 0 ? INFINITY : Enters(thing, -kSlack, from, along);
    for (size_t i = 0; i < thing.mesh->triangles.size() && ray.triangles != 0; ++i)
      distance = std::min(distance, Pierces(thing.Place(thing.mesh->triangles[i]), from, along));
    EXPECT_GE(distance, (hit ? hit.distance : limit) - kSlack) << "something nearer was missed";
    if (!hit || thing.key() != KeyOf(hit)) continue;

    known = true;
    EXPECT_TRUE(hit.kind == thing.kind && hit.instance_id == thing.id && hit.distance <= limit);
    EXPECT_EQ(hit.object_id.low, thing.kind == VIC_CULL_OBJECT ? thing.slot + 1 : 0);
    const glm::dvec3 point = from + along * hit.distance;
    const glm::dvec3 normal(hit.normal[0], hit.normal[1], hit.normal[2]);
    EXPECT_LT(glm::distance(point, {hit.local[0], hit.local[1], hit.local[2]}),
              hit.distance > 0 ? kSlack : 0.02);
    EXPECT_TRUE(std::abs(glm::length(normal) - 1) < 1e-6 && glm::dot(normal, along) <= 0);
    if (ray.triangles == 0) {
      EXPECT_GE(hit.distance, Enters(thing, kSlack, from, along));
      const glm::dvec3 outside = point + normal * 0.01;
      EXPECT_TRUE(hit.distance == 0 || glm::clamp(outside, thing.min, thing.max) != outside);
      continue;
    }
    const Corners t = thing.Place(thing.mesh->triangles.at(hit.triangle));
    EXPECT_NEAR(Pierces(t, from, along), hit.distance, kSlack);
    EXPECT_NEAR(std::abs(glm::dot(normal, glm::normalize(glm::cross(t[1] - t[0], t[2] - t[0])))), 1, 1e-5);
  }
  EXPECT_TRUE(known && hit.status.ok()) << "it hit something that is not there";
  return hit.kind;
}

size_t CheckOverlap(Model& model, const std::vector<Thing>& things, const glm::dvec3& centre) {
  const vic_cull_shape shape = {.triangles = model.Below(2),
                                .skip = model.Below(4) == 0 ? model.Below(16) : 0,
                                .box = model.Below(2),
                                .centre = ToVec3(model.zero + centre),
                                .radius = model.Next(0.1, 5),
                                .half_extents = ToVec3(glm::abs(model.Within(6, 2)) + 0.01),
                                .orientation = model.AnyTurn(),
                                .origin = ToVec3(model.zero)};
  std::vector<vic_cull_hit> room(things.size());
  const cull::Overlaps overlaps = model.scene.Overlap(shape, room);
  std::map<ThingKey, vic_cull_hit> found;
  for (const vic_cull_hit& hit : overlaps.hits) found[KeyOf(hit)] = hit;
  size_t known = 0;
  for (const Thing& thing : things) {
    const bool wanted = (thing.kind & shape.skip) == 0;
    const auto hit = found.find(thing.key());
    if (hit == found.end()) {
      EXPECT_FALSE(wanted && Touches(thing, shape, centre, -kSlack));
      continue;
    }
    ++known;
    EXPECT_TRUE(wanted && Touches(thing, shape, centre, kSlack) && hit->second.instance_id == thing.id);
    EXPECT_NEAR(hit->second.local[2], thing.position.z, kSlack);
  }
  EXPECT_EQ(known, overlaps.count);
  EXPECT_EQ(model.scene.Overlap(shape, {}).count, overlaps.count);
  return known;
}

void Probe(uint64_t seed) {
  SCOPED_TRACE(seed);
  cull::SceneOptions options;
  options.leaf_size = std::array{16, 8, 40}[seed % 3];
  options.max_triangles = seed % 4 == 3 ? 100 : 1000;
  Model model(seed, options, glm::dvec3(6e9, -2e5, -9e9) * static_cast<double>(seed % 2));
  std::set<uint32_t> kinds;
  size_t touched = 0;
  for (int round = 0; round < 10; ++round) {
    for (int i = 0; i < 40; ++i) model.Change();
    const std::vector<Thing> things = model.Things();
    std::map<uint32_t, std::vector<const Thing*>> by_kind;
    for (const Thing& thing : things) by_kind[thing.kind].push_back(&thing);
    for (int i = 0; i < 15; ++i) {
      for (const auto& [kind, some] : by_kind) {
        const Thing& aim = *some[model.Below(some.size())];
        kinds.insert(CheckRay(model, things, (aim.min + aim.max) / 2.0 + model.Within(2, 2)));
        touched += CheckOverlap(model, things, aim.position + model.Within(5, 5));
        ASSERT_FALSE(testing::Test::HasFailure());
      }
    }
  }
  EXPECT_EQ(kinds.size(), 5U) << "every kind, and a miss";
  EXPECT_GT(touched, 200U);
}

TEST(Queries, RaysAndOverlapsAgreeWithBruteForceWhileTheSceneChanges) {
  for (uint64_t seed = 10; seed < 10 + SeedCount(4) && !HasFailure(); ++seed) Probe(seed);
}

TEST(Queries, EveryInstructionSetAgreesWithBruteForce) { ForEachInstructionSet(Probe); }

TEST(Queries, ARayTriesEveryOneOfAPileOfObjects) {
  constexpr uint32_t kObjects = 1024;
  const TestMesh missed(1, {{{{0, 0, 0}, {1, 0, 0}, {0, 0, 1}}}});
  const TestMesh struck(2, {{{{1, 0, 1}, {1, 0, 0}, {0, 0, 1}}}});
  cull::Scene scene;
  ASSERT_TRUE(scene.PutMesh(missed.id, missed.asset).ok() && scene.PutMesh(struck.id, struck.asset).ok());
  for (uint32_t slot = 0; slot < kObjects; ++slot)
    ASSERT_TRUE(scene.PutObject(slot, {.mesh = missed.id}).ok());
  for (uint32_t slot = 0; slot < kObjects; ++slot) {
    ASSERT_TRUE(scene.PutObject(slot, {.mesh = struck.id}).ok());
    const cull::Hit hit = scene.Cast({.triangles = 1, .from = {0.8, 5, 0.8}, .direction = {0, -1, 0}});
    ASSERT_TRUE(hit && hit.slot == slot) << slot;
    ASSERT_TRUE(scene.PutObject(slot, {.mesh = missed.id}).ok());
  }
}

// A float cannot tell these batches from their neighbours, in a scene so wide.
TEST(Queries, ARayFindsTheEdgeOfASmallBatchAmongClustersAMillionKilometresApart) {
  constexpr uint32_t kBatches = 600;
  const TestMesh plate(1, {{{{0, 0, 0}, {1, 0, 0}, {0, 0, 1}}}});
  cull::Scene scene;
  ASSERT_TRUE(scene.PutMesh(plate.id, plate.asset).ok());
  const auto place = [](uint32_t slot) {
    return vic_vec3{slot % 3 * 1e9 + slot * 1.5, slot % 7 * 1e3, slot % 5 * -1e9};
  };
  Model dice(1);
  std::vector<bool> shown(kBatches, true);
  for (uint32_t slot = 0; slot < kBatches; ++slot)
    ASSERT_TRUE(
        scene.PutBatch(slot, {.shown = 1, .area = "a", .mesh = plate.id, .position = place(slot)}).ok());
  for (int step = 0; step < 5000; ++step) {
    const uint32_t changed = dice.Below(kBatches);
    shown[changed] = !shown[changed];
    ASSERT_TRUE(scene.ShowBatch(changed, shown[changed]).ok());
    for (const uint32_t slot : {changed, dice.Below(kBatches)}) {
      const vic_vec3 at = place(slot);
      const auto down = [&](double x) {
        return scene.Cast({.from = {at.x + x, at.y + 1e8, at.z + 0.5}, .direction = {0, -1, 0}});
      };
      const cull::Hit hit = down(0.999);
      ASSERT_EQ(static_cast<bool>(hit), shown[slot]) << step;
      ASSERT_TRUE(!hit || (hit.slot == slot && std::abs(hit.distance - 1e8) < 1e-3)) << step;
      ASSERT_FALSE(down(1.001)) << step;
    }
  }
}

TEST(Queries, MeshesAreFoundWhateverWasRemovedAroundThem) {
  cull::SceneOptions options;
  options.max_meshes = 32;
  cull::Scene scene(options);
  Model dice(1);
  const TestMesh mesh(0, {{{{0, 0, 0}, {1, 0, 0}, {0, 0, 1}}}});
  std::set<uint64_t> present;
  for (int step = 0; step < 5000; ++step) {
    const uint64_t number = dice.Below(50);
    const Id id = {number * number * 977, number};
    ASSERT_EQ(scene.PutObject(0, {.mesh = id}).code, present.contains(number) ? VIC_OK : VIC_ERROR_NOT_FOUND);
    if (dice.Below(3) == 0) {
      scene.RemoveMesh(id);
      present.erase(number);
    } else if (present.size() < 32 || present.contains(number)) {
      ASSERT_TRUE(scene.PutMesh(id, mesh.asset).ok());
      present.insert(number);
    } else {
      ASSERT_THAT(scene.PutMesh(id, mesh.asset).message, HasSubstr("Raise max_meshes"));
    }
  }
}

TEST(Limits, TheStatedInstancesFitInAnyRunsAndOneMoreIsRefusedByName) {
  for (const uint32_t count : {1, 9, 17, 41, 992, 70000}) {
    cull::SceneOptions options;
    options.leaf_size = count == 17 ? 16 : 8;
    options.max_instances = 3 * (count + 8);
    options.batch_slots = options.object_slots = 4;
    Model model(count, options);
    for (uint32_t put = 0; put < 6; ++put) model.Put(put % 3, model.Square({0, 0, 0}, 100, {count}, {100}));
    const auto larger = model.Square({0, 0, 0}, 100, {count + 1}, {100});
    EXPECT_THAT(model.scene.PutBatch(0, larger->batch).message, HasSubstr("Raise max_instances"));
    EXPECT_THAT(model.scene.PutBatch(4, larger->batch).message, HasSubstr("Raise batch_slots"));
    EXPECT_THAT(model.scene.PutObject(4, {}).message, HasSubstr("Raise object_slots"));
    EXPECT_EQ(model.scene.Overlap({.radius = 1e17}, {}).count, 3 * count);
    CheckRay(model, model.Things(), model.At(0).things.back().position);
  }
}

TEST(Limits, BadArgumentsAreRefusedByName) {
  cull::SceneOptions scene_options;
  scene_options.leaf_size = 12;
  EXPECT_THAT(cull::Scene(scene_options).status().message, HasSubstr("leaf_size"));
  Model model(1);
  cull::Scene& scene = model.scene;
  cull::ViewOptions view_options;
  view_options.lod_hysteresis = NAN;
  EXPECT_THAT(cull::View(scene, view_options).Run({}).status.message, HasSubstr("lod_hysteresis"));
  cull::Camera camera;
  camera.eye.x = INFINITY;
  EXPECT_THAT(cull::View(scene).Run(camera).status.message, HasSubstr("eye"));
  EXPECT_THAT(scene.Cast({}).status.message, HasSubstr("direction"));
  EXPECT_THAT(scene.Overlap({.radius = -1}, {}).status.message, HasSubstr("radius"));
  EXPECT_THAT(scene.PutObject(0, {.mesh = {0, 1}, .position = {NAN, 0, 0}}).message, HasSubstr("not finite"));
  EXPECT_THAT(scene.PutRegion(0, {}).message, HasSubstr("no terrain"));
  EXPECT_EQ(scene.ShowBatch(0, true).code, VIC_ERROR_NOT_FOUND);
  EXPECT_EQ(vic_cull_put_batch(scene.handle(), 0, nullptr), VIC_ERROR_INVALID_ARGUMENT);

  const auto held = model.Square({0, 0, 0}, 10, {5}, {20, 10});
  EXPECT_THAT(scene.PutBatch(0, held->batch).message, HasSubstr("out of order"));
  held->batch.lod = 2;
  EXPECT_THAT(scene.PutBatch(0, held->batch).message, HasSubstr("lacks the batch's LOD"));
  held->batch.instance_count = 4;
  EXPECT_THAT(scene.PutBatch(0, held->batch).message, HasSubstr("past the batch's instances"));
  TestMesh mesh(9, {{{{0, 0, 0}, {1, 0, 0}, {0, 0, 1}}}});
  --mesh.asset.data_size;
  EXPECT_THAT(scene.PutMesh(mesh.id, mesh.asset).message, HasSubstr("within the mesh's data"));
  EXPECT_EQ(scene.stats().batches + scene.stats().objects, 0U);
}

TEST(Limits, AnInstanceThatIsNotFiniteIsNeverHitAndHidesNoOther) {
  Model model(1);
  auto held = model.Square({0, 0, 0}, 100, {300}, {100});
  held->instances[0].position[0] = NAN;
  held->instances[150].scale = INFINITY;
  held->instances[299].orientation.w = NAN;
  model.Put(0, std::move(held));
  EXPECT_EQ(model.scene.Overlap({.radius = 1000}, {}).count, 297U);
}

TEST(Limits, AnOlderStructTakesTheDefaultsForWhatItLacks) {
  cull::SceneOptions options;
  options.size = offsetof(vic_cull_scene_options, leaf_size);
  options.leaf_size = 3;
  const cull::Scene scene(options);
  vic_cull_stats stats = {.size = offsetof(vic_cull_stats, reserved_bytes), .reserved_bytes = 7};
  EXPECT_EQ(vic_cull_get_stats(scene.handle(), &stats), VIC_OK);
  EXPECT_EQ(stats.reserved_bytes, 7U);
}

TEST(Limits, AllMemoryComesFromTheHookAndGoesBackEvenIfItRunsOut) {
  struct Bank {
    int grants = 0;
    size_t lent = 0;
  } bank;
  cull::SceneOptions options;
  options.allocator = {[](void* user, size_t bytes, size_t alignment) -> void* {
                         if (static_cast<Bank*>(user)->grants-- == 0) return nullptr;
                         static_cast<Bank*>(user)->lent += bytes;
                         return std::aligned_alloc(alignment,
                                                   (bytes + alignment - 1) / alignment * alignment);
                       },
                       [](void* user, void* memory, size_t bytes) {
                         static_cast<Bank*>(user)->lent -= bytes;
                         std::free(memory);
                       },
                       &bank};
  int grants = 0;
  for (bool made = false; !made; ++grants) {
    ASSERT_EQ(bank.lent, 0U);
    bank.grants = grants;
    const cull::Scene scene(options);
    const Status status = scene ? cull::View(scene).status() : scene.status();
    made = status.ok();
    ASSERT_TRUE(made || status.code == VIC_ERROR_OUT_OF_MEMORY);
    EXPECT_GE(bank.lent, scene.stats().reserved_bytes);
  }
  EXPECT_EQ(bank.lent, 0U);
  EXPECT_GT(grants, 10);
}

}  // namespace
}  // namespace vicinity::test
