#include <set>

#include "cli/recipe/fingerprint.h"
#include "cli/recipe/terrain_table.h"
#include "cli/recipe/toml_file.h"
#include "proto/status_macros.h"
#include "tests/cli/apply_test.h"

namespace vicinity::test {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;

class RecipeTest : public ApplyTest {
 protected:
  absl::StatusOr<cli::TerrainTable> Read(const std::string& text) const {
    VIC_ASSIGN_OR_RETURN(const cli::Value top, cli::ReadTomlFile(Write("level/island.toml", text)));
    return cli::ParseTerrainTable(top.items.at(0));
  }
  // With these lines after kRecipe.
  cli::TerrainOptions Options(const std::string& lines) const {
    return Read(kRecipe + lines).value().options;
  }
  std::string ErrorOf(const std::string& text) const { return std::string(Read(text).status().message()); }

  std::string FingerprintOf(const std::string& text, std::vector<std::string> sidecars = {}) const {
    const cli::TerrainTable table = Read(text).value();
    for (const cli::NamedFile& file : table.files) sidecars.push_back(file.path);
    return cli::Fingerprint::Of(table.options, cli::DigestsOf(sidecars)).ToSource();
  }
};

TEST_F(RecipeTest, ReadsEveryOptionOfImportTerrain) {
  const cli::TerrainTable table = Read(R"([terrain]
files = ["b.r16", "/maps/a.r16"]
spacing = 2
origin = [-1.5, 1_000]
region_size = 512.0
height_range = [-100, 9e2]
height_scale = 0.3048
nodata = -9999
flip_rows = true
size = [1025, 513.0]
byte_order = "big"
[terrain.layers]
wet = "wet.png"
color = "../art/color.png"
)")
                                      .value();
  const cli::TerrainOptions& options = table.options;
  EXPECT_THAT(options.files, ElementsAre(Path("level/b.r16"), "/maps/a.r16"));
  EXPECT_EQ(options.spacing, glm::dvec2(2, 2));
  EXPECT_EQ(options.origin, glm::dvec2(-1.5, 1000));
  EXPECT_EQ(options.region_size, 512);
  EXPECT_EQ(options.height_range, glm::dvec2(-100, 900));
  EXPECT_EQ(options.height_scale, 0.3048);
  EXPECT_EQ(options.nodata, -9999);
  EXPECT_TRUE(options.flip_rows);
  EXPECT_EQ(options.size, glm::i64vec2(1025, 513));
  EXPECT_EQ(options.byte_order, cli::ByteOrder::kBig);
  ASSERT_EQ(options.layers.size(), 2);
  EXPECT_EQ(options.layers[0].name, "wet");
  EXPECT_EQ(options.layers[1].name, "color");
  EXPECT_EQ(options.layers[1].file, Path("level/../art/color.png"));
  EXPECT_EQ(table.files.back().place.line, 14);
}

TEST_F(RecipeTest, ReadsTheOtherForms) {
  EXPECT_EQ(Options("size = '1025x513'").size, glm::i64vec2(1025, 513));
  EXPECT_EQ(Options("byte_order = 'little'").byte_order, cli::ByteOrder::kLittle);
  EXPECT_EQ(Options("encoding = 'terrarium'").encoding, cli::HeightEncoding::kTerrarium);
  EXPECT_EQ(Options("encoding = 'terrain-rgb'").encoding, cli::HeightEncoding::kTerrainRgb);
  EXPECT_TRUE(Options("nodata = 'none'").keep_voids);
  EXPECT_EQ(Options("nodata = nan").nodata, std::nullopt);
  EXPECT_FALSE(Options("flip_rows = false").flip_rows);
  EXPECT_EQ(Options("layers = { z = 'z.png', a = 'a.png' }").layers.at(0).name, "z");
  EXPECT_EQ(Options("layers.z = 'z.png'\nlayers.a = 'a.png'").layers.at(0).name, "z");
  EXPECT_THAT(Read("[terrain]\nfile = ['a', \"b\\\\c\"]").value().options.files,
              ElementsAre(Path("level/a"), Path("level/b/c")));
}

TEST_F(RecipeTest, SaysWhatAKeyTakes) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"spacing = 0", "spacing takes metres"},
      {"spacing = '2'", "not \"2\"."},
      {"spacing = [1, 2, 3]", "not [1, 2, 3]."},
      {"origin = 5", "origin takes x and z"},
      {"origin = [0, inf]", "not [0, inf]."},
      {"region_size = 300", "a power of two from 32 to 2048, not 300."},
      {"region_size = 256.5", "not 256.5."},
      {"region_size = 4294967552", "not 4294967552."},
      {"height_range = [900, -100]", "a height and a greater one"},
      {"height_range = [0, 1]\nencoding = 'terrarium'", "Leave out height_range"},
      {"height_scale = 0", "other than 0"},
      {"height_scale = 1979-05-27", "not a date"},
      {"encoding = 'mapbox'", "\"terrarium\" or \"terrain-rgb\""},
      {"nodata = false", "a number or \"none\""},
      {"flip_rows = 'true'", "true or false"},
      {"size = 513", "as in [1025, 513]"},
      {"size = '513x'", "size takes"},
      {"size = [513, -1]", "size takes"},
      {"byte_order = 'mac'", "\"big\" or \"little\""},
      {"layers = ['a.png']", "a table of names and paths"},
      {"layers = { height = 'a.png' }", "Two layers are named"},
      {"layers = { 'wet sand' = 'a.png' }", "letters, digits"},
      {"layers = { wet = '' }", "wet takes a path"},
      {"layers.spacing = 2", "Move it above"},
      {"files = ['a.png']", "either file or files"},
      {"region-size = 64", "Did you mean region_size?"},
      {"HeightRange = [0, 1]", "Did you mean height_range?"},
      {"scale = 2", "Did you mean height_scale?"},
      {"szie = [2, 2]", "Did you mean size?"},
      {"[terrain.layer]", "Did you mean layers?"},
      {"seed = 1", "It takes file, files, spacing"}};
  for (const auto& [line, message] : cases) {
    EXPECT_THAT(ErrorOf(kRecipe + line), testing::StartsWith(recipe() + ":3: ")) << line;
    EXPECT_THAT(ErrorOf(kRecipe + line), HasSubstr(message));
  }
  EXPECT_THAT(ErrorOf("\n[terrain]\n"), HasSubstr(":2: [terrain] needs a heightmap"));
  EXPECT_THAT(ErrorOf("[terrain]\nfile = []"), HasSubstr(":2: file takes at least one path"));
  EXPECT_THAT(ErrorOf("[[terrain]]\nfile = 'a'"), HasSubstr(":1: A world has one terrain"));
}

TEST_F(RecipeTest, ExplainsWhatEditorsAndHabitsDoToAFile) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"(file = "maps\island.png")", "forward slashes"},
      {R"(file = "maps\terrain.png")", "forward slashes"},
      {R"(file = "C:\Users\me\a.png")", "forward slashes"},
      {R"(file = 'C:\Users\me\a.png')", "on a Windows machine"},
      {R"(file = '\\server\maps\a.png')", "on a Windows machine"},
      {"file = \u201Ca.png\u201D", "straight quotes"},
      {"file = island.png", "as in \"text\""},
      {"spacing = 2,5", "`spacing = 2,5`"},
      {"file = \"a.png", "`file = \"a.png`. Is a quote missing?"},
      {"file = 'h\xF6he.png'", "Save the recipe as UTF-8"},
      {"[terrain]", "redefine"}};
  for (const auto& [line, message] : cases) {
    const std::string error = ErrorOf("\xEF\xBB\xBF[terrain]\r\n\r\n" + line + "\r\n# End.\r\n");
    EXPECT_THAT(error, testing::StartsWith(recipe() + ":3: "));
    EXPECT_THAT(error, HasSubstr(message));
  }
  std::string wide;
  for (const char c : std::string(kRecipe)) wide += {c, '\0'};
  for (const std::string& text : {"\xFF\xFE" + wide, wide, '\0' + wide}) {
    EXPECT_THAT(ErrorOf(text), HasSubstr(":1: This is UTF-16"));
  }
  EXPECT_THAT(ErrorOf(std::string("II*\0\x08\0\0\0", 8)), HasSubstr(":1: This is not text"));
}

TEST_F(RecipeTest, EveryOptionAndEveryFilesPartCountsInTheFingerprint) {
  Save("level/a/x.png", "a");
  Save("level/b/x.png", "b");
  std::set<std::string> seen;
  for (const char* lines : {"",
                            "spacing = 1",
                            "spacing = [1, 1.0000000001]",
                            "origin = [0, 1]",
                            "origin = [1, 0]",
                            "region_size = 64",
                            "height_range = [0, 1]",
                            "height_scale = 2",
                            "encoding = 'terrarium'",
                            "encoding = 'terrain-rgb'",
                            "nodata = 0",
                            "nodata = 'none'",
                            "flip_rows = true",
                            "size = [2, 3]",
                            "size = [3, 2]",
                            "byte_order = 'big'",
                            "byte_order = 'little'",
                            "layers = { p = 'a/x.png' }",
                            "layers = { q = 'a/x.png' }",
                            "layers = { p = 'a/x.png', q = 'b/x.png' }",
                            "layers = { p = 'b/x.png', q = 'a/x.png' }",
                            "layers = { q = 'a/x.png', p = 'b/x.png' }"}) {
    const std::string fingerprint = FingerprintOf(absl::StrCat(kRecipe, lines));
    EXPECT_LE(fingerprint.size(), 128);
    EXPECT_TRUE(seen.insert(fingerprint).second) << lines;
  }
}

TEST_F(RecipeTest, TheFingerprintCoversTheNamesAndContentOfTilesAndSidecars) {
  const auto now = [&](const std::string& recipe_text = "[terrain]\nfile = 'tiles'") {
    return FingerprintOf(recipe_text, {Path("level/tiles/N44W072.hgt"), Path("level/tiles/N45W072.hgt"),
                                       Path("level/tiles/N45W072.prj")});
  };
  std::string large(700'000, 'x');
  Save("level/tiles/N44W072.hgt", large);
  std::set<std::string> seen = {now()};
  Save("level/tiles/notes.txt", "No source.");
  EXPECT_TRUE(seen.contains(now("[terrain]\nfile = 'tiles/.'")));

  large.back() = 'y';
  Save("level/tiles/N44W072.hgt", large);
  EXPECT_TRUE(seen.insert(now()).second);
  fs::rename(Path("level/tiles/N44W072.hgt"), Path("level/tiles/N45W072.hgt"));
  EXPECT_TRUE(seen.insert(now()).second);
  Save("level/tiles/N44W072.hgt", large);
  EXPECT_TRUE(seen.insert(now()).second);
  Save("level/tiles/N45W072.prj", "");
  EXPECT_TRUE(seen.insert(now()).second);
}

}  // namespace
}  // namespace vicinity::test
