#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "cli/globals.h"
#include "cli/json.h"
#include "cli/objects/number_reader.h"

namespace vicinity::cli {

// The options of `import objects`. docs/cli.md describes them.
struct ObjectOptions {
  std::string file;
  std::string encoding;
  DecimalMark decimal = DecimalMark::kUnknown;
  bool dry_run = false;
  bool force = false;
};

// "point" or "comma".
std::optional<DecimalMark> ParseDecimalMark(const std::string& word);

struct ObjectReport {
  // Whether any object was added or replaced. A dry run cannot tell, and says true.
  bool changed = true;
  Json json = Json::Object();
  std::string text;
};

// Adds or replaces the file's objects, all or nothing, and prints warnings. It reads the file once, as it
// sends it; a mistake near the top is found before the world is touched, or created.
absl::StatusOr<ObjectReport> ImportObjects(const Globals& globals, const ObjectOptions& options);

}  // namespace vicinity::cli
