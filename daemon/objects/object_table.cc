#include "daemon/objects/object_table.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "common/overlay_name.h"
#include "daemon/store/keys.h"
#include "proto/convert.h"
#include "proto/status_macros.h"

namespace vicinity {
namespace {

template <typename Message>
bool Parse(std::string_view bytes, Message& message) {
  return message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
}

std::string PlaceOf(const std::string& overlay, const ItemKey& key, const store::ObjectEntry& entry) {
  return ObjectPlaceKey(overlay, static_cast<int>(entry.level()), entry.chunk(), key);
}

// The base counts its objects that are in no area, and an overlay all that it has edited.
bool Counts(const std::string& overlay, const StoredObject& stored) {
  return overlay == kBaseOverlay ? stored.object && stored.object->area().empty() : stored.entry.has_value();
}

void TakeNodeOfBase(const ObjectTable& base, const ItemKey& key, v1::Object& object) {
  const std::optional<v1::Object> under = base.GetObject(key).value_or(std::nullopt);
  if (!under || !under->has_node() || under->node().SerializeAsString() == object.node().SerializeAsString())
    return;
  *object.mutable_node() = under->node();
  object.mutable_node()->set_imported(true);
  // Outside an area, its bounds say where it is filed.
  if (!object.area().empty()) *object.mutable_half_extents() = under->half_extents();
  Normalise(object);
}

}  // namespace

bool ObjectTable::is_base() const { return overlay_ == kBaseOverlay; }

ObjectTable ObjectTable::Base() const { return {snapshot_, kBaseOverlay}; }

absl::Status ObjectTable::Damaged() const {
  return absl::DataLossError(
      absl::StrCat("An object's record in ", is_base() ? "the base" : OverlayName(overlay_), " is damaged."));
}

absl::StatusOr<store::ObjectSummary> ObjectTable::Summary() const {
  VIC_ASSIGN_OR_RETURN(const std::optional<std::string> bytes, snapshot_->Get(ObjectSummaryKey(overlay_)));
  store::ObjectSummary summary;
  if (bytes && (!Parse(*bytes, summary) || summary.levels() >> kAreaLevel > 1)) return Damaged();
  return summary;
}

bool ObjectTable::HasObjects() const {
  const absl::StatusOr<store::ObjectSummary> summary = Summary();
  return !summary.ok() || summary->levels() != 0 || (!is_base() && Base().HasObjects());
}

absl::StatusOr<bool> ObjectTable::Mentions(const ItemKey& key) const {
  VIC_ASSIGN_OR_RETURN(const std::optional<std::string> entry, snapshot_->Get(ObjectEntryKey(overlay_, key)));
  return entry.has_value();
}

absl::StatusOr<StoredObject> ObjectTable::Get(const ItemKey& key) const {
  VIC_ASSIGN_OR_RETURN(const std::optional<std::string> entry, snapshot_->Get(ObjectEntryKey(overlay_, key)));
  return entry ? Read(key, *entry) : StoredObject{};
}

absl::StatusOr<StoredObject> ObjectTable::GetForReplacing(const ItemKey& key) const {
  absl::StatusOr<StoredObject> stored = Get(key);
  if (!absl::IsDataLoss(stored.status())) return stored;
  VIC_ASSIGN_OR_RETURN(const std::optional<std::string> bytes, snapshot_->Get(ObjectEntryKey(overlay_, key)));
  store::ObjectEntry entry;
  return bytes && Parse(*bytes, entry) ? StoredObject{entry, v1::Object()} : stored;
}

absl::StatusOr<std::optional<v1::Object>> ObjectTable::GetObject(const ItemKey& key) const {
  VIC_ASSIGN_OR_RETURN(StoredObject stored, Get(key));
  if (!stored.entry && !is_base()) {
    VIC_ASSIGN_OR_RETURN(stored, Base().Get(key));
  } else if (stored.object) {
    Refresh(key, *stored.object);
  }
  return std::move(stored.object);
}

void ObjectTable::Refresh(const ItemKey& key, v1::Object& object) const {
  if (is_base()) return;
  if (object.node().imported()) TakeNodeOfBase(Base(), key, object);
  // A record that cannot be read is left for the load to report, as is a mesh that an import may yet bring.
  if (!object.node().has_mesh() ||
      snapshot_->Get(AssetRecordKey(FromProto(object.node().mesh()))).value_or("").has_value() ||
      !snapshot_->Get(MountKey()).value_or(std::nullopt).has_value())
    return;
  object.mutable_node()->clear_mesh();
  Normalise(object);
}

absl::StatusOr<StoredObject> ObjectTable::Read(const ItemKey& key, std::string_view entry_bytes) const {
  StoredObject stored;
  store::ObjectEntry& entry = stored.entry.emplace();
  if (!Parse(entry_bytes, entry)) return Damaged();
  if (!entry.removed_id().empty()) return stored;
  VIC_ASSIGN_OR_RETURN(const std::optional<std::string> bytes, snapshot_->Get(PlaceOf(overlay_, key, entry)));
  if (!bytes || !Parse(*bytes, stored.object.emplace())) return Damaged();
  return stored;
}

absl::Status ObjectTable::AddDependents(const ItemKey& key, std::vector<ItemKey>& dependents) const {
  return snapshot_->Scan(ObjectLinkPrefix(overlay_, key), [&](std::string_view link, std::string_view) {
    dependents.push_back(TrailingObjectKey(link));
    return absl::OkStatus();
  });
}

absl::Status ObjectTable::ForEach(absl::FunctionRef<absl::Status(const ItemKey&, StoredObject)> visit) const {
  return snapshot_->Scan(ObjectEntryPrefix(overlay_), [&](std::string_view name, std::string_view entry) {
    const ItemKey key = TrailingObjectKey(name);
    absl::StatusOr<StoredObject> stored = Read(key, entry);
    return stored.ok() ? visit(key, *std::move(stored)) : stored.status();
  });
}

absl::Status ObjectTable::ForEachIn(const Tile& tile,
                                    absl::FunctionRef<absl::Status(const ItemKey&, v1::Object)> visit) const {
  const auto [first, last] = tile.Order();
  return snapshot_->Scan(ChunkPrefix(overlay_, tile.level, first), ChunkPrefix(overlay_, tile.level, last),
                         [&](std::string_view place, std::string_view bytes) {
                           v1::Object object;
                           if (!Parse(bytes, object)) return Damaged();
                           Refresh(TrailingObjectKey(place), object);
                           return visit(TrailingObjectKey(place), std::move(object));
                         });
}

void RewriteObject(const std::string& overlay, const ItemKey& key, const StoredObject& before,
                   StoredObject after, store::ObjectSummary& summary, RecordSink sink) {
  std::string place;
  std::vector<ItemKey> links;
  if (after.object && after.entry) {
    const Tile chunk = ChunkOf(*after.object);
    after.entry->set_level(chunk.level);
    after.entry->set_chunk(chunk.Order().first);
    summary.set_levels(summary.levels() | 1U << chunk.level);
    place = PlaceOf(overlay, key, *after.entry);
    sink(place, after.object->SerializeAsString());
    links = LinksOf(*after.object);
  }
  std::vector<ItemKey> old_links;
  if (before.object && before.entry) {
    if (std::string old = PlaceOf(overlay, key, *before.entry); old != place)
      sink(std::move(old), std::nullopt);
    old_links = LinksOf(*before.object);
  }
  for (const ItemKey& target : links) {
    if (!std::ranges::binary_search(old_links, target)) sink(ObjectLinkKey(overlay, target, key), "");
  }
  for (const ItemKey& target : old_links) {
    if (!std::ranges::binary_search(links, target)) sink(ObjectLinkKey(overlay, target, key), std::nullopt);
  }
  sink(ObjectEntryKey(overlay, key),
       after.entry ? std::optional(after.entry->SerializeAsString()) : std::nullopt);
  summary.set_count(summary.count() + (Counts(overlay, after) ? 1 : 0) - (Counts(overlay, before) ? 1 : 0));
}

absl::StatusOr<ObjectWriter> ObjectWriter::Start(ObjectTable table, Batch& batch) {
  VIC_ASSIGN_OR_RETURN(store::ObjectSummary summary, table.Summary());
  return ObjectWriter(std::move(table), std::move(summary), batch);
}

absl::StatusOr<bool> ObjectWriter::Put(const ItemKey& key, const std::string& id,
                                       std::optional<v1::Object> object, uint64_t stamp, bool must_stamp) {
  if (object) object->clear_transient();
  VIC_ASSIGN_OR_RETURN(const StoredObject before, table_.GetForReplacing(key));
  StoredObject after = {.object = std::move(object)};
  store::ObjectEntry entry;
  entry.set_stamp(stamp);
  if (!after.object) entry.set_removed_id(id);
  const bool stamps = must_stamp && after.object;
  const uint64_t hash = stamps ? 0 : after.hash();
  if (!stamps && (before.entry || table_.is_base()) && hash == before.hash()) return false;

  VIC_ASSIGN_OR_RETURN(const uint64_t original, OriginalOf(key, before));
  entry.set_original(original);
  entry.set_edited(table_.is_base());
  // An import must know what it would bring back, so only what no import made goes without a trace.
  bool kept = after.object || original != 0;
  if (!table_.is_base() && !stamps) {
    // Unless the overlay mentions it, `original` has just been read from the base.
    uint64_t base_hash = original;
    if (before.entry) {
      VIC_ASSIGN_OR_RETURN(const StoredObject base, table_.Base().GetForReplacing(key));
      base_hash = base.hash();
    }
    kept = hash != base_hash;
    if (!kept && !before.entry) return false;
  }
  Rewrite(key, before, kept ? StoredObject{std::move(entry), std::move(after.object)} : StoredObject{});
  return true;
}

absl::Status ObjectWriter::PutMoved(const ItemKey& key, v1::Object object, uint64_t stamp,
                                    std::optional<Filing>& filed) {
  object.clear_transient();
  StoredObject before;
  if (filed) {
    before.entry.emplace().set_level(filed->chunk.level);
    before.entry->set_chunk(filed->chunk.Order().first);
    *before.object.emplace().mutable_dependencies() = object.dependencies();
    before.object->set_area(object.area());
  } else {
    VIC_ASSIGN_OR_RETURN(before, table_.GetForReplacing(key));
    VIC_ASSIGN_OR_RETURN(const uint64_t original, OriginalOf(key, before));
    filed = {.original = original};
  }
  filed->chunk = ChunkOf(object);
  store::ObjectEntry entry;
  entry.set_stamp(stamp);
  entry.set_original(filed->original);
  entry.set_edited(table_.is_base());
  Rewrite(key, before, {std::move(entry), std::move(object)});
  return absl::OkStatus();
}

absl::StatusOr<uint64_t> ObjectWriter::OriginalOf(const ItemKey& key, const StoredObject& before) const {
  if (before.entry && (before.entry->edited() || !table_.is_base())) return before.entry->original();
  if (table_.is_base()) return before.hash();
  VIC_ASSIGN_OR_RETURN(const StoredObject base, table_.Base().GetForReplacing(key));
  return base.hash();
}

void ObjectWriter::Rewrite(const ItemKey& key, const StoredObject& before, StoredObject after) {
  RewriteObject(table_.overlay(), key, before, std::move(after), summary_,
                [&](std::string name, std::optional<std::string> value) {
                  batch_.Set(std::move(name), std::move(value));
                });
  changed_ = true;
}

bool ObjectWriter::Finish() {
  if (changed_) batch_.Put(ObjectSummaryKey(table_.overlay()), summary_.SerializeAsString());
  return changed_;
}

}  // namespace vicinity
