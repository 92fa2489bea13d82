#include "absl/strings/str_cat.h"
#include "tests/inspect/live_probe.h"
#include "tests/support/forest.h"
#include "tests/support/level.h"
#include "vicinity/vicinity.hpp"

namespace vicinity::test {
namespace {

using testing::ElementsAre;

// 16 x 16 regions of 32 m.
class Why : public CliTest {
 protected:
  void SetUp() override {
    ASSERT_TRUE(world_.Import(GridOf(16, 16), [](int64_t, int64_t) { return 0; }).ok());
  }

  void ExpectOut(const std::string& kind, const std::string& id, const std::string& cause,
                 const std::string& words) const {
    const Json why = Run({"why", kind, id});
    EXPECT_EQ(why["resident"], false) << why;
    EXPECT_EQ(why["clients"][0]["cause"], cause) << why;
    EXPECT_THAT(why["explanation"].get<std::string>(), HasSubstr(words));
  }
};

TEST_F(Why, AgreesWithTheProbeOnEveryRegionOfARow) {
  LiveProbe probe(world_, "set distance 2; set levels 1; at 240 0 240; settle; at 272 0 240");
  for (int x = 3; x <= 12; ++x) {
    const std::string id = absl::StrCat("0/", x, "/7");
    const Json why = Run({"why", "region", id});
    EXPECT_EQ(why["resident"], probe.resident.contains("region " + id)) << id;
    EXPECT_EQ(why["clients"][0]["state"], x == 5              ? "retained"
                                          : x >= 6 && x <= 10 ? "resident"
                                                              : "unclaimed")
        << id;
  }
  EXPECT_EQ(
      Run({"why", "region", "0/8/7"})["claims"],
      Json::parse(R"([{"client": "probe", "viewer": "main", "reason": "it is within the required radius",
                             "chain": ["region 0/8/7"]}])"));
  EXPECT_EQ(
      world_.Cli({"why", "region", "0/14/7"}).out,
      "Region 0/14/7 is not resident in client \"probe\", because it is 6 regions from viewer \"main\", "
      "which loads level 0 to a distance of 2.\n");
  ExpectOut("region", "1/4/3", "settings", "has levels set to 1");
  ExpectOut("region", "0/-3/7", "absent", "the world has no such item");
  ExpectOut("region", "99/0/0", "absent", "the world has no such item");
  probe.Do("set streaming paused");
  ExpectOut("region", "0/14/7", "paused", "paused streaming");
  EXPECT_THAT(world_.Cli({"why", "region", "0/8/7"}).out, HasSubstr("before streaming was paused"));
  probe.Do("set streaming on; leave");
  ExpectOut("region", "0/8/7", "no_viewer", "no viewer");
}

TEST_F(Why, NamesTheFullPoolAndThePlaceInTheQueue) {
  {
    const LiveProbe probe(world_, "set distance 3; set levels 1; set slots 9; at 240 0 240");
    ExpectOut("region", "0/10/10", "budget", "pool's 9 slots are taken");
    EXPECT_EQ(Run({"why", "region", "0/10/10"})["claims"].size(), 1U);
  }
  // A game that has stopped polling.
  const auto client =
      Client::Connect({.world = world_.path(), .name = "stuck", .settings = {.loads_per_poll = 1}});
  Viewer viewer = client->AddViewer({.distance = 6, .levels = 1});
  viewer.MoveTo({240, 0, 240});
  const auto explanation = [&](const std::string& id) {
    return Run({"why", "region", id})["explanation"].get<std::string>();
  };
  ASSERT_TRUE(Eventually(
      [&] { return explanation("0/13/13").ends_with("in the queue, which waits for the game to poll."); }));
  const auto place = [&](const std::string& id) {
    const std::string text = explanation(id);
    return std::stoi(text.substr(text.find("number ") + 7));
  };
  EXPECT_LT(place("0/12/7"), place("0/13/13"));
  EXPECT_LE(place("0/13/13"), 13 * 13);
}

TEST_F(Why, FollowsDependenciesAndMeasuresObjects) {
  LiveProbe probe(world_,
                  "set radius 50; at 0 0 0; put bolt 400 0 0; put wheel 300 0 0 bolt; put cart 10 0 0 wheel; "
                  "put rock 0 80 60");
  const Json bolt = Run({"why", "object", "bolt"});
  EXPECT_THAT(bolt["claims"][0]["chain"],
              ElementsAre("object \"cart\"", "object \"wheel\"", "object \"bolt\""));
  EXPECT_EQ(
      bolt["explanation"],
      "Object \"bolt\" is resident in client \"probe\", because viewer \"main\" holds object \"cart\", which "
      "needs object \"wheel\", which needs it.");
  ExpectOut("object", "rock", "distance", "it is 50 m outside the 50 m radius of viewer \"main\"");
  probe.Do("set dimensions 2");
  ExpectOut("object", "rock", "distance", "it is 10 m outside");
  probe.Do("set tags tree");
  ExpectOut("object", "cart", "tags", "with its tags");
  ExpectOut("object", "ghost", "absent", "no such item");
  probe.Do("claim rock");
  EXPECT_EQ(Run({"why", "object", "rock"})["claims"][0]["reason"], "the game has claimed it");
  probe.Do("release rock; set object-slots 2; claim cart");
  ExpectOut("object", "cart", "error", "can never fit");
}

TEST_F(Why, NamesTheClosedParent) {
  Level level = Town();
  level.AddArea("ruin", {400, 0, 400}, 30).set_error("ruin.glb is missing");
  ASSERT_TRUE(level.Import(world_).ok());
  LiveProbe probe(world_, "at 0 0 130");
  ExpectOut("area", "town", "distance", "viewer \"main\" is 30 m outside its open extent");
  ExpectOut("area", "cellar", "closed_parent",
            "area \"town\" around it is closed: viewer \"main\" is 30 m outside");
  probe.Do("at 50 0 0; close house");
  EXPECT_EQ(Run({"why", "area", "town"})["resident"], true);
  ExpectOut("area", "house", "closed", "the game has closed it");
  ExpectOut("object", "cellar/barrel", "closed_parent",
            "area \"house\" around it is closed: the game has closed it");
  ExpectOut("area", "ruin", "error", "ruin.glb is missing");
  probe.Do("at 400 0 400");
  ExpectOut("area", "ruin", "error", "ruin.glb is missing");
}

TEST_F(Why, ExplainsEveryKindAndLoadsNothing) {
  Forest forest;
  forest.AddModel("pine", {20, 60});
  forest.AddScatter("wood", {"pine"}, 64, 0.05);
  ASSERT_TRUE(forest.Import(world_).ok());
  ASSERT_TRUE(Town().Import(world_).ok());
  LiveProbe probe(world_, "set distance 1; at 20 0 20");
  std::map<std::string, std::string> one_of_each;
  for (const std::string& item : probe.resident)
    one_of_each.insert(absl::StrSplit(item, absl::MaxSplits(' ', 1)));
  ASSERT_EQ(one_of_each.size(), 5U);
  for (const auto& [kind, id] : one_of_each) {
    const Json why = Run({"why", kind, id});
    EXPECT_EQ(why["resident"], true) << why;
    EXPECT_FALSE(why["claims"].empty()) << why;
  }

  EXPECT_THAT(world_.Cli({"why", "batch", "pine@21,22"}).out,
              HasSubstr("The LOD 0 batch of \"pine\" at x 21, z 22 is resident"));
  ExpectOut("batch", "pine@-900,0", "distance", "its LOD is drawn to 60 m");
  ExpectOut("batch", "wood", "absent", "MODEL@X,Z");
  ExpectFailure({"why", "batch", "elm@1,2"}, 2, "no model \"elm\"");

  probe.Do("at 500 0 500");
  const auto work = [&] {
    return std::vector{
        world_.Metric("vicinity_sent_bytes_total"), world_.Metric("vicinity_batches_baked_total"),
        world_.Metric("vicinity_cache_misses_total"), world_.Metric("vicinity_objects_in_memory")};
  };
  const std::vector<double> before = work();
  ExpectOut("batch", one_of_each["batch"], "distance", "its LOD is drawn to");
  ExpectOut("object", "house/chair", "closed_parent", "area \"town\"");
  ExpectOut("asset", std::string(32, '7'), "absent", "no such item");
  EXPECT_EQ(Run({"why", "asset", one_of_each["asset"]})["resident"],
            probe.resident.contains("asset " + one_of_each["asset"]));
  for (const char* kind : {"region", "area", "object", "batch"}) Run({"top", "--kind", kind});
  EXPECT_EQ(work(), before);
  EXPECT_EQ(probe.Do(""), 0U);
}

TEST_F(Why, AnswersForEachClientOrForNone) {
  EXPECT_EQ(Run({"why", "region", "0/0/0"}), Json::parse(R"({"resident": false, "claims": [], "clients": [],
      "explanation": "Region 0/0/0 is not resident, because no client is connected."})"));
  const LiveProbe far(world_, "set levels 1; at 500 0 500");
  const LiveProbe near(world_, "viewer scout; at 0 0 0");
  const Json why = Run({"why", "region", "0/0/0"});
  EXPECT_EQ(why["resident"], true);
  EXPECT_THAT(why["explanation"].get<std::string>(),
              HasSubstr("(" + why["clients"][1]["id"].dump() + ") for viewer \"scout\""));
  EXPECT_EQ(Run({"why", "region", "0/0/0", "--client", why["clients"][0]["id"].dump()})["resident"], false);
  ExpectFailure({"why", "region", "0/0/0", "--client", "probe"}, 1, "any of 2 clients");
  ExpectFailure({"why", "region", "0/0/0", "--client", "nobody"}, 1, "no client \"nobody\"");
  ExpectFailure({"why", "tree", "1"}, 2, "not \"tree\"");
  ExpectFailure({"why", "region", "0/1"}, 2, "LEVEL/X/Z");
  ExpectFailure({"why", "asset", "pine"}, 2, "32 hexadecimal digits");
  ExpectFailure({"why", "object", "\xFF"}, 2, "UTF-8");
}

}  // namespace
}  // namespace vicinity::test
