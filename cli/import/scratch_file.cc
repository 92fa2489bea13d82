#include "cli/import/scratch_file.h"

#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "common/os_files.h"

namespace vicinity::cli {
namespace {

std::string Folder() {
  const char* chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
}

absl::Status Explain(const absl::Status& cause) {
  if (cause.ok()) return cause;
  return absl::ResourceExhaustedError(absl::StrCat("Cannot keep a temporary file in ", Folder(), ": ",
                                                   cause.message(), ". Set TMPDIR to a folder with room."));
}

}  // namespace

absl::StatusOr<ScratchFile> ScratchFile::Create() {
  absl::StatusOr<os::File> file = os::CreateNamelessFile(Folder());
  if (!file.ok()) return Explain(file.status());
  return ScratchFile(*std::move(file));
}

absl::Status ScratchFile::Write(uint64_t offset, std::span<const std::byte> bytes) {
  return Explain(os::WriteAt(file_, offset, bytes));
}

absl::Status ScratchFile::Read(uint64_t offset, std::span<std::byte> bytes) const {
  return Explain(os::ReadAt(file_, offset, bytes));
}

}  // namespace vicinity::cli
