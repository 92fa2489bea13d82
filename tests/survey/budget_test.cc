// What `budget` predicts, against what real clients hold.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <glm/geometric.hpp>
#include <random>
#include <set>
#include <vicinity/vicinity.hpp>

#include "tests/support/level.h"
#include "tests/survey/survey_test.h"

namespace vicinity::test {
namespace {

constexpr std::array kKinds = {"region", "area", "object", "batch", "asset"};

const Json& Fresh(const Json& budget, const char* kind, const char* figure = "slots") {
  return budget.at("kinds").at(kind).at(figure).at("on_arrival");
}

const Json& Most(const Json& budget, const char* kind, const char* figure = "slots") {
  return budget.at("kinds").at(kind).at(figure).at("with_hysteresis");
}

double Gap(const Json& peak, const glm::dvec3& position) { return glm::distance(PositionOf(peak), position); }

class BudgetTest : public SurveyTest {
 protected:
  // Takes a new viewer with these settings to each worst place.
  void ExpectProbeAgrees(const Json& budget, const std::vector<std::string>& settings) const {
    std::vector<Json> peaks = {budget.at("memory").at("on_arrival")};
    for (const char* kind : kKinds) {
      for (const char* figure : {"slots", "bytes"}) {
        const Json& peak = peaks.emplace_back(Fresh(budget, kind, figure));
        EXPECT_EQ(peak.at("held").at(kind).at(figure), peak.at("amount"));
      }
    }
    LiveProbe probe(world_);
    probe.Do(settings);
    std::set<std::string> visited;
    for (const Json& peak : peaks) {
      if (peak.at("amount") == 0 || !visited.insert(At(PositionOf(peak))).second) continue;
      SCOPED_TRACE(At(PositionOf(peak)));
      EXPECT_FALSE(probe.Do({At(PositionOf(peak)), "settle"}).at("over_budget"));
      const Json& held = peak.at("held");
      EXPECT_EQ(HeldByClient(), held);
      // That was the daemon's count of the probe's pools, and this is the SDK's own.
      const Json stats = probe.Do({"stats"});
      for (const std::string kind : kKinds)
        EXPECT_EQ(stats.at("resident_" + kind + (kind == "batch" ? "es" : "s")), held.at(kind).at("slots"));
      probe.Do({"leave", "settle"});
    }
    EXPECT_GE(visited.size(), 4);
  }
};

TEST_F(BudgetTest, FindsTheWorstPlaceOfEachKindAndAProbeHoldsJustThatThere) {
  BuildWorld();
  const Json budget = Run({"budget", "--distance", "1"});
  EXPECT_FALSE(budget.at("cut_short"));
  EXPECT_EQ(budget.at("step"), 32);

  // 3 x 3 at the levels of 16, 8 and 4 regions a side, and all of the last two.
  EXPECT_EQ(Fresh(budget, "region").at("amount"), 3 * 9 + 4 + 1);
  EXPECT_EQ(Fresh(budget, "region", "bytes").at("amount"), 32 * kRegionBytes);
  EXPECT_EQ(Most(budget, "region").at("amount"), 2 * 25 + 16 + 4 + 1);
  EXPECT_EQ(Fresh(budget, "area").at("amount"), 3);
  EXPECT_EQ(Fresh(budget, "area").at("area"), "cellar");
  EXPECT_LE(Gap(Fresh(budget, "area"), kCellar), 3);
  EXPECT_EQ(Fresh(budget, "object").at("amount"), 300);
  EXPECT_LE(Gap(Fresh(budget, "object"), kRing), 8.1);
  EXPECT_GT(Fresh(budget, "object", "bytes").at("amount"), 40 * 4000);
  EXPECT_LE(Gap(Fresh(budget, "object", "bytes"), kBalloon), 128);
  for (const char* figure : {"slots", "bytes"}) EXPECT_LE(Gap(Fresh(budget, "batch", figure), kForest), 200);
  // The meshes share a material and a texture.
  EXPECT_EQ(Fresh(budget, "asset").at("amount"), 12 + 2);
  EXPECT_LE(Gap(Fresh(budget, "asset"), kMuseum), 10);
  EXPECT_EQ(Fresh(budget, "asset", "bytes").at("amount"), kVaultBytes);
  EXPECT_EQ(budget.at("memory").at("on_arrival").at("area"), "vault");

  ExpectProbeAgrees(budget, {"set distance 1"});
}

TEST_F(BudgetTest, AgreesWithAProbeUnderOtherSettings) {
  BuildWorld();
  const Json budget = Budget({"--distance",     "2", "--shape",        "circle", "--levels",    "1",
                              "--hysteresis",   "2", "--interest",     "chunk",  "--radius",    "40",
                              "--dimensions",   "2", "--without-tags", "heap",   "--lod-scale", "2.5",
                              "--lod-interval", "3", "--step",         "256"});
  EXPECT_EQ(Fresh(budget, "region").at("amount"), 13);
  EXPECT_EQ(Most(budget, "region").at("amount"), 49);
  EXPECT_LT(Fresh(budget, "object").at("amount"), 200);
  ExpectProbeAgrees(budget, {"set distance 2", "set shape circle", "set levels 1", "set hysteresis 2",
                             "set interest chunk", "set radius 40", "set dimensions 2",
                             "set without-tags heap", "set lod-scale 2.5", "set lod-interval 3"});
}

TEST_F(BudgetTest, CountsOnlyTheLayersAssetsAndPartThatTheGameTakes) {
  BuildWorld();
  const Json server = Budget({"--layers", "height", "--asset-tags", "sound", "--interest", "all"});
  EXPECT_EQ(Fresh(server, "region", "bytes").at("amount"), 32 * kRegionBytes / 2);
  EXPECT_EQ(Most(server, "batch").at("amount"), 0);
  EXPECT_EQ(Most(server, "batch").at("position"), nullptr);
  EXPECT_EQ(Most(server, "asset").at("amount"), 1);
  EXPECT_EQ(Fresh(server, "object").at("amount"), 300 + 200 + 40 + 12);

  const Json corner = Budget({"--bounds", "0,1024,800,2048", "--asset-tags", "-"});
  EXPECT_EQ(Fresh(corner, "object").at("amount"), 200);
  EXPECT_EQ(Most(corner, "area").at("amount"), 0);
  EXPECT_EQ(Most(corner, "asset").at("amount"), 0);
  EXPECT_EQ(Most(Budget({"--ignore-areas", "--lod-scale", "0"}), "area").at("amount"), 0);
}

TEST_F(BudgetTest, HysteresisCoversWhatAViewerBringsFromNextDoor) {
  // Neither pair is in reach at once, but each is in the other's band.
  Level level;
  level.AddArea("west", {0, 0, 0}, 100);
  level.AddArea("east", {210, 0, 0}, 100);
  ASSERT_TRUE(level.Import(world_).ok());
  AddObjects("west", std::vector(30, glm::dvec3(0, 0, 900)));
  AddObjects("east", std::vector(20, glm::dvec3(270, 0, 900)));
  const Json budget = Run({"budget"});
  EXPECT_EQ(Fresh(budget, "area").at("amount"), 1);
  EXPECT_EQ(Most(budget, "area").at("amount"), 2);
  EXPECT_EQ(Fresh(budget, "object").at("amount"), 30);
  EXPECT_EQ(Most(budget, "object").at("amount"), 50);
  EXPECT_EQ(budget.at("pools").at("region_slots"), 0);

  LiveProbe probe(world_);
  EXPECT_EQ(probe.Do({"at 0 0 0", "settle", "at 115 0 0", "settle", "stats"}).at("resident_areas"), 2);
  EXPECT_EQ(probe.Do({"at 0 0 900", "settle", "at 150 0 900", "settle", "stats"}).at("resident_objects"), 50);
}

TEST_F(BudgetTest, FindsANarrowOverlapOfTwoTriggers) {
  AddGround();
  Level level;
  level.AddArea("west", {301, 40, 303}, 12);
  level.AddArea("east", {324, 40, 303}, 12);
  ASSERT_TRUE(level.Import(world_).ok());
  EXPECT_EQ(Fresh(Budget(), "area").at("amount"), 2);
}

TEST_F(BudgetTest, ComesCloseToBruteForceOnScatteredObjects) {
  AddGround();
  std::mt19937 random(11);
  std::uniform_real_distribution<double> anywhere(0, 1000);
  std::vector<glm::dvec3> rocks(1500);
  for (glm::dvec3& rock : rocks) rock = {anywhere(random), kGround, anywhere(random)};
  AddObjects("rock", rocks);
  const auto count = [&](double x, double z, double radius) {
    return std::ranges::count_if(rocks, [&](const glm::dvec3& rock) {
      return (rock.x - x) * (rock.x - x) + (rock.z - z) * (rock.z - z) <= radius * radius;
    });
  };
  const Json budget = Budget({"--radius", "60", "--dimensions", "2"});
  for (const auto& [peak, radius] :
       {std::pair(Fresh(budget, "object"), 60.0), {Most(budget, "object"), 75.0}}) {
    int64_t most = 0;
    for (int z = 0; z <= 1000; z += 8) {
      for (int x = 0; x <= 1000; x += 8) most = std::max(most, count(x, z, radius));
    }
    EXPECT_EQ(peak.at("amount"), count(PositionOf(peak).x, PositionOf(peak).z, radius));
    EXPECT_GE(peak.at("amount"), 0.95 * static_cast<double>(most));
  }
}

TEST_F(BudgetTest, SeesThroughAnOverlayAndLeavesOutWhatCannotLoad) {
  AddGround();
  AddObjects("crate", std::vector(5, glm::dvec3(200, kGround, 200)));
  Level level;
  level.AddArea("ruin", {1500, kGround, 1500}, 30).set_error("ruin.glb is missing.");
  ASSERT_TRUE(level.Import(world_).ok());
  LiveProbe(world_, "save")
      .Do({"remove crate0", "remove crate1", "remove crate2", "put cart 900 10 900", "put horse 5000 10 0",
           "put ox 5000 10 900", "put rider 900 10 900 horse ox"});
  const Json base = Budget();
  EXPECT_EQ(Fresh(base, "object").at("amount"), 5);
  EXPECT_EQ(Most(base, "area").at("amount"), 0);
  EXPECT_THAT(base.at("problems").dump(), HasSubstr("ruin.glb is missing."));
  const Json saved = Budget({"--overlay", "save"});
  EXPECT_EQ(Fresh(saved, "object").at("amount"), 4);
  EXPECT_LE(Gap(Fresh(saved, "object"), {900, 10, 900}), 128);
}

// A game with the pools that a budget names.
class Tourist {
 public:
  Tourist(const TestWorld& world, const Json& pools, uint32_t viewers) {
    client_ = Client::Connect({.world = world.path(),
                               .viewer_count = viewers,
                               .viewer = {.distance = 1},
                               .settings = {.region_slots = pools.at("region_slots"),
                                            .object_slots = pools.at("object_slots"),
                                            .object_bytes = pools.at("object_bytes"),
                                            .area_slots = pools.at("area_slots"),
                                            .batch_slots = pools.at("batch_slots"),
                                            .asset_slots = pools.at("asset_slots"),
                                            .asset_bytes = pools.at("asset_bytes"),
                                            .batch_bytes = pools.at("batch_bytes")}});
    for (uint32_t i = 0; i < viewers; ++i) viewers_.push_back(client_->AddViewer());
  }

  void Move(size_t viewer, const glm::dvec3& to, const glm::dvec3& velocity = {}) {
    ASSERT_TRUE(viewers_[viewer].MoveTo({to.x, to.y, to.z}, {velocity.x, velocity.y, velocity.z}).ok());
  }

  void Settle() {
    client_->Sync();
    ASSERT_TRUE(Eventually([&] {
      client_->Wait(std::chrono::milliseconds(10));
      for (const Event& event : client_->Poll()) {
        if (event.type == VIC_EVENT_OVER_BUDGET || event.type == VIC_EVENT_ERROR)
          complaints.emplace_back(event.message);
      }
      return stats().settled != 0;
    }));
    const Stats now = stats();
    const std::array counts = {now.resident_regions, now.resident_areas, now.resident_objects,
                               now.resident_batches, now.resident_assets};
    for (size_t kind = 0; kind < counts.size(); ++kind) most[kind] = std::max(most[kind], counts[kind]);
  }

  // In steps of 40 m, so that the hysteresis bands fill.
  void Walk(const glm::dvec3& from, const glm::dvec3& to) {
    const int steps = static_cast<int>(glm::distance(from, to) / 40) + 1;
    for (int step = 1; step <= steps; ++step) {
      Move(0, from + (to - from) * (1.0 * step / steps), (to - from) / (1.0 * steps));
      Settle();
    }
  }

  Stats stats() const { return client_->stats(); }

  std::vector<std::string> complaints;
  std::array<uint32_t, kKinds.size()> most{};

 private:
  std::unique_ptr<Client> client_;
  std::vector<Viewer> viewers_;
};

TEST_F(BudgetTest, AGameWithThosePoolsToursTheWorldAndIsNeverOverBudget) {
  BuildWorld();
  const Json budget = Budget({"--headroom", "0"});
  const Json& pools = budget.at("pools");
  std::vector<glm::dvec3> stops = {kCellar, kMuseum, kRing, kVault, kBalloon, kHeap};
  for (const char* figure : {"slots", "bytes"}) stops.push_back(PositionOf(Most(budget, "batch", figure)));
  std::mt19937 random(7);
  std::uniform_real_distribution<double> spread(-1, 1);
  for (int i = 0; i < 10; ++i)
    stops.push_back(kForest + glm::dvec3(150 * spread(random), 2, 150 * spread(random)));

  Tourist game(world_, pools, 1);
  for (size_t i = 1; i < stops.size(); ++i) game.Walk(stops[i - 1], stops[i]);
  std::ranges::shuffle(stops, random);
  for (const glm::dvec3& stop : stops) {
    game.Move(0, stop);
    game.Settle();
  }
  EXPECT_THAT(game.complaints, ::testing::IsEmpty());
  // The pools are not met by being vast, either.
  for (size_t kind = 0; kind < kKinds.size(); ++kind) {
    EXPECT_LE(game.most[kind], Most(budget, kKinds[kind]).at("amount")) << kKinds[kind];
    EXPECT_GE(game.most[kind], 0.6 * pools.at(std::string(kKinds[kind]) + "_slots").get<double>())
        << kKinds[kind];
  }
  uint64_t bytes = game.stats().pool_bytes;
  for (const char* arena : {"object_bytes", "batch_bytes", "asset_bytes"})
    bytes += pools.at(arena).get<uint64_t>();
  EXPECT_EQ(budget.at("pool_bytes"), bytes);

  Json tight = pools;
  tight["object_slots"] = pools.at("object_slots").get<int>() - 1;
  Tourist cramped(world_, tight, 1);
  cramped.Move(0, kRing);
  cramped.Settle();
  EXPECT_THAT(cramped.complaints, ::testing::Contains(HasSubstr("object_slots")));
}

TEST_F(BudgetTest, PoolsForSeveralViewersHoldThemAllAtTheWorstPlaces) {
  BuildWorld();
  const Json budget = Budget({"--viewers", "3"});
  const auto all = [&](const char* kind) {
    return budget.at("kinds").at(kind).at("slots").at("all_viewers");
  };
  // No more than the world has.
  EXPECT_EQ(all("area"), 5);
  EXPECT_EQ(all("object"), 300 + 200 + 40 + 14);
  EXPECT_EQ(all("region"), 75 + 64 + 16 + 4 + 1);
  EXPECT_EQ(budget.at("pools").at("object_slots"), std::ceil(554 * 1.25));

  Tourist game(world_, budget.at("pools"), 3);
  const glm::dvec3 aside(120, 0, 120);
  for (const auto& places : {std::array{kRing, kHeap, kBalloon}, std::array{kCellar, kMuseum, kVault},
                             std::array{kForest - aside, kForest, kForest + aside}}) {
    for (size_t viewer = 0; viewer < places.size(); ++viewer) game.Move(viewer, places[viewer]);
    game.Settle();
  }
  EXPECT_THAT(game.complaints, ::testing::IsEmpty());
  EXPECT_EQ(game.most[1], 5);
  EXPECT_EQ(game.most[2], 540);
}

}  // namespace
}  // namespace vicinity::test
