// Felling and planting, and instances on ground that changes.
#include <random>

#include "tests/sdk/forest_game.h"

namespace vicinity::test {
namespace {

using testing::HasSubstr;

constexpr double kRange = 150;

vic_instance At(uint64_t id, float x, float y, float z) { return {id, {x, y, z}, 1, {}}; }

class InstanceEdits : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_TRUE(world.Import(GridOf(4, 4, 64), Hills).ok());
    forest.AddModel("pine", {20, 50, kRange}, 2);
    forest.AddModel("rock", {40, kRange});
    forest.AddScatter("wood", {"pine"}, 256, 0.03);
    ASSERT_TRUE(forest.Import(world).ok());
    planted = ReadPlanted(world);
    ASSERT_GT(planted.size(), 1000U);
    std::tie(tree, tree_at) = Nearest(middle);
  }

  std::pair<uint64_t, Vec3> Nearest(const glm::dvec3& point) const {
    const auto found = std::ranges::min_element(planted, {}, [&](const auto& each) {
      return std::hypot(each.second.position.x - point.x, each.second.position.z - point.z);
    });
    return {found->first, ToVec3(found->second.position)};
  }

  TestWorld world;
  Forest forest;
  PlantedById planted;
  const glm::dvec3 middle{130, 22, 130};
  uint64_t tree = 0;
  Vec3 tree_at{};
};

TEST_F(InstanceEdits, AFelledTreeStaysFelledInItsOverlayAtEveryLod) {
  ForestGame game(world, middle, {.overlay = "save"});
  ForestGame other(world, middle);
  game.Forget();
  ASSERT_EQ(game.Apply(Edit().RemoveInstance(tree, {tree_at.x + 0.5, 0, tree_at.z})), "");
  PlantedById rest = planted;
  rest.erase(tree);
  game.ExpectShown(rest, kRange);
  EXPECT_EQ(game.Count(VIC_EVENT_LOAD) + game.Count(VIC_EVENT_HIDE), 0U);
  EXPECT_LE(game.Count(VIC_EVENT_UPDATE), 4U);
  other.Settle();
  other.ExpectShown(planted, kRange);
  game.MoveTo(middle + glm::dvec3(110, 0, 0));
  game.Settle();
  game.ExpectShown(rest, kRange);

  // Through a crash, a moved corner, a higher density and other ground.
  world.KillDaemon();
  v1::Placement& wood = *forest.population.mutable_placements(0);
  wood.mutable_plot()->mutable_rings(0)->set_points(0, 40);
  wood.mutable_scatter()->set_density(0.05);
  ASSERT_TRUE(forest.Import(world).ok());
  ASSERT_TRUE(world.Import(GridOf(8, 8, 32), Ramp).ok());
  game.Settle();
  EXPECT_TRUE(ReadPlanted(world).contains(tree));
  EXPECT_FALSE(ReadPlanted(world, "save").contains(tree));
  game.ExpectShown(ReadPlanted(world, "save"), kRange);

  ASSERT_EQ(game.Apply(Edit().RestoreInstance(tree)), "");
  EXPECT_TRUE(game.shown.contains(tree));
  EXPECT_THAT(game.errors, testing::IsEmpty());
}

TEST_F(InstanceEdits, InstancesStandOnTheSurfaceThatQueriesGiveAndFollowEdits) {
  ForestGame game(world, middle, {.overlay = "dig"});
  ASSERT_EQ(game.Apply(Edit().PutInstances("rock", {}, std::array{At(1, 126.3F, 0.5, 127.6F)},
                                           VIC_INSTANCES_ON_GROUND)),
            "");
  // Over the corner of four regions: steep, uneven, and with holes.
  std::vector<float> heights(40 * 40);
  for (size_t i = 0; i < heights.size(); ++i) heights[i] = i % 17 == 3 ? NAN : static_cast<float>(i * i % 11);
  ASSERT_EQ(game.Apply(Edit().WriteHeights({110, 110}, 40, heights)), "");
  size_t holes = 0;
  for (const auto& [id, instance] : planted) {
    const Ground ground = game.client->GroundAt(instance.position.x, instance.position.z);
    ASSERT_EQ(ground.level, 0);
    ASSERT_EQ(game.shown.contains(id), ground.found());
    holes += ground.found() ? 0 : 1;
    ASSERT_TRUE(!ground.found() || std::abs(game.shown[id].position.y - ground.height) < 1e-4);
  }
  EXPECT_GT(holes, 2U);
  EXPECT_NEAR(game.shown[1].position.y, game.client->GroundAt(126.3F, 127.6F).height + 0.5, 1e-4);

  ASSERT_EQ(game.Apply(Edit().RemoveRegion(0, 0)), "");
  for (const auto& [id, instance] : game.shown)
    ASSERT_FALSE(instance.position.x < 64 && instance.position.z < 64);
  ASSERT_EQ(game.Await(game.client->DiscardOverlay(nullptr)), "");
  game.ExpectShown(planted, kRange);
  EXPECT_THAT(game.errors, testing::IsEmpty());
}

TEST_F(InstanceEdits, AnUpdateOfALargeBatchSendsOnlyThePartsThatDiffer) {
  Forest dense;
  dense.AddModel("pine", {kRange}, 0).mutable_lods(0)->set_min_extent(256);
  dense.AddScatter("wood", {"pine"}, 256, 0.2);
  ASSERT_TRUE(dense.Import(world).ok());
  ForestGame game(world, middle, {.overlay = "dig"});
  ASSERT_EQ(game.Batches().size(), 1U);
  const uint64_t whole = game.Batches()[0].data_size;
  const uint64_t received = game.client->stats().received_bytes;
  Edit dig = Square({100, 100}, 6, 3);
  ASSERT_EQ(game.Apply(dig), "");
  EXPECT_LT(game.client->stats().received_bytes - received, whole / 3);
  const ForestGame fresh(world, middle, {.overlay = "dig"});
  EXPECT_TRUE(std::ranges::equal(game.Batches()[0].data(), fresh.Batches()[0].data()));
}

TEST_F(InstanceEdits, TreesFollowABrushThatNeverPauses) {
  ForestGame game(world, middle);
  game.range = kRange;
  const Sample corner = {static_cast<int64_t>(tree_at.x) - 2, static_cast<int64_t>(tree_at.z) - 2};
  float height = 100;
  game.PollUntil([&] {
    if (game.client->stats().pending_requests < 3) game.client->Submit(Square(corner, 6, ++height));
    return game.shown[tree].position.y > 120;
  });
  game.PollUntil([&] { return game.client->stats().pending_requests == 0; });
  game.Settle();
  EXPECT_NEAR(game.shown[tree].position.y, height, 1e-3);
  EXPECT_THAT(game.errors, testing::IsEmpty());
}

TEST_F(InstanceEdits, ABadChangeIsNamedAndUndoesTheWholeEdit) {
  ForestGame game(world, middle, {.overlay = "save"});
  const auto after_felling = [&](const std::function<void(Edit&)>& more) {
    Edit edit;
    more(edit.RemoveInstance(tree, tree_at));
    return game.Apply(edit);
  };
  const auto put = [&](const char* model, const vic_instance& instance) {
    return after_felling([&](Edit& edit) { edit.PutInstances(model, {}, {&instance, 1}); });
  };
  EXPECT_THAT(put("elm", At(1, 0, 0, 0)), HasSubstr("There is no model \"elm\""));
  EXPECT_THAT(put("pine", At(tree, 0, 0, 0)), HasSubstr("for scattered instances"));
  EXPECT_THAT(put("pine", At(1, NAN, 0, 0)), HasSubstr("not finite"));
  EXPECT_THAT(put("pine", {1, {}, 0, {}}), HasSubstr("its scale"));
  EXPECT_THAT(after_felling([&](Edit& edit) { edit.RemoveInstance(tree, tree_at); }),
              HasSubstr("removed already"));
  EXPECT_THAT(after_felling([&](Edit& edit) { edit.RemoveInstance(7); }),
              HasSubstr("There is no instance 0000000000000007"));
  for (const double x : {tree_at.x + 5, 1e300, double{NAN}})
    EXPECT_THAT(game.Apply(Edit().RemoveInstance(tree, {x, 0, tree_at.z})), HasSubstr("within a metre"));
  EXPECT_EQ(ReadPlanted(world, "save"), planted);
}

// The model is two maps of edits, one over the other.
TEST_F(InstanceEdits, RandomEditsCommitsAndCopiesMatchAModel) {
  using Layer = std::map<uint64_t, std::optional<Planted>>;
  Layer base;
  Layer own;
  const auto seen = [&](bool with_own) {
    PlantedById all = planted;
    for (const Layer& layer : {base, with_own ? own : Layer()}) {
      for (const auto& [id, edit] : layer) edit ? void(all[id] = *edit) : void(all.erase(id));
    }
    return all;
  };
  ForestGame game(world, middle, {.overlay = "save"});
  ForestGame builder(world, middle, {.overlay = "base"});
  std::mt19937 random(11);
  const std::string file = world.scratch() / "save.overlay";
  for (int round = 0; round < 120 && !HasFailure(); ++round) {
    SCOPED_TRACE(round);
    const bool in_base = random() % 4 == 0;
    Layer& layer = in_base ? base : own;
    ForestGame& editor = in_base ? builder : game;
    // Each side keeps to its own scattered ones, so that what a restored one comes back to is plain.
    const auto scattered = std::next(planted.begin(), static_cast<int64_t>(random() % 3 + (in_base ? 3 : 0)));
    const uint64_t id = random() % 5;
    const bool there = seen(!in_base).contains(id);
    switch (random() % 8) {
      case 0:
        ASSERT_EQ(editor.Apply(Edit().RemoveInstance(id)).empty(), there);
        if (there && (in_base || seen(false).contains(id))) {
          layer[id].reset();
        } else if (there) {
          layer.erase(id);
        }
        break;
      case 1:
        ASSERT_EQ(
            editor.Apply(Edit().RemoveInstance(scattered->first, ToVec3(scattered->second.position))).empty(),
            seen(!in_base).contains(scattered->first));
        layer[scattered->first].reset();
        break;
      case 2:
        ASSERT_EQ(editor.Apply(Edit().RestoreInstance(scattered->first)), "");
        layer[scattered->first] = scattered->second;
        break;
      case 3:
        ASSERT_EQ(game.Await(game.client->CommitOverlay(nullptr)), "");
        for (const auto& [each, edit] : std::exchange(own, {})) base[each] = edit;
        break;
      case 4:
        ASSERT_EQ(game.Await(game.client->ExportOverlay(nullptr, file.c_str())), "");
        ASSERT_EQ(game.Await(game.client->ImportOverlay("copy", file.c_str(), VIC_OVERLAY_FORCE)), "");
        ASSERT_EQ(game.Await(game.client->CopyOverlay("copy", nullptr, VIC_OVERLAY_FORCE)), "");
        break;
      default: {
        const auto x = static_cast<float>(random() % 400) - 70;
        const auto z = static_cast<float>(random() % 400) - 70;
        const char* model = random() % 2 == 0 ? "pine" : "rock";
        ASSERT_EQ(editor.Apply(Edit().PutInstances(model, {0, 20, 0}, std::array{At(id, x, 1, z)})), "");
        layer[id] = Planted{model, {x, 21, z}};
      }
    }
    if (round % 40 == 39) world.KillDaemon();
    game.Settle();
    builder.Settle();
    game.ExpectShown(seen(true), kRange);
    builder.ExpectShown(seen(false), kRange);
  }
  EXPECT_EQ(ReadPlanted(world, "save"), seen(true));
  EXPECT_EQ(forest.Import(world).value().summary().instances(), seen(false).size());
  EXPECT_THAT(game.errors, testing::IsEmpty());
}

}  // namespace

}  // namespace vicinity::test
