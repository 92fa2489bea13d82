#include "sdk/src/options.h"

#include "absl/strings/str_cat.h"
#include "proto/convert.h"
#include "proto/status_macros.h"
#include "sdk/src/api_support.h"

namespace vicinity::sdk {
namespace {

template <typename T>
absl::StatusOr<T> Read(const T* given, const T& defaults, const char* type) {
  if (Sized(given)) return ReadSized(*given, defaults);
  return absl::InvalidArgumentError(absl::StrCat(
      "The vic_", type, " are NULL, or their `size` is not set. Start from vic_default_", type, "()."));
}

absl::Status CheckRange(const char* name, uint64_t value, uint64_t least, uint64_t most) {
  if (value >= least && value <= most) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(name, " must be from ", least, " to ", most, ", not ", value, "."));
}

absl::Status ReadTags(const char* const* given, uint32_t count, std::vector<std::string>& tags) {
  VIC_RETURN_IF_ERROR(CheckRange("A rule's count of tags", count, 0, kMaxTags));
  if (!AreNames(given, count)) return absl::InvalidArgumentError("A rule's tags, or one of them, are NULL.");
  tags.assign(given, given + count);
  return absl::OkStatus();
}

absl::StatusOr<ObjectRule> ToObjectRule(const vic_rule& given) {
  VIC_RETURN_IF_ERROR(CheckRange("A rule's policy", given.policy, VIC_POLICY_SENSOR, VIC_POLICY_ALL));
  VIC_RETURN_IF_ERROR(CheckRange("A rule's dimensions", given.dimensions, 2, 3));
  VIC_RETURN_IF_ERROR(CheckRange("A rule's box", given.box, 0, 1));
  ObjectRule rule = {.policy = static_cast<ObjectPolicy>(given.policy),
                     .flat = given.dimensions == 2,
                     .radius = given.radius,
                     .hysteresis = given.hysteresis,
                     .far_move_seconds = given.far_move_seconds,
                     .far_radius = given.far_radius};
  if (given.box != 0) rule.half_extents = ToVector(given.half_extents);
  VIC_RETURN_IF_ERROR(ReadTags(given.tags, given.tag_count, rule.tags));
  VIC_RETURN_IF_ERROR(ReadTags(given.without_tags, given.without_tag_count, rule.without_tags));
  VIC_RETURN_IF_ERROR(rule.Validate());
  return rule;
}

}  // namespace

vic_client_options DefaultClientOptions() {
  return {.size = sizeof(vic_client_options),
          .viewer_count = 1,
          .row_alignment = 1,
          .retire_polls = 2,
          .decode_threads = 2,
          .holders = 1};
}

vic_settings DefaultSettings() {
  return {.size = sizeof(vic_settings),
          .concurrent_loads = 8,
          .loads_per_poll = 8,
          .events_per_poll = 1024,
          .object_slots = 4096,
          .bytes_per_poll = 16 << 20,
          .ram_bytes = 1 << 30,
          .area_slots = 256,
          .batch_slots = 4096,
          .asset_slots = 8192,
          .asset_bytes = 1 << 30,
          .batch_bytes = 512 << 20};
}

vic_viewer_settings DefaultViewerSettings() {
  return ToViewerSettings(
      {.required_radius = 32, .lookahead_seconds = 2, .lod_interval = 8, .lod_hysteresis = 0.1});
}

vic_rule DefaultRule() {
  return {.size = sizeof(vic_rule), .dimensions = 3, .radius = 128, .hysteresis = 0.25};
}

ObjectRule DefaultObjectRule() { return *ToObjectRule(DefaultRule()); }

absl::StatusOr<vic_client_options> ReadClientOptions(const vic_client_options* given) {
  VIC_ASSIGN_OR_RETURN(const vic_client_options options,
                       Read(given, DefaultClientOptions(), "client_options"));
  VIC_RETURN_IF_ERROR(Host::Validate(options));
  return options;
}

absl::StatusOr<vic_settings> ReadSettings(const vic_settings* given) {
  VIC_ASSIGN_OR_RETURN(const vic_settings settings, Read(given, DefaultSettings(), "settings"));
  VIC_RETURN_IF_ERROR(CheckRange("streaming", settings.streaming, VIC_STREAMING_ON, VIC_STREAMING_PAUSED));
  VIC_RETURN_IF_ERROR(CheckRange("mode", settings.mode, VIC_MODE_DISK, VIC_MODE_RAM));
  VIC_RETURN_IF_ERROR(CheckRange("region_slots", settings.region_slots, 0, kMaxRegionSlots));
  VIC_RETURN_IF_ERROR(CheckRange("concurrent_loads", settings.concurrent_loads, 1, kMaxConcurrentLoads));
  VIC_RETURN_IF_ERROR(CheckRange("loads_per_poll", settings.loads_per_poll, 1, UINT32_MAX));
  VIC_RETURN_IF_ERROR(CheckRange("events_per_poll", settings.events_per_poll, 1, kMaxEventsPerPoll));
  VIC_RETURN_IF_ERROR(CheckRange("object_slots", settings.object_slots, 0, kMaxObjectSlots));
  VIC_RETURN_IF_ERROR(CheckRange("object_bytes", settings.object_bytes, 0, uint64_t{1} << 40));
  VIC_RETURN_IF_ERROR(CheckRange("area_slots", settings.area_slots, 0, kMaxObjectSlots));
  VIC_RETURN_IF_ERROR(CheckRange("batch_slots", settings.batch_slots, 1, kMaxObjectSlots));
  VIC_RETURN_IF_ERROR(CheckRange("asset_slots", settings.asset_slots, 1, kMaxObjectSlots));
  VIC_RETURN_IF_ERROR(CheckRange("asset_bytes", settings.asset_bytes, 16, uint64_t{1} << 40));
  VIC_RETURN_IF_ERROR(CheckRange("batch_bytes", settings.batch_bytes, 16, uint64_t{1} << 40));
  return settings;
}

absl::StatusOr<Reach> ReadViewerSettings(const vic_viewer_settings* given) {
  VIC_ASSIGN_OR_RETURN(const vic_viewer_settings settings,
                       Read(given, DefaultViewerSettings(), "viewer_settings"));
  VIC_RETURN_IF_ERROR(CheckRange("shape", settings.shape, VIC_SHAPE_SQUARE, VIC_SHAPE_CIRCLE));
  const Reach reach = {.distance = settings.distance,
                       .hysteresis = settings.hysteresis,
                       .circle = settings.shape == VIC_SHAPE_CIRCLE,
                       .levels = settings.levels,
                       .required_radius = settings.required_radius,
                       .lookahead_seconds = settings.lookahead_seconds,
                       .opens_areas = settings.opens_areas != 0,
                       .lod_scale = settings.lod_scale,
                       .lod_interval = settings.lod_interval,
                       .lod_hysteresis = settings.lod_hysteresis};
  VIC_RETURN_IF_ERROR(reach.Validate());
  return reach;
}

absl::StatusOr<std::vector<ObjectRule>> ReadRules(const vic_rule* given, size_t count) {
  static_assert(kMaxRules == VIC_MAX_RULES);
  VIC_RETURN_IF_ERROR(CheckRange("A viewer's count of rules", count, 0, kMaxRules));
  std::vector<ObjectRule> rules(count);
  for (ObjectRule& rule : rules) {
    if (!Sized(given) || given->size % alignof(vic_rule) != 0) {
      return absl::InvalidArgumentError(
          "The rules are NULL, or the `size` of one is not set. Start from vic_default_rule().");
    }
    VIC_ASSIGN_OR_RETURN(rule, ToObjectRule(ReadSized(*given, DefaultRule())));
    given = reinterpret_cast<const vic_rule*>(reinterpret_cast<const std::byte*>(given) + given->size);
  }
  return rules;
}

vic_viewer_settings ToViewerSettings(const Reach& reach) {
  return {.size = sizeof(vic_viewer_settings),
          .distance = reach.distance,
          .shape = reach.circle ? uint32_t{VIC_SHAPE_CIRCLE} : uint32_t{VIC_SHAPE_SQUARE},
          .hysteresis = reach.hysteresis,
          .levels = reach.levels,
          .opens_areas = reach.opens_areas ? 1U : 0U,
          .required_radius = reach.required_radius,
          .lookahead_seconds = reach.lookahead_seconds,
          .lod_scale = reach.lod_scale,
          .lod_interval = reach.lod_interval,
          .lod_hysteresis = reach.lod_hysteresis};
}

}  // namespace vicinity::sdk
