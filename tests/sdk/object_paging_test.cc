// Objects leave the daemon's memory and come back.
#include "common/channel.h"
#include "common/launcher.h"
#include "tests/sdk/game.h"
#include "vicinity/v1/inspect.grpc.pb.h"

namespace vicinity::test {
namespace {

uint64_t ObjectsInMemory(const TestWorld& world) {
  grpc::ClientContext context;
  v1::GetStatusResponse status;
  EXPECT_TRUE(v1::Inspect::NewStub(OpenChannel(world.Address()))->GetStatus(&context, {}, &status).ok());
  return status.objects_in_memory();
}

TEST(ObjectPaging, ACrowdedChunkComesBackWholeUnderEveryPolicyWithItsMovesAndNoTransientBytes) {
  const TestWorld world;
  world.Address();
  world.StopDaemon();
  const Process daemon({Program("vicinityd"), "--world", world.path(), "--page-out", "1"});
  ASSERT_TRUE(Eventually([&] { return FindDaemon(world.path()).has_value(); }));
  Game game(world, {.overlay = "save"});
  Viewer viewer = game.Place({}, {});
  Edit crowd;
  for (int i = 0; i < 3000; ++i)
    crowd.PutObject({.id = std::to_string(i), .position = {5, 5, 5}, .persistent = "kept"});
  game.Apply(crowd);

  double x = 0;
  for (const Policy policy : {Policy::kSensor, Policy::kChunk, Policy::kAll}) {
    game.Apply(Edit().ChangeObject({.id = "7", .transient = "lost"}, VIC_OBJECT_TRANSIENT));
    game.client->MoveObject(ObjectId("8"), {++x, 0, 0});
    game.Settle();
    EXPECT_EQ(game.Find("7").transient(), "lost");
    EXPECT_GE(ObjectsInMemory(world), 3000U);
    viewer.SetRule({});
    viewer.MoveTo({9000, 0, 0});
    game.Settle();
    ASSERT_TRUE(Eventually([&] { return ObjectsInMemory(world) == 0; }));

    viewer.SetRule({.policy = policy});
    viewer.MoveTo({});
    game.PollUntil([&] { return viewer.ready(); });
    ASSERT_EQ(game.objects.resident().size(), 3000U);
    EXPECT_EQ(game.Find("7").persistent(), "kept");
    EXPECT_EQ(game.Find("7").transient(), "");
    EXPECT_EQ(game.Find("8").position.x, x);
  }
}

}  // namespace
}  // namespace vicinity::test
