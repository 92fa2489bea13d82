#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "daemon/store/store.h"
#include "daemon/terrain/region_record.h"

namespace vicinity {

// A region as an overlay sees it, with the payloads that the base's region lacks.
struct Derived {
  uint64_t inputs = 0;
  RecordPtr record;
  std::vector<std::pair<ContentHash, Payload>> payloads;  // From Store::Hold(). None once it is saved.
};

// The latest Derived for each region of one overlay. They stay in memory until Save(), so a brush stroke
// stores its result and not each of its steps. Any thread.
//
// `serial` numbers the views of the overlay. An older view never displaces what a newer one has used, whose
// payloads clients may yet ask for.
class DerivedCache {
 public:
  // With an empty name it never uses the store.
  DerivedCache(Store& store, std::string overlay) : store_(store), overlay_(std::move(overlay)) {}

  Store& store() const { return store_; }

  // What it has for the region, whatever its inputs, or null. It counts as used if they are `inputs`.
  std::shared_ptr<const Derived> Find(const RegionId& id, uint64_t inputs, uint64_t serial);
  // Returns what to use, which is another's result if that came first with the same inputs, unless `mend`
  // says that what is there is damaged.
  std::shared_ptr<const Derived> Put(const RegionId& id, Derived derived, uint64_t serial, bool mend);

  // Deletes what is stored for the region, so that it is made again.
  absl::Status Drop(const RegionId& id);

  // Also lets go of what was displaced before the previous call.
  absl::Status Save();
  bool unsaved() const;
  // Runs `work` while nothing is being saved. If it succeeds, the cache never uses the store again.
  absl::Status DetachAfter(absl::FunctionRef<absl::Status()> work);

 private:
  struct Slot {
    uint64_t serial = 0;
    std::shared_ptr<const Derived> unsaved;
  };

  // These need `mutex_`.
  std::shared_ptr<const Derived> Latest(const RegionId& id) const;
  void Retire(std::shared_ptr<const Derived> derived);
  void DropOldestRetired();

  Store& store_;
  std::mutex saving_;  // Comes before `mutex_`.
  mutable std::mutex mutex_;
  std::string overlay_;
  absl::flat_hash_map<RegionId, Slot> slots_;
  size_t unsaved_count_ = 0;
  size_t unsaved_bytes_ = 0;
  // Displaced, but a load that began just before may be about to read them.
  std::deque<std::shared_ptr<const Derived>> retired_;
  size_t retired_bytes_ = 0;
  size_t retired_before_save_ = 0;
};

}  // namespace vicinity
