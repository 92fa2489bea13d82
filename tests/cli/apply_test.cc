#include "tests/cli/apply_test.h"

#include <chrono>
#include <cmath>

namespace vicinity::test {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Not;

TEST_F(ApplyTest, CreatesTheWorldAndThenHasNothingToDo) {
  Save("level/island.toml", absl::StrCat(kRecipe,
                                         "spacing = [2, 3.5]\norigin = [-8, 4]\nregion_size = 64.0\n"
                                         "height_scale = 2\nflip_rows = true\nnodata = 7\n"));
  Save("level/map.asc", "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\n5 6\n7 8\n");
  EXPECT_EQ(Apply(), "new");
  const Json terrain = Run({"info"}).at("terrain");
  EXPECT_EQ(terrain.at("spacing"), Json({2, 3.5}));
  EXPECT_EQ(terrain.at("origin"), Json({-8, 4}));
  EXPECT_EQ(terrain.at("region_size"), 64);
  EXPECT_THAT(AllHeights(), AreHeights({NAN, 16, 10, 12}));

  world_.StopDaemon();
  const Json again = Run({"apply", recipe()});
  EXPECT_EQ(ReasonIn(again), "nothing");
  EXPECT_EQ(again["tables"]["terrain"]["terrain"], terrain);
  EXPECT_THAT(world_.Cli({"apply", recipe()}).out, HasSubstr("nothing to do"));
  EXPECT_EQ(Apply({"--force"}), "nothing");
}

TEST_F(ApplyTest, SeesNoChangeInDatesCommentsOrFolders) {
  Apply();
  fs::last_write_time(Path("level/map.asc"), fs::file_time_type::clock::now() - std::chrono::hours(99));
  EXPECT_EQ(Apply(), "nothing");
  Save("level/island.toml", "# Ours.\n[terrain]\norigin = [0.0, -0.0]\nfiles = ['./map.asc']\n");
  EXPECT_EQ(Apply(), "nothing");
  fs::copy(Path("level"), Path("clone"));
  const Outcome clone =
      RunProgram({"env", "-C", Path("clone"), Program("vicinity"), "-w", "../world", "apply", "island.toml"});
  EXPECT_THAT(clone.out, HasSubstr("nothing to do")) << clone.err;
  fs::create_symlink("clone/island.toml", Path("link.toml"));
  EXPECT_EQ(ReasonIn(Run({"apply", Path("link.toml")})), "nothing");
}

TEST_F(ApplyTest, SeesAChangeThatKeepsTheSizeAndDate) {
  Apply();
  const auto date = fs::last_write_time(Path("level/map.asc"));
  fs::last_write_time(Write("level/map.asc", Map(21)), date);
  EXPECT_EQ(Apply(), "sources");
  EXPECT_EQ(Peak(), 21);
  Save("level/island.toml", absl::StrCat(kRecipe, "height_scale = 2\n"));
  EXPECT_EQ(Apply(), "options");
  EXPECT_EQ(Peak(), 42);
}

TEST_F(ApplyTest, ReplacesATerrainThatWasImportedByHand) {
  Apply();
  Run({"import", "terrain", Write("other.asc", Map(99))});
  EXPECT_EQ(Apply(), "no_recipe");
  EXPECT_EQ(Peak(), 20);
}

TEST_F(ApplyTest, SendsARunningGameOnlyTheRegionsThatDiffer) {
  Save("level/island.toml", absl::StrCat(kRecipe, "region_size = 32\n"));
  Save("level/map.asc", Map(20, 97));
  Apply();
  Process game({Program("vicinity"), "-w", world_.path(), "probe"});
  const auto settle = [&] {
    game.Write("settle\n");
    std::vector<std::string> events;
    while (const std::optional<std::string> text = game.ReadLine()) {
      const Json line = Json::parse(*text);
      if (line.value("reply", "") == "settle") break;
      if (line.contains("id")) events.push_back(line.value("event", "") + " " + line.value("id", ""));
    }
    return events;
  };
  game.Write("set levels 1\nat 48 0 48\n");
  EXPECT_EQ(settle().size(), 9);

  const double sent = world_.Metric("vicinity_sent_bytes_total");
  EXPECT_EQ(Apply(), "nothing");
  EXPECT_EQ(world_.Metric("vicinity_sent_bytes_total"), sent);
  EXPECT_THAT(settle(), IsEmpty());

  Save("level/map.asc", Map(30, 97));
  Apply();
  EXPECT_THAT(settle(), ElementsAre("update 0/0/0"));
}

TEST_F(ApplyTest, StoresNothingOfASourceThatChangesDuringTheImport) {
  Apply();
  Save("level/map.asc", Map(30));
  Save("next.asc", Map(40));
  world_.StopDaemon();
  Arguments command = InterruptedBy("cat next.asc > level/map.asc");
  command.insert(command.end(), {"-w", world_.path(), "apply", recipe()});
  const Outcome outcome = RunProgram(command);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("island.toml:2: "), HasSubstr("map.asc changed while")));
  EXPECT_EQ(Peak(), 20);

  // Had the new heights been stored under the fingerprint of these, they would now stay.
  Save("level/map.asc", Map(30));
  EXPECT_EQ(Apply(), "sources");
  EXPECT_EQ(Peak(), 30);
}

TEST_F(ApplyTest, NoticesASourceThatIsChangedAndChangedBackDuringTheImport) {
  Arguments command = InterruptedBy("mv level/map.asc kept; cp -p kept level/map.asc");
  command.insert(command.end(), {"-w", world_.path(), "apply", recipe()});
  EXPECT_THAT(RunProgram(command).err, HasSubstr("map.asc changed while"));
  EXPECT_EQ(Apply(), "new");
}

TEST_F(ApplyTest, ADryRunChecksAndNeitherCreatesNorChanges) {
  EXPECT_EQ(Apply({"--dry-run"}), "new");
  EXPECT_FALSE(fs::exists(world_.path()));
  EXPECT_THAT(RunProgram({Program("vicinity"), "apply", recipe(), "--dry-run"}).out,
              HasSubstr("Would import the terrain"));
  Apply();
  EXPECT_EQ(Apply({"--dry-run"}), "nothing");
  Save("level/map.asc", Map(30));
  const Json dry = Run({"apply", recipe(), "--dry-run"});
  EXPECT_EQ(dry.at("dry_run"), true);
  EXPECT_EQ(ReasonIn(dry), "sources");
  EXPECT_EQ(dry["tables"]["terrain"]["terrain"]["max"], 30);
  EXPECT_EQ(Peak(), 20);
  Save("level/map.asc", Map(30, 9).substr(0, 100));
  ExpectFailure({"apply", recipe(), "--dry-run"}, 1, "island.toml:2: ");
}

TEST_F(ApplyTest, KeepsCommittedEditsUnlessForced) {
  Apply();
  EditBase(77);
  const Json kept = Run({"apply", recipe()});
  EXPECT_EQ(ReasonIn(kept), "nothing");
  EXPECT_EQ(kept["tables"]["terrain"]["edited"], true);
  EXPECT_THAT(world_.Cli({"apply", recipe()}).out, HasSubstr("committed edits"));
  EXPECT_EQ(Apply({"--force", "--dry-run"}), "edited");
  EXPECT_EQ(Peak(), 77);
  EXPECT_EQ(Apply({"--force"}), "edited");
  EXPECT_EQ(Peak(), 20);
  EXPECT_EQ(Apply({"--force"}), "nothing");

  EditBase(78);
  Save("level/map.asc", Map(30));
  ExpectFailure({"apply", recipe()}, 1, "apply --force");
  ExpectFailure({"apply", recipe(), "--dry-run"}, 1, "island.toml:1: ");
  EXPECT_EQ(Peak(), 78);
  EXPECT_EQ(Apply({"--force"}), "sources");
  EXPECT_EQ(Peak(), 30);
}

TEST_F(ApplyTest, TakesARecipeSavedOnWindows) {
  Save("level/mes cartes/h\u00F6he \u00E9t\u00E9.asc", Map(33));
  Save("level/\u00EEle 2.toml",
       "\xEF\xBB\xBF[terrain]\r\nfile = 'mes cartes\\h\u00F6he \u00E9t\u00E9.asc'\r\nspacing = 2\r\n");
  Run({"apply", Path("level/\u00EEle 2.toml")});
  EXPECT_EQ(Peak(), 33);
}

TEST_F(ApplyTest, ImportsRawHeightsAndLayersAndBlamesTheRightKey) {
  Save("level/map.r16", std::string("\0\1\0\2\0\3\0\4\0\5\0\6", 12));
  Save("level/wet.pgm", "P5 3 2 255\nabcdef");
  Save("level/island.toml",
       "[terrain]\nfile = 'map.r16'\nsize = '3x2'\nbyte_order = 'big'\nlayers.wet = 'wet.pgm'\n");
  Apply();
  EXPECT_THAT(AllHeights(), AreHeights({1, 2, 3, 4, 5, 6}));
  EXPECT_EQ(Run({"info"})["terrain"]["layers"][1]["name"], "wet");
  Save("level/wet.pgm", "P5 3 2 255\nabcdeg");
  EXPECT_EQ(Apply(), "sources");
  Save("level/wet.pgm", "No image.");
  ExpectFailure({"apply", recipe()}, 1, "island.toml:5: ");
}

TEST_F(ApplyTest, GivesTheLineOfAMistakeAndCreatesNoWorld) {
  Save("level/notes.txt", "Not a heightmap.\n");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", ":1: The recipe is empty"},
      {"# [terrain]\n", ":1: The recipe is empty"},
      {"\n[terain]\n", ":2: A recipe has no table \"terain\". Did you mean [terrain]?"},
      {absl::StrCat(kRecipe, "[[river]]\n"), ":3: A recipe has no table \"river\". It takes [terrain]"},
      {absl::StrCat("spacing = 2\n", kRecipe), ":1: The key \"spacing\" is in no table"},
      {absl::StrCat(kRecipe, "spaceing = 2\n"),
       ":3: [terrain] has no key \"spaceing\". Did you mean spacing?"},
      {"[terrain]\n\nfile = 'gone.tif'\n", ":3: Cannot read " + Path("level/gone.tif")},
      {absl::StrCat(kRecipe, "[terrain.layers]\nwet = 'gone.png'\n"), ":4: Cannot read"},
      {"[terrain]\nspacing = 2\nfile = 'notes.txt'\n", ":3: " + Path("level/notes.txt")}};
  for (const auto& [text, message] : cases) {
    Save("level/island.toml", text);
    ExpectFailure({"apply", recipe()}, 1, recipe() + message);
  }
  ExpectFailure({"apply", Path("gone.toml")}, 1, "Cannot read the recipe " + Path("gone.toml"));
  ExpectFailure({"apply", Path("level")}, 1, "is a folder");
  ExpectFailure({"apply"}, 2, "RECIPE");
  EXPECT_EQ(RunProgram({Program("vicinity"), "apply", recipe()}).status, 2);
  EXPECT_FALSE(fs::exists(world_.path()));
}

TEST_F(ApplyTest, PutsTheImportersAdviceInARecipesWords) {
  const std::string header = "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\nNODATA_value 5\n";
  Save("level/map.asc", header + "5 5\n5 5\n");
  ExpectFailure({"apply", recipe()}, 1, "--nodata is nodata = V or \"none\"");
  Save("level/map.asc", header + "0 0.25\n0.5 1\n");
  const Outcome outcome = world_.Cli({"apply", recipe()});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("--height-range is height_range = [LO, HI]"));
}

TEST_F(ApplyTest, KeepsItsLibrariesOutOfTheMainProgram) {
  EXPECT_THAT(RunProgram({"ldd", Program("vicinity")}).out,
              AllOf(HasSubstr("libgrpc"), Not(HasSubstr("libtoml")), Not(HasSubstr("libuv"))));
}

}  // namespace
}  // namespace vicinity::test
