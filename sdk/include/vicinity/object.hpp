// The C++20 layer over vic_object and vic_rule. vicinity.hpp includes it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vicinity/vicinity.h"

namespace vicinity {

using Vec3 = vic_vec3;
using Quat = vic_quat;
using Id = vic_id;

enum class Policy : uint32_t { kSensor = VIC_POLICY_SENSOR, kChunk, kAll };

namespace detail {

template <typename T>
T Defaults(void (*fill)(T*, size_t)) {
  T value;
  fill(&value, sizeof(value));
  return value;
}
inline vic_rule RuleDefaults() { return Defaults(vic_default_rule); }

// C would cut a name short at a zero. This has it refused, as for any other control character.
inline const char* NameToC(const std::string& name) {
  return name.find('\0') == std::string::npos ? name.c_str() : "\x01";
}

inline std::vector<const char*> NamesToC(const std::vector<std::string>& names) {
  std::vector<const char*> plain;
  plain.reserve(names.size());
  for (const std::string& name : names) plain.push_back(NameToC(name));
  return plain;
}

}  // namespace detail

inline Id ObjectId(const char* id) { return vic_object_id(id); }
inline Id ObjectId(const std::string& id) { return vic_object_id(detail::NameToC(id)); }

struct Rule {
  Policy policy = Policy::kSensor;
  uint32_t dimensions = 3;
  double radius = detail::RuleDefaults().radius;
  std::optional<Vec3> half_extents{};  // Makes a sensor a box.
  double hysteresis = detail::RuleDefaults().hysteresis;
  std::vector<std::string> tags{};
  std::vector<std::string> without_tags{};
  double far_move_seconds = 0;
  double far_radius = 0;

  // Calls `use` with a span of vic_rule that lasts as long as the call.
  template <typename Function>
  static auto WithC(std::span<const Rule> rules, const Function& use) {
    std::vector<vic_rule> plain;
    std::vector<std::vector<const char*>> lists;
    plain.reserve(rules.size());
    for (const Rule& rule : rules) {
      plain.push_back({sizeof(vic_rule), static_cast<uint32_t>(rule.policy), rule.dimensions,
                       rule.half_extents ? 1U : 0U, rule.radius, rule.half_extents.value_or(Vec3{}),
                       rule.hysteresis, lists.emplace_back(detail::NamesToC(rule.tags)).data(),
                       lists.emplace_back(detail::NamesToC(rule.without_tags)).data(),
                       static_cast<uint32_t>(rule.tags.size()),
                       static_cast<uint32_t>(rule.without_tags.size()), rule.far_move_seconds,
                       rule.far_radius});
    }
    return use(std::span<const vic_rule>(plain));
  }
};

// An object to put or to change. It owns its text and its bytes.
struct ObjectSpec {
  std::string id{};
  std::string type{};
  Vec3 position{};
  Quat orientation{};
  double radius = 0;
  Vec3 half_extents{};
  std::vector<std::string> tags{};
  std::vector<std::string> dependencies{};
  std::string persistent{};
  std::string transient{};

  // Calls `use` with a vic_object that lasts as long as the call.
  template <typename Function>
  void WithC(const Function& use) const {
    const auto count = [](size_t size) {
      return size < UINT32_MAX ? static_cast<uint32_t>(size) : UINT32_MAX;
    };
    const std::vector<const char*> tag_list = detail::NamesToC(tags);
    const std::vector<const char*> dependency_list = detail::NamesToC(dependencies);
    use(vic_object{sizeof(vic_object),
                   0,
                   0,
                   detail::NameToC(id),
                   detail::NameToC(type),
                   position,
                   orientation,
                   radius,
                   half_extents,
                   tag_list.data(),
                   dependency_list.data(),
                   count(tags.size()),
                   count(dependencies.size()),
                   persistent.data(),
                   transient.data(),
                   count(persistent.size()),
                   count(transient.size()),
                   {},
                   0});
  }
};

// A view of a resident object. False, and empty, if it was asked for with a stale handle.
struct Object : vic_object {
  explicit operator bool() const { return id != nullptr; }
  std::span<const char* const> tags() const { return {vic_object::tags, tag_count}; }
  std::span<const char* const> dependencies() const { return {vic_object::dependencies, dependency_count}; }
  std::string_view persistent() const {
    return {static_cast<const char*>(vic_object::persistent), persistent_size};
  }
  std::string_view transient() const {
    return {static_cast<const char*>(vic_object::transient), transient_size};
  }
  bool HasTag(std::string_view tag) const {
    for (const char* own : tags()) {
      if (tag == own) return true;
    }
    return false;
  }
  ObjectSpec Copy() const {
    if (!*this) return {};
    return {id,
            type,
            position,
            orientation,
            radius,
            half_extents,
            {tags().begin(), tags().end()},
            {dependencies().begin(), dependencies().end()},
            std::string(persistent()),
            std::string(transient())};
  }
};
static_assert(sizeof(Object) == sizeof(vic_object));

}  // namespace vicinity
