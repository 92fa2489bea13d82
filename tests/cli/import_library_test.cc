// ImportTerrain() and SourceFiles() as a long-lived caller uses them.
#include <filesystem>

#include "cli/import/import_terrain.h"
#include "cli/import/sample_store.h"
#include "cli/terrain_report.h"
#include "tests/cli/import_test.h"

namespace vicinity::test {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsSupersetOf;
using ::testing::Not;

class ImportLibrary : public ImportTest {
 protected:
  static Json Describe(const std::string& file) {
    const auto report = cli::ImportTerrain({}, {.files = {file}, .dry_run = true});
    return report.ok() ? Json::parse(report->json.Line())["terrain"] : Json(report.status().ToString());
  }
};

TEST_F(ImportLibrary, ReadsFilesAfreshAndLeavesNoneOpen) {
  const auto descriptors = [] { return std::distance(fs::directory_iterator("/proc/self/fd"), {}); };
  std::vector<int64_t> open;
  for (const int top : {100, 200}) {
    const std::vector<float> values = {1, 2, 3, static_cast<float>(top)};
    const std::string tile = SrtmTile(top - 1200);
    Write("map.pgw", std::to_string(top) + "\n0\n0\n-1\n0\n0\n");
    for (const std::string& file :
         {Write("map.png", Encode(Png{.values = {1, 2, 3, top}})), Write("map.r32", Raw<float>(values)),
          Save(Path("map.tif"), {.values = {values.begin(), values.end()}}),
          Save(Path("map.exr"), Exr{.channels = {{"Y", values}}}), Write("N44W072.hgt", tile),
          SaveZip(Path("N44W072.hgt.zip"), {{"N44W072.hgt", tile}}), SaveGzip(Path("N44W072.hgt.gz"), tile),
          Write("terrain3d_00_00.res", Encode(Terrain3dFile{.heights = Raw<float>(values)}))}) {
      EXPECT_EQ(Describe(file)["max"], top) << file;
    }
    EXPECT_EQ(Describe(Path("map.png"))["spacing"][0], top);
    open.push_back(descriptors());
  }
  EXPECT_EQ(open[0], open[1]);
}

TEST_F(ImportLibrary, RefusesOptionsThatMakeNoSense) {
  const std::vector<std::string> files = {Save(Path("map.tif"), GeoTiff{})};
  for (const auto& [options, cause] : std::vector<std::pair<cli::TerrainOptions, std::string>>{
           {{}, "Name the heightmap"},
           {{.files = files, .spacing = glm::dvec2(0, 1)}, "spacing"},
           {{.files = files, .region_size = 0}, "region size"},
           {{.files = files, .height_range = glm::dvec2(5, 1)}, "--height-range"},
           {{.files = files, .height_scale = 0}, "--height-scale"},
           {{.files = files, .height_range = glm::dvec2(0, 1), .encoding = cli::HeightEncoding::kTerrarium},
            "Leave out"},
           {{.files = files, .nodata = 1, .keep_voids = true}, "--nodata"},
           {{.files = files, .size = glm::i64vec2(-2, -2)}, "--size"},
           {{.files = files, .layers = {{"height", files[0]}}}, "Two layers"}}) {
    EXPECT_THAT(cli::ImportTerrain({.world = world_.path()}, options).status().ToString(), HasSubstr(cause));
  }
  EXPECT_FALSE(fs::exists(world_.path()));
}

TEST_F(ImportLibrary, ListsEverySourceWhetherItExistsOrNot) {
  fs::create_directory(Path("tiles"));
  for (const char* name : {"tiles/a.asc", "tiles/A.PRJ", "tiles/notes.txt"}) Write(name, "a");
  const std::vector<std::string> files = cli::SourceFiles(
      {.files = {Path("tiles"), Path("gone/b.tif"), "c.raw"}, .layers = {{"splat", Path("splat.png")}}});
  EXPECT_THAT(files,
              IsSupersetOf({Path("tiles"), Path("tiles/a.asc"), Path("tiles/a.prj"), Path("tiles/A.PRJ"),
                            Path("gone/b.tif"), Path("gone/b.tfw"), Path("gone/b.tif.aux.xml"),
                            std::string("c.hdr"), Path("splat.png"), Path("splat.pgw")}));
  EXPECT_THAT(files, Not(Contains(Path("tiles/notes.txt"))));
}

TEST(StoredReport, NamesEachMovedOverlayAndCountsChangedRegions) {
  v1::ImportTerrainResponse stored;
  stored.add_moved_overlays("save 1");
  stored.add_moved_overlays("roads");
  stored.set_changed_regions(7);
  EXPECT_THAT(
      cli::StoredWarnings(stored),
      ElementsAre(AllOf(HasSubstr("\"save 1\""), HasSubstr("same sample indices")), HasSubstr("\"roads\"")));
  EXPECT_EQ(Json::parse(cli::StoredJson(stored).Line())["changed_regions"], 7);
}

TEST(SampleStore, KeepsBlocksApartBeyondItsMemory) {
  constexpr uint64_t kSize = 200 << 20;
  cli::SampleStore store;
  std::vector<std::unique_ptr<cli::SampleStore::Block>> blocks;
  const auto mark = [&](size_t block, uint64_t offset) {
    EXPECT_TRUE(blocks[block]->Write(offset, std::as_bytes(std::span(&block, 1))).ok());
  };
  const uint64_t before = os::ResidentMemoryBytes();
  for (size_t i = 0; i < 4; ++i) {
    if (i == 2) blocks[0].reset();
    blocks.push_back(store.Allocate(kSize).value());
    for (const uint64_t offset : {uint64_t{0}, kSize - 8}) mark(i, offset);
  }
  EXPECT_LT(os::ResidentMemoryBytes(), before + kSize);
  for (size_t i = 1; i < 4; ++i) {
    for (const uint64_t offset : {uint64_t{0}, kSize - 8}) {
      size_t found = 0;
      EXPECT_TRUE(blocks[i]->Read(offset, std::as_writable_bytes(std::span(&found, 1))).ok());
      EXPECT_EQ(found, i);
    }
  }
}

}  // namespace
}  // namespace vicinity::test
