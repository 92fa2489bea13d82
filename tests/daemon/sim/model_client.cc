#include "tests/daemon/sim/model_client.h"

#include <gtest/gtest.h>

namespace vicinity::test {

void ModelClient::Begin(Ticket ticket, const ItemKey& key, const Description& description, const Pose* pose) {
  wire_.emplace_back([=, this, place = pose == nullptr ? Pose() : *pose] {
    for (const auto& [other, load] : loads_)
      ASSERT_NE(load.key, key) << ItemName(key) << " loads twice at once";
    const DescriptionPtr old = resident.contains(key) ? resident[key] : nullptr;
    ASSERT_TRUE(old == nullptr || old->revision != description.revision) << ItemName(key) << " is sent again";
    Load load = {
        key, std::make_shared<const Description>(description), {old == nullptr ? 1U : 0U, description.bytes}};
    for (uint32_t part = 0; part < description.parts.size(); ++part) {
      if (old == nullptr || old->parts[part] != description.parts[part]) load.awaited.insert(part);
    }
    load.pose = place;
    ASSERT_TRUE(loads_.emplace(ticket, load).second);
    CheckRoom(key.kind);
  });
}

void ModelClient::Fragment(Ticket ticket, uint32_t part, const Payload& payload) {
  wire_.emplace_back([=, this] {
    ASSERT_EQ(loads_.at(ticket).awaited.erase(part), 1U);
    EXPECT_EQ(*payload, AsBytes(loads_.at(ticket).description->parts[part]));
    ++fragments;
  });
}

void ModelClient::Finish(Ticket ticket, bool is_shown) {
  wire_.emplace_back([=, this] {
    const Load load = loads_.extract(ticket).mapped();
    const bool update = load.room.slots == 0;
    ++unreported_loads;
    ASSERT_TRUE(load.awaited.empty());
    ASSERT_EQ(resident.contains(load.key), update) << ItemName(load.key);
    if (update) retiring.emplace_back(load.key.kind, Room{0, resident[load.key]->bytes});
    resident[load.key] = last_held_[load.key] = load.description;
    poses[load.key] = load.pose;
    ASSERT_TRUE(is_shown || !shown.contains(load.key)) << ItemName(load.key) << " is hidden by its update";
    if (is_shown) shown.insert(load.key);
    for (const ItemKey& dependency : load.description->dependencies) {
      const bool may_follow = !is_shown && ModelClosure(world_.all_links, dependency).contains(load.key);
      ASSERT_TRUE(may_follow || resident.contains(dependency))
          << ItemName(load.key) << " lacks " << ItemName(dependency);
    }
    log.push_back((update ? "update " : "load ") + ItemName(load.key));
  });
}

void ModelClient::Move(const ItemKey& key, const Pose& pose) {
  wire_.emplace_back([=, this] {
    ASSERT_TRUE(resident.contains(key)) << ItemName(key) << " moves without being resident";
    ASSERT_FALSE(std::exchange(poses[key], pose) == pose) << ItemName(key) << " moves to where it is";
    ++unreported_loads;
    log.push_back("move " + ItemName(key));
  });
}

void ModelClient::Holder(ViewerId viewer, const ItemKey& key, bool enters) {
  wire_.emplace_back([=, this] {
    ASSERT_TRUE(shown.contains(key)) << ItemName(key) << " enters or leaves unseen";
    ASSERT_TRUE(enters ? holders[key].insert(viewer).second : holders[key].erase(viewer) == 1)
        << ItemName(key);
    if (holders[key].empty()) holders.erase(key);
    log.push_back((enters ? "enter " : "leave ") + std::to_string(viewer) + " " + ItemName(key));
    if (!enters) return;
    ++unreported_loads;
    for (const ItemKey& dependency : resident[key]->dependencies) {
      ASSERT_TRUE(ModelClosure(resident, dependency).contains(key) ||
                  (holders.contains(dependency) && holders[dependency].contains(viewer)))
          << ItemName(key) << " enters before " << ItemName(dependency);
    }
  });
}

void ModelClient::Cancel(Ticket ticket, uint64_t) {
  wire_.emplace_back([=, this] {
    const Load load = loads_.extract(ticket).mapped();
    retiring.emplace_back(load.key.kind, load.room);
    log.push_back("cancel " + ItemName(load.key));
  });
}

void ModelClient::Unload(const ItemKey& key) {
  wire_.emplace_back([=, this] {
    ASSERT_TRUE(resident.contains(key)) << ItemName(key) << " unloads twice";
    ASSERT_FALSE(holders.contains(key)) << ItemName(key) << " unloads before it has left";
    for (const auto& [other, item] : resident) {
      if (other == key || std::ranges::count(item->dependencies, key) == 0) continue;
      ASSERT_FALSE(shown.contains(other)) << ItemName(key) << " unloads under " << ItemName(other);
      ASSERT_TRUE(ModelClosure(last_held_, key).contains(other))
          << ItemName(key) << " unloads before " << ItemName(other);
    }
    retiring.emplace_back(key.kind, Room{1, resident[key]->bytes});
    resident.erase(key);
    shown.erase(key);
    log.push_back("unload " + ItemName(key));
    if (key.kind == ItemKind::kRegion) CheckBounds();
  });
}

void ModelClient::Show(std::span<const ItemKey> show, std::span<const ItemKey> hide) {
  wire_.emplace_back(
      [this, show = std::set(show.begin(), show.end()), hide = std::set(hide.begin(), hide.end())] {
        std::string line;
        for (const ItemKey& key : show) {
          ASSERT_TRUE(resident.contains(key) && shown.insert(key).second) << ItemName(key);
          line += (key == *show.begin() ? " show " : " ") + ItemName(key);
        }
        for (const ItemKey& key : hide) {
          ASSERT_EQ(shown.erase(key), 1U) << ItemName(key);
          ASSERT_FALSE(holders.contains(key)) << ItemName(key) << " is hidden before it has left";
          line += (key == *hide.begin() ? " hide " : " ") + ItemName(key);
        }
        log.push_back(line.substr(1));
        CheckWhatIsShown();
      });
}

void ModelClient::Fail(const ItemKey& key, const absl::Status& status) {
  wire_.emplace_back([=, this] {
    EXPECT_TRUE(std::string(status.message()).starts_with(ItemName(key))) << status;
    failures[key] = status;
    log.push_back("fail " + ItemName(key));
  });
}

void ModelClient::Bounds(ViewerId viewer, const Box& box) {
  wire_.emplace_back([=, this] {
    bounds[viewer] = box;
    CheckBounds();
  });
}

void ModelClient::Report(const Progress& report) {
  wire_.emplace_back([=, this] { progress = report; });
}

void ModelClient::Apply(size_t count) {
  for (; count > 0 && !wire_.empty() && !testing::Test::HasFatalFailure(); --count) {
    wire_.front()();
    wire_.pop_front();
  }
}

void ModelClient::Disconnect() {
  wire_.clear();
  loads_.clear();
  bounds.clear();
  progress = {};
}

void ModelClient::CheckWhatIsShown() const {
  std::set<ItemKey> needed;
  for (const ItemKey& key : shown) {
    if (!resident.at(key)->dependencies.empty()) needed.merge(ModelClosure(resident, key));
  }
  std::set<ItemKey> replaced;
  for (const ItemKey& key : needed) {
    ASSERT_TRUE(resident.contains(key)) << "a shown item needs " << ItemName(key);
    replaced.insert(resident.at(key)->replaces.begin(), resident.at(key)->replaces.end());
  }
  for (const ItemKey& key : needed) {
    ASSERT_NE(shown.contains(key), replaced.contains(key))
        << ItemName(key) << " is seen twice, or not at all";
  }
}

void ModelClient::CheckRoom(ItemKind kind) const {
  Room used;
  for (const auto& [key, item] : resident) used += key.kind == kind ? Room{1, item->bytes} : Room{};
  for (const auto& [ticket, load] : loads_) used += load.key.kind == kind ? load.room : Room{};
  for (const auto& [other, room] : retiring) used += other == kind ? room : Room{};
  ASSERT_TRUE(used.FitsIn(limit[kind])) << "the " << KindName(kind) << " pool overflows";
}

void ModelClient::CheckBounds() const {
  const Grid& grid = world_.grid;
  for (const auto& [key, item] : world_.items) {
    const RegionId id = RegionId::FromKey(key);
    if (key.kind != ItemKind::kRegion || id.level > 0) break;
    const glm::dvec2 middle =
        grid.origin + (glm::dvec2(id.x, id.z) + 0.5) * grid.spacing * (1.0 * grid.region_size);
    for (const auto& [viewer, box] : bounds) {
      if (!box.Contains({middle.x, 0, middle.y}, 0)) continue;
      ASSERT_TRUE(resident.contains(key)) << "viewer " << viewer << " is ready without " << ItemName(key);
    }
  }
}

}  // namespace vicinity::test
