#include "tests/daemon/sim/object_simulation.h"

#include <gtest/gtest.h>

namespace vicinity::test {
namespace {

constexpr ItemKind kKind = ItemKind::kObject;

std::set<ItemKey> Joined(std::set<ItemKey> a, const std::set<ItemKey>& b) {
  a.insert(b.begin(), b.end());
  return a;
}

}  // namespace

ObjectSimulation::ObjectSimulation(uint64_t seed, int clients) : Dice(seed) {
  for (int i = 0; i < clients; ++i) Reconnect(*clients_.emplace_back(std::make_unique<Client>(world_)));
}

void ObjectSimulation::Describe(Ticket, std::vector<ItemKey>) { FAIL() << "An object was looked up."; }

void ObjectSimulation::Read(Ticket, const ItemKey&, std::vector<ContentHash>) {
  FAIL() << "An object's payload was read.";
}

void ObjectSimulation::Tell(const ObjectState& state) {
  if (!quiet) space_->Apply({&state, 1});
}

void ObjectSimulation::Put(const ItemKey& key, const Pose& pose, ObjectBody body) {
  world_.Put(key, body.description.bytes, body.description.dependencies);
  body.description.revision = world_.items[key]->revision;
  Tell(objects_[key] = {key, std::make_shared<const ObjectBody>(std::move(body)), pose});
}

void ObjectSimulation::Move(const ItemKey& key, const Pose& pose) {
  objects_.at(key).pose = pose;
  Tell(objects_.at(key));
}

void ObjectSimulation::Delete(const ItemKey& key) {
  world_.items.erase(key);
  objects_.erase(key);
  Tell({.key = key});
}

void ObjectSimulation::Place(Client& client, ViewerId id, const glm::dvec3& position, double zoom) {
  client.viewers[id].position = position;
  client.viewers[id].zoom = zoom;
  client.stream->SetViewer(
      id, {.position = position, .reach = {.required_radius = kRequiredRadius}, .zoom = zoom});
  client.due = true;
}

void ObjectSimulation::SetRules(Client& client, ViewerId id, const std::vector<ObjectRule>& rules) {
  ModelViewer& viewer = client.viewers[id];
  Place(client, id, viewer.position, viewer.zoom);
  viewer.rules = rules;
  client.stream->SetRules(id, rules);
}

void ObjectSimulation::Claim(Client& client, ViewerId id, const ItemKey& key, bool claimed) {
  if (id != 0) Place(client, id, client.viewers[id].position, client.viewers[id].zoom);
  std::set<ItemKey>& claims = id == 0 ? client.claims : client.viewers[id].claims;
  claims.erase(key);
  if (claimed) claims.insert(key);
  client.stream->SetClaim(id == 0 ? kClientViewer : id, key, claimed);
  client.due = true;
}

void ObjectSimulation::RemoveViewer(Client& client, ViewerId id) {
  client.viewers.erase(id);
  client.stream->RemoveViewer(id);
  client.due = true;
}

void ObjectSimulation::SetLimits(Client& client, const Room& pool, uint32_t credit) {
  client.pool = pool;
  client.credit = credit;
  Room& limit = client.model.limit[kKind];
  limit = {std::max(limit.slots, pool.slots), std::max(limit.bytes, pool.bytes)};
  client.stream->SetPool(kKind, pool);
  client.stream->light_credit().SetLimit(credit);
  client.due = true;
}

void ObjectSimulation::Reconnect(Client& client) {
  ModelClient& model = client.model;
  model.Disconnect();
  model.unreported_loads = 0;
  client.stream.reset();
  client.feed = std::make_unique<ObjectFeed>(space_, std::nullopt, [&client] { client.due = true; });
  client.stream =
      std::make_unique<ClientStream>(std::vector{client.feed->policy()}, *this, client.feed.get());
  client.feed->Attach(*client.stream);

  std::vector<std::pair<ItemKey, Held>> held;
  for (const auto& [key, item] : model.resident) {
    held.emplace_back(
        key, Held{.description = item, .shown = model.shown.contains(key), .pose = model.poses[key]});
    for (auto& [id, viewer] : client.viewers) viewer.chosen.insert(key);
  }
  Rooms retiring;
  for (const auto& [kind, room] : model.retiring) retiring[kind] += room;
  client.stream->Resume(held, retiring);
  for (const auto& [key, viewers] : model.holders)
    client.stream->ResumeHolders(key, std::vector(viewers.begin(), viewers.end()));
  client.stream->ReportHolders(kKind);
  SetLimits(client, client.pool, client.credit);
  for (const ItemKey& key : client.claims) client.stream->SetClaim(kClientViewer, key, true);
  for (const auto& [id, viewer] : client.viewers) {
    SetRules(client, id, viewer.rules);
    for (const ItemKey& key : viewer.claims) client.stream->SetClaim(id, key, true);
  }
}

Page ObjectSimulation::ReadPage(const PageRequest& request) const {
  Page page;
  const std::set<Tile> tiles(request.tiles.begin(), request.tiles.end());
  for (const Tile& tile : tiles) {
    if (!tile_error.ok()) page.failed_tiles.emplace_back(tile, tile_error);
  }
  for (const auto& [key, object] : objects_) {
    page.levels |= 1U << object.body->Level();
    bool wanted = std::ranges::count(request.keys, key) > 0;
    for (int shift = 0; shift <= Tile::kWholeLevel && !wanted && tile_error.ok(); ++shift)
      wanted = tiles.contains(object.chunk().Within(shift));
    // A read makes a body of its own.
    if (wanted) page.objects.push_back({key, std::make_shared<const ObjectBody>(*object.body), object.pose});
  }
  return page;
}

void ObjectSimulation::Tick() {
  now_ += std::chrono::milliseconds(1);
  if (Below(20) == 0) space_->Expire(now_, page_out);
  if (page_ && Below(3) == 0 && space_->Loaded(*page_, Below(200))) page_.reset();
  if (Below(2) == 0 && std::exchange(request_due_, false)) {
    if (const std::optional<PageRequest> request = space_->TakeRequest()) {
      page_ = ReadPage(*request);
      ++pages_read;
    }
  }
  for (const auto& client : clients_) Tick(*client);
}

void ObjectSimulation::Tick(Client& client) {
  ModelClient& model = client.model;
  client.due |= client.stream->NextStep().value_or(Time::max()) <= now_;
  if (const size_t before = model.on_wire(); before < 40 && std::exchange(client.due, false)) {
    client.stream->Step(now_, 1 + Below(5000), model);
    client.due |= model.on_wire() > before;
  }
  model.Apply(Below(100));
  if (Below(2) == 0 && model.unreported_loads > 0) {
    client.stream->light_credit().Polled(std::exchange(model.unreported_loads, 0));
    client.due = true;
  }
  for (int count = Below(16); count > 0 && !model.retiring.empty(); --count) {
    client.stream->Release(kKind, model.retiring.front().second);
    model.retiring.pop_front();
    client.due = true;
  }
}

bool ObjectSimulation::Busy() const {
  return page_ || request_due_ || std::ranges::any_of(clients_, [](const auto& client) {
           const ModelClient& model = client->model;
           return client->due || model.on_wire() > 0 || !model.retiring.empty() || model.unreported_loads > 0;
         });
}

void ObjectSimulation::Settle() {
  for (int tick = 0; Busy(); ++tick) {
    ASSERT_LT(tick, 100000) << "It does not settle.";
    ASSERT_NO_FATAL_FAILURE(Tick());
  }
  for (const auto& client : clients_) {
    ASSERT_TRUE(client->model.progress.idle) << "stalled with " << client->model.progress.queued << " queued";
    client->model.limit[kKind] = client->pool;
  }
}

void ObjectSimulation::Wait(std::chrono::milliseconds time) {
  for (const Time end = now_ + time; now_ < end && !testing::Test::HasFatalFailure();) Tick();
  Settle();
}

std::set<ItemKey> ObjectSimulation::ClosureOf(const std::set<ItemKey>& roots) const {
  std::set<ItemKey> all;
  for (const ItemKey& root : roots) {
    std::set<ItemKey> closure = ModelClosure(world_.items, root);
    if (std::ranges::all_of(closure, [&](const ItemKey& key) { return objects_.contains(key); }))
      all.merge(closure);
  }
  return all;
}

void ObjectSimulation::CheckAgainstModel(bool exact) {
  for (const auto& client : clients_) ASSERT_NO_FATAL_FAILURE(Check(*client, exact));
}

void ObjectSimulation::Check(Client& client, bool exact) {
  const ModelClient& model = client.model;
  std::set<ItemKey> everything;
  for (const auto& [key, object] : objects_) everything.insert(key);
  std::set<ItemKey> resident;
  std::map<ViewerId, std::set<ItemKey>> entered;
  for (const auto& [key, item] : model.resident) {
    resident.insert(key);
    ASSERT_TRUE(objects_.contains(key)) << ItemName(key) << " has been removed";
    ASSERT_EQ(item->revision, objects_[key].body->description.revision) << ItemName(key);
    ASSERT_TRUE(model.poses.at(key) == objects_[key].pose) << ItemName(key) << " is in the wrong place";
    ASSERT_TRUE(model.shown.contains(key)) << ItemName(key);
  }
  for (const auto& [key, viewers] : model.holders) {
    for (const ViewerId id : viewers) {
      ASSERT_TRUE(client.viewers.contains(id)) << "viewer " << id << " has gone, and holds " << ItemName(key);
      entered[id].insert(key);
    }
  }
  const bool whole = model.progress.unplaced == 0;
  std::set<ItemKey> held = ClosureOf(client.claims);
  ASSERT_TRUE(!whole || std::ranges::includes(resident, held)) << "a claim of the client is missing";
  for (auto& [id, viewer] : client.viewers) {
    viewer.chosen = viewer.Choose(objects_, exact ? viewer.chosen : std::set<ItemKey>());
    const std::set<ItemKey> roots = Joined(viewer.chosen, viewer.claims);
    const std::set<ItemKey> least = ClosureOf(roots);
    const std::set<ItemKey> most =
        exact ? least : ClosureOf(Joined(viewer.Choose(objects_, everything), roots));
    for (const ItemKey& key : entered[id])
      ASSERT_TRUE(most.contains(key)) << "viewer " << id << " holds " << ItemName(key) << " for no reason";
    held.insert(entered[id].begin(), entered[id].end());
    if (!whole) continue;
    for (const ItemKey& key : least)
      ASSERT_TRUE(entered[id].contains(key)) << "viewer " << id << " lacks " << ItemName(key);

    ASSERT_TRUE(model.bounds.at(id).Contains(viewer.position, kRequiredRadius))
        << "viewer " << id << " is not ready: its bounds begin "
        << viewer.position.x - model.bounds.at(id).min.x << " m away";
  }
  for (const ItemKey& key : resident) ASSERT_TRUE(held.contains(key)) << ItemName(key) << " has no holder";
  ASSERT_EQ(ClosureOf(resident), resident);
}

void ObjectSimulation::CheckReadiness(const Client& client) const {
  for (const auto& [id, viewer] : client.viewers) {
    const auto bounds = client.model.bounds.find(id);
    if (bounds == client.model.bounds.end() || !bounds->second.Contains(viewer.position, kRequiredRadius))
      continue;
    for (const auto& [key, object] : objects_) {
      for (const ObjectRule& rule : viewer.rules) {
        const bool required =
            ModelChooses(rule, viewer.position, 0.5 / viewer.zoom, object) &&
            ModelGap(ModelBounds(object), viewer.position, rule.flat) <=
                std::min(kRequiredRadius, (rule.half_extents ? 8 : rule.radius / 2) / viewer.zoom);
        ASSERT_TRUE(!required || client.model.shown.contains(key))
            << "viewer " << id << " is ready without " << ItemName(key);
      }
    }
  }
}

}  // namespace vicinity::test
