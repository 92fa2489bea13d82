#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/recipe/step.h"

namespace vicinity::cli {

// A recipe file as it was when it was read: one Step for each of its tables.
class Recipe {
 public:
  // Checks every table, and opens no source.
  static absl::StatusOr<Recipe> Read(const std::string& path);

  // As in Step, over all tables. The first to fail ends it.
  std::vector<std::string> Sources() const;
  Stamps Discovered() const;
  absl::StatusOr<ApplyReport> Apply(const Globals& globals, const ApplyOptions& options) const;

 private:
  // With the names of their tables.
  std::vector<std::pair<std::string, std::unique_ptr<Step>>> steps_;
};

// Reads, applies and prints the result.
absl::Status ApplyOnce(const Globals& globals, const ApplyOptions& options);

}  // namespace vicinity::cli
