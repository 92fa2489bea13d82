#include "cli/recipe/placement_table.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "cli/recipe/table_values.h"
#include "cli/suggestion.h"
#include "proto/population.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

constexpr std::array kLayouts = {"grid", "lanes"};

struct Preset {
  const char* name;
  const char* layout;
  double block_width;
  double block_depth;
  double street_width;
  double lot_width;
  double setback;
  double fill;
  double max_slope;
};

constexpr auto kPresets = std::to_array<Preset>({
    {"village", "lanes", 110, 80, 4, 24, 4, 0.55, 14},
    {"town", "grid", 72, 48, 6, 14, 2, 0.85, 12},
    {"city", "grid", 100, 60, 10, 16, 0.5, 1, 10},
});
constexpr char kDefaultPreset[] = "town";

template <typename Message>
struct NumberKey {
  const char* name;
  void (Message::*set)(double);
};

constexpr auto kSharedNumbers = std::to_array<NumberKey<v1::Placement>>({
    {"height", &v1::Placement::set_height},
    {"offset", &v1::Placement::set_offset},
    {"align", &v1::Placement::set_align},
});
constexpr auto kScatterNumbers = std::to_array<NumberKey<v1::Scatter>>({
    {"density", &v1::Scatter::set_density},
    {"spacing", &v1::Scatter::set_spacing},
});
constexpr auto kDistrictNumbers = std::to_array<NumberKey<v1::District>>({
    {"angle", &v1::District::set_angle},
    {"block_width", &v1::District::set_block_width},
    {"block_depth", &v1::District::set_block_depth},
    {"street_width", &v1::District::set_street_width},
    {"lot_width", &v1::District::set_lot_width},
    {"setback", &v1::District::set_setback},
    {"fill", &v1::District::set_fill},
});

// Nothing if the value's key is not among them.
template <typename Keys, typename Message>
std::optional<absl::Status> SetNumber(const Keys& keys, const Value& value, Message& message) {
  for (const auto& [name, set] : keys) {
    if (value.key != name) continue;
    const std::optional<double> number = value.AsNumber();
    if (!number) return value.Expected("a number");
    (message.*set)(*number);
    return absl::OkStatus();
  }
  return std::nullopt;
}

absl::Status CheckChoice(const Value& value, const std::vector<std::string>& choices) {
  if (value.type == Value::Type::kText && std::ranges::count(choices, value.text) > 0)
    return absl::OkStatus();
  return value.Expected(absl::StrCat("\"", absl::StrJoin(choices, "\" or \""), "\""));
}

absl::Status UsePreset(const Value* choice, v1::Placement& placement) {
  std::vector<std::string> names;
  for (const Preset& preset : kPresets) {
    names.emplace_back(preset.name);
    if (names.back() != (choice != nullptr ? choice->text : kDefaultPreset)) continue;
    v1::District& district = *placement.mutable_district();
    district.set_layout(preset.layout);
    district.set_block_width(preset.block_width);
    district.set_block_depth(preset.block_depth);
    district.set_street_width(preset.street_width);
    district.set_lot_width(preset.lot_width);
    district.set_setback(preset.setback);
    district.set_fill(preset.fill);
    district.set_street_model(kBuiltInStreet);
    placement.mutable_slope()->set_max(preset.max_slope);
  }
  return choice != nullptr ? CheckChoice(*choice, names) : absl::OkStatus();
}

// What a single number means.
enum class Single { kExactly, kAtMost, kNothing };

absl::Status SetInterval(const Value& value, Single single, const char* form, v1::Interval& interval) {
  const std::span<const Value> ends = ItemsOf(&value);
  const auto is_number = [](const Value& end) {
    return end.type == Value::Type::kNumber && !std::isnan(end.number);
  };
  const bool fits = value.type == Value::Type::kList ? ends.size() == 2 : single != Single::kNothing;
  if (!fits || !std::ranges::all_of(ends, is_number)) return value.Expected(form);
  interval.set_min(ends.size() == 1 && single == Single::kAtMost ? 0 : ends.front().number);
  interval.set_max(ends.back().number);
  return absl::OkStatus();
}

absl::Status SetSeed(const Value& value, v1::Placement& placement) {
  // The text has all 64 bits, which a double has not.
  int64_t seed = 0;
  if (const std::optional<int64_t> whole = value.AsWholeNumber()) {
    seed = *whole;
  } else if (value.type != Value::Type::kNumber || !absl::SimpleAtoi(value.text, &seed)) {
    return value.Expected("a whole number");
  }
  placement.set_seed(seed);
  return absl::OkStatus();
}

absl::Status CheckModel(const std::string& name, const Place& place, const KnownNames& known) {
  if (std::ranges::count(known.models, name) > 0) return absl::OkStatus();
  const std::optional<std::string> near = Suggest(name, known.models);
  return place.Error(absl::StrCat(
      "There is no model \"", name, "\". ",
      near ? absl::StrCat("Did you mean \"", *near, "\"?") : "Add a [[model]] with that name and a file."));
}

absl::Status SetWeight(const Value& value, v1::Placement::Choice& choice) {
  choice.set_weight(value.AsNumber().value_or(-1));
  return choice.weight() >= 0 ? absl::OkStatus() : value.Expected("a weight of 0 or more");
}

absl::Status SetMix(const Value& models, const Value* weights, const KnownNames& known,
                    v1::Placement& placement) {
  auto& mix = *placement.mutable_mix();
  mix.Clear();
  const bool weighted = models.type == Value::Type::kTable;
  for (const Value& item : weighted ? std::span(models.items) : ItemsOf(&models)) {
    if (!weighted && item.type != Value::Type::kText)
      return models.Expected(R"(names, as in ["pine", "oak"], or weights, as in {pine = 3, oak = 1})");
    v1::Placement::Choice& choice = *mix.Add();
    choice.set_model(weighted ? item.key : item.text);
    choice.set_weight(1);
    VIC_RETURN_IF_ERROR(CheckModel(choice.model(), item.place, known));
    if (weighted) VIC_RETURN_IF_ERROR(SetWeight(item, choice));
  }
  if (weights != nullptr) {
    if (weighted) return weights->place.Error("models has its weights already. Take out weights.");
    if (std::ssize(ItemsOf(weights)) != mix.size())
      return weights->Expected(absl::StrCat("a number for each model, which is ", mix.size()));
    for (int i = 0; i < mix.size(); ++i) VIC_RETURN_IF_ERROR(SetWeight(ItemsOf(weights)[i], mix[i]));
  }
  for (int i = mix.size() - 1; i >= 0; --i) {
    if (mix[i].weight() == 0) mix.DeleteSubrange(i, 1);
  }
  // The keys of a table have no order, so theirs must not change what is placed.
  if (weighted)
    std::sort(mix.pointer_begin(), mix.pointer_end(),
              [](auto* a, auto* b) { return a->model() < b->model(); });
  return absl::OkStatus();
}

absl::Status SetStreet(const Value& value, const KnownNames& known, v1::District& district) {
  if (const std::optional<bool> paved = value.AsBoolean()) {
    district.set_street_model(*paved ? kBuiltInStreet : "");
    return absl::OkStatus();
  }
  if (value.type != Value::Type::kText) return value.Expected("the name of a model, or false");
  district.set_street_model(value.text);
  return CheckModel(value.text, value.place, known);
}

absl::Status NoSuchKey(const Value& value, bool district) {
  if (value.key == "color" || value.key == "colour" || value.key == "tolerance") {
    return value.place.Error(absl::StrCat(
        value.key,
        R"( belongs to the mask: write mask = {file = "splat.png", color = [0, 255, 0], tolerance = 64}.)"));
  }
  std::vector<std::string> keys = {"name",     "models", "weights",  "seed",   "scale",
                                   "rotation", "slope",  "altitude", "exclude"};
  keys.insert(keys.end(), kPlotKeys.begin(), kPlotKeys.end());
  for (const auto& key : kSharedNumbers) keys.emplace_back(key.name);
  if (district) {
    keys.insert(keys.end(), {"preset", "layout", "street"});
    for (const auto& key : kDistrictNumbers) keys.emplace_back(key.name);
  } else {
    for (const auto& key : kScatterNumbers) keys.emplace_back(key.name);
  }
  return UnknownKey(district ? "[[district]]" : "[[scatter]]", value, keys);
}

absl::Status ParseOwnKey(const Value& value, const KnownNames& known, v1::Placement& placement) {
  if (placement.has_scatter()) {
    const std::optional<absl::Status> set = SetNumber(kScatterNumbers, value, *placement.mutable_scatter());
    return set ? *set : NoSuchKey(value, /*district=*/false);
  }
  v1::District& district = *placement.mutable_district();
  if (value.key == "preset") return absl::OkStatus();
  if (value.key == "street") return SetStreet(value, known, district);
  if (value.key == "layout") {
    district.set_layout(value.text);
    return CheckChoice(value, {kLayouts.begin(), kLayouts.end()});
  }
  const std::optional<absl::Status> set = SetNumber(kDistrictNumbers, value, district);
  return set ? *set : NoSuchKey(value, /*district=*/true);
}

absl::Status ParseKey(const Value& table, const Value& value, const KnownNames& known,
                      v1::Placement& placement) {
  using enum Single;
  const std::string& key = value.key;
  if (key == "name" || key == "weights" || key == "exclude" || std::ranges::count(kPlotKeys, key) > 0)
    return absl::OkStatus();
  if (key == "models") return SetMix(value, table.Find("weights"), known, placement);
  if (key == "seed") return SetSeed(value, placement);
  if (key == "scale")
    return SetInterval(value, kExactly, "a number, or a range as in [0.8, 1.2]", *placement.mutable_scale());
  if (key == "rotation")
    return SetInterval(value, kExactly, "degrees, or a range as in [0, 360]", *placement.mutable_rotation());
  if (key == "slope")
    return SetInterval(value, kAtMost, "the most degrees, or a range as in [10, 35]",
                       *placement.mutable_slope());
  if (key == "altitude")
    return SetInterval(value, kNothing, "a range of metres, as in [0, 1200] or [0, inf]",
                       *placement.mutable_altitude());
  if (key == "align" && value.AsBoolean()) {
    placement.set_align(value.AsBoolean().value_or(false) ? 1 : 0);
    return absl::OkStatus();
  }
  if (key == "height" && value.type == Value::Type::kList)
    return value.place.Error(
        "height is one fixed Y. To limit the height of the ground, write altitude = [0, 1200].");
  const std::optional<absl::Status> set = SetNumber(kSharedNumbers, value, placement);
  return set ? *set : ParseOwnKey(value, known, placement);
}

}  // namespace

absl::StatusOr<PlacementTable> ParsePlacementTable(const Value& table, const KnownNames& known) {
  const std::string no_name = absl::StrCat("[[", table.key, R"(]] needs a name, as in name = "north".)");
  if (table.type != Value::Type::kTable) return table.place.Error(no_name);
  PlacementTable result = {.place = table.place};
  // It is valid from the start and is checked after each key, which puts a refusal on that key's line.
  v1::Placement& placement = result.placement;
  placement.set_name("?");
  placement.add_mix()->set_weight(1);
  placement.mutable_scatter()->set_density(1);
  if (table.key == "district") VIC_RETURN_IF_ERROR(UsePreset(table.Find("preset"), placement));
  const Value* name = table.Find("name");
  if (name != nullptr) VIC_RETURN_IF_ERROR(SetName(*name, *placement.mutable_name()));
  for (const Value& value : table.items) {
    VIC_RETURN_IF_ERROR(ParseKey(table, value, known, placement));
    const absl::Status valid = ValidatePlacement(placement);
    if (!valid.ok()) return value.place.Error(std::string(valid.message()));
  }
  if (name == nullptr) return table.place.Error(no_name);
  // A preset's limit would make a district at a fixed height need ground.
  if (placement.has_height() && table.Find("slope") == nullptr) placement.clear_slope();
  const std::string subject = PlacementName(placement);
  if (table.Find("models") == nullptr)
    return table.place.Error(absl::StrCat("The ", subject, R"( needs models, as in models = ["pine"].)"));
  if (placement.has_scatter()) {
    const Value* density = table.Find("density");
    if (density == nullptr)
      return table.place.Error(absl::StrCat(
          "The ", subject, " needs a density: instances for each square metre, as in density = 0.01."));
    result.place = density->place;
  }
  VIC_ASSIGN_OR_RETURN(result.plot, ParsePlot(table, subject));
  if (const Value* exclude = table.Find("exclude")) {
    std::vector<std::string> others = known.placements;
    std::erase(others, placement.name());
    VIC_ASSIGN_OR_RETURN(result.exclusions, ParseExclusions(*exclude, others));
  }
  return result;
}

}  // namespace vicinity::cli
