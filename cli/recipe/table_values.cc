#include "cli/recipe/table_values.h"

#include "absl/strings/str_cat.h"
#include "proto/object.h"
#include "proto/status_macros.h"

namespace vicinity::cli {

std::span<const Value> ItemsOf(const Value* value) {
  if (value == nullptr) return {};
  return value->type == Value::Type::kList ? std::span(value->items) : std::span(value, 1);
}

std::optional<std::vector<double>> NumbersOf(const Value& value) {
  std::vector<double> numbers;
  for (const Value& item : ItemsOf(&value)) {
    const std::optional<double> number = item.AsNumber();
    if (!number) return std::nullopt;
    numbers.push_back(*number);
  }
  return numbers;
}

absl::Status SetName(const Value& value, std::string& name) {
  if (value.type != Value::Type::kText) return value.Expected("a name in quotes");
  name = value.text;
  const absl::Status valid = ValidateObjectName(name, value.key.c_str());
  return valid.ok() ? valid : value.place.Error(std::string(valid.message()));
}

absl::Status SetScene(const Value& value, std::string& scene) {
  const int64_t index = value.AsWholeNumber().value_or(-1);
  if (value.type != Value::Type::kText && index < 0)
    return value.Expected("a scene's name in quotes, or its index");
  scene = index < 0 ? value.text : absl::StrCat(index);
  return absl::OkStatus();
}

absl::Status SetPath(const Value& value, std::string& path) {
  VIC_ASSIGN_OR_RETURN(path, value.Path());
  return absl::OkStatus();
}

}  // namespace vicinity::cli
