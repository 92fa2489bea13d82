#include "proto/object.h"

#include <algorithm>
#include <cmath>
#include <glm/gtc/quaternion.hpp>

#include "absl/strings/str_cat.h"
#include "proto/hash.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity {
namespace {

glm::dquat TurnOf(const Pose& pose) {
  const auto& [x, y, z, w] = pose.orientation;
  return glm::normalize(glm::dquat(w, x, y, z));
}

std::array<float, 4> ToOrientation(const glm::dquat& turn) {
  const glm::quat narrow(turn);
  return {narrow.x, narrow.y, narrow.z, narrow.w};
}

absl::Status CheckRange(double value, double most, const char* what) {
  if (value >= 0 && value <= most) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("A rule's ", what, " must be from 0 to ", most, ", not ", value, "."));
}

}  // namespace

ItemKey ObjectKey(std::string_view id) {
  const ContentHash hash = HashContent(id);
  ItemKey key = {.kind = ItemKind::kObject};
  for (size_t i = 0; i < 8; ++i) {
    key.high = key.high << 8 | static_cast<uint8_t>(hash[i]);
    key.low = key.low << 8 | static_cast<uint8_t>(hash[8 + i]);
  }
  return key;
}

std::string ObjectName(std::string_view id) { return "object \"" + std::string(id) + "\""; }

absl::Status ValidateObjectName(std::string_view name, const char* what) {
  const auto refuse = [&](const std::string& cause) {
    return absl::InvalidArgumentError(absl::StrCat(what, " ", cause, "."));
  };
  if (name.empty()) return refuse("is empty");
  if (name.size() > kMaxObjectNameBytes)
    return refuse(absl::StrCat("has ", name.size(), " bytes, and the limit is ", kMaxObjectNameBytes));
  if (std::ranges::any_of(name, [](unsigned char letter) { return letter < ' ' || letter == 0x7F; }))
    return refuse("has a control character in it");
  if (PlainText(name) != name) return refuse("is not UTF-8");
  return absl::OkStatus();
}

bool Pose::valid() const {
  for (int axis = 0; axis < 3; ++axis) {
    if (!(std::abs(position[axis]) <= kMaxCoordinate)) return false;
  }
  return std::ranges::all_of(orientation, [](float part) { return std::isfinite(part); });
}

Pose Pose::Normalised() const {
  double square = 0;
  for (const double part : orientation) square += part * part;
  if (square == 0) return {.position = position};
  Pose pose = *this;
  if (std::abs(square - 1) < 1e-5) return pose;
  for (float& part : pose.orientation) part = static_cast<float>(part / std::sqrt(square));
  return pose;
}

Pose Pose::ToWorld(const Pose& local) const {
  if (orientation == Pose().orientation) return {position + local.position, local.orientation};
  const glm::dquat turn = TurnOf(*this);
  return {position + turn * local.position, ToOrientation(turn * TurnOf(local))};
}

Pose Pose::ToLocal(const Pose& world) const {
  if (orientation == Pose().orientation) return {world.position - position, world.orientation};
  const glm::dquat back = glm::conjugate(TurnOf(*this));
  return {back * (world.position - position), ToOrientation(back * TurnOf(world))};
}

absl::Status ObjectRule::Validate() const {
  if (policy > ObjectPolicy::kAll) return absl::InvalidArgumentError("A rule has an unknown policy.");
  VIC_RETURN_IF_ERROR(CheckRange(radius, kMaxCoordinate, "radius"));
  for (int axis = 0; half_extents && axis < 3; ++axis)
    VIC_RETURN_IF_ERROR(CheckRange((*half_extents)[axis], kMaxCoordinate, "half_extents"));
  VIC_RETURN_IF_ERROR(CheckRange(hysteresis, 10, "hysteresis"));
  VIC_RETURN_IF_ERROR(CheckRange(far_move_seconds, 3600, "far_move_seconds"));
  VIC_RETURN_IF_ERROR(CheckRange(far_radius, kMaxCoordinate, "far_radius"));
  for (const auto* list : {&tags, &without_tags}) {
    if (list->size() > kMaxTags)
      return absl::InvalidArgumentError(absl::StrCat("A rule may list at most ", kMaxTags, " tags."));
    for (const std::string& tag : *list) VIC_RETURN_IF_ERROR(ValidateObjectName(tag, "A rule's tag"));
  }
  return absl::OkStatus();
}

}  // namespace vicinity
