// What both ends know about objects: their keys, poses, rules and limits. See Object in world.proto.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "proto/box.h"
#include "proto/item_key.h"

namespace vicinity {

inline constexpr size_t kMaxObjectNameBytes = 255;
inline constexpr size_t kMaxTags = 64;
inline constexpr size_t kMaxObjectDataBytes = 256 << 10;
// An object and all that it needs, directly or not. A client's cost for a chain or a cycle is its square.
inline constexpr size_t kMaxObjectClosure = 1024;
inline constexpr double kMaxCoordinate = 1e10;
inline constexpr double kMaxObjectExtent = 1e9;
inline constexpr size_t kMaxRules = 8;
inline constexpr size_t kMaxClaims = 1 << 20;
inline constexpr double kMaxZoom = 1e6;

// The bits of ChangeObject.fields in edit.proto.
enum ObjectField : uint32_t {
  kPositionField = 1,
  kOrientationField = 2,
  kBoundsField = 4,
  kTypeField = 8,
  kTagsField = 16,
  kDependenciesField = 32,
  kPersistentField = 64,
  kTransientField = 128,
  kAreaField = 256,
  kNodeField = 512,
  kAllObjectFields = 1023,
};

// Does not allocate.
ItemKey ObjectKey(std::string_view id);
// For messages: object "cart".
std::string ObjectName(std::string_view id);
// `what` names it in the message: "An object's id".
absl::Status ValidateObjectName(std::string_view name, const char* what);

struct Pose {
  glm::dvec3 position{0};
  std::array<float, 4> orientation = {0, 0, 0, 1};  // x, y, z, w.

  // Whether it is finite and within kMaxCoordinate.
  bool valid() const;
  // With an orientation of length 1. Doing it twice changes nothing.
  Pose Normalised() const;

  // The pose that `local` is relative to this one, and the reverse. All must be normalised.
  Pose ToWorld(const Pose& local) const;
  Pose ToLocal(const Pose& world) const;

  friend bool operator==(const Pose&, const Pose&) = default;
};

// The values are those of the protocol and the C ABI.
enum class ObjectPolicy : uint8_t { kSensor = 0, kChunk = 1, kAll = 2 };

// See ObjectRule in stream.proto.
struct ObjectRule {
  ObjectPolicy policy = ObjectPolicy::kSensor;
  bool flat = false;
  double radius = 0;
  std::optional<glm::dvec3> half_extents;
  double hysteresis = 0;
  std::vector<std::string> tags;
  std::vector<std::string> without_tags;
  double far_move_seconds = 0;
  double far_radius = 0;

  absl::Status Validate() const;

  friend bool operator==(const ObjectRule&, const ObjectRule&) = default;
};

}  // namespace vicinity
