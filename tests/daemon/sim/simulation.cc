#include "tests/daemon/sim/simulation.h"

#include <gtest/gtest.h>

namespace vicinity::test {

Simulation::Simulation(const Grid& grid, uint64_t seed) : Dice(seed) {
  world.grid = grid;
  world.FillTerrain();
  for (const ItemKind kind : kItemKinds) client.limit[kind] = pools_[kind] = kAmple;
  Reconnect();
}

void Simulation::Describe(Ticket ticket, std::vector<ItemKey> keys) {
  keys_looked_up += keys.size();
  // Read now and answered later, so the answer may be out of date when it comes.
  std::vector<std::optional<Lookup>> lookups;
  lookups.reserve(keys.size());
  for (const ItemKey& key : keys)
    lookups.push_back(bakes && Below(4) == 0 ? std::nullopt : std::optional(world.Describe(key)));
  answers_.emplace_back([=, this] {
    for (const ItemKey& key : stream_->Described(ticket, lookups))
      answers_.emplace_back([=, this, lookup = world.Describe(key)] { stream_->Baked(ticket, key, lookup); });
  });
}

void Simulation::Read(Ticket ticket, const ItemKey& /*key*/, std::vector<ContentHash> hashes) {
  answers_.emplace_back([=, this] { stream_->PayloadsRead(ticket, world.Read(hashes)); });
}

void Simulation::SetViewer(ViewerId id, const Viewer& viewer) {
  viewers_[id] = viewer;
  stream_->SetViewer(id, viewer);
  stream_->SetCommand(++command_);
}

void Simulation::RemoveViewer(ViewerId id) {
  viewers_.erase(id);
  stream_->RemoveViewer(id);
}

void Simulation::SetPool(ItemKind kind, const Room& capacity) {
  pools_[kind] = capacity;
  Room& limit = client.limit[kind];
  limit = {std::max(limit.slots, capacity.slots), std::max(limit.bytes, capacity.bytes)};
  stream_->SetPool(kind, capacity);
}

void Simulation::SetStreaming(StreamingState state) {
  streaming_ = state;
  stream_->SetStreaming(state);
}

void Simulation::Put(const ItemKey& key, uint64_t bytes, std::vector<ItemKey> dependencies,
                     std::vector<ItemKey> replaces) {
  world.Put(key, bytes, std::move(dependencies), std::move(replaces));
  stream_->Invalidate(key);
}

void Simulation::Delete(const ItemKey& key) {
  world.items.erase(key);
  stream_->Invalidate(key);
}

void Simulation::Reconnect() {
  answers_.clear();
  client.Disconnect();
  stream_ = std::make_unique<ClientStream>(world.Policies(), *this);
  std::vector<std::pair<ItemKey, Held>> held;
  held.reserve(client.resident.size());
  for (const auto& [key, item] : client.resident)
    held.emplace_back(key, Held{.description = item, .shown = client.shown.contains(key)});
  Rooms retiring;
  for (const auto& [kind, room] : client.retiring) retiring[kind] += room;
  stream_->Resume(held, retiring);
  for (const ItemKind kind : kItemKinds) stream_->SetPool(kind, pools_[kind]);
  for (const auto& [id, viewer] : viewers_) stream_->SetViewer(id, viewer);
  stream_->SetStreaming(streaming_);
  stream_->SetCommand(command_);
}

bool Simulation::Step() {
  const size_t before = client.on_wire();
  now_ += std::chrono::milliseconds(1);
  // From less than one fragment to several items.
  stream_->Step(now_, 1 + Below(1000), client);
  return client.on_wire() > before;
}

void Simulation::Tick() {
  for (int count = Below(4); count > 0 && !answers_.empty(); --count) {
    std::swap(answers_[Below(static_cast<int>(answers_.size()))], answers_.back());
    const std::function<void()> answer = std::move(answers_.back());
    answers_.pop_back();
    answer();
  }
  if (client.on_wire() < 20) Step();
  client.Apply(Below(40));
  if (Below(3) == 0) stream_->credit().Polled(std::exchange(client.unreported_loads, 0));
  for (int count = Below(8); count > 0 && client_releases && !client.retiring.empty(); --count) {
    stream_->Release(client.retiring.front().first, client.retiring.front().second);
    client.retiring.pop_front();
  }
}

void Simulation::Settle() {
  for (int tick = 0; tick < 100000 && !testing::Test::HasFatalFailure(); ++tick) {
    Tick();
    if (!answers_.empty() || client.on_wire() > 0 || !client.retiring.empty() || client.unreported_loads > 0)
      continue;
    // As in the daemon, a step that neither emits nor asks for anything is not followed by another.
    if (Step() || !answers_.empty()) continue;
    ASSERT_TRUE(client.progress.idle) << "stalled with " << client.progress.queued << " queued";
    ASSERT_EQ(client.progress.command, command_);
    if (streaming_ != StreamingState::kPaused) client.limit = pools_;
    return;
  }
  FAIL() << "It does not settle.";
}

void Simulation::CheckAgainstModel() {
  std::vector<Viewer> viewers;
  viewers.reserve(viewers_.size() + 1);
  for (const auto& [id, viewer] : viewers_) viewers.push_back(viewer);
  if (streaming_ == StreamingState::kOff) viewers.push_back({.everything = true});

  const auto loadable = [&](const ItemKey& key) {
    if (!world.items.contains(key) || world.bad_records.contains(key)) return false;
    // A damaged payload does no harm to a client that has it already.
    const auto bad = [&](const ContentHash& hash) { return world.bad_payloads.contains(hash); };
    return client.resident.contains(key) || std::ranges::none_of(world.items.at(key)->parts, bad);
  };
  std::set<ItemKey> allowed;
  std::set<ItemKey> missing;
  for (const Viewer& viewer : viewers) {
    for (const auto& [key, strength] : ModelClaims(world, viewer)) {
      std::set<ItemKey> closure = ModelClosure(world.items, key);
      if (!std::ranges::all_of(closure, loadable)) {
        EXPECT_TRUE(strength == Strength::kRetain || client.failures.contains(key) ||
                    client.progress.unplaced > 0)
            << ItemName(key) << " fails in silence";
        continue;
      }
      if (strength == Strength::kWant && !client.resident.contains(key)) missing.insert(key);
      // Whole or not at all: a dependency is here only for a claimed item that is here too.
      if (client.resident.contains(key)) allowed.merge(closure);
    }
  }

  std::set<ItemKey> replaced;
  Rooms used;
  for (const auto& [key, item] : client.resident) {
    ASSERT_TRUE(allowed.contains(key)) << ItemName(key) << " is resident for no reason";
    ASSERT_EQ(item->revision, world.items.at(key)->revision) << ItemName(key);
    replaced.insert(item->replaces.begin(), item->replaces.end());
    used[key.kind] += {1, item->bytes};
  }
  for (const ItemKey& key : allowed) {
    ASSERT_TRUE(client.resident.contains(key)) << ItemName(key) << " is a missing dependency";
    ASSERT_EQ(client.shown.contains(key), !replaced.contains(key)) << ItemName(key);
  }
  for (const ItemKind kind : kItemKinds) ASSERT_TRUE(used[kind].FitsIn(pools_[kind]));
  ASSERT_GE(client.progress.unplaced, missing.size());
  for (const ItemKey& key : missing) {
    Rooms with = used;
    for (const ItemKey& member : ModelClosure(world.items, key)) {
      if (!client.resident.contains(member)) with[member.kind] += {1, world.items.at(member)->bytes};
    }
    ASSERT_FALSE(
        std::ranges::all_of(kItemKinds, [&](ItemKind kind) { return with[kind].FitsIn(pools_[kind]); }))
        << ItemName(key) << " is missing although it fits";
  }
  // A damaged payload is found only once its item has a place.
  ASSERT_TRUE(client.progress.unplaced == missing.size() || !world.bad_payloads.empty());
  if (client.progress.unplaced > 0) return;

  for (const auto& [id, viewer] : viewers_) {
    const auto claims = ModelClaims(world, viewer);
    const auto broken = [&](const auto& claim) {
      return claim.first.kind == ItemKind::kRegion && !loadable(claim.first);
    };
    if (std::ranges::any_of(claims, broken)) continue;
    ASSERT_TRUE(client.bounds[id].Contains(viewer.position, RequiredRadius(world.grid, viewer.reach)))
        << "viewer " << id << " is not ready";
  }
}

}  // namespace vicinity::test
