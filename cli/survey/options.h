// Option values of `map` and `budget`. A bad one is a usage error.
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "cli/export/pending_file.h"
#include "cli/globals.h"
#include "vicinity/v1/survey.pb.h"

namespace vicinity::cli {

class Canvas;

// "X0,Z0,X1,Z1": two opposite corners.
absl::StatusOr<v1::MapBounds> ParseBounds(const std::string& text);
// "512M", "1.5GiB" or a plain number. K, M, G and T are powers of 1,024.
absl::StatusOr<uint64_t> ParseBytes(const std::string& option, const std::string& text);

// Made before the survey, so that a bad path costs no wait.
class PictureFile {
 public:
  static absl::StatusOr<PictureFile> Create(const std::string& path);
  absl::Status Write(const Canvas& canvas);

 private:
  PictureFile(std::string path, std::unique_ptr<PendingFile> file)
      : path_(std::move(path)), file_(std::move(file)) {}

  std::string path_;
  std::unique_ptr<PendingFile> file_;
};

// The name of the world's folder, or the daemon's address.
std::string TitleOf(const Globals& globals, const std::string& overlay);

}  // namespace vicinity::cli
