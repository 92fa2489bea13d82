#include "tests/daemon/sim/area_client.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "proto/area.h"

namespace vicinity::test {

void AreaModelClient::Begin(Ticket ticket, const ItemKey& key, const Description& description,
                            const Pose* pose) {
  ++ops;
  const bool update = resident.contains(key);
  ASSERT_TRUE(!update || resident[key]->revision != description.revision)
      << ItemName(key) << " is sent again";
  loads_[ticket] = {key,
                    std::make_shared<const Description>(description),
                    {update ? 0U : 1U, description.bytes},
                    pose != nullptr ? *pose : Pose()};
  Room used;
  for (const auto& [other, item] : resident) used += other.kind == key.kind ? Room{1, item->bytes} : Room{};
  for (const auto& [other, load] : loads_) used += load.key.kind == key.kind ? load.room : Room{};
  for (const auto& [kind, room] : retiring) used += kind == key.kind ? room : Room{};
  ASSERT_TRUE(used.FitsIn(limit[key.kind])) << "the " << KindName(key.kind) << " pool overflows";
}

void AreaModelClient::Finish(Ticket ticket, bool is_shown) {
  ++ops;
  const Load load = loads_.extract(ticket).mapped();
  if (load.room.slots == 0) retiring.emplace_back(load.key.kind, Room{0, resident.at(load.key)->bytes});
  for (const ItemKey& needed : load.description->dependencies) {
    // Only an area's own objects may follow it.
    if (load.key.kind == ItemKind::kArea && needed.kind == ItemKind::kObject && !is_shown) continue;
    ASSERT_TRUE(resident.contains(needed)) << ItemName(load.key) << " comes before " << ItemName(needed);
    ASSERT_TRUE(load.key.kind != ItemKind::kArea || needed.kind != ItemKind::kArea || shown.contains(needed))
        << ItemName(load.key) << " loads in a parent that is not open";
  }
  resident[load.key] = load.description;
  poses[load.key] = load.pose;
  ASSERT_TRUE(is_shown || !shown.contains(load.key)) << ItemName(load.key) << " is hidden by its update";
  if (is_shown) shown.insert(load.key);
}

void AreaModelClient::Move(const ItemKey& key, const Pose& pose) {
  ++ops;
  ASSERT_TRUE(resident.contains(key)) << ItemName(key) << " moves without being resident";
  poses[key] = pose;
}

void AreaModelClient::Holder(ViewerId viewer, const ItemKey& key, bool enters) {
  ++ops;
  ASSERT_TRUE(shown.contains(key)) << ItemName(key) << " enters or leaves unseen";
  ASSERT_TRUE(enters ? holders[key].insert(viewer).second : holders[key].erase(viewer) == 1) << ItemName(key);
  if (holders[key].empty()) holders.erase(key);
}

void AreaModelClient::Cancel(Ticket ticket, uint64_t /*wasted_bytes*/) {
  ++ops;
  const Load load = loads_.extract(ticket).mapped();
  retiring.emplace_back(load.key.kind, load.room);
}

void AreaModelClient::Unload(const ItemKey& key) {
  ++ops;
  ASSERT_TRUE(resident.contains(key) && !holders.contains(key)) << ItemName(key);
  for (const auto& [other, item] : resident) {
    if (std::ranges::count(item->dependencies, key) == 0) continue;
    // Only an area's own objects may go before it, and they may have been another's when it was last told.
    const bool own =
        (key.kind == ItemKind::kObject) != (other.kind == ItemKind::kObject) && key.kind <= ItemKind::kObject;
    ASSERT_TRUE(own && !shown.contains(other)) << ItemName(key) << " unloads under " << ItemName(other);
  }
  retiring.emplace_back(key.kind, Room{1, resident[key]->bytes});
  resident.erase(key);
  shown.erase(key);
}

void AreaModelClient::Show(std::span<const ItemKey> show, std::span<const ItemKey> hide) {
  ++ops;
  for (const ItemKey& key : show)
    ASSERT_TRUE(resident.contains(key) && shown.insert(key).second) << ItemName(key);
  for (const ItemKey& key : hide)
    ASSERT_TRUE(shown.erase(key) == 1 && !holders.contains(key)) << ItemName(key);
  for (const ItemKey& key : show) dropped_.erase(key);
  if (!show.empty()) dropped_.insert(hide.begin(), hide.end());
  for (const ItemKey& key : show) {
    if (key.kind == ItemKind::kBatch) {
      swaps += std::ranges::count(hide, AreaOfStandIn(key));
      ASSERT_FALSE(shown.contains(AreaOfStandIn(key))) << ItemName(key) << " overlaps its area";
    }
    if (key.kind != ItemKind::kArea || resident[key]->replaces.empty()) continue;
    ASSERT_FALSE(shown.contains(StandInKey(key))) << ItemName(key) << " overlaps its stand-in";
  }
}

void AreaModelClient::Disconnect() {
  loads_.clear();
  bounds.clear();
  progress = {};
}

void AreaModelClient::CheckWhatIsShown() const {
  for (const ItemKey& key : shown) {
    const Description& item = *resident.at(key);
    for (const ItemKey& needed : item.dependencies) {
      ASSERT_TRUE(resident.contains(needed)) << ItemName(key) << " is shown without " << ItemName(needed);
      // An object that leaves an open area is hidden before the area's update says so.
      if (key.kind == ItemKind::kArea && needed.kind == ItemKind::kObject && dropped_.contains(needed))
        continue;
      ASSERT_NE(shown.contains(needed), std::ranges::count(item.replaces, needed) > 0)
          << ItemName(needed) << " under " << ItemName(key);
    }
  }
}

}  // namespace vicinity::test
