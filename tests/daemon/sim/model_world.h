// A world in memory for the simulation: regions, and "things", a kind that exists only here and has all that
// regions lack: sizes that vary, dependencies, cycles, stand-ins, updates and failures.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "daemon/interest/interest.h"
#include "daemon/stream/item.h"
#include "proto/grid.h"

namespace vicinity::test {

inline constexpr ItemKind kThing = ItemKind::kObject;
// Things without a position, in a pool of their own, which only dependencies lead to.
inline constexpr ItemKind kSharedThing = ItemKind::kAsset;
inline constexpr uint64_t kRegionBytes = 100;
// A thing is wanted within `distance` times this many metres, and retained a quarter further.
inline constexpr double kThingMetres = 24;

inline ItemKey Thing(uint64_t number) { return {kThing, 0, number}; }
inline ItemKey SharedThing(uint64_t number) { return {kSharedThing, 0, number}; }

struct ModelWorld {
  // Gives the item a new revision, in which one of its parts differs.
  void Put(const ItemKey& key, uint64_t bytes, std::vector<ItemKey> dependencies = {},
           std::vector<ItemKey> replaces = {});
  // Every region of every level.
  void FillTerrain();

  Lookup Describe(const ItemKey& key) const;
  // A payload's bytes are its hash.
  absl::StatusOr<std::vector<Payload>> Read(const std::vector<ContentHash>& hashes) const;
  std::vector<Policy> Policies() const;

  Grid grid;
  std::map<ItemKey, DescriptionPtr> items;
  // The dependencies of all revisions together. The daemon may act on any mix of them while lookups are under
  // way.
  std::map<ItemKey, DescriptionPtr> all_links;
  std::map<ItemKey, glm::dvec3> positions;
  std::set<ItemKey> bad_records;
  std::set<ContentHash> bad_payloads;
  uint64_t last_revision = 0;
};

// The rules, by brute force: what one viewer claims, and how strongly.
std::map<ItemKey, Strength> ModelClaims(const ModelWorld& world, const Viewer& viewer);

// All that `start` leads to, itself included.
std::set<ItemKey> ModelClosure(const std::map<ItemKey, DescriptionPtr>& items, const ItemKey& start);

}  // namespace vicinity::test
