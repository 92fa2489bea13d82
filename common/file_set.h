// A folder of files with a list of their sizes and hashes: a pack or a backup. Any thread.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "common/world_folder.h"

namespace vicinity {

struct FileSet {
  enum class Kind : uint8_t { kPack, kBackup };

  struct File {
    std::string name;
    uint64_t bytes = 0;
    std::string hash;  // Of FileHash.
  };

  // Reads the list, and checks that each file is there and has its size.
  static absl::StatusOr<FileSet> Read(const std::filesystem::path& folder, Kind kind);
  // "pack" or "backup", and the name of the list in its folder.
  static const char* Noun(Kind kind);
  static const char* ListName(Kind kind);
  // Whether it can be that of a file in the set: it leads to no other folder, and is not hidden.
  static bool IsFileName(std::string_view name);

  // The content of the list.
  std::string Text() const;
  // Differs between sets that differ in any byte.
  std::string Id() const;

  Kind kind = Kind::kPack;
  uint32_t format = kFormatVersion;
  std::vector<File> files;
};

// XXH3-128 of bytes that come in pieces.
class FileHash {
 public:
  FileHash();
  FileHash(const FileHash&) = delete;
  FileHash& operator=(const FileHash&) = delete;
  ~FileHash();

  void Add(std::string_view bytes);
  // In hexadecimal. It then starts again.
  std::string Take();

 private:
  void* const state_;
};

}  // namespace vicinity
