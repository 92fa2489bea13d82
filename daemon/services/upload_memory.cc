#include "daemon/services/upload_memory.h"

#include "absl/strings/str_cat.h"
#include "proto/text.h"

namespace vicinity {

absl::Status UploadMemory::Share::Add(uint64_t bytes) {
  bytes_ += bytes;
  if (memory_.used_.fetch_add(bytes) + bytes <= memory_.capacity_) return absl::OkStatus();
  const std::string limit =
      absl::StrCat("the ", FormatBytes(memory_.capacity_), " of vicinityd --upload-memory");
  if (bytes_ > memory_.capacity_)
    return absl::InvalidArgumentError(absl::StrCat("This needs more than ", limit, ". Nothing was changed."));
  return absl::UnavailableError(
      absl::StrCat("Other uploads are using ", limit, ". Nothing was changed. Try again."));
}

}  // namespace vicinity
