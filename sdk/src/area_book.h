#pragma once

#include <map>
#include <memory>
#include <memory_resource>
#include <set>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "proto/area.h"
#include "sdk/src/item_table.h"

namespace vicinity::sdk {

// See PendingAreas in stream.proto. An SDK thread fills it, and then it is constant.
class PendingAreas {
 public:
  struct Area {
    uint32_t state;
    std::pmr::string error;
  };

  explicit PendingAreas(std::pmr::memory_resource* memory) : areas_(memory) {}

  void Add(const std::string& name, bool failed, const std::string& error);
  // Null if it is not pending.
  const Area* Find(const ItemKey& key) const;

 private:
  std::pmr::map<ItemKey, Area> areas_;
};

// The answer to vic_list_areas(). The writer's thread fills it, and then it is constant.
struct AreaListing {
  explicit AreaListing(std::pmr::memory_resource* upstream) : memory(upstream), areas(upstream) {}

  std::pmr::monotonic_buffer_resource memory;
  std::pmr::vector<vic_area> areas;
};

// What the game knows of areas beside those that are resident. Game thread only.
class AreaBook {
 public:
  explicit AreaBook(std::pmr::memory_resource* memory) : modes_(memory), groups_off_(memory) {}

  // Both return whether that is a change.
  absl::StatusOr<bool> SetMode(const ItemKey& area, AreaMode mode);
  absl::StatusOr<bool> SetGroup(const std::string& group, bool on);

  // The rest is frame-safe. These two leave the old one for another thread to free.
  void Swap(std::shared_ptr<const PendingAreas>& pending) { pending_.swap(pending); }
  void Swap(std::shared_ptr<const AreaListing>& listing) { listing_.swap(listing); }

  std::span<const vic_area> listed() const {
    return listing_ != nullptr ? listing_->areas : std::span<const vic_area>();
  }
  // All that is known of an area: what its slot says if it is resident, else `known`, and its state.
  vic_area Describe(const vic_id& id, const ItemTable::Slot* slot, vic_area known) const;

 private:
  std::pmr::map<ItemKey, AreaMode> modes_;  // None is automatic.
  std::pmr::set<std::string> groups_off_;
  std::shared_ptr<const PendingAreas> pending_;
  std::shared_ptr<const AreaListing> listing_;
};

}  // namespace vicinity::sdk
