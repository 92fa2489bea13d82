#include "tests/cull/model.h"

#include <hwy/targets.h>

#include <algorithm>
#include <glm/ext/matrix_clip_space.hpp>
#include <glm/ext/matrix_transform.hpp>
#include <glm/gtc/quaternion.hpp>

namespace vicinity::test {
namespace {

constexpr uint32_t kSlots = 40;

template <typename T>
void Append(std::vector<char>& data, const T& value) {
  const auto* bytes = reinterpret_cast<const char*>(&value);
  data.insert(data.end(), bytes, bytes + sizeof(T));
}

glm::dvec3 ToGlm(const Vec3& v) { return {v.x, v.y, v.z}; }

void Bound(Thing& thing, const glm::dvec3& min, const glm::dvec3& max) {
  thing.min = glm::dvec3(INFINITY);
  thing.max = -thing.min;
  for (int corner = 0; corner < 8; ++corner) {
    const glm::dvec3 at =
        thing.position + thing.basis * glm::mix(min, max, glm::bvec3(corner & 1, corner & 2, corner & 4));
    thing.min = glm::min(thing.min, at);
    thing.max = glm::max(thing.max, at);
  }
}

double EvenBits(uint32_t code) {
  double value = 0;
  for (int bit = 0; bit < 10; ++bit) value += (code >> 2 * bit & 1) << bit;
  return value / 1024;
}

}  // namespace

glm::dmat3 TurnOf(const vic_quat& q) {
  return glm::mat3_cast(glm::normalize(glm::dquat(q.w, q.x, q.y, q.z)));
}

TestMesh::TestMesh(uint64_t number, std::vector<Corners> corners)
    : id{0, number}, triangles(std::move(corners)) {
  glm::dvec3 min(INFINITY);
  glm::dvec3 max(-INFINITY);
  for (Corners& triangle : triangles) {
    for (glm::dvec3& corner : triangle) {
      corner = glm::round(corner * 1024.0) / 1024.0;  // Exact as floats.
      Append(data, glm::vec4(corner, 7));
      min = glm::min(min, corner);
      max = glm::max(max, corner);
    }
  }
  const auto vertices = static_cast<uint32_t>(3 * triangles.size());
  const uint32_t half = vertices / 6 * 3;
  const vic_primitive common = {.corners = 3, .stride = 16, .vertex_count = vertices};
  primitives.assign(3, common);
  primitives[0].index_offset = primitives[1].index_offset = data.size();
  primitives[0].index_count = primitives[1].index_count = half;
  primitives[0].index_bytes = primitives[1].index_bytes = 2;
  primitives[1].corners = 2;
  for (uint32_t vertex = 0; vertex < half; ++vertex) Append(data, static_cast<uint16_t>(vertex));
  primitives[2].index_offset = data.size();
  primitives[2].index_count = vertices - half;
  primitives[2].index_bytes = 4;
  for (uint32_t vertex = half; vertex < vertices; ++vertex) Append(data, vertex);
  asset = {.type = VIC_ASSET_MESH,
           .data = data.data(),
           .data_size = data.size(),
           .primitives = primitives.data(),
           .min = ToVec3(min),
           .max = ToVec3(max),
           .primitive_count = 3};
}

Corners Thing::Place(const Corners& corners) const {
  return {position + basis * corners[0], position + basis * corners[1], position + basis * corners[2]};
}

Model::Model(uint64_t seed, const cull::SceneOptions& options, const glm::dvec3& centre)
    : zero(centre), scene(options), random_(seed) {
  for (const int count : {1, 6, 20, 45, 150}) {
    std::vector<Corners> triangles(count);
    for (Corners& triangle : triangles) {
      const glm::dvec3 middle = Within(1, 1.5) + glm::dvec3(0.3, 2, 0);
      triangle = {middle + Within(1, 1), middle + Within(1, 1), middle + Within(1, 1)};
    }
    meshes_.push_back(std::make_unique<TestMesh>(meshes_.size() + 1, triangles));
    EXPECT_TRUE(scene.PutMesh(meshes_.back()->id, meshes_.back()->asset).ok());
  }
}

vic_quat Model::AnyTurn() {
  const glm::vec3 axis = Within(1, 1);
  return Below(8) == 0 ? vic_quat{} : vic_quat{axis.x, axis.y, axis.z, static_cast<float>(Next(-2, 2))};
}

std::unique_ptr<Model::Held> Model::Square(const glm::dvec3& corner, double side,
                                           const std::vector<uint32_t>& counts,
                                           const std::vector<double>& distances, uint32_t lod) {
  auto held = std::make_unique<Held>();
  const glm::dvec3 position = zero + corner;
  held->runs.reserve(counts.size());
  for (const uint32_t count : counts) {
    std::vector<vic_lod>& lods = held->lods.emplace_back();
    glm::vec3 min(INFINITY);
    glm::vec3 max(-INFINITY);
    for (const double distance : distances) {
      const TestMesh& mesh = AnyMesh();
      lods.push_back({mesh.id, distance * (1 + 0.125 * static_cast<double>(held->runs.size()))});
      min = glm::min(min, glm::vec3(ToGlm(mesh.asset.min)));
      max = glm::max(max, glm::vec3(ToGlm(mesh.asset.max)));
    }
    held->runs.push_back({"model",
                          lods.data(),
                          static_cast<uint32_t>(lods.size()),
                          static_cast<uint32_t>(held->instances.size()),
                          count,
                          {min.x, min.y, min.z},
                          {max.x, max.y, max.z}});
    std::vector<uint32_t> places(count);
    for (uint32_t& place : places) place = Below(1 << 20);
    std::ranges::sort(places);
    for (const uint32_t place : places) {
      const glm::vec3 at(EvenBits(place) * side, Next(-3, 3), EvenBits(place >> 1) * side);
      const vic_instance instance = {
          random_(), {at.x, at.y, at.z}, static_cast<float>(Next(0.4, 1.5)), AnyTurn()};
      Thing thing = {.kind = VIC_CULL_INSTANCED,
                     .instance = static_cast<uint32_t>(held->instances.size()),
                     .id = instance.id,
                     .run = &held->runs.back(),
                     .lod = lod,
                     .mesh = meshes_[lods[lod].mesh.low - 1].get(),
                     .position = position - zero + glm::dvec3(at),
                     .basis = TurnOf(instance.orientation) * double{instance.scale}};
      Bound(thing, min, max);
      held->instances.push_back(instance);
      held->things.push_back(thing);
    }
  }
  held->batch = {.shown = 1,
                 .area = "",
                 .position = ToVec3(position),
                 .lod = lod,
                 .instances = held->instances.data(),
                 .runs = held->runs.data(),
                 .instance_count = static_cast<uint32_t>(held->instances.size()),
                 .run_count = static_cast<uint32_t>(held->runs.size())};
  return held;
}

void Model::Put(uint32_t slot, std::unique_ptr<Held> held) {
  const Status status = scene.PutBatch(slot, held->batch);
  ASSERT_TRUE(status.ok()) << status.message;
  for (Thing& thing : held->things) thing.slot = slot;
  batches_[slot] = std::move(held);
  touched.emplace(false, slot);
}

void Model::PutAnyBatch(uint32_t slot) {
  const uint32_t choice = Below(8);
  if (choice == 0) {
    auto held = std::make_unique<Held>();
    const TestMesh& mesh = AnyMesh();
    const glm::dvec3 position = zero + Within(300, 10);
    held->batch = {
        .shown = 1, .area = "town", .mesh = mesh.id, .position = ToVec3(position), .orientation = AnyTurn()};
    held->things.push_back({.kind = VIC_CULL_STAND_IN,
                            .mesh = &mesh,
                            .position = position - zero,
                            .basis = TurnOf(held->batch.orientation)});
    Bound(held->things[0], ToGlm(mesh.asset.min), ToGlm(mesh.asset.max));
    return Put(slot, std::move(held));
  }
  std::vector<uint32_t> counts(choice == 1 ? 11 : Below(4));
  for (uint32_t& count : counts) count = Below(choice == 1 || Below(4) == 0 ? 12 : 500);
  std::vector<double> distances(1 + Below(4));
  for (double& distance : distances) distance = Next(10, 350);
  std::ranges::sort(distances);
  if (Below(6) == 0) distances.back() = INFINITY;
  // Compilers differ in the order in which they evaluate arguments.
  const uint32_t lod = Below(2) == 0 ? 0 : Below(distances.size());
  const double side = Next(10, 160);
  auto held = Square(Within(250, 10), side, counts, distances, lod);
  held->batch.shown = Below(6) != 0 ? 1 : 0;
  if (choice == 2 && !held->things.empty()) {
    held->batch.primitives = meshes_[0]->primitives.data();
    held->batch.primitive_count = 1;
    std::ranges::copy(held->instances[0].position, held->batch.min);
    std::ranges::copy(held->instances[0].position, held->batch.max);
    for (Thing& thing : held->things) thing.kind = VIC_CULL_MERGED;
  }
  Put(slot, std::move(held));
}

void Model::PutObject(uint32_t slot, const glm::dvec3& position) {
  const TestMesh& mesh = AnyMesh();
  vic_cull_object object = {
      .id = {0, slot + 1U}, .mesh = mesh.id, .position = ToVec3(zero + position), .orientation = AnyTurn()};
  glm::mat3 basis(1.0F);
  if (Below(2) == 0) {
    // Sheared, perhaps mirrored, and sometimes flat.
    basis = {glm::vec3(Within(3, 3)), glm::vec3(Within(3, 3)),
             glm::vec3(Below(4) == 0 ? glm::dvec3(0) : Within(3, 3))};
    for (int i = 0; i < 9; ++i) object.basis[i] = basis[i / 3][i % 3];
  }
  ASSERT_TRUE(scene.PutObject(slot, object).ok());
  Thing& thing = objects_[slot] = {.kind = VIC_CULL_OBJECT,
                                   .slot = slot,
                                   .mesh = &mesh,
                                   .position = ToGlm(object.position) - zero,
                                   .basis = TurnOf(object.orientation) * glm::dmat3(basis)};
  Bound(thing, ToGlm(mesh.asset.min), ToGlm(mesh.asset.max));
  touched.emplace(true, slot);
}

void Model::Change() {
  const uint32_t slot = Below(kSlots);
  const uint32_t choice = Below(12);
  if (choice < 5) return PutAnyBatch(slot);
  if (choice < 9)
    return PutObject(slot,
                     objects_.contains(slot) ? objects_[slot].position + Within(2, 1) : Within(200, 10));
  if (choice == 9) {
    scene.RemoveObject(slot);
    objects_.erase(slot);
  } else if (choice == 10) {
    scene.RemoveBatch(slot);
    batches_.erase(slot);
  } else if (batches_.contains(slot)) {
    EXPECT_TRUE(scene.ShowBatch(slot, (batches_[slot]->batch.shown ^= 1) != 0).ok());
  }
}

std::vector<Thing> Model::Things() const {
  std::vector<Thing> things;
  for (const auto& [slot, held] : batches_) {
    if (held->batch.shown != 0) things.insert(things.end(), held->things.begin(), held->things.end());
  }
  for (const auto& [slot, thing] : objects_) things.push_back(thing);
  return things;
}

cull::Camera Looking(const glm::dvec3& zero, const glm::dvec3& eye, double yaw, double pitch) {
  const glm::dvec3 origin = glm::round(eye / 64.0) * 64.0;
  const glm::dvec3 ahead(std::cos(yaw), pitch, std::sin(yaw));
  const glm::mat4 matrix = glm::infinitePerspective(glm::radians(90.0), 1.0, 0.5) *
                           glm::lookAt(eye - origin, eye - origin + ahead, {0, 1, 0});
  cull::Camera camera;
  camera.origin = ToVec3(zero + origin);
  camera.eye = ToVec3(zero + eye);
  camera.SetFrustum(&matrix[0][0]);
  return camera;
}

void ForEachInstructionSet(void (*check)(uint64_t number)) {
  uint64_t number = 0;
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check(number++);
    hwy::SetSupportedTargetsForTest(0);
  }
}

}  // namespace vicinity::test
