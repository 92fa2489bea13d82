// Marks in scenes and recipes, attachments, and the commands that list and remove them.
#include <csignal>

#include "absl/strings/str_cat.h"
#include "tests/scene/area_test.h"

namespace vicinity::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Key;

constexpr char kOneMesh[] = R"([{"name": "Thing", "mesh": 0}])";

std::string MarkFor(const std::string& name, const std::string& file) {
  return absl::StrCat(R"([{"extras": {"vicinity_area": ")", name, R"(", "vicinity_file": ")", file, "\"}}]");
}

class MarkTest : public AreaTest {
 protected:
  std::string Recipe(const std::string& text) const {
    fs::rename(Write("saving", text), Path("world.toml"));
    return Path("world.toml");
  }
  Json Apply(const std::string& text) const { return Run({"apply", Recipe(text)}).at("tables").at("area"); }
};

TEST_F(MarkTest, MarksNestThroughFilesScenesAndTheNodesBeneathThem) {
  Save("kit/house.glb", R"([{"name": "Wall", "mesh": 0},
      {"name": "Cellar", "translation": [0, -3, 0], "children": [2],
       "extras": {"vicinity_area": "", "vicinity_open": [2, 1, 2]}},
      {"name": "Barrel", "mesh": 0, "translation": [1, 0, 0]}])");
  json["scenes"][1] = {{"name", "Empty"}};
  const std::string town = Save("town.glb", R"([
      {"translation": [10, 0, 0], "extras": {"vicinity_area": "east", "vicinity_file": "kit\\house.glb",
       "vicinity_open": 20, "vicinity_groups": ["day", "market"]}},
      {"translation": [-500, 0, 0], "scale": [2, 2, 2], "rotation": [0, 1, 0, 0],
       "extras": {"vicinity_area": "west", "vicinity_file": "kit/house.glb", "vicinity_close": 50}},
      {"name": "Yard", "extras": {"vicinity_area": true, "vicinity_scene": "Empty"}}])");
  const Json outcome = Import(town, "town", {"--position", "0,100,0"});
  EXPECT_EQ(outcome.at("new_assets"), 1);
  EXPECT_THAT(outcome.at("warnings").dump(), HasSubstr("is empty"));
  auto areas = Areas();
  ASSERT_THAT(areas, ElementsAre(Key("town"), Key("town/Yard"), Key("town/east"), Key("town/east/Cellar"),
                                 Key("town/west"), Key("town/west/Cellar")));
  EXPECT_THAT(Objects("town"), IsEmpty());
  EXPECT_THAT(Objects("town/west/Cellar"), ElementsAre(Key("town/west/Cellar/Barrel")));
  EXPECT_EQ(areas["town/east"]["close"], 25);
  EXPECT_EQ(areas["town/east"]["groups"], Json({"day", "market"}));
  EXPECT_EQ(areas["town/west"]["open"], 40);
  EXPECT_EQ(areas["town/west/Cellar"]["parent"], "town/west");
  EXPECT_EQ(areas["town/west/Cellar"]["open"], Json({2, 1, 2}));
  EXPECT_EQ(Vector(areas["town/west/Cellar"]["position"]), glm::dvec3(-500, 94, 0));
  // By default a parent is open wherever its children would open.
  EXPECT_EQ(areas["town"]["open"], 540);
  ExpectBounds(Areas({"info"}).at("town/west/Cellar"), {-504, 94, 0}, {-502, 98, 0});

  EXPECT_EQ(Import(Save("town.glb", MarkFor("east", "kit/house.glb")), "town").at("areas").at("removed"), 3);
  EXPECT_EQ(Run({"remove", "area", "town"}).at("areas"), Counts(0, 0, 3, 0));
  EXPECT_THAT(Areas(), IsEmpty());
  ExpectFailure({"remove", "area", "town"}, 1, "town");
}

TEST_F(MarkTest, ACopiedMarkTakesItsNodesName) {
  const Json outcome = Import(Save("a.glb", R"([{"name": "Door", "extras": {"vicinity_area": "hall"}},
      {"name": "Door.001", "extras": {"vicinity_area": "hall"}}])"),
                              "a");
  EXPECT_THAT(outcome.at("warnings").dump(), HasSubstr("Door.001"));
  EXPECT_THAT(Areas(), ElementsAre(Key("a"), Key("a/Door.001"), Key("a/hall")));
}

TEST_F(MarkTest, ACircularReferenceIsRefusedWithItsChain) {
  Save("sub/b.glb", MarkFor("back", "../sub/../a.glb"));
  ExpectFailure({"import", "scene", Save("a.glb", MarkFor("in", "sub/b.glb")), "--area", "top"}, 1,
                R"("top" (a.glb, scene 0) -> "top/in" (b.glb, scene 0) -> "top/in/back" (a.glb, scene 0))");
  Save("a.glb", kOneMesh);
  ExpectFailure({"apply", Recipe("area = [{name = 'a', file = 'a.glb', parent = 'b'},\n{name = 'b', file = "
                                 "'a.glb', parent = 'a'}]")},
                1, R"("a" -> "b" -> "a")");
  EXPECT_FALSE(fs::exists(world_.path()));
}

TEST_F(MarkTest, AMissingSourceLeavesOneAreaInError) {
  Save("town.glb", MarkFor("inn", "inn.glb"));
  const std::string recipe =
      Recipe("area = [{name = 'town', file = 'town.glb'}, {name = 'attic', file = 'town.glb', scene = 4}]");
  const Outcome outcome = world_.Cli({"apply", recipe, "--json"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("area \"town/inn\" will not open"), HasSubstr("area \"attic\"")));
  EXPECT_EQ(Json::parse(outcome.out).at("tables").at("area").at("errors").size(), 2U);
  auto areas = Areas();
  EXPECT_EQ(areas["town"]["state"], "closed");
  EXPECT_EQ(areas["town/inn"]["state"], "error");
  EXPECT_THAT(areas["town/inn"].value("error", ""), HasSubstr("inn.glb"));
  EXPECT_THAT(areas["attic"].value("error", ""), HasSubstr("There is no scene \"4\""));
  EXPECT_EQ(Run({"apply", recipe}).at("changed"), false);
}

TEST_F(MarkTest, TheWorldFollowsARecipe) {
  Import(Save("a.glb", kOneMesh), "by hand");
  Write("inn.nav", "paths");
  Write("things.csv", "id,x,y,z\ncart,0,0,0\n");
  const std::string objects = "[[objects]]\nfile = 'things.csv'\n";
  const std::string village =
      "[[area]]\nname = 'village'\nfile = 'a.glb'\nposition = [100, 0, 0]\nrotation = 90\n";
  const std::string all = absl::StrCat(
      "[[area]]\nname = 'inn'\nfile = 'a.glb'\nparent = 'village'\nposition = [10, 0, 5]\nopen = 30\nclose = "
      "40.0\n"
      "scale = [1, 2, 1]\ngroups = ['night']\nstand_in = 'auto'\n",
      village,
      "[[attachment]]\nfile = 'inn.nav'\ntag = 'navigation'\narea = 'inn'\n"
      "[[attachment]]\nfile = 'inn.nav'\ntag = 'navigation'\nregion = [3, -2]\n");
  const Json first = Apply(all);
  EXPECT_EQ(first.at("areas"), Counts(2, 0, 0, 0));
  EXPECT_EQ(first.at("attachments"), Counts(2, 0, 0, 0));
  const Json inn = Areas().at("inn");
  EXPECT_EQ(inn.at("attachments"), Json::parse(R"([{"name": "inn.nav", "tag": "navigation"}])"));
  EXPECT_EQ(inn.at("stand_in_distance"), 1000);
  ExpectBounds(Areas({"info"}).at("inn"), {105, 0, -11}, {105, 4, -10});
  EXPECT_EQ(Apply(all).at("changed"), false);
  EXPECT_THAT(world_.Cli({"apply", Recipe(all)}).out, HasSubstr("are up to date"));

  EXPECT_EQ(Run({"apply", Recipe(village), "--dry-run"}).at("changed"), true);
  const Json fewer = Apply(village);
  EXPECT_EQ(fewer.at("areas").at("removed"), 1);
  EXPECT_EQ(fewer.at("attachments"), Counts(0, 0, 2, 0));
  EXPECT_EQ(Apply(objects).at("areas"), Counts(0, 0, 1, 0));
  EXPECT_THAT(Areas(), ElementsAre(Key("by hand")));
  EXPECT_FALSE(Run({"apply", Recipe(objects)}).at("tables").contains("area"));
}

TEST_F(MarkTest, OneSceneIsPlacedTenThousandTimes) {
  Save("a.glb", kOneMesh);
  std::string recipe;
  for (int i = 0; i < 10000; ++i)
    absl::StrAppend(&recipe, "[[area]]\nname = 'a", i, "'\nfile = 'a.glb'\nposition = [", i,
                    ", 0, 0]\nstand_in = 'auto'\n");
  const Json outcome = Apply(recipe);
  EXPECT_EQ(outcome.at("objects"), Counts(10000, 0, 0, 0));
  EXPECT_EQ(outcome.at("new_assets"), 2);
  EXPECT_EQ(Apply(recipe).at("areas"), Counts(0, 0, 0, 10000));
}

TEST_F(MarkTest, AMistakeInARecipeHasItsLine) {
  Save("a.glb", kOneMesh);
  const std::string area = "[[area]]\nname = 'inn'\nfile = 'a.glb'\n";
  const std::string attachment = "[[attachment]]\nfile = 'a.glb'\n";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"[[areas]]\n", ":1: A recipe has no table \"areas\". Did you mean [[area]]?"},
      {"[[area]]\nfile = 'a.glb'\n", ":1: [[area]] needs a name"},
      {"[[area]]\nname = 'inn'\n", ":1: The area \"inn\" needs a file"},
      {area + "standin = 'auto'\n", ":4: [[area]] has no key \"standin\". Did you mean stand_in?"},
      {area + "position = [1, 2]\n", ":4: position takes three numbers"},
      {area + "open = '30'\n", ":4: open takes a radius"},
      {area + "open = 40\nclose = 30\n",
       ":1: The area \"inn\" is refused: close (30) is smaller than open (40)"},
      {area + "parent = 'vilage'\n", ":1: The parent of the area \"inn\", \"vilage\", is neither"},
      {area + area, ":4: The area \"inn\" comes twice"},
      {attachment + "tag = 'x'\n", ":1: [[attachment]] needs"},
      {attachment + "tag = 'render'\n", ":3: The tag \"render\" is kept"},
      {attachment + "area = 'inn'\nobject = 'cart'\n", ":4: [[attachment]] takes only one"},
      {attachment + "region = [0.5, 1]\n", ":3: region takes whole numbers"},
      {"[[attachment]]\nfile = 'gone'\ntag = 'x'\narea = 'inn'\n", ":1: Cannot attach"}};
  for (const auto& [text, message] : cases) ExpectFailure({"apply", Recipe(text)}, 1, "world.toml" + message);
  EXPECT_FALSE(fs::exists(world_.path()));
}

TEST_F(MarkTest, AWatchFollowsNestedFilesEvenMissingOnes) {
  Save("town.glb", MarkFor("inn", "kit/inn.gltf"));
  Process watch({Program("vicinity"), "-w", world_.path(), "apply", "--watch", "--json",
                 Recipe("[[area]]\nname = 'town'\nfile = 'town.glb'\n")});
  const auto next = [&] {
    return Json::parse(watch.ReadLine().value_or("the watch has ended")).at("tables").at("area");
  };
  EXPECT_THAT(next().at("errors").dump(), HasSubstr("inn.gltf"));
  json["nodes"] = Json::parse(kOneMesh);
  json["buffers"][0]["uri"] = "inn.bin";
  fs::create_directory(Path("kit"));
  fs::rename(Write("saving", json.dump()), Path("kit/inn.gltf"));
  EXPECT_THAT(next().at("errors").dump(), HasSubstr("inn.bin"));
  fs::rename(Write("saving", binary), Path("kit/inn.bin"));
  EXPECT_EQ(next().at("objects"), Counts(1, 0, 0, 0));
  EXPECT_EQ(Areas().at("town/inn").at("error"), nullptr);
  watch.Signal(SIGINT);
  EXPECT_EQ(watch.Finish().status, 0);
}

TEST_F(MarkTest, FilesAreAttachedReplacedAndRemoved) {
  Import(Save("a.glb", kOneMesh), "inn");
  for (const Arguments& owner :
       {Arguments{"--area", "inn"}, {"--object", "inn/Thing"}, {"--region", "1/-3/2"}}) {
    SCOPED_TRACE(owner[0]);
    const Arguments import = {"import", "asset", Write("sound.ogg", std::string(1'500'000, 'a')),
                              "--tag",  "audio", owner[0],
                              owner[1]};
    EXPECT_EQ(Run(import).at("attachments"), Counts(1, 0, 0, 0));
    EXPECT_EQ(Run(import).at("changed"), false);
    Write("sound.ogg", "");
    EXPECT_EQ(Run(import).at("attachments"), Counts(0, 1, 0, 0));
    const Arguments remove = {"remove", "asset", "sound.ogg", "--tag", "audio", owner[0], owner[1]};
    EXPECT_EQ(Run(remove).at("attachments"), Counts(0, 0, 1, 0));
    ExpectFailure(remove, 1, "has no file called sound.ogg");
  }
  ExpectFailure({"import", "asset", Path("a.glb"), "--tag", "x"}, 2, "Give one of");
  ExpectFailure({"import", "asset", Path("a.glb"), "--tag", "render", "--area", "inn"}, 2, "render");
  ExpectFailure({"import", "asset", Path("a.glb"), "--tag", "x", "--region", "0,1"}, 2, "LEVEL/X/Z");
  ExpectFailure({"import", "asset", Path(""), "--tag", "x", "--area", "inn"}, 1, "it is not a file");
}

TEST_F(MarkTest, TheTreeShowsLiveStatesInWordsAndColours) {
  Save("a.glb", kOneMesh);
  Apply(
      "area = [{name = 'village', file = 'a.glb', position = [5, 0, 0]}, {name = 'ruin', file = 'a.glb', "
      "scene = 1},\n"
      "{name = 'inn', file = 'a.glb', parent = 'village', position = [0, 0, 60], open = 10}]");
  Process probe({Program("vicinity"), "-w", world_.path(), "probe"});
  probe.Write("at 0 0 0\nsettle\n");
  while (Json::parse(probe.ReadLine().value_or("the probe has ended")).value("reply", "") != "settle") {
  }
  EXPECT_THAT(world_.Cli({"areas"}).out,
              testing::MatchesRegex("error      ruin: .*no scene.*\nopen       village\nclosed       inn\n"));
  EXPECT_THAT(world_.Cli({"areas", "--color", "always"}).out,
              AllOf(HasSubstr("\x1b[31merror"), HasSubstr("\x1b[32mopen"), HasSubstr("\x1b[90mclosed")));
  EXPECT_THAT(world_.Cli({"areas", "--objects"}).out, HasSubstr("- inn/Thing (mesh at 5, 0, 60)\n"));
  const Json village = Areas({"areas", "--objects"}).at("village");
  EXPECT_EQ(village.at("clients").at(0).at("state"), "open");
  EXPECT_EQ(village.at("objects").at(0).at("id"), "village/Thing");
  EXPECT_THAT(world_.Cli({"info"}).out,
              HasSubstr("Areas         3, with 2 objects and 2 triangles; 1 in error\n"));
}

}  // namespace
}  // namespace vicinity::test
