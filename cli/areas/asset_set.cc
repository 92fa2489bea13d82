#include "cli/areas/asset_set.h"

#include "proto/convert_asset.h"
#include "proto/status_macros.h"

namespace vicinity::cli {

absl::StatusOr<ItemKey> AssetSet::Add(v1::Asset asset, std::string_view data) {
  std::vector<std::string> parts = SetAssetData(data, asset);
  VIC_RETURN_IF_ERROR(ValidateAsset(asset));
  const ItemKey key = AssetKey(asset);
  if (!keys_.insert(key).second) return key;
  for (std::string& part : parts) {
    part.shrink_to_fit();
    requests_.emplace_back().set_part(std::move(part));
  }
  *requests_.emplace_back().mutable_asset() = std::move(asset);
  return key;
}

absl::Status AssetSet::Write(const AreaWriter& write) const {
  for (const v1::ImportAreasRequest& request : requests_) VIC_RETURN_IF_ERROR(write(request));
  return absl::OkStatus();
}

}  // namespace vicinity::cli
