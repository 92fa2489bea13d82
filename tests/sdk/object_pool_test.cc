// Objects in fixed memory, and across connections.
#include <cstring>
#include <random>

#include "sdk/src/arena.h"
#include "tests/sdk/object_test.h"

namespace vicinity::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;
using ObjectPool = ObjectTest;

TEST_F(ObjectPool, WithTooFewSlotsTheNearestStayAndTheSettingIsNamed) {
  std::vector<ObjectSpec> posts = Row("post", 12);
  for (ObjectSpec& post : posts) post.position.x *= 10;
  Put(posts);
  Game game(world, {.settings = {.object_slots = 5}});
  const Viewer viewer = game.Place({}, {});
  EXPECT_EQ(game.objects.resident(), NamesOf(Row("post", 5)));
  EXPECT_EQ(game.client->stats().unplaced, 7U);
  EXPECT_THAT(game.Events(VIC_EVENT_OVER_BUDGET).at(0).text, HasSubstr("Raise object_slots"));
  EXPECT_TRUE(viewer.ready());

  const char* const text = game.Find("post0").id;
  game.client->Set({.object_slots = 100});
  game.Settle();
  EXPECT_EQ(game.objects.resident(), NamesOf(posts));
  EXPECT_EQ(game.objects.slot_count, 100U);
  EXPECT_EQ(game.Find("post0").id, text) << "growing moves nothing";
  EXPECT_EQ(game.Count(VIC_EVENT_WITHIN_BUDGET), 1U);

  game.client->Set({.object_slots = 3});
  game.Settle();
  EXPECT_EQ(game.objects.resident(), NamesOf(Row("post", 3)));
  EXPECT_FALSE(viewer.ready()) << "the post at 30 m is required";
  game.client->Set({.object_slots = 0});
  game.PollUntil([&] { return game.objects.slot_count == 0 && viewer.ready(); });
  EXPECT_THAT(game.objects.resident(), IsEmpty());
}

TEST_F(ObjectPool, AnObjectThatCanNeverFitFailsByName) {
  Put({{.id = "tome", .position = {100, 0, 0}, .persistent = std::string(5000, 'a')}, {.id = "note"}});
  Game game(world, {.settings = {.object_bytes = 4096}});
  const Viewer viewer = game.Place({}, {});
  EXPECT_EQ(game.objects.resident(), Names{"note"});
  EXPECT_THAT(game.Events(VIC_EVENT_ERROR).at(0).text, HasSubstr("\"tome\""));
  game.client->Set({.object_bytes = 8192});
  game.Settle();
  EXPECT_EQ(game.Find("tome").persistent_size, 5000U);
}

TEST_F(ObjectPool, AnAllocatorThatRunsOutIsReportedAndTheOldPoolGoesOn) {
  Put(Row("o", 3));
  const vic_allocator small = {
      [](void*, size_t bytes, size_t alignment) -> void* {
        void* memory = nullptr;
        return bytes < (16 << 20) && posix_memalign(&memory, std::max<size_t>(alignment, 8), bytes) == 0
                   ? memory
                   : nullptr;
      },
      [](void*, void* memory, size_t) { std::free(memory); }};
  Game game(world, {.allocator = small});
  game.Settle();
  game.client->Set({.object_slots = 5000, .object_bytes = 32 << 20});
  const Viewer viewer = game.Place({}, {});
  EXPECT_THAT(game.Events(VIC_EVENT_ERROR).at(0).text, HasSubstr("Lower object_slots or object_bytes"));
  EXPECT_EQ(game.client->stats().object_slots, 4096U);
  EXPECT_EQ(game.objects.resident().size(), 3U);
}

TEST_F(ObjectPool, ChurnInATightPoolSpoilsNoBytesAndLosesNoRoomThroughKills) {
  std::mt19937 random(9);
  std::vector<ObjectSpec> objects = Row("o", 40);
  Game game(world, {.settings = {.events_per_poll = 7, .object_slots = 40, .object_bytes = 40 * 528},
                    .retire_polls = 0});
  Viewer viewer = game.Place({}, {});
  for (int round = 0; round < 30; ++round) {
    for (ObjectSpec& object : objects) {
      if (round == 0 || random() % 3 == 0)
        object.persistent.assign(round == 29 ? 512 : random() % 513, static_cast<char>(random()));
    }
    Put(objects);
    viewer.MoveTo(round % 4 == 1 ? kAfar : Vec3{});
    for (int polls = 0; polls < round % 5; ++polls) {
      game.client->Wait(std::chrono::milliseconds(10));
      game.Poll();
    }
    if (round % 10 == 3) world.KillDaemon();
    viewer.MoveTo({});
    game.Settle();
    for (const ObjectSpec& object : objects)
      ASSERT_EQ(game.Find(object.id).persistent(), object.persistent) << "round " << round;
  }
  EXPECT_EQ(game.client->stats().connections, 4U);
}

TEST_F(ObjectPool, AGameThatStopsPollingHasABoundedBacklog) {
  Put(Row("o", 20, {50, 0, 0}));
  Game game(world, {.settings = {.events_per_poll = 16}});
  const Viewer viewer = game.Place({}, {});
  game.Forget();
  for (int y = 1; y <= 50; ++y) {
    for (const ObjectSpec& object : Row("o", 20))
      editor.client->MoveObject(ObjectId(object.id), {50, y * 1.0, 0});
    editor.Settle();
  }
  game.Settle();
  EXPECT_LE(game.Count(VIC_EVENT_MOVE), 2 * 16 + 2 * 20U);
  for (const ObjectSpec& object : Row("o", 20)) EXPECT_EQ(game.Find(object.id).position.y, 50);
}

TEST_F(ObjectPool, EventsStayValidWhileTheBudgetIsRaised) {
  Put(Row("o", 6000));
  Game game(world, {.settings = {.object_slots = 6000}});
  game.Settle();
  Viewer viewer = game.client->AddViewer();
  viewer.SetRule({.policy = Policy::kAll});
  viewer.MoveTo({});
  std::span<const Event> events;
  ASSERT_TRUE(Eventually([&] { return !(events = game.client->Poll()).empty(); }));
  game.client->Set({.events_per_poll = 65536, .object_slots = 7000});
  game.objects.See(*game.client, events);
  game.Settle();
  EXPECT_EQ(game.objects.resident().size(), 6000U);
}

TEST_F(ObjectPool, AfterAReconnectOnlyTheDifferenceComes) {
  Put({{.id = "still", .tags = {"a"}, .dependencies = {"anchor"}},
       {.id = "anchor", .position = kAfar},
       {.id = "moved", .tags = {"a"}},
       {.id = "changed", .tags = {"a"}},
       {.id = "removed", .tags = {"a"}},
       {.id = "untagged"},
       {.id = "claimed", .position = kAfar},
       {.id = "own", .position = kAfar}});
  Game game(world);
  Viewer stays = game.client->AddViewer();
  stays.SetRule({.tags = {"a"}});
  stays.MoveTo({});
  stays.Claim(ObjectId("claimed"));
  game.client->Claim(ObjectId("own"));
  Viewer goes = game.Place({}, {});
  editor.client->MoveObject(ObjectId("still"), {1, 0, 0}, {1, 1, 0, 0});
  editor.Await(editor.client->Flush());
  game.Settle();
  game.Forget();
  world.KillDaemon();
  game.Settle();
  EXPECT_THAT(game.objects.Log(), IsEmpty());
  EXPECT_EQ(game.Count(VIC_EVENT_CONNECTED), 1U);
  EXPECT_EQ(game.Count(VIC_EVENT_NOT_READY), 0U);

  // A switch to an overlay resumes in the same way, and the test decides what differs.
  Game(world, {.overlay = "other"})
      .Apply(Edit()
                 .ChangeObject({.id = "moved", .position = {2, 0, 0}}, VIC_OBJECT_POSITION)
                 .ChangeObject({.id = "changed", .type = "new"}, VIC_OBJECT_TYPE)
                 .RemoveObject("removed"));
  game.Await(game.client->SwitchOverlay("other"));
  goes = {};
  game.Settle();
  EXPECT_THAT(game.objects.Log({"load", "move", "update", "unload", "enter"}),
              UnorderedElementsAre("move moved", "update changed", "unload removed", "unload untagged"));
  EXPECT_EQ(game.objects.HeldBy(stays.handle()), (Names{"anchor", "changed", "claimed", "moved", "still"}));
  std::vector<vic_viewer> holders;
  game.client->Holders(game.client->FindObject(ObjectId("still")).value(), holders);
  EXPECT_TRUE(holders.size() == 1 && stays.Is(holders[0]));
}

TEST_F(ObjectPool, WhatIsHeldClaimedAndRuledMayExceedAMessage) {
  Put(Row("o", 10000, kAfar));
  Game game(world, {.settings = {.object_slots = 10000}});
  Viewer viewer = game.client->AddViewer();
  for (int claim = 0; claim < 25000; ++claim)
    ASSERT_TRUE(viewer.Claim(ObjectId("o" + std::to_string(claim))).ok());
  viewer.MoveTo({});
  game.PollUntil([&] { return viewer.ready(); });
  EXPECT_EQ(game.objects.resident().size(), 10000U);
  // The rules of each come to a quarter of a MiB.
  const std::vector<std::string> tags(64, std::string(255, 't'));
  std::array<Viewer, 20> wordy;
  for (Viewer& other : wordy) {
    other = game.client->AddViewer();
    ASSERT_TRUE(other.SetRules(std::vector(VIC_MAX_RULES, Rule{.tags = tags, .without_tags = tags})).ok());
    other.MoveTo(kAfar);
  }
  game.Settle();
  game.Forget();
  world.KillDaemon();
  game.Settle();
  EXPECT_EQ(game.objects.Log().size(), 0U);
  EXPECT_EQ(game.client->stats().connections, 2U);
}

// Counts the bytes that it has handed out.
struct CountedMemory : std::pmr::memory_resource {
  void* do_allocate(size_t size, size_t alignment) override {
    bytes += size;
    return std::pmr::new_delete_resource()->allocate(size, alignment);
  }
  void do_deallocate(void* memory, size_t size, size_t alignment) override {
    bytes -= size;
    std::pmr::new_delete_resource()->deallocate(memory, size, alignment);
  }
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  size_t bytes = 0;
};

TEST(Arena, PiecesNeverOverlapAndGapsJoinUpAgain) {
  CountedMemory memory;
  sdk::Arena arena(&memory, std::pmr::new_delete_resource());
  std::mt19937 random(1);
  std::vector<std::pair<std::byte*, std::string>> pieces;
  const auto give_one = [&] {
    std::swap(pieces[random() % pieces.size()], pieces.back());
    const auto& [piece, bytes] = pieces.back();
    EXPECT_EQ(std::memcmp(piece, bytes.data(), bytes.size()), 0);
    arena.Give(piece, bytes.size());
    pieces.pop_back();
  };
  bool overflowed = false;
  for (int step = 0; step < 20000; ++step) {
    if (step % 10000 == 0) arena.Resize(step == 0 ? 8192 : 4096);
    if (pieces.size() == 30) give_one();
    const std::string bytes(16 * (1 + random() % 16), static_cast<char>(step));
    std::memcpy(pieces.emplace_back(arena.Take(bytes.size()), bytes).first, bytes.data(), bytes.size());
    overflowed = overflowed || (step > 15000 && memory.bytes > 4096);
  }
  while (!pieces.empty()) give_one();
  arena.Take(4096);
  EXPECT_TRUE(overflowed);
  EXPECT_EQ(memory.bytes, 4096U);
}

}  // namespace
}  // namespace vicinity::test
