#pragma once

#include <cstdint>
#include <memory_resource>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "sdk/src/layout.h"

namespace vicinity::sdk {

// The regions that the game has polled, by slot and by place. An SDK thread builds it with all the memory it
// will need; after that it is the game thread's, and never allocates.
class RegionTable {
 public:
  struct Slot {
    const RegionData* region = nullptr;
    uint32_t generation = 0;
  };

  // `layout` may be null if `slot_count` is 0.
  RegionTable(uint32_t slot_count, const Layout* layout, std::pmr::memory_resource* memory);

  // Takes over the regions of the table that this one replaces, all of which must fit.
  void Inherit(RegionTable& old);
  void Load(const RegionData& region, uint32_t generation);
  void Update(const RegionData& region) { slots_[region.slot].region = &region; }
  void Unload(const RegionData& region);

  // Null if the handle is stale, or the region is not resident.
  const RegionData* Get(const vic_item& item) const;
  const RegionData* Find(const RegionId& id) const;
  // All zero if the slot is empty.
  vic_item InSlot(uint32_t slot) const {
    return slot < slots_.size() && slots_[slot].region != nullptr ? HandleOf(*slots_[slot].region)
                                                                  : vic_item{};
  }
  vic_item HandleOf(const RegionData& region) const {
    return {VIC_KIND_REGION, region.slot, slots_[region.slot].generation};
  }

  // See vic_region.covered and vic_get_uncovered().
  uint32_t CoveredQuadrants(const RegionId& id) const;
  size_t Uncovered(const RegionData& region, std::span<vic_patch> patches) const;

  uint32_t resident() const { return resident_; }
  // Changes with every load and unload, and is never 0.
  uint64_t revision() const { return revision_; }

 private:
  static constexpr uint32_t kNoSlot = UINT32_MAX;

  // A region that is resident, or that has resident regions under it.
  struct Place {
    uint32_t slot = kNoSlot;
    uint32_t finer = 0;  // Resident regions under it, at any level.
  };
  using Allocator = std::pmr::polymorphic_allocator<std::pair<const RegionId, Place>>;

  void AddPlace(const RegionData& region);
  Place At(const RegionId& id) const;
  void AddUncovered(const RegionId& id, const vic_patch& patch, std::span<vic_patch> patches,
                    size_t& count) const;

  std::pmr::vector<Slot> slots_;
  absl::flat_hash_map<RegionId, Place, absl::Hash<RegionId>, std::equal_to<>, Allocator> places_;
  int32_t levels_ = 0;
  uint32_t resident_ = 0;
  uint64_t revision_ = 1;
};

}  // namespace vicinity::sdk
