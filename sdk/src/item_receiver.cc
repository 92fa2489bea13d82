#include "sdk/src/object_receiver.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "proto/convert.h"
#include "proto/convert_object.h"
#include "proto/text.h"

namespace vicinity::sdk {

absl::Status Breach(const char* what) {
  return absl::InternalError(absl::StrCat("The daemon broke the protocol: ", what, "."));
}

ObjectReceiver::ObjectReceiver(const Host& host, Courier& courier)
    : host_(host),
      courier_(courier),
      pool_(host),
      under_way_(pool_.nodes()),
      resident_(&host.memory),
      holders_(pool_.nodes()),
      unposted_(&host.memory) {}

absl::Status ObjectReceiver::Deliver(const v1::Op& op, bool with_next) {
  if (op.has_has_objects() || op.has_begin()) {
    NoteObjects();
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

absl::Status ObjectReceiver::Begin(const v1::Begin& begin) {
  if (under_way_.contains(begin.ticket())) return Breach("a load began twice");
  // Disconnect() frees whatever an error leaves here.
  Load& load = under_way_[begin.ticket()];
  load = {pool_.Decode(begin.item()), FromProto(begin.item().pose())};
  if (load.data == nullptr) return Breach("a load is not an object");
  if (resident_.Find(load.data->key) != nullptr) return absl::OkStatus();
  load.slot = pool_.TakeSlot();
  return load.slot ? absl::OkStatus() : Breach("a load has no room");
}

absl::Status ObjectReceiver::Finish(const v1::Finish& finish) {
  const auto found = under_way_.find(finish.ticket());
  if (found == under_way_.end()) return Breach("a load ended that had not begun");
  const Load load = found->second;
  Resident* const updated = resident_.Find(load.data->key);
  if ((updated != nullptr) == load.slot.has_value()) return Breach("a load finished twice");
  Resident& resident = updated != nullptr ? *updated : resident_.Add({.key = load.data->key});
  under_way_.erase(found);
  resident.slot = load.slot.value_or(resident.slot);
  resident.pose = load.pose;
  ObjectChange& change = Add(load.slot ? VIC_EVENT_LOAD : VIC_EVENT_UPDATE, resident);
  change.data = load.data;
  change.retired = std::exchange(resident.data, load.data);
  change.with_next = resident.shown != finish.shown();
  resident.written = changes_;
  SetShown(resident, finish.shown());
  return absl::OkStatus();
}

absl::Status ObjectReceiver::Cancel(uint64_t ticket) {
  const auto node = under_way_.extract(ticket);
  if (node.empty()) return Breach("a load ended that had not begun");
  Free(node.mapped());
  return absl::OkStatus();
}

absl::Status ObjectReceiver::Unload(const ItemKey& key) {
  Resident* resident = resident_.Find(key);
  if (resident == nullptr) return Breach("an unload is not of a resident item");
  if (resident->holders > 0) return Breach("an object was unloaded before it had left its viewers");
  SetShown(*resident, false);
  ObjectChange& change = Add(VIC_EVENT_UNLOAD, *resident);
  change.retired = resident->data;
  // The item of a load or an update is valid until the next poll.
  change.after = resident->written;
  resident_.Erase(*resident);
  return absl::OkStatus();
}

absl::Status ObjectReceiver::Show(const v1::Show& show) {
  Reserve(show.show_size() + show.hide_size());
  size_t first = unposted_.size();
  for (const auto* keys : {&show.show(), &show.hide()}) {
    for (const v1::ItemKey& key : *keys) {
      if (key.kind() != v1::KIND_OBJECT) continue;
      Resident* resident = resident_.Find(FromProto(key));
      if (resident == nullptr) return Breach("an object was shown or hidden that is not resident");
      SetShown(*resident, keys == &show.show());
    }
  }
  for (; first < unposted_.size(); first += kMaxObjectClosure)
    unposted_[first].group = static_cast<uint16_t>(std::min(unposted_.size() - first, kMaxObjectClosure));
  return absl::OkStatus();
}

absl::Status ObjectReceiver::Move(const v1::Moves& moves) {
  const int count = CountMoves(moves);
  if (count < 0) return Breach("the lists of some moves differ in length");
  Reserve(count);
  const auto key_at = [&](size_t index) { return KeyAt(moves, static_cast<int>(index)); };
  for (int index = 0; index < count; ++index) {
    resident_.LookAhead(index, count, key_at);
    Resident* resident = resident_.Find(key_at(index));
    if (resident == nullptr) return Breach("an object moved that is not resident");
    resident->pose = PoseAt(moves, index);
    Add(VIC_EVENT_MOVE, *resident);
  }
  return absl::OkStatus();
}

absl::Status ObjectReceiver::Hold(const v1::Holder& holder) {
  Resident* resident = resident_.Find(FromProto(holder.key()));
  if (resident == nullptr) return Breach("an object entered or left that is not resident");
  const std::pair key(resident->slot, holder.viewer());
  if (holder.enters()) {
    Holder* added = pool_.NewHolder(holder.viewer());
    if (!holders_.emplace(key, added).second) {
      pool_.Give(added);
      return Breach("an object entered a viewer twice");
    }
    ++resident->holders;
    Add(VIC_EVENT_ENTER, *resident).holder = added;
    return absl::OkStatus();
  }
  const auto node = holders_.extract(key);
  if (node.empty()) return Breach("an object left a viewer that it had not entered");
  --resident->holders;
  Add(VIC_EVENT_LEAVE, *resident).holder = node.mapped();
  return absl::OkStatus();
}

void ObjectReceiver::NoteObjects() {
  if (!has_objects_) courier_.Post(courier_.Draft(Notice::Type::kHasObjects));
  has_objects_ = true;
}

void ObjectReceiver::Flush() {
  if (unposted_.empty()) return;
  Notices draft = courier_.Draft(Notice::Type::kObjects);
  Notice& notice = draft.front();
  notice.changes.assign(unposted_.begin(), unposted_.end());
  for (const ObjectChange& change : unposted_) {
    notice.object_loads += change.data != nullptr ? 1 : 0;
    notice.retires_objects = notice.retires_objects || change.retired != nullptr;
  }
  unposted_.clear();
  courier_.Post(std::move(draft));
}

void ObjectReceiver::Disconnect() {
  for (const auto& [ticket, load] : under_way_) Free(load);
  under_way_.clear();
  if (!unposted_.empty()) unposted_.back().with_next = false;
  Flush();
}

void ObjectReceiver::Collect(const Notice& returned) {
  for (const ObjectChange& change : returned.changes) {
    if (change.retired != nullptr) pool_.Give(change.retired);
    if (change.type == VIC_EVENT_UNLOAD) pool_.GiveSlot(change.slot);
    if (change.type == VIC_EVENT_LEAVE) pool_.Give(change.holder);
  }
}

absl::Status ObjectReceiver::Resize(const ObjectPool::Room& capacity) {
  if (capacity == pool_.capacity()) return absl::OkStatus();
  try {
    Notices draft = DraftPool(std::max(capacity.slots, pool_.slot_count()));
    pool_.SetCapacity(capacity);
    PostPool(std::move(draft));
    return absl::OkStatus();
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError(absl::StrCat("There is no memory for ", capacity.slots,
                                                     " object slots with ", FormatBytes(capacity.bytes),
                                                     ". Lower object_slots or object_bytes."));
  }
}

void ObjectReceiver::Trim() {
  pool_.Trim();
  const uint32_t slots = pool_.slot_count();
  if (slots == pool_.capacity().slots && slots != announced_slots_) PostPool(DraftPool(slots));
}

void ObjectReceiver::AddResume(uint64_t epoch, CommandList& commands) {
  std::pmr::vector<std::pair<uint32_t, uint64_t>> holders(&host_.memory);
  for (const auto& [key, holder] : holders_) holders.push_back(key);
  std::ranges::sort(holders);
  std::pmr::vector<ItemKey> keys(&host_.memory);
  for (const Resident& resident : resident_.entries()) keys.push_back(resident.key);
  std::ranges::sort(keys);

  ObjectPool::Room retiring = pool_.used();
  for (const ItemKey& key : keys) {
    const Resident& resident = *resident_.Find(key);
    const ObjectData& data = *resident.data;
    const size_t bytes = 128 + 32 * data.dependencies.size() + 10 * size_t{resident.holders};
    v1::Held& held = *commands.ResumeRoom(epoch, bytes).add_held();
    held.set_shown(resident.shown);
    const auto first = std::ranges::lower_bound(holders, std::pair(resident.slot, uint64_t{0}));
    for (const auto& [slot, viewer] : std::span(first, resident.holders)) held.add_holders(viewer);
    v1::Item& item = *held.mutable_item();
    *item.mutable_key() = ToProto(key);
    item.set_revision(data.object.revision);
    item.set_bytes(data.bytes);
    for (const ItemKey& dependency : data.dependencies) *item.add_dependencies() = ToProto(dependency);
    ToProto(resident.pose, *item.mutable_pose());
    --retiring.slots;
    retiring.bytes -= data.bytes;
  }
  v1::Room& room = *commands.ResumeRoom(epoch).add_retiring();
  room.set_kind(v1::KIND_OBJECT);
  room.set_slots(retiring.slots);
  room.set_bytes(retiring.bytes);
  pool_.TakeReleased();
}

void ObjectReceiver::Reserve(size_t changes) {
  if (unposted_.capacity() < unposted_.size() + changes) unposted_.reserve(2 * unposted_.size() + changes);
}

ObjectChange& ObjectReceiver::Add(uint8_t type, const Resident& resident) {
  ++changes_;
  return unposted_.emplace_back(ObjectChange{.type = type, .slot = resident.slot, .pose = resident.pose});
}

void ObjectReceiver::SetShown(Resident& resident, bool shown) {
  if (std::exchange(resident.shown, shown) != shown) Add(shown ? VIC_EVENT_SHOW : VIC_EVENT_HIDE, resident);
}

void ObjectReceiver::Free(const Load& load) {
  if (load.slot) pool_.GiveSlot(*load.slot);
  if (load.data != nullptr) pool_.Give(load.data);
}

Notices ObjectReceiver::DraftPool(uint32_t slot_count) {
  Flush();
  Notices draft = courier_.Draft(Notice::Type::kObjectPool);
  draft.front().slot_count = slot_count;
  if (slot_count != announced_slots_)
    draft.front().object_table = host_.Make<ObjectTable>(slot_count, &host_.memory);
  return draft;
}

void ObjectReceiver::PostPool(Notices draft) {
  draft.front().capacity = pool_.capacity().slots;
  announced_slots_ = draft.front().slot_count;
  courier_.Post(std::move(draft));
}

}  // namespace vicinity::sdk
