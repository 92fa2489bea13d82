// Changing and moving objects, and which changes last.
#include <cmath>
#include <csignal>

#include "tests/sdk/object_test.h"

namespace vicinity::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using ObjectEdits = ObjectTest;

TEST_F(ObjectEdits, AChangeSetsOnlyItsFieldsAndKeepsTheSlot) {
  Put({{.id = "chest", .type = "box", .position = {1, 2, 3}, .tags = {"wood"}, .persistent = "gold"}});
  Game game(world);
  const Viewer viewer = game.Place({}, {});
  const Object before = game.Find("chest");
  game.Forget();
  game.Await(game.client->Submit(
      Edit().ChangeObject({.id = "chest", .type = "ignored", .persistent = "empty"}, VIC_OBJECT_PERSISTENT)));
  game.PollUntil([&] { return game.Count(VIC_EVENT_UPDATE) > 0; });
  EXPECT_EQ(before.persistent(), "gold") << "the old bytes stay intact for retire_polls";
  const ObjectSpec after = game.Find("chest").Copy();
  EXPECT_EQ(std::tie(after.type, after.persistent, after.position.z, after.tags.at(0)),
            std::tuple("box", "empty", 3.0, "wood"));

  game.Apply(Edit().ChangeObject({.id = "chest", .position = {9, 9, 9}}, VIC_OBJECT_POSITION));
  game.Apply(Edit().ChangeObject({.id = "lid", .type = "flap"}, VIC_OBJECT_TYPE | VIC_OBJECT_CREATE));
  game.Apply(Edit().RemoveObject("chest"));
  EXPECT_THAT(game.objects.Log({"load", "update", "move", "unload"}),
              ElementsAre("update chest", "move chest", "load lid", "unload chest"));
  EXPECT_EQ(Stored("chest").persistent, "gold") << "the base is untouched";
}

TEST_F(ObjectEdits, RefusalsNameTheObjectsAndABatchFailsWhole) {
  ASSERT_TRUE(world.Import(GridOf(1, 1)).ok());
  Put({{.id = "cart", .dependencies = {"horse"}}, {.id = "horse", .position = kAfar}});
  Game game(world);
  const Viewer viewer = game.Place({}, {});
  const uint64_t revision = game.Find("cart").revision;
  game.Forget();
  const auto batch = [] { return std::move(Square({3, 3}, 2, 99).PutObject({.id = "bystander"})); };
  const auto expect_refusal = [&](Edit& edit, vic_result result, const auto& message) {
    const Game::Seen done = game.Await(game.client->Submit(edit));
    EXPECT_EQ(done.result, result) << done.text;
    EXPECT_THAT(done.text, message);
  };
  expect_refusal(batch().PutObject({.id = "plough", .dependencies = {"ox"}}), VIC_ERROR_REFUSED,
                 AllOf(HasSubstr("\"plough\""), HasSubstr("\"ox\"")));
  expect_refusal(batch().RemoveObject("horse"), VIC_ERROR_REFUSED,
                 AllOf(HasSubstr("\"horse\""), HasSubstr("\"cart\"")));
  expect_refusal(batch().RemoveObject("ghost"), VIC_ERROR_NOT_FOUND, HasSubstr("\"ghost\""));
  expect_refusal(batch().ChangeObject({.id = "ghost"}, VIC_OBJECT_TYPE), VIC_ERROR_NOT_FOUND,
                 HasSubstr("\"ghost\""));
  expect_refusal(batch().ExpectObject("cart", revision + 1), VIC_ERROR_CONFLICT, HasSubstr("\"cart\""));
  expect_refusal(batch().ExpectObject("horse", 0), VIC_ERROR_CONFLICT, HasSubstr("\"horse\""));
  Edit chain;
  for (int link = 0; link < 1024; ++link) {
    chain.PutObject({.id = "link" + std::to_string(link),
                     .dependencies = {link == 0 ? "horse" : "link" + std::to_string(link - 1)}});
  }
  expect_refusal(chain, VIC_ERROR_REFUSED, HasSubstr("\"link1023\""));
  game.Settle();
  EXPECT_THAT(game.objects.Log(), IsEmpty());
  game.ExpectSamples();

  game.Apply(batch()
                 .ExpectObject("cart", revision)
                 .ExpectObject("ghost", 0)
                 .RemoveObject("horse")
                 .RemoveObject("cart"));
  EXPECT_EQ(game.objects.resident(), Names{"bystander"});
  EXPECT_EQ(game.client->GroundAt(3, 3).height, 99);
}

TEST_F(ObjectEdits, BadObjectsAreRefusedWhenSubmitted) {
  for (const auto& [object, cause] : std::vector<std::pair<ObjectSpec, std::string>>{
           {{}, "id is empty"},
           {{.id = std::string("a\0b", 3)}, "control character"},
           {{.id = "\xff"}, "not UTF-8"},
           {{.id = std::string(256, 'a')}, "limit is 255"},
           {{.id = "a", .position = {0, INFINITY, 0}}, "\"a\" is refused: its position"},
           {{.id = "a", .radius = -1}, "radius"},
           {{.id = "a", .dependencies = {""}}, "dependency is empty"},
           {{.id = "a", .transient = std::string(262145, 'a')}, "limit is 262144"}}) {
    const Request request = editor.client->Submit(Edit().PutObject({.id = "good"}).PutObject(object));
    EXPECT_EQ(request.code, VIC_ERROR_INVALID_ARGUMENT);
    EXPECT_THAT(request.message, HasSubstr(cause));
  }
  EXPECT_THAT(editor.client->Submit(Edit().ChangeObject({.id = "a"}, 1024)).message,
              HasSubstr("VIC_OBJECT_"));
  const vic_object untagged = {.size = sizeof(vic_object), .id = "a", .tag_count = 1};
  vic_edit* edit = vic_new_edit();
  vic_put_object(edit, &untagged);
  EXPECT_EQ(vic_submit_edit(editor.client->handle(), edit, nullptr), VIC_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(editor.client->MoveObject(ObjectId("a"), {NAN, 0, 0}).code, VIC_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(Stored("good").id, "");
}

TEST_F(ObjectEdits, AnEditLargerThanAMessageArrivesWhole) {
  std::vector<ObjectSpec> books = Row("book", 24);
  for (ObjectSpec& book : books) book.persistent = std::string(256 << 10, book.id.back());
  Put(books);
  Game game(world, {.settings = {.bytes_per_poll = 1 << 20, .object_bytes = 8 << 20}});
  const Viewer viewer = game.Place({}, {});
  for (const ObjectSpec& book : books) ASSERT_TRUE(game.Find(book.id).persistent() == book.persistent);
  std::map<int, int> loads_by_poll;
  for (const ObjectSpec& book : books) EXPECT_LE(++loads_by_poll[game.objects.PollOf("load " + book.id)], 3);
}

TEST_F(ObjectEdits, MovesAreCoalescedAndKeepTheirOrderWithEdits) {
  Put({{.id = "ball"}});
  Game game(world, {.overlay = "match"});
  Game watcher(world, {.overlay = "match"});
  const Viewer player = game.Place({}, {});
  const Viewer fan = watcher.Place({}, {});
  const uint64_t revision = game.Find("ball").revision;
  for (int step = 1; step <= 100000; ++step)
    game.client->MoveObject(ObjectId("ball"), {step / 1000.0, 0, 0}, {0, 0, 3, 0});
  game.client->MoveObject(ObjectId("no such thing"), {});
  game.Settle();
  watcher.Settle();
  for (const Game* client : {&game, &watcher}) {
    const Object ball = client->Find("ball");
    EXPECT_EQ(std::tuple(ball.position.x, ball.orientation.z, ball.revision),
              std::tuple(100.0, 1.0F, revision));
    EXPECT_LT(client->Count(VIC_EVENT_MOVE), 10000U);
    EXPECT_EQ(client->Count(VIC_EVENT_MOVE), client->client->stats().moves);
  }

  for (int round = 0; round < 20; ++round) {
    const std::string id = "spark" + std::to_string(round);
    game.client->MoveObject(ObjectId(id), {1, 0, 0});
    game.client->Submit(Edit().PutObject({.id = id, .position = {2, 0, 0}}));
    if (round % 2 == 0) game.client->MoveObject(ObjectId(id), {3, 0, 0});
  }
  game.Settle();
  for (int round = 0; round < 20; ++round)
    EXPECT_EQ(game.Find("spark" + std::to_string(round)).position.x, round % 2 == 0 ? 3 : 2);
}

TEST_F(ObjectEdits, AClientSettlesAfterItsMovesWithoutASyncAndHasThenPolledThem) {
  Put({{.id = "ball"}});
  Game game(world);
  const Viewer viewer = game.Place({}, {});
  for (int x = 1; x <= 3; ++x) {
    game.client->MoveObject(ObjectId("ball"), {1.0 * x, 0, 0});
    game.PollUntil([&] { return game.client->stats().settled != 0; });
    EXPECT_EQ(game.Find("ball").position.x, x);
  }
}

TEST_F(ObjectEdits, FarMovesWaitUnlessSomethingWantsThemSooner) {
  Put({{.id = "near"}, {.id = "far", .position = {100, 0, 0}}});
  Game game(world);
  Viewer viewer = game.Place({}, {});
  const auto move_both = [&](double y) {
    editor.client->MoveObject(ObjectId("far"), {100, y, 0});
    editor.client->MoveObject(ObjectId("near"), {0, y, 0});
    editor.Settle();
    game.PollUntil([&] { return game.Find("near").position.y == y; });
  };
  viewer.SetRule({.far_move_seconds = 3600, .far_radius = 50});
  game.Settle();
  for (int y = 1; y <= 20; ++y) move_both(y);
  EXPECT_LE(std::ranges::count(game.objects.Log(), "move far"), 1);
  viewer.Claim(ObjectId("far"));
  game.PollUntil([&] { return viewer.ready(); });
  move_both(21);
  game.PollUntil([&] { return game.Find("far").position.y == 21; });

  // The last one comes by itself.
  viewer.Release(ObjectId("far"));
  viewer.SetRule({.far_move_seconds = 0.2, .far_radius = 50});
  game.Settle();
  for (int y = 22; y <= 25; ++y) move_both(y);
  game.PollUntil([&] { return game.Find("far").position.y == 25; });
}

TEST_F(ObjectEdits, TransientBytesReachOtherClientsAndEndWithTheDaemon) {
  Put({{.id = "torch", .persistent = "oak"}});
  Game game(world);
  const Viewer viewer = game.Place({}, {});
  editor.Apply(Edit().ChangeObject({.id = "torch", .transient = "lit"}, VIC_OBJECT_TRANSIENT));
  game.Settle();
  EXPECT_EQ(game.Find("torch").transient(), "lit");
  world.StopDaemon();
  game.Settle();
  EXPECT_EQ(game.Find("torch").transient(), "");
  EXPECT_EQ(game.Find("torch").persistent(), "oak");
}

TEST_F(ObjectEdits, AFlushAndACloseMakeMovesOutliveAKill) {
  Put({{.id = "flushed"}, {.id = "closed"}});
  editor.client->MoveObject(ObjectId("flushed"), kAfar);
  EXPECT_EQ(editor.Await(editor.client->Flush()).result, VIC_OK);
  world.KillDaemon();
  EXPECT_EQ(Stored("flushed").position.x, kAfar.x);

  editor.client->MoveObject(ObjectId("closed"), kAfar);
  editor.client.reset();
  world.KillDaemon();
  EXPECT_EQ(Stored("closed").position.x, kAfar.x);
}

TEST_F(ObjectEdits, MovesThatAKilledDaemonLostAreMadeAgainUnlessOvertaken) {
  Put({{.id = "quiet"}, {.id = "edited"}, {.id = "overtaken"}});
  const auto move_and_kill = [&](const char* id) {
    editor.client->MoveObject(ObjectId(id), {7, 0, 0});
    editor.Settle();
    world.KillDaemon();
  };
  move_and_kill("quiet");
  editor.Settle();
  EXPECT_EQ(Stored("quiet").position.x, 7);

  move_and_kill("edited");
  editor.Apply(Edit().ChangeObject({.id = "edited", .type = "new"}, VIC_OBJECT_TYPE));
  EXPECT_EQ(Stored("edited").position.x, 7);

  move_and_kill("overtaken");
  Game(world, {.overlay = "base"}).Apply(Edit().PutObject({.id = "overtaken", .position = {8, 0, 0}}));
  EXPECT_EQ(editor.Await(editor.client->Flush()).result, VIC_OK);
  EXPECT_EQ(Stored("overtaken").position.x, 8);
}

TEST_F(ObjectEdits, MovesWaitForAFrozenDaemonUpToALimit) {
  const std::vector<ObjectSpec> herd = Row("cow", 9000);
  Put(herd);
  const auto pid = static_cast<pid_t>(world.DaemonPid());
  ASSERT_GT(pid, 0);
  kill(pid, SIGSTOP);
  size_t taken = 0;
  while (taken < herd.size() && editor.client->MoveObject(ObjectId(herd[taken].id), kAfar).ok()) ++taken;
  const std::string message = vic_last_error(editor.client->handle());
  kill(pid, SIGCONT);
  EXPECT_THAT(message, HasSubstr("Raise object_slots"));
  EXPECT_GE(taken, 4096U);
  editor.Settle();
  Game game(world, {.settings = {.object_slots = 9000}});
  const Viewer viewer = game.Place({}, kAfar);
  EXPECT_EQ(game.objects.resident().size(), taken);
}

TEST_F(ObjectEdits, ASaveHasEveryEarlierMoveAndLoadingSendsOnlyTheDifference) {
  Put({{.id = "hero"}, {.id = "orc"}, {.id = "tree"}});
  Game game(world);
  const Viewer viewer = game.Place({}, {});
  game.client->Submit(Edit().RemoveObject("orc").PutObject({.id = "loot"}));
  game.client->MoveObject(ObjectId("hero"), {10, 0, 0});
  game.client->CopyOverlay(nullptr, "save");
  game.client->MoveObject(ObjectId("hero"), {20, 0, 0});
  const std::string file = world.scratch() / "later";
  game.client->ExportOverlay(nullptr, file.c_str());
  EXPECT_EQ(game.Await(game.client->ListOverlays()).listed.at(0).edited_objects, 3U);
  game.Settle();
  const auto expect = [&](const Request& request, const std::vector<std::string>& log, double x) {
    game.Forget();
    EXPECT_EQ(game.Await(request).text, "");
    game.Settle();
    EXPECT_THAT(game.objects.Log({"load", "update", "move", "unload"}),
                testing::UnorderedElementsAreArray(log));
    EXPECT_EQ(game.Find("hero").position.x, x);
  };
  expect(game.client->SwitchOverlay("save"), {"move hero"}, 10);
  expect(game.client->SwitchOverlay(nullptr), {"move hero"}, 20);
  expect(game.client->DiscardOverlay(nullptr), {"move hero", "load orc", "unload loot"}, 0);
  expect(game.client->CopyOverlay("save", nullptr), {"move hero", "unload orc", "load loot"}, 10);
  expect(game.client->ImportOverlay(nullptr, file.c_str(), VIC_OVERLAY_FORCE), {"move hero"}, 20);
  EXPECT_EQ(game.objects.HeldBy(viewer.handle()), (Names{"hero", "loot", "tree"}));
}

TEST_F(ObjectEdits, MovesBeforeADiscardDoNotComeBackAfterAKill) {
  Put({{.id = "hero"}});
  Game game(world, {.overlay = "run"});
  game.client->MoveObject(ObjectId("hero"), kAfar);
  game.Await(game.client->DiscardOverlay(nullptr));
  world.KillDaemon();
  game.Await(game.client->Flush());
  EXPECT_EQ(Stored("hero", "run").position.x, 0);
}

TEST_F(ObjectEdits, ACommitReachesOtherClientsAndAConflictNamesTheObject) {
  Put({{.id = "gate", .type = "wood"}, {.id = "guard"}});
  Game designer(world, {.overlay = "draft"});
  Game player(world);
  const Viewer viewer = player.Place({}, {});
  designer.Apply(Edit().ChangeObject({.id = "gate", .type = "iron"}, VIC_OBJECT_TYPE));
  designer.client->MoveObject(ObjectId("guard"), {5, 0, 0});
  editor.Apply(Edit().ChangeObject({.id = "gate", .type = "stone"}, VIC_OBJECT_TYPE));
  const Game::Seen refused = designer.Await(designer.client->CommitOverlay(nullptr));
  EXPECT_EQ(refused.result, VIC_ERROR_CONFLICT);
  EXPECT_THAT(refused.text, HasSubstr("\"gate\""));
  player.Settle();
  EXPECT_STREQ(player.Find("gate").type, "stone");
  EXPECT_EQ(player.Find("guard").position.x, 0);

  EXPECT_EQ(designer.Await(designer.client->CommitOverlay(nullptr, VIC_OVERLAY_FORCE)).result, VIC_OK);
  player.Settle();
  EXPECT_STREQ(player.Find("gate").type, "iron");
  EXPECT_EQ(player.Find("guard").position.x, 5);
}

TEST_F(ObjectEdits, AnObjectPutOrMovedIntoAnUnloadedOrLoadingChunkIsThereExactlyOnce) {
  const Vec3 loading = {-3000, 0, 0};
  std::vector<ObjectSpec> crowd = Row("o", 2000);
  for (ObjectSpec& object : crowd) object.position = loading;
  Put(crowd);
  Put({{.id = "moved to unloaded"}, {.id = "moved to loading"}});
  world.StopDaemon();
  {
    Game game(world, {.overlay = "base"});
    Viewer viewer = game.Place({}, {});
    game.client->Submit(Edit().PutObject({.id = "put in unloaded", .position = kAfar}));
    game.client->MoveObject(ObjectId("moved to unloaded"), kAfar);
    game.Settle();
    viewer.MoveTo(loading);
    game.client->MoveObject(ObjectId("moved to loading"), loading);
    game.Apply(Edit().PutObject({.id = "put in loading", .position = loading}));
    EXPECT_EQ(game.objects.resident().size(), 2002U);
  }
  world.KillDaemon();
  Game visitor(world);
  Viewer viewer = visitor.Place({}, {});
  EXPECT_THAT(visitor.objects.resident(), IsEmpty());
  viewer.MoveTo(kAfar);
  visitor.Settle();
  EXPECT_EQ(visitor.objects.resident(), (Names{"moved to unloaded", "put in unloaded"}));
  viewer.MoveTo(loading);
  visitor.Settle();
  Names expected = NamesOf(crowd);
  expected.insert({"moved to loading", "put in loading"});
  EXPECT_EQ(visitor.objects.resident(), expected);
  EXPECT_EQ(visitor.Count(VIC_EVENT_LOAD), 2004U);
}

}  // namespace
}  // namespace vicinity::test
