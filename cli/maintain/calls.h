// The daemon's Maintain service, with a progress bar. Both block.
#pragma once

#include <functional>

#include "cli/globals.h"
#include "common/file_set.h"
#include "vicinity/v1/maintain.pb.h"

namespace vicinity::cli {

absl::StatusOr<v1::CheckReport> CheckWorld(const Globals& globals, bool repair);

// An error from `take` ends the call and is returned.
absl::Status ReceiveFiles(const Globals& globals, FileSet::Kind kind,
                          const std::function<absl::Status(const v1::FilePiece&)>& take);

}  // namespace vicinity::cli
