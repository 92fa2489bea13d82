// A narrow face on toml++, whose header is slow to compile.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "cli/recipe/value.h"

namespace vicinity::cli {

// The file's top table. It must be UTF-8, with or without a byte-order mark.
absl::StatusOr<Value> ReadTomlFile(const std::string& path);

}  // namespace vicinity::cli
