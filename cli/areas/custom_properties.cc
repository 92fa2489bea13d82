#include "cli/areas/custom_properties.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "cli/suggestion.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity::cli {
namespace {

using nlohmann::json;

constexpr char kPrefix[] = "vicinity_";
constexpr int kMaxDepth = 64;

const std::vector<std::string>& MarkKeys() {
  static const std::vector<std::string> keys = {"file",   "scene",    "open",           "close",
                                                "groups", "stand_in", "stand_in_scene", "stand_in_distance"};
  return keys;
}

// Takes the keys that it reads out of an object, and keeps the first error.
class Taker {
 public:
  explicit Taker(json& object) : object_(object) {}

  const absl::Status& status() const { return status_; }

  // Null if it is absent.
  json Take(const char* key) {
    const auto found = object_.find(absl::StrCat(kPrefix, key));
    if (found == object_.end()) return nullptr;
    json value = std::move(*found);
    object_.erase(found);
    return value;
  }

  std::string Text(const char* key) {
    const json value = Take(key);
    if (value.is_string()) return value.get<std::string>();
    if (!value.is_null()) Refuse(key, "text", value);
    return "";
  }

  std::string Scene(const char* key) {
    const json value = Take(key);
    if (value.is_string()) return value.get<std::string>();
    if (value.is_number() && value >= 0 && value < INT32_MAX && value == value.get<int>())
      return absl::StrCat(value.get<int>());
    if (!value.is_null()) Refuse(key, "a scene's name or index", value);
    return "";
  }

  std::vector<std::string> Names(const char* key) {
    const json value = Take(key);
    if (value.is_string()) return SplitNames(value.get<std::string>());
    if (value.is_array() && std::all_of(value.begin(), value.end(), std::mem_fn(&json::is_string)))
      return value.get<std::vector<std::string>>();
    if (!value.is_null()) Refuse(key, "a list of names, or text with commas between them", value);
    return {};
  }

  // Older versions of Blender write a flag as 0 or 1.
  bool Flag(const char* key, const json& value, const char* form) {
    if (value == true || value == 1) return true;
    if (!value.is_null() && value != false && value != 0) Refuse(key, form, value);
    return false;
  }

  template <typename T>
  std::optional<T> Numbers(const char* key, std::optional<T> (*convert)(std::span<const double>),
                           const char* form) {
    const json value = Take(key);
    if (value.is_null()) return std::nullopt;
    std::vector<double> numbers;
    if (value.is_string()) {
      // As typed into a text field.
      for (const std::string& word : SplitNames(value.get<std::string>())) {
        if (!absl::SimpleAtod(word, &numbers.emplace_back())) numbers.back() = NAN;
      }
    } else {
      for (const json& part : value) numbers.push_back(part.is_number() ? part.get<double>() : NAN);
    }
    const std::optional<T> result = value.is_object() ? std::nullopt : convert(numbers);
    if (!result) Refuse(key, form, value);
    return result;
  }

 private:
  void Refuse(const char* key, const char* form, const json& value) {
    status_.Update(absl::InvalidArgumentError(
        absl::StrCat(kPrefix, key, " takes ", form, ", not ", PlainText(value.dump(), 80), ".")));
  }

  json& object_;
  absl::Status status_;
};

std::optional<Mark> TakeMark(Taker& taker) {
  const json name = taker.Take("area");
  if (!name.is_string() && !taker.Flag("area", name, "the area's name, or true")) return std::nullopt;
  return Mark{.name = name.is_string() ? name.get<std::string>() : "",
              .file = taker.Text("file"),
              .scene = taker.Scene("scene"),
              .open = taker.Numbers("open", ExtentOf, kExtentForm),
              .close = taker.Numbers("close", ExtentOf, kExtentForm),
              .groups = taker.Names("groups"),
              .stand_in = taker.Text("stand_in"),
              .stand_in_scene = taker.Scene("stand_in_scene"),
              .stand_in_distance = taker.Numbers("stand_in_distance", DistanceOf, kDistanceForm)};
}

std::string UnknownProperty(const std::string& key) {
  const std::string rest = key.substr(sizeof(kPrefix) - 1);
  if (key.starts_with(kPrefix) && std::ranges::count(MarkKeys(), rest) > 0)
    return absl::StrCat(key, " has no effect without ", kPrefix, "area.");
  std::vector<std::string> known = MarkKeys();
  known.insert(known.end(), {"area", "type", "tags", "id", "id_in", "skip"});
  const std::optional<std::string> near = Suggest(rest, known);
  return absl::StrCat(key, " has no effect.",
                      near ? absl::StrCat(" Did you mean ", kPrefix, *near, "?") : "");
}

json ExtentJson(const Extent& extent) {
  return extent.box ? json{extent.half.x, extent.half.y, extent.half.z} : json(extent.half.x);
}

std::string Dump(const json& value) { return value.dump(-1, ' ', false, json::error_handler_t::replace); }

}  // namespace

absl::StatusOr<CustomProperties> CustomProperties::Parse(const std::string& text,
                                                         std::vector<std::string>& warnings) {
  if (!text.starts_with('{') || !absl::StrContains(absl::AsciiStrToLower(text), kPrefix))
    return CustomProperties{.rest = text};
  json object = json::parse(text);
  Taker taker(object);
  CustomProperties properties = {.mark = TakeMark(taker),
                                 .type = taker.Text("type"),
                                 .tags = taker.Names("tags"),
                                 .id = taker.Text("id"),
                                 .id_in = taker.Text("id_in"),
                                 .skip = taker.Flag("skip", taker.Take("skip"), "true or false")};
  VIC_RETURN_IF_ERROR(taker.status());
  for (const auto& item : object.items()) {
    if (absl::StartsWithIgnoreCase(item.key(), kPrefix)) warnings.push_back(UnknownProperty(item.key()));
  }
  if (!object.empty()) properties.rest = Dump(object);
  return properties;
}

std::string CustomProperties::ToJson() const {
  json object = json::object();
  const auto set = [&](const char* key, const auto& value) { object[absl::StrCat(kPrefix, key)] = value; };
  const auto set_any = [&](const char* key, const auto& value) {
    if (!value.empty()) set(key, value);
  };
  set_any("type", type);
  set_any("tags", tags);
  set_any("id", id);
  set_any("id_in", id_in);
  if (skip) set("skip", true);
  if (mark) {
    set("area", mark->name);
    set_any("file", mark->file);
    set_any("scene", mark->scene);
    if (mark->open) set("open", ExtentJson(*mark->open));
    if (mark->close) set("close", ExtentJson(*mark->close));
    set_any("groups", mark->groups);
    set_any("stand_in", mark->stand_in);
    set_any("stand_in_scene", mark->stand_in_scene);
    if (mark->stand_in_distance) set("stand_in_distance", *mark->stand_in_distance);
  }
  return object.empty() ? rest : MergeProperties(rest, Dump(object));
}

std::string MergeProperties(const std::string& under, const std::string& over) {
  if (under.empty() || over.empty()) return under + over;
  // glTF allows any value, though tools write objects.
  const auto as_object = [](const std::string& text) {
    json value = json::parse(text);
    return value.is_object() ? value : json{{"value", value}};
  };
  json merged = as_object(under);
  merged.update(as_object(over));
  return Dump(merged);
}

bool IsPlainJson(const std::string& text) {
  bool shallow = true;
  const auto watch = [&](int depth, json::parse_event_t, const json&) {
    shallow = shallow && depth < kMaxDepth;
    return shallow;
  };
  return !json::parse(text, watch, /*allow_exceptions=*/false).is_discarded() && shallow;
}

}  // namespace vicinity::cli
