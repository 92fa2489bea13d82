#include "daemon/world/collector.h"

#include "daemon/store/keys.h"
#include "daemon/store/overlay_record.h"
#include "daemon/store/pack.h"
#include "daemon/terrain/region_record.h"
#include "proto/status_macros.h"

namespace vicinity {
namespace {

// What a record that cannot be read names is unknown, so then nothing may be collected.
template <typename Record>
absl::StatusOr<Record> Parse(std::string_view bytes) {
  Record record;
  if (record.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) return record;
  return absl::DataLossError("A record is damaged, so no payloads are collected.");
}

void MarkParts(std::string_view hashes, const google::protobuf::RepeatedField<uint32_t>& sizes,
               Store::Marks& marks) {
  for (int part = 0; const ContentHash& hash : SplitHashes(hashes)) {
    marks[hash] = part < sizes.size() ? sizes[part] : 0;
    ++part;
  }
}

void MarkRegion(const store::RegionRecord& record, Store::Marks& marks) {
  for (const store::LayerRecord& layer : record.layers())
    MarkParts(layer.payloads(), layer.payload_sizes(), marks);
}

using GoOn = absl::FunctionRef<absl::Status()>;

absl::Status MarkBase(const Snapshot& snapshot, Store::Marks& marks, GoOn go_on) {
  VIC_ASSIGN_OR_RETURN(const std::optional<std::string> root, snapshot.Get(TerrainKey()));
  VIC_ASSIGN_OR_RETURN(const auto terrain, Parse<store::TerrainRecord>(root.value_or("")));
  VIC_RETURN_IF_ERROR(
      snapshot.Scan(GenerationPrefix(terrain.generation()), [&](std::string_view, std::string_view bytes) {
        VIC_ASSIGN_OR_RETURN(const auto record, Parse<store::RegionRecord>(bytes));
        MarkRegion(record, marks);
        return go_on();
      }));
  return snapshot.Scan(AssetRecordKey({}), [&](std::string_view, std::string_view bytes) {
    VIC_ASSIGN_OR_RETURN(const auto record, Parse<store::AssetRecord>(bytes));
    MarkParts(record.asset().parts(), record.payload_sizes(), marks);
    return go_on();
  });
}

absl::Status MarkOverlays(const Snapshot& snapshot, Store::Marks& marks, GoOn go_on) {
  const auto mark_derived = [&](std::string_view, std::string_view bytes) {
    // One that cannot be read is made again, so what it names does not matter.
    MarkRegion(Parse<store::DerivedRecord>(bytes).value_or(store::DerivedRecord()).region(), marks);
    return go_on();
  };
  VIC_ASSIGN_OR_RETURN(const std::vector<std::string> overlays, OverlayNames(snapshot));
  for (const std::string& overlay : overlays)
    VIC_RETURN_IF_ERROR(snapshot.Scan(DerivedPrefix(overlay), mark_derived));
  return absl::OkStatus();
}

}  // namespace

std::shared_ptr<void> Collector::Pause() {
  std::unique_lock lock(mutex_);
  ++pauses_;
  cancelled_ = true;
  ended_.wait(lock, [&] { return !running_; });
  return {this, [this](void*) {
            const std::lock_guard resuming(mutex_);
            --pauses_;
          }};
}

absl::Status Collector::Run() {
  std::unique_lock lock(mutex_);
  if (pauses_ > 0 || running_ || !(requested_ || store_.CollectionDue())) return absl::OkStatus();
  running_ = true;
  cancelled_ = requested_ = false;
  lock.unlock();
  const auto go_on = [&] { return cancelled_ ? absl::CancelledError() : absl::OkStatus(); };
  const auto mark = [&](const Snapshot& snapshot, Store::Marks& marks) -> absl::Status {
    if (store_.pack() == nullptr) VIC_RETURN_IF_ERROR(MarkBase(snapshot, marks, go_on));
    VIC_RETURN_IF_ERROR(MarkOverlays(snapshot, marks, go_on));
    if (store_.pack() == nullptr) return absl::OkStatus();
    // What the pack has would count as in use here, and hide garbage of that size.
    for (auto& [hash, size] : marks) {
      if (store_.pack()->GetPayload(hash).value_or(std::nullopt)) size = 0;
    }
    return absl::OkStatus();
  };
  const absl::Status status = store_.Collect(mark, write_mutex_, cancelled_);
  lock.lock();
  if (!status.ok()) requested_ = true;
  running_ = false;
  ended_.notify_all();
  return cancelled_ ? absl::OkStatus() : status;
}

}  // namespace vicinity
