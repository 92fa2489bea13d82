#pragma once

#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "vicinity/v1/edit.pb.h"

namespace vicinity {

// Replaces what the batch holds with the next objects, at most about 2 MiB of them, or with none at the end.
using ObjectFiller = std::function<absl::Status(v1::ImportedObjects& batch)>;

// Adds objects to the base of the daemon at `address`, or replaces them, all or nothing. Asks for them on the
// calling thread. An error from `fill` ends the import and is returned. `force` is as in ImportObjectsStart.
absl::StatusOr<v1::ImportObjectsResponse> UploadObjects(const std::string& address, const ObjectFiller& fill,
                                                        bool force = false);

}  // namespace vicinity
