#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "cli/scene/document.h"
#include "cli/scene/field.h"

namespace vicinity::scene {

// The most bytes that one compressed view or one accessor may come to.
inline constexpr uint64_t kMaxDecodedBytes = uint64_t{1} << 30;

// A document's bytes, each read and decompressed when it is first needed.
class Buffers {
 public:
  // `document` must outlive it.
  Buffers(const Document& document, Field root) : document_(document), root_(std::move(root)) {}

  // For an element of bufferViews. The bytes last as long as this does.
  absl::StatusOr<std::string_view> View(const Field& view);
  // As in Document.
  absl::StatusOr<std::string> Fetch(const std::string& uri);

  const Field& root() const { return root_; }
  // All that have been asked for.
  const std::set<std::string>& files() const { return files_; }

 private:
  // For anything with a buffer, a byteOffset and a byteLength.
  absl::StatusOr<std::string_view> Range(const Field& range);

  const Document& document_;
  const Field root_;
  std::map<std::string, std::string> bytes_;  // Of buffers and views, by their paths.
  std::set<std::string> files_;
};

}  // namespace vicinity::scene
