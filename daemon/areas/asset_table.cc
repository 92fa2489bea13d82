#include "daemon/areas/asset_table.h"

#include "daemon/store/keys.h"
#include "proto/asset_codec.h"
#include "proto/convert_asset.h"
#include "proto/status_macros.h"
#include "vicinity/store/records.pb.h"

namespace vicinity {

absl::StatusOr<std::optional<v1::Asset>> FindAsset(const Store& store, const ItemKey& key) {
  VIC_ASSIGN_OR_RETURN(const std::optional<std::string> bytes, store.GetRecord(AssetRecordKey(key)));
  if (!bytes) return std::nullopt;
  store::AssetRecord record;
  if (record.ParseFromString(*bytes) && ValidateAsset(record.asset()).ok())
    return std::move(*record.mutable_asset());
  return absl::DataLossError("The record of an asset is damaged. Import its area again.");
}

Lookup DescribeAsset(const Store& store, const ItemKey& key) {
  VIC_ASSIGN_OR_RETURN(std::optional<v1::Asset> asset, FindAsset(store, key));
  if (!asset) return DescriptionPtr();
  Description description = {.revision = key.low | 1,
                             .bytes = AssetBytes(*asset),
                             .parts = SplitHashes(asset->parts()),
                             .dependencies = DependenciesOf(*asset)};
  description.header = asset->SerializeAsString();
  description.name = [](const Description& own, const ItemKey& wanted) {
    v1::Asset named;
    return named.ParseFromString(own.header) && !named.name().empty() && AssetKey(named) == wanted
               ? "asset \"" + named.name() + "\""
               : ItemName(wanted);
  };
  return std::make_shared<const Description>(std::move(description));
}

absl::Status ReadAssetData(const Store& store, const v1::Asset& asset,
                           absl::FunctionRef<absl::Status(std::string)> take) {
  for (const ContentHash& hash : SplitHashes(asset.parts())) {
    VIC_ASSIGN_OR_RETURN(const std::string encoded, store.GetPayload(hash));
    VIC_ASSIGN_OR_RETURN(std::string data, DecodeAssetPart(encoded));
    VIC_RETURN_IF_ERROR(take(std::move(data)));
  }
  return absl::OkStatus();
}

}  // namespace vicinity
