#include "cli/import/scratch_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "absl/strings/str_cat.h"

namespace vicinity::cli {
namespace {

std::string Folder() {
  const char* chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
}

absl::Status Failure() {
  const std::string reason = std::generic_category().message(errno);
  return absl::ResourceExhaustedError(absl::StrCat("Cannot keep a temporary file in ", Folder(), ": ", reason,
                                                   ". Set TMPDIR to a folder with room."));
}

}  // namespace

absl::StatusOr<ScratchFile> ScratchFile::Create() {
  std::string path = Folder() + "/vicinity-import-XXXXXX";
  os::File file(mkostemp(path.data(), O_CLOEXEC));
  if (file.get() < 0 || unlink(path.c_str()) != 0) return Failure();
  return ScratchFile(std::move(file));
}

absl::Status ScratchFile::Write(uint64_t offset, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = pwrite(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0) return Failure();
    offset += count;
    bytes = bytes.subspan(count);
  }
  return absl::OkStatus();
}

absl::Status ScratchFile::Read(uint64_t offset, std::span<std::byte> bytes) const {
  const ssize_t count = pread(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
  return count == std::ssize(bytes) ? absl::OkStatus() : Failure();
}

}  // namespace vicinity::cli
