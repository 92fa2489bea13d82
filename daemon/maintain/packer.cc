#include "daemon/maintain/packer.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "daemon/maintain/moment.h"
#include "daemon/store/keys.h"
#include "daemon/world/asset_sweep.h"

namespace vicinity {
namespace {

constexpr uint64_t kPackGeneration = 1;

absl::Status Damaged() { return absl::DataLossError("A record is damaged."); }

// The bytes of a record after `change`.
template <typename Record, typename Change>
absl::StatusOr<std::string> Changed(std::string_view bytes, const Change& change) {
  Record record;
  if (!record.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) return Damaged();
  VIC_RETURN_IF_ERROR(change(record));
  return record.SerializeAsString();
}

class Packer {
 public:
  Packer(const Store& store, Moment moment, survey::Pace& pace, const PackWriter::Sink& sink)
      : store_(store), moment_(std::move(moment)), pace_(pace), sink_(sink) {}

  absl::Status WriteRecords() {
    const std::array<std::string, 1> overlays = {kBaseOverlay};
    VIC_ASSIGN_OR_RETURN(unused_assets_, UnusedAssets(*moment_.snapshot, *moment_.base, overlays));
    if (const auto& terrain = moment_.base->terrain) {
      regions_ = GenerationPrefix(terrain->base().record().generation());
      VIC_RETURN_IF_ERROR(moment_.snapshot->Scan(regions_, [&](std::string_view, std::string_view) {
        ++all_regions_;
        return absl::OkStatus();
      }));
    }
    PackWriter writer(PackWriter::Series::kRecords, sink_);
    bool any = false;
    const auto ship = [&](std::string_view key, std::string_view bytes) -> absl::Status {
      pace_.Note("Packing", packed_regions_ / all_regions_);
      VIC_RETURN_IF_ERROR(pace_.Check());
      if (!Ships(key, bytes)) return absl::OkStatus();
      any = true;
      VIC_ASSIGN_OR_RETURN(const std::string shipped, Shipped(key, bytes));
      if (!IsIn(key, 'r')) return writer.Add(key, shipped);
      return writer.Add(GenerationPrefix(kPackGeneration).append(key.substr(regions_.size())), shipped);
    };
    VIC_RETURN_IF_ERROR(moment_.snapshot->Scan(OverlayPrefix(kBaseOverlay), ship));
    return any ? writer.Finish()
               : absl::FailedPreconditionError("The base is empty, so there is nothing to pack.");
  }

  absl::Status WritePayloads() {
    std::vector<std::pair<ContentHash, ContentHash>> sorted(sources_.begin(), sources_.end());
    std::ranges::sort(sorted, {}, [](const auto& each) { return AsBytes(each.first); });
    PackWriter writer(PackWriter::Series::kPayloads, sink_);
    double written = 0;
    for (const auto& [hash, source] : sorted) {
      pace_.Note("Writing", written++ / static_cast<double>(sorted.size()));
      VIC_RETURN_IF_ERROR(pace_.Check());
      VIC_ASSIGN_OR_RETURN(const std::string bytes,
                           source == hash ? store_.GetPayload(hash) : Smallest(source));
      VIC_RETURN_IF_ERROR(writer.Add(AsBytes(hash), bytes));
    }
    return writer.Finish();
  }

 private:
  // The letters are those of docs/disk-format.md.
  static char TableOf(std::string_view key) { return key[std::string_view(kBaseOverlay).size() + 1]; }
  static bool IsIn(std::string_view key, char table) { return TableOf(key) == table; }

  bool Ships(std::string_view key, std::string_view bytes) const {
    switch (TableOf(key)) {
      case 'n': {
        store::ObjectEntry entry;
        return !entry.ParseFromString(std::string(bytes)) || entry.removed_id().empty();
      }
      case 'r':
        return !regions_.empty() && key.starts_with(regions_);
      case 's':
        return object_levels_ != 0;
      case 'l':
        return !moment_.base->instances.population->empty();
      case 'x': {
        ItemKey asset = TrailingObjectKey(key);
        asset.kind = ItemKind::kAsset;
        return !std::ranges::binary_search(unused_assets_, asset);
      }
      default:
        return IsPackKey(key);
    }
  }

  // Without what only importing needs, which includes the paths of the machine that the world was built on.
  absl::StatusOr<std::string> Shipped(std::string_view key, std::string_view bytes) {
    switch (TableOf(key)) {
      case 'a':
        return Changed<store::AreaRecord>(bytes, [](store::AreaRecord& record) {
          record.clear_imported();
          record.mutable_area()->clear_origin();
          record.mutable_area()->set_file(std::filesystem::path(record.area().file()).filename());
          return absl::OkStatus();
        });
      case 'h':
        return Changed<v1::Attachment>(bytes, [](v1::Attachment& attachment) {
          attachment.clear_origin();
          return absl::OkStatus();
        });
      case 'l':
        return Changed<v1::Population>(bytes, [](v1::Population& population) {
          population.clear_origin();
          population.clear_source();
          return absl::OkStatus();
        });
      case 'n':
        return Changed<store::ObjectEntry>(bytes, [&](store::ObjectEntry& entry) {
          entry.clear_stamp();
          entry.clear_original();
          entry.clear_edited();
          object_levels_ |= 1U << std::min(entry.level(), 31U);
          return absl::OkStatus();
        });
      case 'r':
        return Changed<store::RegionRecord>(
            bytes, [&](store::RegionRecord& record) { return ShipRegion(key, record); });
      case 's':
        return Changed<store::ObjectSummary>(bytes, [&](store::ObjectSummary& summary) {
          summary.set_levels(object_levels_);
          return absl::OkStatus();
        });
      case 't':
        return Changed<store::TerrainRecord>(bytes, [&](store::TerrainRecord& record) {
          record.set_generation(kPackGeneration);
          record.set_commits(regions_digest_);
          record.mutable_terrain()->clear_source();
          record.mutable_terrain()->clear_edited();
          return absl::OkStatus();
        });
      case 'x':
        return Changed<store::AssetRecord>(bytes, [&](const store::AssetRecord& record) {
          for (const ContentHash& hash : SplitHashes(record.asset().parts())) sources_[hash] = hash;
          return absl::OkStatus();
        });
      default:
        return std::string(bytes);
    }
  }

  // An edit's strips were encoded in a hurry, so all are encoded anew.
  absl::Status ShipRegion(std::string_view key, store::RegionRecord& record) {
    for (store::LayerRecord& layer : *record.mutable_layers()) {
      const std::vector<ContentHash> stored = SplitHashes(layer.payloads());
      layer.clear_payloads();
      layer.clear_payload_sizes();
      for (const ContentHash& source : stored) {
        if (!strips_.contains(source)) {
          VIC_ASSIGN_OR_RETURN(const std::string bytes, Smallest(source));
          const ContentHash hash = HashContent(bytes);
          strips_[source] = {hash, static_cast<uint32_t>(bytes.size())};
          sources_[hash] = source;
        }
        const auto& [hash, size] = strips_[source];
        *layer.mutable_payloads() += AsBytes(hash);
        layer.add_payload_sizes(size);
      }
    }
    regions_digest_ =
        Hash64(absl::StrCat(regions_digest_, std::string(key.substr(regions_.size())), record.lineage()));
    ++packed_regions_;
    return absl::OkStatus();
  }

  absl::StatusOr<std::string> Smallest(const ContentHash& strip) const {
    VIC_ASSIGN_OR_RETURN(const std::string encoded, store_.GetPayload(strip));
    const std::optional<StripShape> shape = ReadStripShape(encoded);
    if (!shape) return Damaged();
    std::vector<std::byte> rows(shape->bytes());
    std::vector<std::byte> scratch(StripScratchBytes(*shape));
    VIC_RETURN_IF_ERROR(DecodeStrip(encoded, *shape, rows.data(), shape->row_bytes(), scratch));
    return EncodeStrip(rows.data(), *shape, Effort::kSmallest);
  }

  const Store& store_;
  const Moment moment_;
  survey::Pace& pace_;
  const PackWriter::Sink& sink_;

  std::vector<ItemKey> unused_assets_;
  std::string regions_;  // The prefix of the current generation. Empty without a terrain.
  double all_regions_ = 1;
  double packed_regions_ = 0;
  // Both are whole by the time that the key order reaches the record that needs them.
  uint64_t regions_digest_ = 0;
  uint32_t object_levels_ = 0;
  // For each stored strip, the hash and size that it has in the pack.
  absl::flat_hash_map<ContentHash, std::pair<ContentHash, uint32_t>> strips_;
  // For each payload of the pack, the stored one that it is made from.
  absl::flat_hash_map<ContentHash, ContentHash> sources_;
};

}  // namespace

absl::Status PackBase(World& world, survey::Pace& pace, const PackWriter::Sink& sink) {
  VIC_ASSIGN_OR_RETURN(Moment moment, Moment::Of(world));
  VIC_RETURN_IF_ERROR(moment.moves);
  Packer packer(world.store(), std::move(moment), pace, sink);
  absl::Status status = packer.WriteRecords();
  if (status.ok()) status = packer.WritePayloads();
  if (!absl::IsDataLoss(status)) return status;
  return absl::DataLossError(absl::StrCat("The world is damaged, so it was not packed. ", status.message(),
                                          " `vicinity check` says where."));
}

}  // namespace vicinity
