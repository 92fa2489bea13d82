// Random scenes, and a flat list of what is in them to check the library against.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <glm/mat3x3.hpp>
#include <glm/vec3.hpp>
#include <map>
#include <memory>
#include <random>
#include <set>
#include <tuple>
#include <vector>
#include <vicinity/cull.hpp>

namespace vicinity::test {

using Corners = std::array<glm::dvec3, 3>;

inline Vec3 ToVec3(const glm::dvec3& v) { return {v.x, v.y, v.z}; }
glm::dmat3 TurnOf(const vic_quat& q);

// Loose triangles in two primitives, one of each index size, with a primitive of lines between them.
struct TestMesh {
  TestMesh(uint64_t number, std::vector<Corners> corners);

  Id id;
  std::vector<Corners> triangles;
  std::vector<char> data;
  std::vector<vic_primitive> primitives;
  vic_asset asset{};
};

// Whether it is an object, its slot, and its index in the batch.
using ThingKey = std::tuple<bool, uint32_t, uint32_t>;

// An instance, a stand-in or an object. Positions are relative to Model::zero.
struct Thing {
  ThingKey key() const { return {kind == VIC_CULL_OBJECT, slot, instance}; }
  Corners Place(const Corners& corners) const;

  uint32_t kind = 0;
  uint32_t slot = 0;
  uint32_t instance = 0;
  uint64_t id = 0;
  const vic_run* run = nullptr;
  uint32_t lod = 0;
  const TestMesh* mesh = nullptr;
  glm::dvec3 position{0};
  glm::dmat3 basis{1.0};
  glm::dvec3 min{0}, max{0};
};

// A scene about 600 m wide around `zero`.
class Model {
 public:
  struct Held {
    vic_batch batch{};
    std::vector<vic_instance> instances;
    std::vector<std::vector<vic_lod>> lods;
    std::vector<vic_run> runs;
    std::vector<Thing> things;
  };

  explicit Model(uint64_t seed, const cull::SceneOptions& options = {}, const glm::dvec3& centre = {0, 0, 0});

  double Next(double low, double high) { return std::uniform_real_distribution(low, high)(random_); }
  uint32_t Below(uint32_t limit) { return random_() % limit; }
  glm::dvec3 Within(double across, double up) {
    return {Next(-across, across), Next(-up, up), Next(-across, across)};
  }
  vic_quat AnyTurn();

  // A shown, instanced square with one run of each size. They are not in the scene until Put().
  std::unique_ptr<Held> Square(const glm::dvec3& corner, double side, const std::vector<uint32_t>& counts,
                               const std::vector<double>& distances, uint32_t lod = 0);
  void Put(uint32_t slot, std::unique_ptr<Held> held);
  void PutObject(uint32_t slot, const glm::dvec3& position);
  // Puts, removes, shows, hides or moves one thing.
  void Change();

  // Those that are shown.
  std::vector<Thing> Things() const;
  const Held& At(uint32_t slot) const { return *batches_.at(slot); }

  const glm::dvec3 zero;
  cull::Scene scene;
  std::set<std::pair<bool, uint32_t>> touched;  // The slots that have been put, as in a ThingKey.

 private:
  const TestMesh& AnyMesh() { return *meshes_[Below(meshes_.size())]; }
  void PutAnyBatch(uint32_t slot);

  std::mt19937_64 random_;
  std::vector<std::unique_ptr<TestMesh>> meshes_;
  std::map<uint32_t, std::unique_ptr<Held>> batches_;
  std::map<uint32_t, Thing> objects_;
};

// A right angle wide. `eye` is relative to `zero`, and the results are relative to a point near it.
cull::Camera Looking(const glm::dvec3& zero, const glm::dvec3& eye, double yaw, double pitch = 0);

// Calls `check` once for each instruction set that this processor has, with a number that counts from 0.
void ForEachInstructionSet(void (*check)(uint64_t number));

}  // namespace vicinity::test
