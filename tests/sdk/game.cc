#include "tests/sdk/game.h"

#include <bit>

namespace vicinity::test {

Regions Block(int x0, int z0, int x1, int z1) {
  Regions block;
  for (int z = z0; z <= z1; ++z) {
    for (int x = x0; x <= x1; ++x) block.insert({0, x, z});
  }
  return block;
}

Edit Square(const Sample& first, int side, float height) {
  return std::move(Edit().WriteHeights(first, side, std::vector<float>(side * side, height)));
}

Game::Game(const TestWorld& world, ClientOptions options) {
  if (options.address.empty()) options.world = world.path();
  std::string error;
  client = Client::Connect(options, &error);
  EXPECT_NE(client, nullptr) << error;
}

void Game::Poll() {
  const std::span<const Event> events = client->Poll();
  uint32_t loads = 0;
  uint64_t bytes = 0;
  for (const Event& event : events) {
    seen_.push_back({event, event.message, {event.overlays().begin(), event.overlays().end()}});
    const RegionId id = {event.region.level, event.region.x, event.region.z};
    if (event.Is(VIC_EVENT_POOL, Kind::kRegion)) {
      slot_count = event.slot_count;
      ASSERT_TRUE(slots_.empty() || *slots_.rbegin() < slot_count);
    }
    if (event.IsLoad(Kind::kRegion)) {
      ASSERT_TRUE(items_.emplace(id, event.item).second) << ItemName(id.key()) << " loads twice";
      ASSERT_TRUE(slots_.insert(event.slot()).second && event.slot() < slot_count);
    }
    if (event.IsUpdate(Kind::kRegion) || event.IsUnload(Kind::kRegion)) {
      ASSERT_TRUE(items_.contains(id)) << ItemName(id.key()) << " is not resident";
      ASSERT_EQ(items_[id].slot, event.slot());
    }
    if (event.IsUnload(Kind::kRegion)) {
      items_.erase(id);
      slots_.erase(event.slot());
    }
    if (event.IsLoad(Kind::kRegion) || event.IsUpdate(Kind::kRegion)) {
      ASSERT_TRUE(client->Region(event)) << ItemName(id.key()) << " is gone before it could be read";
      ++loads;
      bytes += client->terrain()->slot_bytes;
    }
  }
  const Settings budget = client->settings();
  // Only a cycle that is shown or hidden may exceed it.
  ASSERT_TRUE(events.size() <= budget.events_per_poll || std::ranges::all_of(events, [](const Event& event) {
                return event.type == VIC_EVENT_SHOW || event.type == VIC_EVENT_HIDE;
              }));
  ASSERT_LE(loads, budget.loads_per_poll);
  ASSERT_TRUE(loads <= 1 || bytes <= budget.bytes_per_poll);
  ASSERT_EQ(client->stats().resident_regions, items_.size());
  objects.See(*client, events);
}

void Game::PollUntil(const std::function<bool()>& done) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(60);
  for (Poll(); !done(); Poll()) {
    ASSERT_TRUE(std::chrono::steady_clock::now() < deadline && !testing::Test::HasFatalFailure())
        << "gave up polling";
    client->Wait(std::chrono::milliseconds(100));
  }
}

void Game::Settle() {
  client->Sync();
  PollUntil([&] { return client->stats().settled != 0; });
}

Game::Seen Game::Await(const Request& request) {
  EXPECT_TRUE(request.ok()) << request.message;
  const auto find = [&] { return std::ranges::find(seen_, request.id, &Seen::request); };
  if (request.ok()) PollUntil([&] { return find() != seen_.end(); });
  return request.ok() && find() != seen_.end() ? *find() : Seen{{.result = VIC_ERROR_INTERNAL}};
}

void Game::Apply(Edit& edit) {
  const Seen done = Await(client->Submit(edit));
  EXPECT_EQ(done.result, VIC_OK) << done.text;
  Settle();
}

Viewer Game::Place(const ViewerSettings& settings, const Vec3& position) {
  Viewer viewer = client->AddViewer(settings);
  EXPECT_TRUE(viewer) << viewer.status().message;
  EXPECT_TRUE(viewer.MoveTo(position).ok());
  Settle();
  return viewer;
}

Regions Game::resident(int level) const {
  Regions regions;
  for (const auto& [id, item] : items_) {
    if (level < 0 || id.level == level) regions.insert(id);
  }
  return regions;
}

std::vector<Game::Seen> Game::Events(uint32_t type) const {
  std::vector<Seen> events;
  std::ranges::copy_if(seen_, std::back_inserter(events),
                       [&](const Seen& seen) { return seen.type == type; });
  return events;
}

void Game::ExpectSamples(const HeightFunction& height) const {
  const Terrain terrain = client->terrain().value();
  const vic_layer* control = terrain.FindLayer("control");
  for (const RegionId& id : resident(0)) {
    const Region region = At(id);
    for (uint32_t n = 0; n < region.side * region.side; ++n) {
      const uint32_t column = n % region.side;
      const uint32_t row = n / region.side;
      const int64_t i = int64_t{id.x} * terrain.region_size + column;
      const int64_t j = int64_t{id.z} * terrain.region_size + row;
      ASSERT_EQ(std::bit_cast<uint32_t>(region.heights()[row * region.height_pitch + column]),
                std::bit_cast<uint32_t>(height(i, j)))
          << i << ", " << j;
      ASSERT_TRUE(control == nullptr ||
                  region.samples<uint32_t>(*control)[row * control->row_pitch / 4 + column] == Control(i, j))
          << i << ", " << j;
    }
  }
}

}  // namespace vicinity::test
