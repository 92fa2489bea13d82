#include "daemon/world/asset_sweep.h"

#include "common/overlay_name.h"
#include "daemon/store/keys.h"
#include "daemon/store/overlay_record.h"
#include "proto/convert.h"
#include "proto/convert_asset.h"
#include "proto/status_macros.h"

namespace vicinity {
namespace {

absl::StatusOr<bool> AnyObjectUses(const Snapshot& snapshot, std::span<const std::string> overlays,
                                   const ItemKey& mesh) {
  for (const std::string& overlay : overlays) {
    const absl::Status scan =
        snapshot.Scan(ObjectLinkPrefix(overlay, mesh),
                      [](std::string_view, std::string_view) { return absl::AlreadyExistsError(""); });
    if (absl::IsAlreadyExists(scan)) return true;
    VIC_RETURN_IF_ERROR(scan);
  }
  return false;
}

}  // namespace

absl::StatusOr<std::vector<ItemKey>> UnusedAssets(const Snapshot& snapshot, const View& base,
                                                  std::span<const std::string> overlays) {
  absl::flat_hash_map<ItemKey, std::vector<ItemKey>> unused;
  std::vector<ItemKey> used;
  VIC_RETURN_IF_ERROR(
      snapshot.Scan(AssetRecordKey({}), [&](std::string_view name, std::string_view bytes) -> absl::Status {
        ItemKey key = TrailingObjectKey(name);
        key.kind = ItemKind::kAsset;
        store::AssetRecord record;
        if (!record.ParseFromString(std::string(bytes)))
          return absl::DataLossError(
              "The record of an asset is damaged, so it is not known which are in use.");
        unused[key] = DependenciesOf(record.asset());
        if (!record.asset().has_mesh()) return absl::OkStatus();
        VIC_ASSIGN_OR_RETURN(const bool in_use, AnyObjectUses(snapshot, overlays, key));
        if (in_use) used.push_back(key);
        return absl::OkStatus();
      }));
  for (const AreaMark& mark : base.areas->catalog()->marks()) {
    if (mark.stand_in) used.push_back(*mark.stand_in);
  }
  for (const auto& [owner, attached] : base.areas->catalog()->attachments()) {
    for (const Attached& each : attached) used.push_back(each.asset);
  }
  VIC_RETURN_IF_ERROR(base.instances.population->error());
  for (const v1::Model& model : base.instances.population->message().models()) {
    for (const v1::Lod& lod : model.lods()) used.push_back(FromProto(lod.mesh()));
  }
  while (!used.empty()) {
    const auto node = unused.extract(used.back());
    used.pop_back();
    if (!node.empty()) used.insert(used.end(), node.mapped().begin(), node.mapped().end());
  }
  std::vector<ItemKey> keys;
  keys.reserve(unused.size());
  for (const auto& [key, dependencies] : unused) keys.push_back(key);
  std::ranges::sort(keys);
  return keys;
}

absl::Status SweepAssets(World& world) {
  if (!world.store().CheckBaseWritable().ok()) return absl::OkStatus();
  const std::lock_guard lock(world.write_mutex());
  // An object that has moved keeps its mesh, whatever the base has by the time that it is stored.
  VIC_RETURN_IF_ERROR(world.objects().StoreAllMoves());
  const std::shared_ptr<const Snapshot> snapshot = world.store().TakeSnapshot();
  VIC_ASSIGN_OR_RETURN(std::vector<std::string> overlays, OverlayNames(*snapshot));
  overlays.emplace_back(kBaseOverlay);
  VIC_ASSIGN_OR_RETURN(const std::shared_ptr<const View> base, world.ViewToRead(kBaseOverlay));
  VIC_ASSIGN_OR_RETURN(const std::vector<ItemKey> unused, UnusedAssets(*snapshot, *base, overlays));
  if (unused.empty()) return absl::OkStatus();
  Batch batch;
  for (const ItemKey& key : unused) batch.Delete(AssetRecordKey(key));
  VIC_RETURN_IF_ERROR(world.store().Write(batch, Store::Durability::kDurable));
  world.collector().Request();
  return absl::OkStatus();
}

}  // namespace vicinity
