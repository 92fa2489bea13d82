// The part of ObjectStore that makes moves durable.

#include <algorithm>

#include "common/overlay_name.h"
#include "daemon/objects/object_store.h"
#include "daemon/store/overlay_record.h"
#include "proto/status_macros.h"

namespace vicinity {
namespace {

// A few milliseconds' work, which is as long as an edit has to wait for it.
constexpr size_t kMovesInSlice = 256;

}  // namespace

std::vector<std::string> ObjectStore::OverlaysWithUnstored() {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> names;
  for (const auto& [name, layer] : layers_) {
    if (layer.unstored_from != 0) names.insert(name == kBaseOverlay ? names.begin() : names.end(), name);
  }
  return names;
}

absl::Status ObjectStore::StoreAllMoves() {
  absl::Status status;
  for (const std::string& name : OverlaysWithUnstored()) status.Update(StoreMoves(name));
  return status;
}

absl::Status ObjectStore::StoreMovesAround(const std::string& overlay) {
  if (overlay != kBaseOverlay) return StoreMoves(kBaseOverlay);
  absl::Status status;
  for (const std::string& name : OverlaysWithUnstored()) {
    if (name != kBaseOverlay) status.Update(StoreMoves(name));
  }
  return status;
}

absl::Status ObjectStore::StoreMoves(const std::string& overlay) {
  const std::optional<Unstored> unstored = ListUnstored(overlay);
  if (!unstored) return absl::OkStatus();
  if (overlay != kBaseOverlay) VIC_RETURN_IF_ERROR(StoreMoves(kBaseOverlay));
  VIC_RETURN_IF_ERROR(WriteMoves(overlay, unstored->keys));
  NoteStored(overlay, unstored->up_to);
  return absl::OkStatus();
}

absl::Status ObjectStore::StoreInSlices(const std::string& overlay, const Pause& pause) {
  const std::optional<Unstored> unstored = ListUnstored(overlay);
  if (!unstored) return absl::OkStatus();
  for (std::span<const ItemKey> rest = unstored->keys; !rest.empty();) {
    const std::span<const ItemKey> slice = rest.first(std::min(rest.size(), kMovesInSlice));
    rest = rest.subspan(slice.size());

    {
      const std::lock_guard writing(write_mutex_);
      if (overlay != kBaseOverlay) VIC_RETURN_IF_ERROR(WriteMoves(kBaseOverlay, slice));
      VIC_RETURN_IF_ERROR(WriteMoves(overlay, slice));
    }
    if (!rest.empty()) pause(unstored->keys.size() / kMovesInSlice + 1);
  }
  NoteStored(overlay, unstored->up_to);
  return absl::OkStatus();
}

std::optional<ObjectStore::Unstored> ObjectStore::ListUnstored(const std::string& overlay) {
  Unstored unstored;
  {
    const std::lock_guard lock(mutex_);
    const Layer& layer = layers_[overlay];
    if (layer.unstored_from == 0) return std::nullopt;
    unstored.up_to = last_stamp_;
    for (const auto& [key, live] : layer.live) {
      if (live.unstored) unstored.keys.push_back(key);
    }
  }
  // In key order, each read finds the block of the last.
  std::ranges::sort(unstored.keys);
  return unstored;
}

absl::Status ObjectStore::WriteMoves(const std::string& overlay, std::span<const ItemKey> keys) {
  std::vector<Live> moves;
  {
    const std::lock_guard lock(mutex_);
    Layer& layer = layers_[overlay];
    for (const ItemKey& key : keys) {
      const auto found = layer.live.find(key);
      if (found == layer.live.end() || !found->second.unstored) continue;
      moves.push_back(found->second);
      // A write that fails may have been made.
      found->second.filed.reset();
    }
  }
  if (moves.empty()) return absl::OkStatus();
  Batch batch;
  VIC_ASSIGN_OR_RETURN(ObjectWriter writer, ObjectWriter::Start(Table(overlay), batch));
  std::set<std::string> areas;
  for (Live& live : moves) {
    v1::Object object = ToObject(live);
    if (live.body->area) areas.insert(object.area());
    VIC_RETURN_IF_ERROR(writer.PutMoved(live.key, std::move(object), live.stamp, live.filed));
  }
  if (writer.Finish()) {
    VIC_RETURN_IF_ERROR(TouchOverlayRecord(store_, overlay, batch));
    VIC_RETURN_IF_ERROR(areas.empty() ? store_.Write(batch, Store::Durability::kDurable)
                                      : areas_.write(overlay, areas, std::move(batch)));
  }

  const std::lock_guard lock(mutex_);
  Layer& layer = layers_[overlay];
  for (const Live& written : moves) {
    const auto found = layer.live.find(written.key);
    if (found == layer.live.end()) continue;
    found->second.unstored = found->second.taken != written.taken;
    found->second.filed = written.filed;
  }
  return absl::OkStatus();
}

void ObjectStore::NoteStored(const std::string& overlay, uint64_t up_to) {
  const std::lock_guard lock(mutex_);
  Layer& layer = layers_[overlay];
  const bool more = std::ranges::any_of(layer.live, [](const auto& entry) { return entry.second.unstored; });
  layer.unstored_from = more ? std::max(layer.unstored_from, up_to + 1) : 0;
}

}  // namespace vicinity
