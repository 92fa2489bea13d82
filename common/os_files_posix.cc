#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "common/os_files.h"

namespace vicinity::os {
namespace {

std::atomic<const char*> doomed_path = nullptr;

absl::Status Cause() { return {absl::ErrnoToStatusCode(errno), std::generic_category().message(errno)}; }

void RemoveAndEnd(int signal) {
  if (const char* path = doomed_path.load()) unlink(path);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

absl::StatusOr<File> CreateNewFile(const std::filesystem::path& path) {
  File file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (file.get() < 0) return Cause();
  return file;
}

absl::StatusOr<File> CreateNamelessFile(const std::filesystem::path& folder) {
  std::string path = folder / "vicinity-XXXXXX";
  File file(mkostemp(path.data(), O_CLOEXEC));
  if (file.get() < 0 || unlink(path.c_str()) != 0) return Cause();
  return file;
}

absl::Status WriteAt(const File& file, uint64_t offset, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = pwrite(file.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0) return Cause();
    offset += count;
    bytes = bytes.subspan(count);
  }
  return absl::OkStatus();
}

absl::Status ReadAt(const File& file, uint64_t offset, std::span<std::byte> bytes) {
  const ssize_t count = pread(file.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
  if (count < 0) return Cause();
  return count == std::ssize(bytes) ? absl::OkStatus() : absl::DataLossError("It ends too soon");
}

absl::Status Sync(const File& file) { return fsync(file.get()) == 0 ? absl::OkStatus() : Cause(); }

absl::StatusOr<std::span<char>> Map(const File& file, size_t bytes) {
  void* mapped = mmap(nullptr, bytes, PROT_READ, MAP_SHARED, file.get(), 0);
  if (mapped == MAP_FAILED) return Cause();
  return std::span(static_cast<char*>(mapped), bytes);
}

void ReleasePages(std::span<char> mapping) { madvise(mapping.data(), mapping.size(), MADV_DONTNEED); }

void Unmap(std::span<char> mapping) { munmap(mapping.data(), mapping.size()); }

void RemoveOnStopSignal(const char* path) {
  doomed_path = path;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(signal, path != nullptr ? RemoveAndEnd : SIG_DFL) == SIG_IGN)
      std::signal(signal, SIG_IGN);
  }
}

}  // namespace vicinity::os
