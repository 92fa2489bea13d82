#include "daemon/transfer/asset_intake.h"

#include <algorithm>

#include "daemon/areas/asset_table.h"
#include "daemon/store/keys.h"
#include "proto/asset_codec.h"
#include "proto/convert.h"
#include "proto/convert_asset.h"
#include "proto/status_macros.h"

namespace vicinity {

absl::Status AssetIntake::AddPart(std::string encoded) {
  const absl::StatusOr<std::string> data = DecodeAssetPart(encoded);
  if (!data.ok()) return RefuseImport(data.status().message());
  const ContentHash hash = HashContent(encoded);
  parts_[hash] = {static_cast<uint32_t>(encoded.size()), data->size()};
  return dry_run_ ? absl::OkStatus() : payloads_.Add(hash, std::move(encoded));
}

absl::Status AssetIntake::AddAsset(v1::Asset asset) {
  VIC_RETURN_IF_ERROR(ValidateAsset(asset));
  store::AssetRecord record;
  for (uint64_t left = asset.size(); const ContentHash& hash : SplitHashes(asset.parts())) {
    const auto part = parts_.find(hash);
    if (part == parts_.end() || part->second.bytes != std::min<uint64_t>(left, kAssetPartBytes))
      return RefuseImport("A part of the asset \"", asset.name(),
                          "\" has not come before it, or has the wrong size.");
    record.add_payload_sizes(part->second.stored_bytes);
    left -= part->second.bytes;
  }
  const ItemKey key = AssetKey(asset);
  *record.mutable_asset() = std::move(asset);
  assets_[key] = std::move(record);
  return absl::OkStatus();
}

absl::StatusOr<v1::Asset> AssetIntake::Need(const v1::ItemKey& key, const std::string& user) const {
  if (const auto found = assets_.find(FromProto(key)); found != assets_.end()) return found->second.asset();
  VIC_ASSIGN_OR_RETURN(std::optional<v1::Asset> stored, FindAsset(world_.store(), FromProto(key)));
  if (stored && key.kind() == v1::KIND_ASSET) return *std::move(stored);
  return RefuseImport("The ", user, " names an asset that has not come, and that the world does not have.");
}

absl::StatusOr<AssetIntake::Added> AssetIntake::PutRecords(Batch& batch) const {
  for (const auto& [key, record] : assets_) {
    const std::string user = "asset \"" + record.asset().name() + "\"";
    for (const ItemKey& dependency : DependenciesOf(record.asset())) {
      VIC_ASSIGN_OR_RETURN(const v1::Asset needed, Need(ToProto(dependency), user));
      if (record.asset().has_mesh() ? !needed.has_material() : !needed.has_texture())
        return RefuseImport("The ", user, " names an asset of the wrong form.");
    }
  }
  Added added;
  for (const auto& [key, record] : assets_) {
    if (FindAsset(world_.store(), key).value_or(std::nullopt)) continue;
    batch.Put(AssetRecordKey(key), record.SerializeAsString());
    ++added.count;
    added.bytes += record.asset().size();
  }
  return added;
}

}  // namespace vicinity
