// The frame is never held up.
#include <cmath>
#include <csignal>

#include "tests/sdk/game.h"
#include "tests/support/level.h"

namespace {

thread_local bool counting = false;
thread_local int heap_calls = 0;

}  // namespace

// The sanitizers replace the allocator themselves.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
// Every heap call in the process, from any library and from operator new, comes through these.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility push(default)
extern "C" {
void* __libc_malloc(size_t);
void* __libc_calloc(size_t, size_t);
void* __libc_realloc(void*, size_t);
void* __libc_memalign(size_t, size_t);
void __libc_free(void*);

void* malloc(size_t bytes) noexcept { return heap_calls += counting ? 1 : 0, __libc_malloc(bytes); }
void* calloc(size_t count, size_t bytes) noexcept {
  return heap_calls += counting ? 1 : 0, __libc_calloc(count, bytes);
}
void* realloc(void* old, size_t bytes) noexcept {
  return heap_calls += counting ? 1 : 0, __libc_realloc(old, bytes);
}
void* aligned_alloc(size_t alignment, size_t bytes) noexcept {
  return heap_calls += counting ? 1 : 0, __libc_memalign(alignment, bytes);
}
void free(void* memory) noexcept { heap_calls += counting ? 1 : 0, __libc_free(memory); }
}
#pragma GCC visibility pop
// NOLINTEND(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)
#endif

namespace vicinity::test {
namespace {

template <typename Function>
int HeapCalls(const Function& function) {
  heap_calls = 0;
  counting = true;
  function();
  counting = false;
  return heap_calls;
}

TEST(Frame, MovingPollingAndQueryingNeverTouchTheHeap) {
  const TestWorld world;
  ASSERT_TRUE(world.Import(GridOf(40, 8)).ok());
  const auto client = Client::Connect({.world = world.path()});
  Viewer viewer;
  ASSERT_GT(
      HeapCalls([&] { viewer = client->AddViewer({.distance = 2}, "a name too long for a small string"); }),
      0)
      << "the count must see into the SDK";

  std::array<uint32_t, 4096> cells{};
  std::array<Patch, 64> patches{};
  vic_region_map map = {.size = sizeof(map)};
  std::array<int, 16> seen{};
  double x = 0;
  const auto frame = [&] {
    viewer.MoveTo({x, 0, 100}, {40, 0, 0});
    viewer.MoveTo({NAN, 0, 0});
    for (const Event& event : client->Poll()) {
      ++seen.at(event.type);
      size_t count = 0;
      if (client->Region(event))
        vic_get_uncovered(client->handle(), event.item, patches.data(), patches.size(), &count);
    }
    viewer.ready();
    client->GroundAt(x, 100);
    vic_get_region_map(client->handle(), viewer.handle(), &map, cells.data(), cells.size());
  };
  for (int step = 0; step < 400; ++step) {
    x = step % 100 * 12.5;
    if (step == 50) viewer.Set({.distance = 5});
    if (step == 100) client->Set({.region_slots = 12});
    if (step == 150) client->Set(Settings{});
    if (step == 200) world.KillDaemon();
    if (step == 250 || step == 300) {
      ASSERT_TRUE(
          world.Import(GridOf(40, 8, step == 250 ? 32 : 64), [](int64_t i, int64_t j) { return -Ramp(i, j); })
              .ok());
    }
    if (step % 10 == 5) client->Submit(Square({std::lround(x), 100}, 9, 1));
    if (step == 320) client->Submit(Edit().AddRegion(200, 0));
    if (step == 340) client->SwitchOverlay("an overlay with a long name", VIC_OVERLAY_CREATE);
    if (step == 360) client->ListOverlays();
    ASSERT_EQ(HeapCalls([&] { client->Sync(); }), 0);
    ASSERT_TRUE(Eventually([&] {
      EXPECT_EQ(HeapCalls(frame), 0) << "step " << step;
      return client->stats().settled != 0;
    }));
  }
  for (uint32_t type = VIC_EVENT_LOAD; type <= VIC_EVENT_DISCONNECTED; ++type)
    EXPECT_GT(seen.at(type), 0) << "event " << type;
  EXPECT_EQ(seen.at(VIC_EVENT_DONE), 43);
}

TEST(Frame, MovingAndPollingObjectsNeverTouchTheHeap) {
  const TestWorld world;
  world.Address();
  const auto client = Client::Connect({.world = world.path(), .settings = {.object_slots = 400}});
  std::vector<Id> ids;
  Edit edit;
  for (int i = 0; i < 1000; ++i) {
    const std::string id = "an object with a long id, number " + std::to_string(i);
    edit.PutObject({.id = id, .position = {i * 2.0, 0, 0}});
    ids.push_back(ObjectId(id));
  }
  client->Submit(edit);
  std::array viewers = {client->AddViewer(), client->AddViewer()};
  std::array<int, VIC_EVENT_LEAVE + 1> seen{};
  const auto poll = [&] {
    for (const Event& event : client->Poll()) {
      ++seen.at(event.type);
      std::array<vic_viewer, 1> holder{};
      size_t count = 0;
      if (client->Object(event) && client->FindObject(ObjectId(event.object().id)))
        vic_get_holders(client->handle(), event.item, holder.data(), holder.size(), &count);
    }
  };
  for (int step = 0; step < 120; ++step) {
    if (step == 30) client->Set({.events_per_poll = 9000, .object_slots = 6000});
    if (step == 60) client->Set({.events_per_poll = 40, .object_slots = 100});
    if (step == 80) world.KillDaemon();
    if (step % 10 == 0) {
      client->Submit(Edit().PutObject({.id = "claimed", .type = std::to_string(step)}));
      viewers[0].Claim(ObjectId("claimed"));
    }
    const auto move = [&] {
      viewers[0].MoveTo({step % 20 * 100.0, 0, 0});
      viewers[1].MoveTo({step % 20 * 90.0, 0, 0});
      viewers[1].SetZoom(1 + step % 3);
      for (size_t i = 0; i < ids.size(); ++i) client->MoveObject(ids[i], {i * 2.0, step % 2 * 1.0, 0});
    };
    ASSERT_EQ(HeapCalls(move), 0) << "step " << step;
    ASSERT_TRUE(Eventually([&] {
      EXPECT_EQ(HeapCalls(poll), 0) << "step " << step;
      return client->stats().settled != 0;
    }));
  }
  for (const int type : {VIC_EVENT_LOAD, VIC_EVENT_UPDATE, VIC_EVENT_UNLOAD, VIC_EVENT_POOL, VIC_EVENT_SHOW,
                         VIC_EVENT_HIDE, VIC_EVENT_MOVE, VIC_EVENT_ENTER, VIC_EVENT_LEAVE})
    EXPECT_GT(seen.at(type), 0) << "event " << type;
}

TEST(Frame, OpeningClosingAndListingAreasNeverTouchTheHeap) {
  const TestWorld world;
  Level level = Town();
  for (int i = 0; i < 2000; ++i)
    level.AddObject("town", "a stone with a long id, number " + std::to_string(i), {}, "stone");
  level.AddArea("ruin", {}, 60).set_error("A message that is too long for a small string.");
  ASSERT_TRUE(level.Import(world).ok());
  const auto client = Client::Connect({.world = world.path()});
  Viewer viewer = client->AddViewer();
  client->Submit(Edit().PutObject({.id = "player"}));
  viewer.Follow(ObjectId("player"));
  int shown = 0;
  const auto poll = [&] {
    for (const Event& event : client->Poll()) {
      shown += event.type == VIC_EVENT_SHOW && client->Area(event.item) ? 1 : 0;
      client->Asset(event.item);
    }
    size_t count = 0;
    vic_get_open_areas(client->handle(), nullptr, 0, &count);
    client->StateOf(AreaId("ruin"));
    client->ListedArea(1);
  };
  for (int step = 0; step < 12; ++step) {
    client->ListAreas();
    client->MoveObject(ObjectId("player"), {step % 2 == 0 ? 50.0 : 900.0, -4, 0});
    ASSERT_TRUE(Eventually([&] {
      EXPECT_EQ(HeapCalls(poll), 0) << "step " << step;
      return client->stats().settled != 0;
    }));
  }
  EXPECT_EQ(shown, 18);
}

// A call that waited for the daemon would hang here.
TEST(Frame, NothingWaitsForAFrozenDaemon) {
  const TestWorld world;
  ASSERT_TRUE(world.Import(GridOf(40, 8)).ok());
  Game game(world);
  Viewer viewer = game.Place({.distance = 1, .levels = 1}, Middle(1, 1));
  const auto pid = static_cast<pid_t>(world.DaemonPid());
  ASSERT_GT(pid, 0);
  kill(pid, SIGSTOP);
  {
    Game late(world);
    late.client->AddViewer().MoveTo({});
    late.Poll();
    for (int frame = 0; frame < 100000; ++frame) {
      viewer.MoveTo({frame / 100.0, 0, 48});
      game.Poll();
    }
    EXPECT_FALSE(late.client->stats().connected);
  }
  EXPECT_FALSE(viewer.ready());
  kill(pid, SIGCONT);
  game.Settle();
  EXPECT_TRUE(viewer.ready());
}

}  // namespace
}  // namespace vicinity::test
