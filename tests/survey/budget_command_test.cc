// How `budget` behaves: its limits, its picture, its errors, and what it leaves alone.
#include <csignal>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "tests/survey/survey_test.h"

namespace vicinity::test {
namespace {

using ::testing::Not;

class BudgetCommandTest : public SurveyTest {
 protected:
  Outcome Limited(const Arguments& limits) const {
    Arguments arguments = {"budget", "--distance", "1", "--step", "512", "--lod-scale", "0"};
    arguments.insert(arguments.end(), limits.begin(), limits.end());
    return world_.Cli(arguments);
  }

  // It would take hours.
  std::vector<std::string> EndlessSurvey() const {
    AddGround();
    AddObjects("crate", std::vector(20000, glm::dvec3(1, 2, 3)));
    return {Program("vicinity"), "-w", world_.path(), "budget", "--step", "4", "--interest", "all"};
  }

  static bool Surveying(uint32_t pid) {
    for (const auto& task : std::filesystem::directory_iterator(absl::StrCat("/proc/", pid, "/task"))) {
      if (ReadFile(task.path() / "comm").find("survey") != std::string::npos) return true;
    }
    return false;
  }
};

TEST_F(BudgetCommandTest, ALimitThatIsExceededFailsAndNamesThePlace) {
  BuildWorld();
  const Outcome within = Limited({"--max-slots", "area=3", "--max-slots", "object=300,asset=14",
                                  "--max-bytes", "asset=4MiB", "--max-memory", "5.5M", "--max-pools", "1G"});
  EXPECT_EQ(within.status, 0) << within.err;
  for (const char* text :
       {"batch slots", "453, 1, 403 in area \"cellar\"", "object_slots = 375", "area_slots   = 4"})
    EXPECT_THAT(within.out, HasSubstr(text));

  const Outcome over = Limited({"--max-slots", "area=2", "--max-slots", "object=300", "--max-memory", "4M"});
  EXPECT_EQ(over.status, 1);
  EXPECT_EQ(over.out, within.out);
  EXPECT_THAT(over.err, HasSubstr("area slots: 3, where 2 is allowed, at 453, 1, 403 in area \"cellar\"."));
  EXPECT_THAT(over.err,
              ::testing::ContainsRegex("memory: 4.[0-9] MiB, where 4.0 MiB is allowed, .* \"vault\""));
  EXPECT_THAT(over.err, Not(HasSubstr("object slots")));

  const Outcome json =
      Limited({"--max-bytes", absl::StrCat("asset=", kVaultBytes - 1), "--max-pools", "1M", "--json"});
  EXPECT_EQ(json.status, 1);
  const Json exceeded = Json::parse(json.out).at("exceeded");
  ASSERT_EQ(exceeded.size(), 2);
  EXPECT_EQ(exceeded[0].at("figure"), "pools");
  EXPECT_EQ(exceeded[1].at("amount"), kVaultBytes);
  EXPECT_EQ(PositionOf(exceeded[1]), kVault);
}

TEST_F(BudgetCommandTest, TheHeatMapIsDarkWhereEachFigureIsHigh) {
  BuildWorld();
  const Json budget = Budget({"--heat-map", Path("heat.png")});
  const auto panel = [&](const char* name) {
    return Picture(Path("heat.png"), budget.at("heat_map").at("panels").at(name));
  };
  // Beside the ring that marks the worst place.
  const auto dark_around = [](const Picture& picture, const glm::dvec3& at) {
    return picture.CountAround(at.x, at.z, 14,
                               [](const glm::ivec3& colour) { return Brightness(colour) < 100; });
  };
  for (const auto& [name, hot] :
       {std::pair("memory", kVault), std::pair("area", kCellar), std::pair("object", kRing),
        std::pair("batch", kForest), std::pair("asset", kMuseum)}) {
    SCOPED_TRACE(name);
    const Picture picture = panel(name);
    EXPECT_GT(dark_around(picture, hot), 150);
    EXPECT_GT(Brightness(picture.At(130, 1150)), 215);
  }
  const Picture objects = panel("object");
  const int heap = Brightness(objects.At(kHeap.x, kHeap.z));
  EXPECT_TRUE(heap > 100 && heap < 150) << heap;
  const auto blue = [](const glm::ivec3& colour) { return colour.b > 200 && colour.r < 60; };
  const glm::dvec3 worst = PositionOf(budget.at("kinds").at("object").at("slots").at("with_hysteresis"));
  EXPECT_GT(objects.CountAround(worst.x, worst.z, 11, blue), 50);
  EXPECT_EQ(objects.CountAround(kHeap.x, kHeap.z, 11, blue), 0);
  const Picture regions = panel("region");
  EXPECT_LT(Brightness(regions.At(1100, 900)) + 100, Brightness(regions.At(20, 2030)));
}

TEST_F(BudgetCommandTest, WithLittleEffortItSaysSoAndGivesTheSameAnswerEachTime) {
  BuildWorld();
  const Outcome first = world_.Cli({"budget", "--effort", "0.004", "--json"});
  ASSERT_EQ(first.status, 0) << first.err;
  EXPECT_THAT(first.err, HasSubstr("Raise --effort"));
  const Json budget = Json::parse(first.out);
  EXPECT_TRUE(budget.at("cut_short"));
  EXPECT_GT(budget.at("step"), 32);
  EXPECT_LT(budget.at("places"), 1000);
  // The likeliest places come first.
  EXPECT_EQ(budget.at("memory").at("on_arrival").at("area"), "vault");
  world_.StopDaemon();
  EXPECT_EQ(world_.Cli({"budget", "--effort", "0.004", "--json"}).out, first.out);
}

TEST_F(BudgetCommandTest, SurveysChangeNothingForARunningGame) {
  BuildWorld();
  LiveProbe probe(world_);
  const Json stats = probe.Do({"set distance 1", At(kCellar), "settle", "stats"});
  const Json before = Run({"status"});
  Budget({"--heat-map", Path("heat.png")});
  Run({"map", Path("map.png"), "--size", "256"});
  const Json after = Run({"status"});
  for (const char* field :
       {"cache_bytes", "batch_cache_bytes", "batches_baked", "objects_in_memory", "chunks_in_memory"})
    EXPECT_EQ(after.at(field), before.at(field)) << field;
  ASSERT_EQ(after.at("clients").size(), 1);
  EXPECT_EQ(after.at("clients")[0].at("sent_bytes"), before.at("clients")[0].at("sent_bytes"));
  EXPECT_EQ(probe.Do({"settle", "stats"}), stats);
}

TEST_F(BudgetCommandTest, SurveysOfAnOverlayStoreNothing) {
  AddGround();
  // With no viewer, nothing is derived from the edit.
  LiveProbe(world_, "save").Do({"edit 500 500 80"});
  // A write makes the log longer, or a table once that is flushed. A compaction may shorten the tables.
  const auto stored = [&](const char* extension) {
    world_.StopDaemon();
    uintmax_t bytes = 0;
    for (const auto& entry : std::filesystem::directory_iterator(world_.path() + "/db"))
      bytes += entry.path().extension() == extension ? entry.file_size() : 0;
    return bytes;
  };
  const uintmax_t log = stored(".log");
  const uintmax_t tables = stored(".sst");
  Budget({"--overlay", "save"});
  Run({"map", Path("map.png"), "--size", "128", "--overlay", "save"});
  EXPECT_LE(stored(".log"), log);
  EXPECT_LE(stored(".sst"), tables);

  // A game that looks there does store what is derived.
  LiveProbe(world_, "save").Do({"at 500 0 500", "settle"});
  EXPECT_GT(stored(".log") + stored(".sst"), log + tables);
}

TEST_F(BudgetCommandTest, ASurveyIsNoClientHoldsUpNoneAndEndsWithItsCaller) {
  Process survey(EndlessSurvey());
  const uint32_t pid = world_.DaemonPid();
  ASSERT_TRUE(Eventually([&] { return Surveying(pid); }));
  EXPECT_EQ(Run({"status"}).at("clients").size(), 0);
  EXPECT_EQ(world_.Metric("vicinity_clients"), 0);
  EXPECT_EQ(LiveProbe(world_).Do({"at 900 0 900", "settle", "height 900 900"}).at("height"), kGround);
  ASSERT_TRUE(Surveying(pid));
  survey.Signal(SIGINT);
  EXPECT_TRUE(Eventually([&] { return !Surveying(pid); }));
}

TEST_F(BudgetCommandTest, TheDaemonStopsInTheMiddleOfASurvey) {
  Process survey(EndlessSurvey());
  const uint32_t pid = world_.DaemonPid();
  ASSERT_TRUE(Eventually([&] { return Surveying(pid); }));
  Run({"stop"});
  const Outcome outcome = survey.Finish();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("Lost the daemon during the survey."));
}

TEST_F(BudgetCommandTest, AnEmptyWorldNeedsTheLeastPools) {
  world_.Address();
  const Json budget = Run({"budget", "--heat-map", Path("heat.png")});
  EXPECT_EQ(budget.at("memory").at("with_hysteresis").at("amount"), 0);
  EXPECT_EQ(budget.at("pools").at("batch_slots"), 1);
  EXPECT_GT(Brightness(Picture(Path("heat.png"), budget.at("heat_map").at("panels").at("memory")).At(0, 0)),
            215);
}

TEST_F(BudgetCommandTest, NamesTheCauseOfABadCall) {
  ExpectFailure({"budget"}, 1, "world");
  AddGround();
  for (const char* size : {"", "lots", "-1", "5X", "1MM", "1e30"})
    ExpectFailure({"budget", "--max-memory", size}, 2, "--max-memory");
  for (const char* limit : {"tree=5", "object", "object=-1", "object=1.5", "object=1,"})
    ExpectFailure({"budget", "--max-slots", limit}, 2, "as in object=5000");
  ExpectFailure({"budget", "--shape", "round"}, 2, "square|circle");
  ExpectFailure({"budget", "--interest", "some"}, 2, "sensor|chunk|all");
  ExpectFailure({"budget", "--viewers", "0"}, 2, "--viewers");
  ExpectFailure({"budget", "--bounds", "0,0,0,5"}, 2, "two opposite corners");
  ExpectFailure({"budget", "--heat-map", Path("heat.jpg")}, 2, "must end in .png");
  ExpectFailure({"budget", "--heat-map", Path("none/heat.png")}, 1, "Cannot write");
  ExpectFailure({"budget", "--layers", "height,moss"}, 1, "no layer \"moss\". It has: height, control.");
  ExpectFailure({"budget", "--overlay", "typo"}, 1, "There is no overlay \"typo\"");
  ExpectFailure({"budget", "--step", "1"}, 1, "Use one of at least 4 m");
}

}  // namespace
}  // namespace vicinity::test
