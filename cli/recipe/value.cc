#include "cli/recipe/value.h"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "cli/suggestion.h"
#include "proto/text.h"

namespace vicinity::cli {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxShownItems = 4;
constexpr size_t kMaxShownBytes = 80;

std::string Describe(const Value& value) {
  if (value.type == Value::Type::kTable) return "a table";
  if (value.type == Value::Type::kText)
    return absl::StrCat("\"", PlainText(value.text, kMaxShownBytes), "\"");
  if (value.type != Value::Type::kList) return value.text;
  if (value.items.size() > kMaxShownItems) return absl::StrCat("a list of ", value.items.size());
  std::string items;
  for (const Value& item : value.items) absl::StrAppend(&items, items.empty() ? "" : ", ", Describe(item));
  return absl::StrCat("[", items, "]");
}

// That of a link's target, so that a recipe makes the same world however it is reached.
fs::path FolderOf(const fs::path& recipe) {
  std::error_code error;
  if (!fs::is_symlink(recipe, error)) return recipe.parent_path();
  const fs::path target = fs::canonical(recipe, error);
  return (error ? recipe : target).parent_path();
}

}  // namespace

absl::Status Place::Error(const std::string& message, absl::StatusCode code) const {
  return {code, absl::StrCat(file, ":", line, ": ", message)};
}

const Value* Value::Find(std::string_view name) const {
  const auto found = std::ranges::find(items, name, &Value::key);
  return type == Type::kTable && found != items.end() ? &*found : nullptr;
}

std::optional<bool> Value::AsBoolean() const {
  return type == Type::kBoolean ? std::optional(text == "true") : std::nullopt;
}

std::optional<double> Value::AsNumber() const {
  return type == Type::kNumber && std::isfinite(number) ? std::optional(number) : std::nullopt;
}

std::optional<int64_t> Value::AsWholeNumber() const {
  // From 2^53 on, it may have been rounded.
  if (!AsNumber() || std::trunc(number) != number || std::abs(number) >= 0x1p53) return std::nullopt;
  return static_cast<int64_t>(number);
}

absl::StatusOr<std::string> Value::Path() const {
  if (type != Type::kText || text.empty()) return Expected("a path in quotes");
  if (std::ranges::any_of(text, absl::ascii_iscntrl)) {
    return place.Error(absl::StrCat("The path ", Describe(*this),
                                    " has a control character: in double quotes, \\t is a tab and \\n a new "
                                    "line. Write paths with forward slashes."));
  }
  std::string path = text;
  std::ranges::replace(path, '\\', '/');
  if ((absl::ascii_isalpha(path[0]) && path.compare(1, 2, ":/") == 0) || text.starts_with("\\\\")) {
    return place.Error(absl::StrCat(
        Describe(*this), " is a place on a Windows machine. Give the path from the recipe's folder."));
  }
  return (FolderOf(place.file) / path).string();
}

absl::Status Value::Expected(const std::string& form) const {
  return place.Error(absl::StrCat(key, " takes ", form, ", not ", Describe(*this), "."));
}

absl::Status UnknownKey(const char* heading, const Value& value, const std::vector<std::string>& known) {
  const std::optional<std::string> near = Suggest(value.key, known);
  return value.place.Error(absl::StrCat(heading, " has no key \"", value.key, "\". ",
                                        near ? absl::StrCat("Did you mean ", *near, "?")
                                             : absl::StrCat("It takes ", absl::StrJoin(known, ", "), ".")));
}

}  // namespace vicinity::cli
