#include "cli/recipe/area_tables.h"

#include <cmath>

#include "absl/strings/str_cat.h"
#include "cli/recipe/table_values.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

std::string PrefixOf(const Place& place) { return std::string(place.Error("").message()); }

template <typename T, typename Target>
absl::Status SetNumbers(const Value& value, std::optional<T> (*convert)(std::span<const double>),
                        const char* form, Target& target) {
  std::vector<double> numbers;
  if (value.type != Value::Type::kList) {
    numbers.push_back(value.AsNumber().value_or(NAN));
  } else {
    for (const Value& item : value.items) numbers.push_back(item.AsNumber().value_or(NAN));
  }
  const std::optional<T> result = convert(numbers);
  if (!result) return value.Expected(form);
  const T& given = *result;
  target = given;
  return absl::OkStatus();
}

absl::Status SetGroups(const Value& value, std::vector<std::string>& groups) {
  if (value.type == Value::Type::kText) {
    groups = SplitNames(value.text);
    return absl::OkStatus();
  }
  if (value.type != Value::Type::kList) return value.Expected(R"(a list of names, as in ["night"])");
  for (const Value& item : value.items) VIC_RETURN_IF_ERROR(SetName(item, groups.emplace_back()));
  return absl::OkStatus();
}

absl::Status ParseKey(const Value& value, Mark& mark) {
  const std::string& key = value.key;
  if (key == "name") return SetName(value, mark.name);
  if (key == "parent") return value.IsText("") ? absl::OkStatus() : SetName(value, mark.parent);
  if (key == "file") return SetPath(value, mark.file);
  if (key == "scene") return SetScene(value, mark.scene);
  if (key == "position") return SetNumbers(value, PositionOf, kPositionForm, mark.pose.position);
  if (key == "rotation") return SetNumbers(value, RotationOf, kRotationForm, mark.pose.orientation);
  if (key == "scale") return SetNumbers(value, ScaleOf, kScaleForm, mark.scale);
  if (key == "open") return SetNumbers(value, ExtentOf, kExtentForm, mark.open);
  if (key == "close") return SetNumbers(value, ExtentOf, kExtentForm, mark.close);
  if (key == "groups") return SetGroups(value, mark.groups);
  if (key == "stand_in" && value.IsText(kAutoStandIn)) return SetName(value, mark.stand_in);
  if (key == "stand_in") return value.IsText("none") ? absl::OkStatus() : SetPath(value, mark.stand_in);
  if (key == "stand_in_scene") return SetScene(value, mark.stand_in_scene);
  if (key == "stand_in_distance") return SetNumbers(value, DistanceOf, kDistanceForm, mark.stand_in_distance);
  return UnknownKey("[[area]]", value,
                    {"name", "file", "scene", "parent", "position", "rotation", "scale", "open", "close",
                     "groups", "stand_in", "stand_in_scene", "stand_in_distance"});
}

absl::Status SetOwner(const Value& value, AttachedFile& attached) {
  if (!attached.owner_name.empty())
    return value.place.Error("[[attachment]] takes only one of area, object and region.");
  if (value.key == "region") {
    RegionId region;
    VIC_RETURN_IF_ERROR(SetNumbers(value, RegionOf, "whole numbers, as [x, z] or [level, x, z]", region));
    attached.owner = region.key();
    attached.owner_name = ItemName(attached.owner);
    return absl::OkStatus();
  }
  std::string name;
  VIC_RETURN_IF_ERROR(SetName(value, name));
  attached.owner = value.key == "area" ? AreaKey(name) : ObjectKey(name);
  attached.owner_name = value.key == "area" ? AreaName(name) : ObjectName(name);
  return absl::OkStatus();
}

absl::Status ParseKey(const Value& value, AttachedFile& attached) {
  if (value.key == "file") return SetPath(value, attached.file);
  if (value.key == "area" || value.key == "object" || value.key == "region") return SetOwner(value, attached);
  if (value.key != "tag")
    return UnknownKey("[[attachment]]", value, {"file", "tag", "area", "object", "region"});
  VIC_RETURN_IF_ERROR(SetName(value, attached.tag));
  const absl::Status valid = CheckTag(attached.tag);
  return valid.ok() ? valid : value.place.Error(std::string(valid.message()));
}

}  // namespace

absl::StatusOr<Mark> ParseAreaTable(const Value& table) {
  if (table.type != Value::Type::kTable)
    return table.place.Error(R"(Write [[area]], and name = "inn" and file = "inn.glb" below it.)");
  Mark mark = {.place = PrefixOf(table.place)};
  for (const Value& value : table.items) {
    absl::Status parsed = ParseKey(value, mark);
    if (parsed.ok()) continue;
    const Value* name = table.Find("name");
    if (name == nullptr || name == &value) return parsed;
    return absl::Status(parsed.code(),
                        absl::StrCat(parsed.message(), " This is the ", AreaName(name->text), "."));
  }
  if (mark.name.empty()) return table.place.Error(R"([[area]] needs a name, as in name = "inn".)");
  if (mark.file.empty())
    return table.place.Error(
        absl::StrCat("The ", AreaName(mark.name), R"( needs a file, as in file = "inn.glb".)"));
  if (mark.stand_in == kAutoStandIn && !mark.stand_in_scene.empty())
    return table.place.Error(absl::StrCat("The ", AreaName(mark.name),
                                          R"( has a stand_in_scene, so its stand_in cannot be "auto".)"));
  return mark;
}

absl::StatusOr<AttachedFile> ParseAttachmentTable(const Value& table) {
  AttachedFile attached = {.place = PrefixOf(table.place)};
  if (table.type == Value::Type::kTable) {
    for (const Value& value : table.items) VIC_RETURN_IF_ERROR(ParseKey(value, attached));
  }
  if (attached.file.empty() || attached.tag.empty() || attached.owner_name.empty()) {
    return table.place.Error(
        R"([[attachment]] needs a file, a tag, and one of area, object and region, as in area = "inn".)");
  }
  return attached;
}

}  // namespace vicinity::cli
