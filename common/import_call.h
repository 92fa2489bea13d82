#pragma once

#include <string>

#include "common/channel.h"

namespace vicinity {

// Waits for the answer to an import. If `filled` is an error, that is returned, and no commit has been
// written.
template <typename Writer>
absl::Status FinishImport(Writer& writer, const absl::Status& filled) {
  // Ending without a commit, unlike cancelling, waits until the daemon is free for the next import.
  if (!filled.ok()) writer.WritesDone();
  absl::Status finished = FromGrpc(writer.Finish());
  if (!filled.ok()) return filled;
  if (!absl::IsUnavailable(finished)) return finished;
  return absl::UnavailableError("Lost the daemon during the import: " + std::string(finished.message()));
}

}  // namespace vicinity
