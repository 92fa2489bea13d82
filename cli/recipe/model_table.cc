#include "cli/recipe/model_table.h"

#include <algorithm>
#include <cmath>

#include "cli/recipe/table_values.h"
#include "proto/population.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

absl::Status SetNumbers(const Value& value, const char* form, std::vector<double>& target,
                        bool whole = false) {
  const std::optional<std::vector<double>> numbers = NumbersOf(value);
  const auto fits = [&](double number) { return number >= 0 && (!whole || number == std::floor(number)); };
  if (!numbers || numbers->empty() || !std::ranges::all_of(*numbers, fits)) return value.Expected(form);
  target = *numbers;
  return absl::OkStatus();
}

absl::Status SetMergeFrom(const Value& value, ModelSpec& spec) {
  const int64_t lod = value.AsWholeNumber().value_or(-1);
  if (lod < 0 && value.AsBoolean().value_or(true))
    return value.Expected("the number of an LOD, from 0, or false");
  spec.merge_from = lod < 0 ? ModelSpec::kNeverMerged : static_cast<size_t>(lod);
  return absl::OkStatus();
}

absl::Status ParseKey(const Value& value, ModelSpec& spec) {
  const std::string& key = value.key;
  if (key == "name") return SetName(value, spec.name);
  if (key == "file") return SetPath(value, spec.file);
  if (key == "scene") return SetScene(value, spec.scene);
  if (key == "lod_distances") return SetNumbers(value, "metres, as in [60, 200, 800]", spec.lod_distances);
  if (key == "merge_from") return SetMergeFrom(value, spec);
  if (key == "group_extent")
    return SetNumbers(value, "metres, or a list with one for each LOD", spec.group_extent);
  if (key == "group_count")
    return SetNumbers(value, "a whole number, or a list with one for each LOD", spec.group_count,
                      /*whole=*/true);
  if (key == "scale") {
    spec.scale = value.AsNumber().value_or(0);
    return spec.scale >= 1e-6 && spec.scale <= 1e6 ? absl::OkStatus()
                                                   : value.Expected("a number from 1e-6 to 1e6");
  }
  return UnknownKey(
      "[[model]]", value,
      {"name", "file", "scene", "scale", "lod_distances", "merge_from", "group_extent", "group_count"});
}

// The limits are the daemon's. Trying them after each key puts a refusal on that key's line.
absl::Status CheckLimits(const ModelSpec& spec) {
  v1::Model model;
  model.set_name(spec.name);
  for (const double distance : spec.lod_distances) model.add_lods()->set_distance(distance);
  v1::Lod& lod = model.lods().empty() ? *model.add_lods() : *model.mutable_lods(0);
  if (spec.lod_distances.empty()) lod.set_distance(1);
  if (!spec.group_extent.empty()) lod.set_min_extent(std::ranges::max(spec.group_extent));
  if (!spec.group_count.empty())
    lod.set_min_count(static_cast<uint32_t>(std::min(std::ranges::max(spec.group_count), 4e9)));
  return ValidateModel(model);
}

}  // namespace

absl::StatusOr<ModelTable> ParseModelTable(const Value& table) {
  ModelTable model;
  const Value* name = table.Find("name");
  if (name != nullptr) VIC_RETURN_IF_ERROR(SetName(*name, model.spec.name));
  if (table.type == Value::Type::kTable) {
    for (const Value& value : table.items) {
      VIC_RETURN_IF_ERROR(ParseKey(value, model.spec));
      const absl::Status valid = name != nullptr ? CheckLimits(model.spec) : absl::OkStatus();
      if (!valid.ok()) return value.place.Error(std::string(valid.message()));
    }
  }
  const Value* file = table.Find("file");
  if (name == nullptr || file == nullptr)
    return table.place.Error(
        R"([[model]] needs a name and a file, as in name = "pine" and file = "pine.glb".)");
  model.place = file->place;
  return model;
}

}  // namespace vicinity::cli
