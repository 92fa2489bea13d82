// The C++20 layer over vic_area, vic_batch and vic_asset. vicinity.hpp includes it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "vicinity/object.hpp"
#include "vicinity/vicinity.h"

namespace vicinity {

enum class AreaState : uint32_t { kClosed = VIC_AREA_CLOSED, kLoading, kOpen, kUnloading, kError };

inline Id AreaId(const char* name) { return vic_area_id(name); }
inline Id AreaId(const std::string& name) { return vic_area_id(detail::NameToC(name)); }

// All three are false, and empty, if they were asked for with a stale handle.
struct Area : vic_area {
  explicit operator bool() const { return name != nullptr; }
  AreaState state() const { return static_cast<AreaState>(vic_area::state); }
  std::span<const char* const> groups() const { return {vic_area::groups, group_count}; }
  std::span<const Id> objects() const { return {vic_area::objects, object_count}; }
  std::span<const Id> attachments() const { return {vic_area::attachments, attachment_count}; }
};

struct Batch : vic_batch {
  explicit operator bool() const { return area != nullptr; }
  bool stand_in() const { return area != nullptr && *area != '\0'; }
  bool merged() const { return primitive_count > 0; }
  std::span<const std::byte> data() const {
    return {static_cast<const std::byte*>(vic_batch::data), data_size};
  }
  std::span<const vic_instance> instances() const { return {vic_batch::instances, instance_count}; }
  std::span<const vic_instance> instances(const vic_run& run) const {
    return instances().subspan(run.first, run.count);
  }
  std::span<const vic_run> runs() const { return {vic_batch::runs, run_count}; }
  std::span<const vic_primitive> primitives() const { return {vic_batch::primitives, primitive_count}; }
  // In the world.
  Vec3 PositionOf(const vic_instance& instance) const {
    return {position.x + instance.position[0], position.y + instance.position[1],
            position.z + instance.position[2]};
  }
};

struct Asset : vic_asset {
  explicit operator bool() const { return name != nullptr; }
  std::span<const std::byte> data() const {
    return {static_cast<const std::byte*>(vic_asset::data), data_size};
  }
  std::span<const vic_primitive> primitives() const { return {vic_asset::primitives, primitive_count}; }
};

}  // namespace vicinity
