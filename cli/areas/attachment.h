#pragma once

#include <optional>
#include <span>
#include <string>

#include "cli/areas/asset_set.h"

namespace vicinity::cli {

// A file to attach, as a command or a recipe gives it.
struct AttachedFile {
  // The name of its asset: the file's, without the folder.
  std::string name() const;

  std::string file;
  std::string tag;
  ItemKey owner;
  // For messages: area "inn".
  std::string owner_name;
  std::string place;  // As in Mark.
};

// Level, x and z; or x and z at level 0.
std::optional<RegionId> RegionOf(std::span<const double> numbers);

absl::Status CheckTag(const std::string& tag);

// Reads the file into `assets`.
absl::StatusOr<v1::Attachment> ReadAttachment(const AttachedFile& attached, const std::string& origin,
                                              AssetSet& assets);

}  // namespace vicinity::cli
