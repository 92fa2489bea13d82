#include "cli/areas/attachment.h"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <filesystem>
#include <fstream>

#include "absl/strings/str_cat.h"
#include "proto/convert.h"
#include "proto/convert_asset.h"
#include "proto/object.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity::cli {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxLevel = 31;

absl::StatusOr<std::string> ReadBytes(const AttachedFile& attached) {
  const auto refuse = [&](const std::string& cause) {
    return absl::InvalidArgumentError(
        absl::StrCat(attached.place, "Cannot attach ", attached.file, ": ", cause, "."));
  };
  std::error_code error;
  const fs::file_status status = fs::status(attached.file, error);
  if (error) return refuse(error.message());
  if (!fs::is_regular_file(status)) return refuse("it is not a file");
  const uint64_t size = fs::file_size(attached.file, error);
  if (error) return refuse(error.message());
  if (size > kMaxAssetBytes)
    return refuse(
        absl::StrCat("it has ", FormatBytes(size), ", and the limit is ", FormatBytes(kMaxAssetBytes)));
  std::ifstream stream(attached.file, std::ios::binary);
  if (!stream) return refuse(std::generic_category().message(errno));
  std::string bytes(size, '\0');
  if (!stream.read(bytes.data(), static_cast<std::streamsize>(size)))
    return refuse("it cannot be read whole");
  return bytes;
}

}  // namespace

std::string AttachedFile::name() const { return PlainText(fs::path(file).filename().string()); }

std::optional<RegionId> RegionOf(std::span<const double> numbers) {
  const auto whole = [](double number) {
    return std::trunc(number) == number && std::abs(number) <= INT32_MAX;
  };
  if ((numbers.size() != 2 && numbers.size() != 3) || !std::ranges::all_of(numbers, whole))
    return std::nullopt;
  const RegionId region = {.level = numbers.size() == 3 ? static_cast<int32_t>(numbers[0]) : 0,
                           .x = static_cast<int32_t>(numbers[numbers.size() - 2]),
                           .z = static_cast<int32_t>(numbers.back())};
  return region.level >= 0 && region.level <= kMaxLevel ? std::optional(region) : std::nullopt;
}

absl::Status CheckTag(const std::string& tag) {
  if (tag != kRenderTag) return ValidateObjectName(tag, "The tag");
  return absl::InvalidArgumentError(
      "The tag \"render\" is kept for the meshes, materials and textures of scenes. Choose another.");
}

absl::StatusOr<v1::Attachment> ReadAttachment(const AttachedFile& attached, const std::string& origin,
                                              AssetSet& assets) {
  VIC_ASSIGN_OR_RETURN(const std::string bytes, ReadBytes(attached));
  v1::Asset asset;
  asset.set_name(attached.name());
  asset.set_tag(attached.tag);
  if (attached.owner.kind == ItemKind::kRegion) *asset.mutable_region() = ToProto(attached.owner);
  VIC_ASSIGN_OR_RETURN(const ItemKey key, assets.Add(std::move(asset), bytes));
  v1::Attachment attachment;
  *attachment.mutable_owner() = ToProto(attached.owner);
  *attachment.mutable_asset() = ToProto(key);
  attachment.set_origin(origin);
  return attachment;
}

}  // namespace vicinity::cli
