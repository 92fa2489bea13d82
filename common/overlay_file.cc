#include "common/overlay_file.h"

#include <cstring>
#include <fstream>
#include <random>
#include <sstream>

#include "absl/strings/str_cat.h"
#include "common/os.h"
#include "proto/hash.h"

namespace vicinity {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kMagic = "vicinity overlay ";
constexpr std::string_view kHeading = "vicinity overlay 1\n";

}  // namespace

absl::Status WriteOverlayFile(const fs::path& path, const std::vector<std::string>& parts) {
  std::string bytes(kHeading);
  for (const std::string& part : parts) {
    const auto size = static_cast<uint32_t>(part.size());
    bytes.append(reinterpret_cast<const char*>(&size), sizeof(size)).append(part);
  }
  bytes += AsBytes(HashContent(bytes));

  std::error_code error;
  const fs::path target = fs::weakly_canonical(fs::absolute(path, error), error);
  if (error || !fs::is_directory(target.parent_path(), error))
    return absl::NotFoundError(absl::StrCat("Cannot write ", path.string(), ": its folder does not exist."));
  if (fs::exists(target, error) && !fs::is_regular_file(target, error))
    return absl::InvalidArgumentError(
        absl::StrCat("Cannot write ", path.string(), ": it is not a plain file."));
  const fs::path temporary = target.parent_path() / absl::StrCat(".overlay-", std::random_device()(), ".tmp");
  absl::Status status = os::WriteFileDurably(temporary, bytes);
  if (status.ok()) status = os::RenameDurably(temporary, target);
  if (status.ok()) return status;
  fs::remove(temporary, error);
  // Unavailable would be taken for a daemon that has gone.
  return {absl::IsUnavailable(status) ? absl::StatusCode::kInternal : status.code(),
          absl::StrCat(path.string(), " was not written. ", status.message())};
}

absl::StatusOr<std::vector<std::string>> ReadOverlayFile(const fs::path& path) {
  const auto about = [&](const char* what) { return absl::StrCat(path.string(), what); };
  std::error_code error;
  if (!fs::exists(path, error)) return absl::NotFoundError(about(" does not exist."));
  std::ifstream file(path, std::ios::binary);
  if (!file) return absl::PermissionDeniedError(about(" cannot be read."));
  std::string bytes(kHeading.size(), '\0');
  file.read(bytes.data(), std::ssize(bytes));
  if (!bytes.starts_with(kMagic))
    return absl::InvalidArgumentError(about(" is not an exported overlay. `overlay export` makes one."));
  if (bytes[kMagic.size()] > '1' && bytes[kMagic.size()] <= '9')
    return absl::FailedPreconditionError(about(" was exported by a later version. Upgrade Vicinity."));
  bytes += (std::ostringstream() << file.rdbuf()).view();

  absl::Status damaged = absl::DataLossError(about(" is cut short or damaged."));
  if (bytes.size() < kHeading.size() + sizeof(ContentHash)) return damaged;
  std::string_view rest = std::string_view(bytes).substr(0, bytes.size() - sizeof(ContentHash));
  if (!bytes.starts_with(kHeading) || !bytes.ends_with(AsBytes(HashContent(rest)))) return damaged;
  std::vector<std::string> parts;
  for (rest.remove_prefix(kHeading.size()); !rest.empty();) {
    uint32_t size = 0;
    rest.copy(reinterpret_cast<char*>(&size), sizeof(size));
    if (rest.size() < sizeof(size) + size) return damaged;
    parts.emplace_back(rest.substr(sizeof(size), size));
    rest.remove_prefix(sizeof(size) + size);
  }
  return parts;
}

}  // namespace vicinity
