#include "sdk/src/region_table.h"

#include <algorithm>

#include "proto/reach.h"

namespace vicinity::sdk {

RegionTable::RegionTable(uint32_t slot_count, const Layout* layout, std::pmr::memory_resource* memory)
    : slots_(slot_count, memory), places_(Allocator(memory)) {
  if (layout == nullptr) return;
  levels_ = static_cast<int32_t>(layout->info.levels);
  // At most half full, the map clears out its tombstones in place and never grows.
  places_.reserve(2 * std::min(uint64_t{slot_count} * layout->info.levels, WholeWorldSlots(layout->grid)) +
                  32);
}

void RegionTable::Inherit(RegionTable& old) {
  revision_ = old.revision_ + 1;
  resident_ = old.resident_;
  std::copy_n(old.slots_.begin(), std::min(slots_.size(), old.slots_.size()), slots_.begin());
  if (levels_ != old.levels_) {
    for (const Slot& slot : slots_) {
      if (slot.region != nullptr) AddPlace(*slot.region);
    }
    return;
  }
  // A shrinking pool may still hold all that the large one did, which is too much to rehash within a frame.
  if (resident_ > 0 && old.places_.capacity() >= places_.capacity()) return places_.swap(old.places_);
  for (const auto& place : old.places_) places_.insert(place);
}

void RegionTable::Load(const RegionData& region, uint32_t generation) {
  slots_[region.slot] = {&region, generation};
  AddPlace(region);
  ++resident_;
  ++revision_;
}

void RegionTable::Unload(const RegionData& region) {
  slots_[region.slot] = {};
  for (RegionId id = region.id; id.level < levels_; id = id.Parent()) {
    const auto place = places_.find(id);
    if (id == region.id) {
      place->second.slot = kNoSlot;
    } else {
      --place->second.finer;
    }
    if (place->second.slot == kNoSlot && place->second.finer == 0) places_.erase(place);
  }
  --resident_;
  ++revision_;
}

const RegionData* RegionTable::Get(const vic_item& item) const {
  const bool current = item.kind == VIC_KIND_REGION && item.slot < slots_.size() &&
                       slots_[item.slot].generation == item.generation;
  return current ? slots_[item.slot].region : nullptr;
}

const RegionData* RegionTable::Find(const RegionId& id) const {
  const uint32_t slot = At(id).slot;
  return slot == kNoSlot ? nullptr : slots_[slot].region;
}

uint32_t RegionTable::CoveredQuadrants(const RegionId& id) const {
  if (id.level == 0) return 0;
  uint32_t covered = 0;
  for (int quadrant = 0; quadrant < 4; ++quadrant) {
    if (At(id.Child(quadrant)).slot != kNoSlot) covered |= 1U << quadrant;
  }
  return covered;
}

size_t RegionTable::Uncovered(const RegionData& region, std::span<vic_patch> patches) const {
  size_t count = 0;
  AddUncovered(region.id, {0, 0, static_cast<double>(region.layout->grid.region_size)}, patches, count);
  return count;
}

void RegionTable::AddPlace(const RegionData& region) {
  places_[region.id].slot = region.slot;
  for (RegionId above = region.id.Parent(); above.level < levels_; above = above.Parent())
    ++places_[above].finer;
}

RegionTable::Place RegionTable::At(const RegionId& id) const {
  const auto place = places_.find(id);
  return place == places_.end() ? Place{} : place->second;
}

void RegionTable::AddUncovered(const RegionId& id, const vic_patch& patch, std::span<vic_patch> patches,
                               size_t& count) const {
  if (At(id).finer == 0) {
    if (count < patches.size()) patches[count] = patch;
    ++count;
    return;
  }
  const double half = patch.cells / 2;
  for (int quadrant = 0; quadrant < 4; ++quadrant) {
    if (At(id.Child(quadrant)).slot != kNoSlot) continue;
    AddUncovered(id.Child(quadrant),
                 {patch.x + (quadrant & 1) * half, patch.z + (quadrant >> 1) * half, half}, patches, count);
  }
}

}  // namespace vicinity::sdk
