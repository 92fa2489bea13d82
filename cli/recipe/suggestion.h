#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/recipe/value.h"

namespace vicinity::cli {

// The first of the `known` names that `typed` is the likeliest slip for. Nothing if none is near.
std::optional<std::string> Suggest(const std::string& typed, const std::vector<std::string>& known);

// The error that the table with this heading has no such key, with a suggestion or else the `known` keys.
absl::Status UnknownKey(const char* heading, const Value& value, const std::vector<std::string>& known);

}  // namespace vicinity::cli
