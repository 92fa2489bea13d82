#include "cli/probe/settings.h"

#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "cli/arguments.h"

namespace vicinity::cli {
namespace {

// Each method stores the value in a field, or says what the setting takes.
class Assignment {
 public:
  Assignment(const std::string& name, const std::string& value) : name_(name), value_(value) {}

  template <std::unsigned_integral T>
  absl::Status Count(T& field) const {
    // Doubles hold whole numbers exactly up to 2^53.
    constexpr uint64_t kMost = std::min<uint64_t>(std::numeric_limits<T>::max(), uint64_t{1} << 53);
    const double number = ParseFinite(value_).value_or(-1);
    if (number > static_cast<double>(kMost)) {
      return absl::InvalidArgumentError(
          absl::StrFormat("%s %s is more than any memory could hold. Lower it.", name_, value_));
    }
    if (number < 0 || number != std::floor(number)) return Takes("a whole number that is not negative");
    field = static_cast<T>(number);
    return absl::OkStatus();
  }

  absl::Status Amount(double& field) const {
    const double number = ParseFinite(value_).value_or(-1);
    if (number < 0) return Takes("a finite number that is not negative");
    field = number;
    return absl::OkStatus();
  }

  // `words` are in the order of the enum's values.
  template <typename Enum>
  absl::Status Choice(Enum& field, const std::vector<std::string>& words) const {
    const auto found = std::ranges::find(words, value_);
    if (found == words.end()) return Takes(absl::StrJoin(words, " or "));
    field = static_cast<Enum>(found - words.begin());
    return absl::OkStatus();
  }

  absl::Status List(std::vector<std::string>& field) const {
    field.clear();
    if (value_ != "-") field = absl::StrSplit(value_, ',');
    return absl::OkStatus();
  }

 private:
  absl::Status Takes(const std::string& form) const {
    return absl::InvalidArgumentError(absl::StrFormat("`set %s` takes %s, not \"%s\".", name_, form, value_));
  }

  const std::string& name_;
  const std::string& value_;
};

absl::StatusOr<SettingOwner> Of(SettingOwner owner, const absl::Status& assigned) {
  if (!assigned.ok()) return assigned;
  return owner;
}

}  // namespace

absl::StatusOr<SettingOwner> ParseSetting(const std::string& name, const std::string& value,
                                          ViewerSetup& viewer, Settings& client) {
  using enum SettingOwner;
  const Assignment set(name, value);
  if (name == "distance") return Of(kViewer, set.Count(viewer.settings.distance));
  if (name == "shape") return Of(kViewer, set.Choice(viewer.settings.shape, {"square", "circle"}));
  if (name == "levels") return Of(kViewer, set.Count(viewer.settings.levels));
  if (name == "hysteresis") return Of(kViewer, set.Count(viewer.settings.hysteresis));
  if (name == "required-radius") return Of(kViewer, set.Amount(viewer.settings.required_radius));
  if (name == "lookahead") return Of(kViewer, set.Amount(viewer.settings.lookahead_seconds));
  if (name == "opens-areas") return Of(kViewer, set.Choice(viewer.settings.opens_areas, {"off", "on"}));
  if (name == "lod-scale") return Of(kViewer, set.Amount(viewer.settings.lod_scale));
  if (name == "lod-interval") return Of(kViewer, set.Amount(viewer.settings.lod_interval));
  if (name == "lod-hysteresis") return Of(kViewer, set.Amount(viewer.settings.lod_hysteresis));
  if (name == "interest") return Of(kRule, set.Choice(viewer.rule.policy, {"sensor", "chunk", "all"}));
  if (name == "radius") return Of(kRule, set.Amount(viewer.rule.radius));
  if (name == "dimensions") return Of(kRule, set.Count(viewer.rule.dimensions));
  if (name == "tags") return Of(kRule, set.List(viewer.rule.tags));
  if (name == "without-tags") return Of(kRule, set.List(viewer.rule.without_tags));
  if (name == "slots") return Of(kClient, set.Count(client.region_slots));
  if (name == "object-slots") return Of(kClient, set.Count(client.object_slots));
  if (name == "object-bytes") return Of(kClient, set.Count(client.object_bytes));
  if (name == "area-slots") return Of(kClient, set.Count(client.area_slots));
  if (name == "batch-slots") return Of(kClient, set.Count(client.batch_slots));
  if (name == "batch-bytes") return Of(kClient, set.Count(client.batch_bytes));
  if (name == "asset-slots") return Of(kClient, set.Count(client.asset_slots));
  if (name == "asset-bytes") return Of(kClient, set.Count(client.asset_bytes));
  if (name == "streaming") return Of(kClient, set.Choice(client.streaming, {"on", "off", "paused"}));
  if (name == "mode") return Of(kClient, set.Choice(client.mode, {"disk", "ram"}));
  if (name == "ram-bytes") return Of(kClient, set.Count(client.ram_bytes));
  if (name == "concurrent-loads") return Of(kClient, set.Count(client.concurrent_loads));
  if (name == "loads-per-poll") return Of(kClient, set.Count(client.loads_per_poll));
  return absl::InvalidArgumentError(absl::StrFormat(
      "Unknown setting \"%s\". The settings are distance, shape, levels, hysteresis, required-radius, "
      "lookahead, opens-areas, lod-scale, lod-interval, lod-hysteresis, interest, radius, dimensions, tags, "
      "without-tags, slots, object-slots, object-bytes, area-slots, batch-slots, batch-bytes, asset-slots, "
      "asset-bytes, streaming, mode, ram-bytes, concurrent-loads and loads-per-poll.",
      name));
}

}  // namespace vicinity::cli
