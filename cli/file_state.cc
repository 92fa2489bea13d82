#include "cli/file_state.h"

#include <uv.h>

#include <filesystem>
#include <fstream>

#include "proto/hash.h"

namespace vicinity::cli {
namespace {

namespace fs = std::filesystem;

constexpr size_t kChunkBytes = 256 << 10;

Stamps::mapped_type StampOf(const std::string& path) {
  uv_fs_t request{};
  const int error = uv_fs_stat(nullptr, &request, path.c_str(), nullptr);
  const uv_stat_t stat = request.statbuf;
  uv_fs_req_cleanup(&request);
  if (error != 0) return {};
  // A folder's own times change with every temporary file in it.
  if ((stat.st_mode & S_IFMT) == S_IFDIR) return {stat.st_dev, stat.st_ino, stat.st_mode};
  const auto nanoseconds = [](const uv_timespec_t& time) {
    return static_cast<uint64_t>(time.tv_sec) * 1'000'000'000 + time.tv_nsec;
  };
  return {stat.st_dev,
          stat.st_ino,
          stat.st_mode,
          stat.st_size,
          nanoseconds(stat.st_mtim),
          nanoseconds(stat.st_ctim)};
}

std::string DigestOf(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string chunk(kChunkBytes, '\0');
  std::string hashes;
  while (file) {
    file.read(chunk.data(), kChunkBytes);
    hashes += AsBytes(HashContent({chunk.data(), static_cast<size_t>(file.gcount())}));
  }
  return file.eof() ? ToHex(HashContent(hashes)) : "unreadable";
}

}  // namespace

Stamps StampsOf(const std::vector<std::string>& paths) {
  Stamps stamps;
  for (const std::string& path : paths) stamps[path] = StampOf(path);
  return stamps;
}

Digests DigestsOf(const std::vector<std::string>& paths) {
  Digests digests;
  for (const std::string& path : paths) {
    if (std::error_code ignored; fs::is_regular_file(path, ignored)) digests[path] = DigestOf(path);
  }
  return digests;
}

}  // namespace vicinity::cli
