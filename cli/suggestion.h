#pragma once

#include <optional>
#include <string>
#include <vector>

namespace vicinity::cli {

// The first of the `known` names that `typed` is the likeliest slip for. Nothing if none is near.
std::optional<std::string> Suggest(const std::string& typed, const std::vector<std::string>& known);

}  // namespace vicinity::cli
