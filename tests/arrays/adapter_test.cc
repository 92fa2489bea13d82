// The adapter, between a real daemon and the arrays.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/test_world.h"
#include "vicinity/object_arrays.hpp"

namespace vicinity::test {
namespace {

using arrays::Streamed;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

struct Label {
  std::string id;
  std::string text;
  std::vector<std::string>* farewells = nullptr;

  void OnChange(const Object& object) {
    id = object.id;
    text = object.persistent();
  }
  void OnHide(const Object& object) const {
    if (farewells != nullptr) farewells->emplace_back(object.id);
  }
};

struct Place {
  double x = 0;
  int anger = 0;  // The game's own.

  void OnMove(const Object& object) { x = object.position.x; }
};

struct Legs {
  int count = 4;
};

using Statue = arrays::Combined<Streamed, Label, Place>;
using Wolf = arrays::Combined<Streamed, Label, Place, Legs>;
using Scene = arrays::TypedArrays<Statue, Wolf>;

class Adapter : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_TRUE(world.Import(GridOf(1, 1)).ok());
    client = Client::Connect({.world = world.path()});
    ASSERT_NE(client, nullptr);
    viewer = client->AddViewer();
    viewer.MoveTo({});
    adapter.Bind<Statue>("statue").Bind<Statue>("pillar").Bind<Wolf>("wolf");
  }

  void Settle() {
    ASSERT_TRUE(Eventually([&] {
      client->Wait(std::chrono::milliseconds(10));
      for (const Event& event : client->Poll()) {
        EXPECT_EQ(event.result, VIC_OK) << event.message;
        adapter.Apply(event);
      }
      return client->stats().settled != 0;
    }));
  }
  void Submit(Edit& edit) {
    ASSERT_TRUE(client->Submit(edit).ok());
    Settle();
  }
  void Put(const ObjectSpec& object) { Submit(Edit().PutObject(object)); }

  arrays::Handle Find(const char* id) const {
    return adapter.Find(client->FindObject(ObjectId(id)).value_or(vic_item{}));
  }
  template <typename T>
  std::vector<std::string> Ids() const {
    std::vector<std::string> ids;
    for (const T& object : scene.array<T>()) ids.push_back(object.id);
    return ids;
  }

  TestWorld world;
  std::unique_ptr<Client> client;
  Viewer viewer;
  Scene scene;
  arrays::ObjectAdapter<Scene> adapter{scene};
};

TEST_F(Adapter, PutsEachBoundTypeInItsArrayWhileItIsNear) {
  Submit(Edit()
             .PutObject({.id = "king", .type = "statue", .position = {5, 0, 0}, .persistent = "bronze"})
             .PutObject({.id = "left", .type = "pillar"})
             .PutObject({.id = "grey", .type = "wolf"})
             .PutObject({.id = "far", .type = "wolf", .position = {1000, 0, 0}})
             .PutObject({.id = "unbound", .type = "cloud"})
             .PutObject({.id = "untyped"}));
  EXPECT_THAT(Ids<Statue>(), UnorderedElementsAre("king", "left"));
  EXPECT_THAT(Ids<Wolf>(), ElementsAre("grey"));
  EXPECT_FALSE(Find("unbound"));
  Statue* king = scene.find<Statue>(Find("king"));
  ASSERT_NE(king, nullptr);
  EXPECT_EQ(king->x, 5);
  EXPECT_EQ(king->text, "bronze");
  EXPECT_STREQ(client->Object(king->item).id, "king");

  std::vector<std::string> farewells;
  king->farewells = &farewells;
  const vic_item stale = king->item;
  viewer.MoveTo({1000, 0, 0});
  Settle();
  EXPECT_THAT(Ids<Statue>(), IsEmpty());
  EXPECT_THAT(Ids<Wolf>(), ElementsAre("far"));
  EXPECT_THAT(farewells, ElementsAre("king"));
  EXPECT_FALSE(adapter.Find(stale));
}

TEST_F(Adapter, FollowsMovesUpdatesAndRemovalsAndKeepsTheGamesOwnState) {
  Put({.id = "grey", .type = "wolf"});
  Wolf* wolf = scene.find<Wolf>(Find("grey"));
  ASSERT_NE(wolf, nullptr);
  wolf->anger = 3;
  ASSERT_TRUE(client->MoveObject(wolf->key, {7, 0, 0}).ok());
  Settle();
  EXPECT_EQ(wolf->x, 7);
  Put({.id = "grey", .type = "wolf", .position = {9, 0, 0}, .persistent = "fed"});
  EXPECT_EQ(std::tuple(wolf->x, wolf->text, wolf->anger), std::tuple(9, "fed", 3));
  Submit(Edit().RemoveObject("grey"));
  EXPECT_TRUE(scene.empty());
}

TEST_F(Adapter, ConvertsAnObjectWhoseTypeChanges) {
  Put({.id = "grey", .type = "cloud"});
  Put({.id = "grey", .type = "statue"});
  const arrays::Handle handle = Find("grey");
  ASSERT_TRUE(scene.visit(handle, [](Statue& statue) { statue.anger = 3; }));
  Put({.id = "grey", .type = "wolf", .persistent = "awake"});
  const Wolf* wolf = scene.find<Wolf>(handle);
  ASSERT_NE(wolf, nullptr);
  EXPECT_EQ(std::tuple(wolf->text, wolf->anger, wolf->count), std::tuple("awake", 3, 4));
  EXPECT_EQ(scene.size(), 1);
  Put({.id = "grey", .type = "cloud"});
  EXPECT_TRUE(scene.empty());
}

TEST_F(Adapter, RespectsWhatTheGameRemovesConvertsAndAdds) {
  Submit(Edit().PutObject({.id = "dead", .type = "wolf"}).PutObject({.id = "frozen", .type = "wolf"}));
  ASSERT_TRUE(scene.remove(Find("dead")));
  ASSERT_NE(scene.convert<Statue>(Find("frozen")), nullptr);
  scene.add(Wolf({}, {.id = "imagined"}, {}, {}));
  Put({.id = "dead", .type = "wolf", .persistent = "new"});
  Put({.id = "frozen", .type = "wolf", .persistent = "new"});
  EXPECT_THAT(Ids<Wolf>(), ElementsAre("imagined"));
  ASSERT_THAT(Ids<Statue>(), ElementsAre("frozen"));
  EXPECT_EQ(scene.array<Statue>()[0].text, "new");

  viewer.MoveTo({1000, 0, 0});
  Settle();
  EXPECT_EQ(scene.size(), 1);
  viewer.MoveTo({});
  Settle();
  EXPECT_THAT(Ids<Wolf>(), UnorderedElementsAre("imagined", "dead", "frozen"));
}

TEST_F(Adapter, AddsADependencyBeforeItsDependent) {
  Submit(Edit()
             .PutObject({.id = "cub", .type = "wolf", .dependencies = {"mother"}})
             .PutObject({.id = "mother", .type = "wolf", .position = {5000, 0, 0}}));
  EXPECT_THAT(Ids<Wolf>(), ElementsAre("mother", "cub"));
}

}  // namespace
}  // namespace vicinity::test
