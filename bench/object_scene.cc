#include "bench/object_scene.h"

#include <array>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "proto/hash.h"

namespace vicinity::bench {
namespace {

constexpr double kCrowdWidth = 400;
constexpr double kViewerSpeed = 10;
constexpr double kRacingSpeed = 100;
constexpr double kObjectSpeed = 5;
constexpr int kTicksBetweenJumps = 100;

}  // namespace

double Scatter(uint64_t thing, uint64_t aspect) {
  const std::array<uint64_t, 2> both = {thing, aspect};
  const ContentHash hash = HashContent({reinterpret_cast<const char*>(both.data()), sizeof(both)});
  double share = 0;
  for (int i = 0; i < 6; ++i) share = (share + static_cast<uint8_t>(hash[i])) / 256;
  return share;
}

ObjectScene::ObjectScene(int dimensions, Viewers viewers)
    : dimensions_(dimensions), viewers_(viewers), width_(dimensions == 2 ? 4096 : 1308) {
  for (int object = 0; object < kObjects; ++object)
    objects_.push_back(MakePath(object, width_, object < kMoving ? kObjectSpeed : 0));
  for (int viewer = 0; viewer < kViewers; ++viewer) {
    viewer_paths_.push_back(MakePath(kObjects + viewer, viewers == Viewers::kCrowded ? kCrowdWidth : width_,
                                     viewers == Viewers::kRacing ? kRacingSpeed : kViewerSpeed));
  }
}

glm::dvec3 ObjectScene::ViewerAt(int viewer, int tick) const {
  if (viewers_ != Viewers::kTeleporting)
    return Follow(viewer_paths_[viewer], viewers_ == Viewers::kCrowded ? kCrowdWidth : width_, tick);
  const int jumps = (tick + viewer) / kTicksBetweenJumps;
  return Follow(MakePath(kObjects + viewer + jumps * kViewers, width_, kViewerSpeed), width_, tick);
}

glm::dvec3 ObjectScene::ObjectAt(int object, int tick) const {
  return object < kMoving ? Follow(objects_[object], width_, tick) : objects_[object].start;
}

bool ObjectScene::Teleports(int viewer, int tick) const {
  return viewers_ == Viewers::kTeleporting && (tick + viewer) % kTicksBetweenJumps == 0;
}

double ObjectScene::Distance(const glm::dvec3& viewer, const glm::dvec3& object) {
  return glm::length(glm::max(glm::abs(viewer - object) - kHalfExtent, 0.0));
}

ObjectScene::Path ObjectScene::MakePath(uint64_t seed, double width, double speed) const {
  Path path;
  for (int axis = 0; axis < 3; axis += dimensions_ == 2 ? 2 : 1) {
    path.start[axis] = (Scatter(seed, axis) - 0.5) * width;
    path.step[axis] = Scatter(seed, 3 + axis) - 0.5;
  }
  path.step = glm::normalize(path.step) * (speed * kTickSeconds);
  return path;
}

glm::dvec3 ObjectScene::Follow(const Path& path, double width, int tick) const {
  const glm::dvec3 unfolded = path.start + path.step * static_cast<double>(tick);
  glm::dvec3 position = glm::abs(glm::mod(unfolded - width / 2, 2 * width) - width) - width / 2;
  if (dimensions_ == 2) position.y = 0;
  return position;
}

}  // namespace vicinity::bench
