// The C++20 layer over vic_object and vic_rule. vicinity.hpp includes it.
#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vicinity/vicinity.h"

// So that an id can be the key of any standard container.
constexpr bool operator==(const vic_id& a, const vic_id& b) { return a.high == b.high && a.low == b.low; }
constexpr std::strong_ordering operator<=>(const vic_id& a, const vic_id& b) {
  return a.high != b.high ? a.high <=> b.high : a.low <=> b.low;
}
template <>
struct std::hash<vic_id> {
  size_t operator()(const vic_id& id) const noexcept { return id.high * 0x9E3779B97F4A7C15 ^ id.low; }
};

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

// A vic_node that owns its text. `properties` and `size` in the light and the camera are not read.
struct NodeSpec {
  std::string name{};
  std::string parent{};
  std::string properties{};
  std::array<float, 9> basis{};
  Id mesh{};
  bool hidden = false;
  std::optional<vic_light> light{};
  std::string light_properties{};
  std::optional<vic_camera> camera{};
  std::string camera_properties{};

  static NodeSpec Of(const vic_node& node) {
    NodeSpec spec = {node.name, node.parent,     node.properties, std::to_array(node.basis),
                     node.mesh, node.hidden != 0};
    if (node.light != nullptr) spec.light_properties = spec.light.emplace(*node.light).properties;
    if (node.camera != nullptr) spec.camera_properties = spec.camera.emplace(*node.camera).properties;
    return spec;
  }

  // The result points into this, and into the two arguments, which it fills.
  vic_node ToC(vic_light& own_light, vic_camera& own_camera) const {
    const auto fill = [](const auto& given, const std::string& text, auto& own) -> decltype(&own) {
      if (!given) return nullptr;
      own = *given;
      own.size = sizeof(own);
      own.properties = text.c_str();
      return &own;
    };
    vic_node node = {sizeof(vic_node),
                     hidden ? 1U : 0U,
                     name.c_str(),
                     parent.c_str(),
                     properties.c_str(),
                     {},
                     0,
                     mesh,
                     fill(light, light_properties, own_light),
                     fill(camera, camera_properties, own_camera)};
    for (size_t i = 0; i < basis.size(); ++i) node.basis[i] = basis[i];
    return node;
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
  std::string area{};
  std::optional<NodeSpec> node{};

  // Calls `use` with a vic_object that lasts as long as the call.
  template <typename Function>
  void WithC(const Function& use) const {
    const auto count = [](size_t size) {
      return size < UINT32_MAX ? static_cast<uint32_t>(size) : UINT32_MAX;
    };
    const std::vector<const char*> tag_list = detail::NamesToC(tags);
    const std::vector<const char*> dependency_list = detail::NamesToC(dependencies);
    vic_light light{};
    vic_camera camera{};
    const vic_node plain_node = node ? node->ToC(light, camera) : vic_node{};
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
                   0,
                   nullptr,
                   detail::NameToC(area),
                   node ? &plain_node : nullptr});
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
  std::span<const Id> attachments() const { return {vic_object::attachments, attachment_count}; }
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
            std::string(transient()),
            area,
            node != nullptr ? std::optional(NodeSpec::Of(*node)) : std::nullopt};
  }
};
static_assert(sizeof(Object) == sizeof(vic_object));

}  // namespace vicinity
