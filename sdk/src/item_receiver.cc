#include "sdk/src/item_receiver.h"

#include <algorithm>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "proto/asset_codec.h"
#include "proto/convert.h"
#include "proto/convert_object.h"
#include "proto/hash.h"
#include "proto/status_macros.h"
#include "proto/text.h"
#include "sdk/src/area_book.h"

namespace vicinity::sdk {

namespace {

// Empty if the item has no such part.
std::span<std::byte> PartOf(const ItemData& item, uint64_t part) {
  if (item.details == nullptr || !item.details->data) return {};
  const std::span<std::byte> data = *item.details->data;
  const std::span<std::byte> rest = data.subspan(std::min(data.size(), part * kAssetPartBytes));
  return rest.first(std::min(rest.size(), kAssetPartBytes));
}

std::string_view HashOf(const ItemData& item, size_t part) {
  const std::string_view hashes = item.details->parts;
  return hashes.substr(std::min(hashes.size(), part * sizeof(ContentHash)), sizeof(ContentHash));
}

}  // namespace

absl::Status Breach(const char* what) {
  return absl::InternalError(absl::StrCat("The daemon broke the protocol: ", what, "."));
}

ItemReceiver::ItemReceiver(const Host& host, Courier& courier)
    : host_(host),
      courier_(courier),
      pools_{{ItemPool(host, &host.memory), ItemPool(host, &host.memory), ItemPool(host, &host.pool_memory),
              ItemPool(host, &host.pool_memory)}},
      under_way_(pools_[ItemKind::kObject].nodes()),
      resident_(&host.memory),
      holders_(pools_[ItemKind::kObject].nodes()),
      unposted_(&host.memory) {}

absl::Status ItemReceiver::Deliver(const v1::Op& op, bool with_next) {
  if (op.has_fragment()) return Fragment(op.fragment());
  if (op.has_has_areas()) return NoteAreas();
  if (op.has_pending_areas()) {
    PostPending(op.pending_areas());
    return absl::OkStatus();
  }
  if (op.has_has_objects() || op.has_begin()) {
    const v1::Kind kind = op.begin().item().key().kind();
    if (kind != v1::KIND_BATCH && kind != v1::KIND_ASSET) NoteObjects();
    return op.has_begin() ? Begin(op.begin()) : absl::OkStatus();
  }
  Reserve(2);
  const size_t first = unposted_.size();
  absl::Status status = op.has_moves()    ? Move(op.moves())
                        : op.has_holder() ? Hold(op.holder())
                        : op.has_finish() ? Finish(op.finish())
                        : op.has_cancel() ? Cancel(op.cancel().ticket())
                        : op.has_unload() ? Unload(FromProto(op.unload()))
                                          : Show(op.show());
  for (size_t index = first; with_next && index < unposted_.size(); ++index)
    unposted_[index].with_next = true;
  return status;
}

absl::Status ItemReceiver::Begin(const v1::Begin& begin) {
  if (under_way_.contains(begin.ticket())) return Breach("a load began twice");
  const ItemKind kind = FromProto(begin.item().key().kind());
  if (!IsArenaKind(kind)) return Breach("a load is of a kind that has no pool");
  // An object keeps its mesh in a world that has lost its last area.
  if (Waits(kind)) VIC_RETURN_IF_ERROR(NoteAreas());
  // Disconnect() frees whatever an error leaves here.
  Load& load = under_way_[begin.ticket()];
  load = {pools_[kind].Decode(begin.item()), FromProto(begin.item().pose())};
  if (load.data == nullptr) return Breach("a load's header is not one of its kind");
  if (resident_.Find(load.data->key) != nullptr) return absl::OkStatus();
  load.slot = pools_[kind].TakeSlot();
  return load.slot ? absl::OkStatus() : Breach("a load has no room");
}

absl::Status ItemReceiver::Fragment(const v1::Fragment& fragment) {
  const auto found = under_way_.find(fragment.ticket());
  if (found == under_way_.end() || !CopyParts(found->second, fragment.part()) ||
      fragment.part() != found->second.parts++ || PartOf(*found->second.data, fragment.part()).empty())
    return Breach("a fragment belongs to no load");
  courier_.report().received_bytes += fragment.data().size();
  return DecodeAssetPart(fragment.data(), PartOf(*found->second.data, fragment.part()));
}

bool ItemReceiver::CopyParts(Load& load, uint32_t end) {
  for (; load.parts < end; ++load.parts) {
    const std::span<std::byte> part = PartOf(*load.data, load.parts);
    if (part.empty()) break;
    const Resident* old = resident_.Find(load.data->key);
    if (old == nullptr || PartOf(*old->data, load.parts).size() != part.size() ||
        HashOf(*old->data, load.parts) != HashOf(*load.data, load.parts))
      return false;
    std::memcpy(part.data(), PartOf(*old->data, load.parts).data(), part.size());
  }
  return true;
}

absl::Status ItemReceiver::Finish(const v1::Finish& finish) {
  const auto found = under_way_.find(finish.ticket());
  if (found == under_way_.end()) return Breach("a load ended that had not begun");
  Load load = found->second;
  if (!CopyParts(load, UINT32_MAX)) return Breach("a load finished early");
  Resident* const updated = resident_.Find(load.data->key);
  if ((updated != nullptr) == load.slot.has_value()) return Breach("a load finished twice");
  Resident& resident = updated != nullptr ? *updated : resident_.Add({.key = load.data->key});
  under_way_.erase(found);
  resident.slot = load.slot.value_or(resident.slot);
  resident.pose = load.pose;
  ItemChange& change = Add(load.slot ? VIC_EVENT_LOAD : VIC_EVENT_UPDATE, resident);
  change.data = load.data;
  change.retired = std::exchange(resident.data, load.data);
  change.with_next = resident.shown != finish.shown() && resident.key.kind != ItemKind::kAsset;
  resident.written = changes_;
  SetShown(resident, finish.shown());
  return absl::OkStatus();
}

absl::Status ItemReceiver::Cancel(uint64_t ticket) {
  const auto node = under_way_.extract(ticket);
  if (node.empty()) return Breach("a load ended that had not begun");
  Free(node.mapped());
  return absl::OkStatus();
}

absl::Status ItemReceiver::Unload(const ItemKey& key) {
  Resident* resident = resident_.Find(key);
  if (resident == nullptr) return Breach("an unload is not of a resident item");
  if (resident->holders > 0) return Breach("an item was unloaded before it had left its viewers");
  SetShown(*resident, false);
  ItemChange& change = Add(VIC_EVENT_UNLOAD, *resident);
  change.retired = resident->data;
  // The item of a load or an update is valid until the next poll.
  change.after = resident->written;
  resident_.Erase(*resident);
  return absl::OkStatus();
}

absl::Status ItemReceiver::Show(const v1::Show& show) {
  Reserve(show.show_size() + show.hide_size());
  size_t first = unposted_.size();
  for (const auto* keys : {&show.show(), &show.hide()}) {
    for (const v1::ItemKey& key : *keys) {
      if (key.kind() == v1::KIND_REGION) continue;
      Resident* resident = resident_.Find(FromProto(key));
      if (resident == nullptr) return Breach("an item was shown or hidden that is not resident");
      SetShown(*resident, keys == &show.show());
    }
  }
  const size_t most = LargestGroup(size_t{wanted_[ItemKind::kArea].slots} + wanted_[ItemKind::kObject].slots +
                                   wanted_[ItemKind::kBatch].slots);
  for (; first < unposted_.size(); first += most)
    unposted_[first].group = static_cast<uint32_t>(std::min(unposted_.size() - first, most));
  return absl::OkStatus();
}

absl::Status ItemReceiver::Move(const v1::Moves& moves) {
  const int count = CountMoves(moves);
  if (count < 0) return Breach("the lists of some moves differ in length");
  Reserve(count);
  const auto key_at = [&](size_t index) { return KeyAt(moves, static_cast<int>(index)); };
  for (int index = 0; index < count; ++index) {
    resident_.LookAhead(index, count, key_at);
    Resident* resident = resident_.Find(key_at(index));
    if (resident == nullptr) return Breach("an item moved that is not resident");
    resident->pose = PoseAt(moves, index);
    Add(VIC_EVENT_MOVE, *resident);
  }
  return absl::OkStatus();
}

absl::Status ItemReceiver::Hold(const v1::Holder& holder) {
  Resident* resident = resident_.Find(FromProto(holder.key()));
  if (resident == nullptr) return Breach("an item entered or left that is not resident");
  const std::pair key(PlaceOf(*resident), holder.viewer());
  ItemPool& pool = pools_[resident->key.kind];
  if (holder.enters()) {
    Holder* added = pool.NewHolder(holder.viewer());
    if (!holders_.emplace(key, added).second) {
      pool.Give(added);
      return Breach("an item entered a viewer twice");
    }
    ++resident->holders;
    Add(VIC_EVENT_ENTER, *resident).holder = added;
    return absl::OkStatus();
  }
  const auto node = holders_.extract(key);
  if (node.empty()) return Breach("an item left a viewer that it had not entered");
  --resident->holders;
  Add(VIC_EVENT_LEAVE, *resident).holder = node.mapped();
  return absl::OkStatus();
}

void ItemReceiver::NoteObjects() {
  if (!has_objects_) courier_.Post(courier_.Draft(Notice::Type::kHasObjects));
  has_objects_ = true;
}

absl::Status ItemReceiver::NoteAreas() {
  if (std::exchange(has_areas_, true)) return absl::OkStatus();
  absl::Status status;
  for (const ItemKind kind : kArenaKinds) {
    if (kind != ItemKind::kObject) status.Update(Resize(kind, wanted_[kind]));
  }
  // The daemon counts on that room. The next connection tells it what there is.
  return status;
}

void ItemReceiver::PostPending(const v1::PendingAreas& pending) {
  Flush();
  const auto areas = host_.Make<PendingAreas>(&host_.memory);
  for (const v1::AreaStatus& status : pending.areas())
    areas->Add(status.name(), status.state() == v1::AREA_STATE_ERROR, status.error());
  courier_.PostPendingAreas(areas);
}

void ItemReceiver::Flush() {
  if (unposted_.empty()) return;
  Notices draft = courier_.Draft(Notice::Type::kItems);
  Notice& notice = draft.front();
  notice.changes.assign(unposted_.begin(), unposted_.end());
  for (const ItemChange& change : unposted_) {
    notice.item_loads += change.data != nullptr ? 1 : 0;
    notice.retires_items = notice.retires_items || change.retired != nullptr;
  }
  unposted_.clear();
  courier_.Post(std::move(draft));
}

void ItemReceiver::Disconnect() {
  for (const auto& [ticket, load] : under_way_) Free(load);
  under_way_.clear();
  if (!unposted_.empty()) unposted_.back().with_next = false;
  Flush();
}

void ItemReceiver::Collect(const Notice& returned) {
  for (const ItemChange& change : returned.changes) {
    ItemPool& pool = pools_[change.kind];
    if (change.retired != nullptr) pool.Give(change.retired);
    if (change.type == VIC_EVENT_UNLOAD) pool.GiveSlot(change.slot);
    if (change.type == VIC_EVENT_LEAVE) pool.Give(change.holder);
  }
}

absl::Status ItemReceiver::Resize(ItemKind kind, const ItemPool::Room& capacity) {
  wanted_[kind] = capacity;
  ItemPool& pool = pools_[kind];
  if (Waits(kind) || capacity == pool.capacity()) return absl::OkStatus();
  try {
    Notices draft = DraftPool(kind, std::max(capacity.slots, pool.slot_count()));
    pool.SetCapacity(capacity);
    PostPool(std::move(draft));
    return absl::OkStatus();
  } catch (const std::bad_alloc&) {
    const char* name = KindName(kind);
    return absl::ResourceExhaustedError(
        absl::StrCat("There is no memory for ", capacity.slots, " ", name, " slots",
                     capacity.bytes == 0 ? "" : " with " + FormatBytes(capacity.bytes), ". Lower ", name,
                     "_slots", capacity.bytes == 0 ? "" : absl::StrCat(" or ", name, "_bytes"), "."));
  }
}

void ItemReceiver::Trim() {
  for (const ItemKind kind : kArenaKinds) {
    pools_[kind].Trim();
    const uint32_t slots = pools_[kind].slot_count();
    if (slots == pools_[kind].capacity().slots && slots != announced_slots_[kind])
      PostPool(DraftPool(kind, slots));
  }
}

void ItemReceiver::AddResume(uint64_t epoch, CommandList& commands) {
  std::pmr::vector<std::pair<uint32_t, uint64_t>> holders(&host_.memory);
  for (const auto& [key, holder] : holders_) holders.push_back(key);
  std::ranges::sort(holders);
  std::pmr::vector<ItemKey> keys(&host_.memory);
  for (const Resident& resident : resident_.entries()) keys.push_back(resident.key);
  std::ranges::sort(keys);

  ByKind<ItemPool::Room> retiring{};
  for (const ItemKind kind : kArenaKinds) retiring[kind] = pools_[kind].used();
  for (const ItemKey& key : keys) {
    const Resident& resident = *resident_.Find(key);
    const ItemData& data = *resident.data;
    const std::string_view parts = data.details != nullptr ? data.details->parts : std::string_view();
    const size_t bytes = 128 + parts.size() + 32 * data.dependencies.size() + 10 * size_t{resident.holders};
    v1::Held& held = *commands.ResumeRoom(epoch, bytes).add_held();
    held.set_shown(resident.shown);
    const auto first = std::ranges::lower_bound(holders, std::pair(PlaceOf(resident), uint64_t{0}));
    for (const auto& [slot, viewer] : std::span(first, resident.holders)) held.add_holders(viewer);
    v1::Item& item = *held.mutable_item();
    *item.mutable_key() = ToProto(key);
    item.set_revision(data.revision);
    item.set_bytes(data.bytes);
    item.mutable_parts()->assign(parts);
    for (const ItemKey& dependency : data.dependencies) *item.add_dependencies() = ToProto(dependency);
    if (data.replaces) *item.add_replaces() = ToProto(*data.replaces);
    ToProto(resident.pose, *item.mutable_pose());
    --retiring[key.kind].slots;
    retiring[key.kind].bytes -= data.bytes;
  }
  for (const ItemKind kind : kArenaKinds) {
    v1::Room& room = *commands.ResumeRoom(epoch).add_retiring();
    room.set_kind(static_cast<v1::Kind>(kind));
    room.set_slots(retiring[kind].slots);
    room.set_bytes(retiring[kind].bytes);
    pools_[kind].TakeReleased();
  }
}

void ItemReceiver::Reserve(size_t changes) {
  if (unposted_.capacity() < unposted_.size() + changes) unposted_.reserve(2 * unposted_.size() + changes);
}

ItemChange& ItemReceiver::Add(uint8_t type, const Resident& resident) {
  ++changes_;
  return unposted_.emplace_back(
      ItemChange{.type = type, .kind = resident.key.kind, .slot = resident.slot, .pose = resident.pose});
}

void ItemReceiver::SetShown(Resident& resident, bool shown) {
  if (std::exchange(resident.shown, shown) != shown && resident.key.kind != ItemKind::kAsset)
    Add(shown ? VIC_EVENT_SHOW : VIC_EVENT_HIDE, resident);
}

void ItemReceiver::Free(const Load& load) {
  if (load.data == nullptr) return;
  ItemPool& pool = pools_[load.data->key.kind];
  if (load.slot) pool.GiveSlot(*load.slot);
  pool.Give(load.data);
}

Notices ItemReceiver::DraftPool(ItemKind kind, uint32_t slot_count) {
  Flush();
  Notices draft = courier_.Draft(Notice::Type::kItemPool);
  draft.front().slot_count = slot_count;
  draft.front().key.kind = kind;
  if (slot_count != announced_slots_[kind])
    draft.front().item_table = host_.Make<ItemTable>(kind, slot_count, &host_.memory);
  return draft;
}

void ItemReceiver::PostPool(Notices draft) {
  const ItemKind kind = draft.front().key.kind;
  draft.front().capacity = pools_[kind].capacity().slots;
  announced_slots_[kind] = draft.front().slot_count;
  courier_.Post(std::move(draft));
}

}  // namespace vicinity::sdk
