#include "sdk/src/item_table.h"

#include <algorithm>

namespace vicinity::sdk {
namespace {

// A stand-in is charged a few bytes, but has none.
uint64_t BytesOf(const ItemData& data) { return data.piece != nullptr ? data.bytes : 0; }

}  // namespace
namespace {

void SetPose(vic_object& object, const Pose& pose) {
  object.position = {pose.position.x, pose.position.y, pose.position.z};
  object.orientation = {pose.orientation[0], pose.orientation[1], pose.orientation[2], pose.orientation[3]};
}

void Link(Holder& holder, Holder*& first) {
  holder.next = first;
  if (first != nullptr) first->previous = &holder;
  first = &holder;
}

void Unlink(const Holder& holder, Holder*& first) {
  (holder.previous != nullptr ? holder.previous->next : first) = holder.next;
  if (holder.next != nullptr) holder.next->previous = holder.previous;
}

}  // namespace

// At most half full, the map clears out its tombstones in place and never grows.
ItemTable::ItemTable(ItemKind kind, uint32_t slot_count, std::pmr::memory_resource* memory)
    : kind_(kind), slots_(slot_count, memory), by_id_(2 * size_t{slot_count} + 32, Allocator(memory)) {}

void ItemTable::Inherit(const ItemTable& old) {
  for (const auto& [key, slot] : old.by_id_) {
    slots_[slot] = old.slots_[slot];
    by_id_.emplace(key, slot);
  }
  resident_bytes_ = old.resident_bytes_;
  last_generation_ = old.last_generation_;
}

void ItemTable::Apply(const ItemChange& change, vic_event& event) {
  Slot& slot = slots_[change.slot];
  if (change.type == VIC_EVENT_LOAD) {
    last_generation_ = std::max(1U, last_generation_ + 1);
    slot = {.id = {change.data->key.high, change.data->key.low}, .generation = last_generation_};
    by_id_.emplace(change.data->key, change.slot);
  }
  if (change.type == VIC_EVENT_LOAD || change.type == VIC_EVENT_UPDATE) slot.name = change.data->name;
  event.item = HandleOf(change.slot);
  event.name = slot.name;
  event.id = slot.id;
  if (kind_ == ItemKind::kObject) event.object = &slot.object;
  if (change.retired != nullptr) resident_bytes_ -= BytesOf(*change.retired);
  switch (change.type) {
    case VIC_EVENT_LOAD:
    case VIC_EVENT_UPDATE: {
      const uint32_t shown = slot.object.shown;
      slot.object = change.data->object;
      slot.object.shown = shown;
      slot.details = change.data->details;
      resident_bytes_ += BytesOf(*change.data);
      return SetPose(slot.object, change.pose);
    }
    case VIC_EVENT_MOVE:
      return SetPose(slot.object, change.pose);
    case VIC_EVENT_ENTER:
      return Link(*change.holder, slot.holders);
    case VIC_EVENT_LEAVE:
      return Unlink(*change.holder, slot.holders);
    case VIC_EVENT_UNLOAD:
      slot.generation = 0;
      by_id_.erase(ToKey(slot.id, kind_));
      return;
    default:
      slot.object.shown = change.type == VIC_EVENT_SHOW ? 1 : 0;
      slot.was_shown = true;
  }
}

const ItemTable::Slot* ItemTable::Get(const vic_item& item) const {
  const bool current = item.kind == static_cast<vic_kind>(kind_) && item.slot < slots_.size() &&
                       item.generation != 0 && slots_[item.slot].generation == item.generation;
  return current ? &slots_[item.slot] : nullptr;
}

vic_item ItemTable::Find(const vic_id& id) const {
  const auto found = by_id_.find(ToKey(id, kind_));
  if (found == by_id_.end()) return {};
  return HandleOf(found->second);
}

}  // namespace vicinity::sdk
