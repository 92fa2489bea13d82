#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/apply_report.h"
#include "cli/file_state.h"
#include "cli/globals.h"
#include "cli/recipe/apply_options.h"

namespace vicinity::cli {

// The part of a world that one table of a recipe describes.
class Step {
 public:
  virtual ~Step() = default;

  // Every file or folder whose content or absence matters, going by what the folders hold now. Quick.
  virtual std::vector<std::string> Sources() const = 0;
  // Those that the calls below have added to them, as they were before they were read.
  virtual Stamps Discovered() const { return {}; }

  // Comes before any step's Apply(), to refuse what it can while nothing has been changed.
  virtual absl::Status Prepare(const Globals& /*globals*/, const ApplyOptions& /*options*/) const {
    return absl::OkStatus();
  }

  // Makes that part match, all or nothing, and writes nothing if it does already. A dry run may be given
  // neither a world nor an address.
  virtual absl::StatusOr<ApplyReport> Apply(const Globals& globals, const ApplyOptions& options) const = 0;
};

inline absl::Status ChangedWhileRead(const std::string& path) {
  return absl::AbortedError(
      path + " changed while it was being read, so nothing was stored. Apply again once it is saved.");
}

}  // namespace vicinity::cli
