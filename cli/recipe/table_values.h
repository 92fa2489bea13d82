// Forms of value that several tables share.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cli/recipe/value.h"

namespace vicinity::cli {

// The items of a list, or else the value itself. None for null.
std::span<const Value> ItemsOf(const Value* value);

// One finite number, or a list of them. Nothing for anything else.
std::optional<std::vector<double>> NumbersOf(const Value& value);

// One that ValidateObjectName() accepts.
absl::Status SetName(const Value& value, std::string& name);
absl::Status SetPath(const Value& value, std::string& path);
// A glTF scene's name or index.
absl::Status SetScene(const Value& value, std::string& scene);

}  // namespace vicinity::cli
