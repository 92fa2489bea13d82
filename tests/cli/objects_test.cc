// Objects from end to end: imports, the probe, overlays and recipes.
#include <csignal>
#include <filesystem>
#include <random>
#include <set>

#include "absl/strings/str_cat.h"
#include "tests/cli/cli_test.h"

namespace vicinity::test {
namespace {

using ::testing::ElementsAre;
using ::testing::ElementsAreArray;
using ::testing::IsEmpty;
using ::testing::SizeIs;

constexpr char kVillage[] =
    "id,x,y,z,radius,type,depends_on\n"
    "cart,10,0,0,2,vehicle,horse\n"
    "horse,5000,0,0,1.5,animal,\n"
    "old well,-60,0,0,,,\n";

// `count` objects, 1 m apart in rows of 200.
std::string Crowd(int count) {
  std::string text = "id,x,y,z\n";
  for (int i = 0; i < count; ++i) absl::StrAppend(&text, "o", i, ",", i % 200, ",0,", i / 200, "\n");
  return text;
}

std::vector<std::string> Ids(const Transcript& out, const std::string& event) {
  std::vector<std::string> ids;
  for (const Json& line : out.Events(event)) ids.push_back(line.at("id"));
  return ids;
}

class ObjectsTest : public CliTest {
 protected:
  Json Import(const std::string& content) const {
    return Run({"import", "objects", Write("objects.csv", content)});
  }
  void ExpectRefusal(const std::string& content, const std::string& message) const {
    ExpectFailure({"import", "objects", Write("objects.csv", content)}, 1, message);
  }
  Json Count() const { return Run({"info"}).at("objects"); }

  // Expects every line to succeed.
  Transcript Script(const std::string& script) const {
    Transcript out = Probe(script);
    for (const Json& reply : out.replies) EXPECT_EQ(reply.at("ok"), true) << reply;
    return out;
  }
  Json Find(const std::string& id, const std::string& overlay = "base") const {
    return Script(absl::StrCat("overlay ", overlay, "\nclaim ", id, "\nsettle\nobject ", id, "\n"))
        .replies.at(3);
  }
};

TEST_F(ObjectsTest, AnImportCreatesAWorldAndAddsOrReplaces) {
  const Json first = Import(kVillage);
  EXPECT_EQ(first.at("added"), 3);
  EXPECT_EQ(first.at("bounds"), (Json{{"min", {-60, 0, 0}}, {"max", {5000, 0, 0}}}));
  EXPECT_EQ(Run({"info"}).at("terrain"), nullptr);
  EXPECT_THAT(world_.Cli({"info"}).out, HasSubstr("Objects       3\n"));

  const Outcome second = world_.Cli({"import", "objects", "-"},
                                    R"({"id": "horse", "x": 0.1, "y": 2, "z": -3, "tags": ["brown"], "age": 4}
                                       {"id": "old well", "x": -60, "y": 0, "z": 0}
                                       {"id": "dog", "x": 0, "y": 0, "z": 0, "depends_on": ["cart"]})");
  EXPECT_THAT(second.out, HasSubstr("1 added, 1 replaced, 1 unchanged"));
  EXPECT_THAT(second.err, HasSubstr("Ignored the key \"age\""));
  world_.StopDaemon();
  EXPECT_EQ(Count(), 4);
  const Json horse = Find("horse");
  EXPECT_EQ(horse.at("position"), (Json{0.1, 2, -3}));
  EXPECT_EQ(horse.at("tags"), Json::array({"brown"}));
  EXPECT_EQ(horse.at("type"), "");
  EXPECT_EQ(Find("cart").at("radius"), 2);
}

TEST_F(ObjectsTest, ADryRunOrAnEarlyMistakeCreatesNoWorld) {
  EXPECT_EQ(Run({"import", "objects", Write("crowd.csv", Crowd(50'000)), "--dry-run"}).at("read"), 50'000);
  ExpectRefusal("id,x,y,z\na,1,2,3\n\nb,1,two,3\n", "objects.csv, line 4: y is \"two\"");
  ExpectRefusal("id,x,y,z\n", "objects.csv: There are no objects");
  ExpectFailure({"import", "objects", Path("gone.csv")}, 1, "gone.csv: Cannot read it: No such file");
  ExpectFailure({"import", "objects", Path("")}, 1, "Is a directory");
  ExpectFailure({"import", "objects"}, 2, "FILE");
  ExpectFailure({"import", "objects", Path("crowd.csv"), "--decimal", "dash"}, 2, "point or comma");
  EXPECT_FALSE(std::filesystem::exists(world_.path()));
}

TEST_F(ObjectsTest, OptionsSettleTheDecimalMarkAndTheEncoding) {
  ExpectRefusal("id;x;y;z\na;1,500;0;0\n", "--decimal comma");
  ExpectRefusal("id;x;y;z\ncaf\xE9;1,500;0;0\n", "--encoding windows-1252");
  Run({"import", "objects", Path("objects.csv"), "--decimal", "comma", "--encoding", "windows-1252"});
  EXPECT_EQ(Find("caf\u00E9").at("position"), (Json{1.5, 0, 0}));
}

TEST_F(ObjectsTest, ALateMistakeNamesItsLineAndChangesNothing) {
  Import(kVillage);
  const std::string crowd = Crowd(50'000) + "cart,1,1,1\n";
  ExpectRefusal(crowd + "last,1,2\n", "objects.csv, line 50003: z is missing");
  ExpectRefusal(crowd + "o7,1,2,3\n", "objects.csv, line 50003: ");
  ExpectRefusal("id,x,y,z,depends_on\na,1,2,3,\nb,1,2,3,a;ghost\n", "objects.csv, line 3: ");
  ExpectFailure({"import", "objects", Path("objects.csv")}, 1, "ghost");
  EXPECT_EQ(Count(), 3);
  EXPECT_EQ(Find("cart").at("position"), (Json{10, 0, 0}));
  EXPECT_EQ(Import(crowd).at("objects"), 50'003);
}

TEST_F(ObjectsTest, AnImportThatIsKilledChangesNothing) {
  Import(kVillage);
  Process import({Program("vicinity"), "-w", world_.path(), "import", "objects", "-"});
  // More than the pipe and the first message hold.
  import.Write(Crowd(150'000));
  import.Signal(SIGKILL);
  import.Finish();
  EXPECT_TRUE(Eventually([&] { return world_.Cli({"import", "objects", Path("objects.csv")}).status == 0; }));
  EXPECT_EQ(Count(), 3);
}

TEST_F(ObjectsTest, AnImportOverwritesACommittedEditOnlyIfForced) {
  Import(kVillage);
  Script("overlay draft\nput horse 1 2 3\n");
  EXPECT_THAT(world_.Cli({"overlay", "commit", "draft"}).out, HasSubstr("changed 1 object of the base"));
  ExpectRefusal("id,x,y,z\nhorse,7,0,0\n", "--force");
  EXPECT_EQ(Run({"import", "objects", Write("objects.csv", kVillage)}).at("kept_edits"), 1);
  EXPECT_EQ(Find("horse").at("position"), (Json{1, 2, 3}));
  EXPECT_EQ(Run({"import", "objects", Path("objects.csv"), "--force"}).at("replaced"), 1);
  EXPECT_EQ(Find("horse").at("position"), (Json{5000, 0, 0}));
}

TEST_F(ObjectsTest, TheProbeLoadsADependencyFirstAndUnloadsItLast) {
  Import(kVillage);
  const Transcript out = Script("set radius 20\nat 0 0 0\nsettle\nobject horse\nleave\nsettle\n");
  EXPECT_THAT(Ids(out, "load"), ElementsAre("horse", "cart"));
  EXPECT_THAT(Ids(out, "unload"), ElementsAre("cart", "horse"));
  EXPECT_THAT(Ids(out, "show"), ElementsAre("horse", "cart"));
  EXPECT_EQ(out.Events("load").at(0).at("kind"), "object");
  EXPECT_EQ(out.Events("leave").at(0).at("viewer"), "main");
  EXPECT_EQ(out.Events("ready").at(0).at("viewer"), "main");
  EXPECT_EQ(out.replies.at(3).at("holders"), Json::array({"main"}));
}

TEST_F(ObjectsTest, TheProbesPoliciesAgreeWithBruteForce) {
  std::mt19937 random(4);
  std::string csv = "id,x,y,z\n";
  std::set<std::string> near;
  std::set<std::string> below;
  for (int i = 0; i < 2000; ++i) {
    std::array<int, 3> at{};
    for (int& coordinate : at) coordinate = static_cast<int>(random() % 600) - 300;
    absl::StrAppend(&csv, i, ",", at[0], ",", at[1], ",", at[2], "\n");
    if (std::hypot(at[0], at[1], at[2]) <= 100.5) near.insert(absl::StrCat(i));
    if (std::hypot(at[0], at[2]) <= 100.5) below.insert(absl::StrCat(i));
  }
  Import(csv);
  const Transcript out = Script(
      "set radius 100.5\nat 0 0 0\nsettle\nset dimensions 2\nsettle\n"
      "set interest chunk\nsettle\nset interest all\nsettle\nset tags none\nsettle\n");
  EXPECT_THAT(out.ResidentAt(2), ElementsAreArray(near));
  EXPECT_THAT(out.ResidentAt(4), ElementsAreArray(below));
  EXPECT_THAT(out.ResidentAt(6), ::testing::IsSupersetOf(below));
  EXPECT_LT(out.ResidentAt(6).size(), 2000);
  EXPECT_THAT(out.ResidentAt(8), SizeIs(2000));
  EXPECT_THAT(out.ResidentAt(10), IsEmpty());
}

TEST_F(ObjectsTest, TheProbesSensorRetainsUpToAQuarterMoreAndOutlastsLeave) {
  Import("id,x,y,z\na,0,0,0\n");
  const Transcript out = Script(
      "set radius 8\nat 9 0 0\nsettle\nat 8 0 0\nsettle\nat 0 10 0\nsettle\nat 0 10.1 0\nsettle\n"
      "leave\nat 9 0 0\nsettle\n");
  for (const size_t reply : {2, 8, 11}) EXPECT_THAT(out.ResidentAt(reply), IsEmpty());
  for (const size_t reply : {4, 6}) EXPECT_THAT(out.ResidentAt(reply), ElementsAre("a"));
}

TEST_F(ObjectsTest, TheProbeHasRoomForTwentyThousand) {
  Import(Crowd(20'000));
  const Transcript out = Script("set interest all\nat 0 0 0\nsettle\nstats\nset object-slots 100\nsettle\n");
  EXPECT_EQ(out.replies.at(2).at("over_budget"), false);
  EXPECT_EQ(out.replies.at(3).at("resident_objects"), 20'000);
  EXPECT_EQ(out.replies.at(5).at("over_budget"), true);
}

TEST_F(ObjectsTest, AClaimBelongsToItsViewerWhetherOrNotThatIsPlaced) {
  Import(kVillage);
  const Transcript out = Script(
      "claim old well\nviewer guard\nclaim old well\nsettle\nat 9000 0 0\nsettle\n"
      "viewer main\nrelease old well\nsettle\nobject old well\nviewer guard\nleave\nsettle\n");
  EXPECT_THAT(out.ResidentAt(3), ElementsAre("old well"));
  EXPECT_EQ(out.replies.at(9).at("holders"), Json::array({"guard"}));
  EXPECT_THAT(out.Events("load"), SizeIs(1));
  EXPECT_THAT(out.ResidentAt(12), IsEmpty());
}

TEST_F(ObjectsTest, PutKeepsTheSlotAndTheFieldsThatItDoesNotName) {
  Import(kVillage);
  const Transcript out = Script(
      "set radius 20\nat 0 0 0\nsettle\nput cart 11 0 0\nsettle\nobject cart\n"
      "move cart 12 0 0\nflush\nsettle\nremove cart\nsettle\n");
  EXPECT_THAT(out.ResidentAt(4), ElementsAre("cart"));
  EXPECT_EQ(out.replies.at(5).at("type"), "vehicle");
  EXPECT_EQ(out.replies.at(5).at("slot"), out.Events("load").at(1).at("slot"));
  ASSERT_THAT(out.Events("update"), SizeIs(2));
  EXPECT_EQ(out.Events("update")[0].at("pose_only"), false);
  EXPECT_EQ(out.Events("update")[1].at("pose_only"), true);
  EXPECT_EQ(out.Events("update")[1].at("position"), (Json{12, 0, 0}));
  EXPECT_THAT(out.ResidentAt(10), IsEmpty());
  EXPECT_EQ(Count(), 3);
}

TEST_F(ObjectsTest, TheProbeRefusesBadLinesByName) {
  Import(kVillage);
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"put a 1 2", "put ID X Y Z"},  {"put a 1 2 nan", "finite"},       {"put a 1 2 1e11", "position"},
      {"put a 1 2 3 ghost", "ghost"}, {"remove horse", "cart"},          {"remove ghost", "ghost"},
      {"claim", "claim ID"},          {"set interest some", "sensor"},   {"set radius -1", "negative"},
      {"set radius 1e11", "radius"},  {"set dimensions 4", "dimensions"}};
  std::string script;
  for (const auto& [line, error] : cases) script += line + "\n";
  const Transcript out = Probe(script + "at 0 0 0\nsettle\n");
  for (size_t i = 0; i < cases.size(); ++i) {
    EXPECT_THAT(out.replies.at(i).value("error", ""), HasSubstr(cases[i].second)) << cases[i].first;
  }
  EXPECT_THAT(out.ResidentAt(cases.size() + 1), ElementsAre("cart", "horse", "old well"));
}

TEST_F(ObjectsTest, AnOverlayCarriesObjectsThroughAFileAndACommit) {
  Import(kVillage);
  Script("overlay save\nput dog 1 2 3 cart\nremove old well\nmove horse 7 8 9\n");
  EXPECT_EQ(Run({"overlay", "list"}).at("overlays").at(0).at("edited_objects"), 3);
  Run({"overlay", "export", "save", Path("save.overlay")});
  Run({"overlay", "discard", "save"});
  EXPECT_EQ(world_.Cli({"overlay", "import", "later", Path("save.overlay")}).err, "");
  EXPECT_EQ(Find("dog", "later").at("depends_on"), Json::array({"cart"}));
  EXPECT_EQ(Find("dog").at("resident"), false);
  EXPECT_EQ(Run({"overlay", "commit", "later"}).at("changed_objects"), 3);
  EXPECT_EQ(Find("horse").at("position"), (Json{7, 8, 9}));
  EXPECT_EQ(Find("old well").at("resident"), false);
}

TEST_F(ObjectsTest, StatusCountsWhatIsPagedIn) {
  Import(kVillage);
  Process probe({Program("vicinity"), "-w", world_.path(), "probe"});
  probe.Write("at 0 0 0\nsettle\n");
  while (Json::parse(probe.ReadLine().value()).value("reply", "") != "settle") {
  }
  const Json status = Run({"status"});
  EXPECT_EQ(status.at("objects_in_memory"), 3);
  EXPECT_GE(status.at("chunks_in_memory"), 2);
  EXPECT_THAT(world_.Cli({"status"}).out, HasSubstr("3 of 32768 object slots in use"));
}

TEST_F(ObjectsTest, AFlightCountsObjectsApartFromRegions) {
  Import(Crowd(10'000));
  ExpectFailure({"fly"}, 1, "no terrain");
  ASSERT_TRUE(world_.Import(GridOf(1, 1), [](int64_t, int64_t) { return 900.0F; }).ok());
  EXPECT_EQ(Count(), 10'000);
  const Json flight = Run({"fly", "--seconds", "0.2"});
  EXPECT_EQ(flight.at("loads"), 1);
  // At least those within its required radius.
  EXPECT_GT(flight.at("object_loads"), 800);
  EXPECT_EQ(flight.at("object_unloads"), 0);
}

TEST_F(ObjectsTest, ARecipeImportsEachFileAndSaysWhetherItDiffered) {
  Write("village.csv", kVillage);
  Write("pets.csv", "id;x;y;z;depends_on\ndog;1,500;0;0;cart\n");
  const std::string recipe = Write(
      "world.toml", "[[objects]]\nfile = 'village.csv'\n[[objects]]\nfile = 'pets.csv'\ndecimal = 'comma'\n");
  EXPECT_EQ(Run({"apply", recipe, "--dry-run"}).at("tables").at("objects").at("files").at(1).at("read"), 1);
  EXPECT_FALSE(std::filesystem::exists(world_.path()));
  EXPECT_EQ(Run({"apply", recipe}).at("changed"), true);
  EXPECT_EQ(Run({"apply", recipe}).at("changed"), false);
  EXPECT_EQ(Find("dog").at("position"), (Json{1.5, 0, 0}));

  Process watch({Program("vicinity"), "-w", world_.path(), "--json", "apply", recipe, "--watch"});
  EXPECT_EQ(Json::parse(watch.ReadLine().value()).at("changed"), false);
  std::filesystem::rename(Write("saving", "id,x,y,z\ndog,4,5,6\n"), Path("pets.csv"));
  const Json files = Json::parse(watch.ReadLine().value()).at("tables").at("objects").at("files");
  EXPECT_EQ(files.at(0).at("changed"), false);
  EXPECT_EQ(files.at(1).at("replaced"), 1);
}

TEST_F(ObjectsTest, ARecipeNamesItsOwnLineAndTheFiles) {
  Write("bad.csv", "id;x;y;z\n\na;1,500;0;0\n");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"[[object]]\n", ":1: A recipe has no table \"object\". Did you mean [[objects]]?"},
      {"[[objects]]\n", ":1: [[objects]] needs a file"},
      {"objects = 'bad.csv'\n", ":1: Write [[objects]]"},
      {"[[objects]]\nfiles = 'bad.csv'\n", ":2: [[objects]] has no key \"files\". Did you mean file?"},
      {"[[objects]]\nfile = 'bad.csv'\ndecimal = 1\n", ":3: decimal takes \"point\" or \"comma\""},
      {"[objects]\n\nfile = 'bad.csv'\n", ":3: " + Path("bad.csv") + ", line 3: x is \"1,500\""}};
  for (const auto& [text, message] : cases)
    ExpectFailure({"apply", Write("world.toml", text)}, 1, "world.toml" + message);
  ExpectFailure({"apply", Path("world.toml")}, 1, "Under [[objects]], --decimal is decimal =");
}

}  // namespace
}  // namespace vicinity::test
