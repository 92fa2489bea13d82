#include <cmath>
#include <csignal>
#include <filesystem>

#include "tests/cli/import_test.h"

namespace vicinity::test {
namespace {

namespace fs = std::filesystem;

class Export : public ImportTest {
 protected:
  // Returns the path of an old export, alone in its folder.
  std::string OldFile(const std::string& name) const {
    fs::remove_all(Path("out"));
    fs::create_directory(Path("out"));
    return Write("out/" + name, "old");
  }
  int64_t FilesInFolder() const { return std::distance(fs::directory_iterator(Path("out")), {}); }
};

TEST_F(Export, GivesBackTheSameSizeAndValues) {
  constexpr int kWidth = 2 * 256 + 1;
  constexpr int kDepth = 256 + 1;
  std::vector<float> heights;
  for (const int value : Rough(kWidth, kDepth)) heights.push_back(value % 100 == 0 ? NAN : value / 7.F - 500);
  const Json terrain =
      Import(GeoTiff{.width = kWidth, .height = kDepth, .values = {heights.begin(), heights.end()}},
             {"--spacing", "0.003,66.1234567", "--origin", "10,20"})["terrain"];

  const Json exported = Run({"export", "terrain", Path("out.r32")});
  EXPECT_EQ(exported["width"], kWidth);
  EXPECT_EQ(exported["depth"], kDepth);
  EXPECT_TRUE(ReadFile(Path("out.r32")) == Raw<float>(heights));
  const StoredTiff tiff = ExportedLayer("height");
  EXPECT_EQ(tiff.width, kWidth);
  EXPECT_TRUE(tiff.samples == Raw<float>(heights));
  EXPECT_TRUE(std::isnan(tiff.nodata.value_or(0)));
  EXPECT_THAT(tiff.transform, ::testing::Pointwise(::testing::DoubleNear(1e-6),
                                                   {9.9985, 0.003, 0., 13.061728, 0., -66.1234567}));

  const Json again = Import(Path("exported.tif"), {"--origin", "10,20"});
  EXPECT_EQ(again["terrain"], terrain);
  EXPECT_EQ(Warnings(again), "");
  Import(Path("out.r32"), {"--size", "513x257"});
  EXPECT_TRUE(Raw<float>(ExportedHeights()) == Raw<float>(heights));
}

TEST_F(Export, WritesOtherLayersAsFloatsOnlyIfTheyFit) {
  const std::string grey = Write("grey.png", Encode({.bits = 16, .values = {0, 1, 258, 65535}}));
  Import(grey,
         {"--layer", "grey=" + grey, "--layer", "words=" + Save(Path("words.tif"), {.type = "UInt32"})});
  Run({"export", "terrain", Path("grey.r32"), "--layer", "grey"});
  EXPECT_EQ(ReadFile(Path("grey.r32")), Raw<float>(std::vector{0, 1, 258, 65535}));
  ExpectFailure({"export", "terrain", Path("words.r32"), "--layer", "words"}, 1, "Export it as .tif");
}

TEST_F(Export, IncludesAnOverlaysEditsOnlyWhenAsked) {
  const GeoTiff tiff = {.values = {1, 2, 3, 4}};
  EXPECT_EQ(Import(tiff)["changed_regions"], 1);
  ASSERT_EQ(world_.Cli({"probe", "--overlay", "mine"}, "edit 1 0 -9\n").status, 0);
  const auto edited = [&] {
    Run({"export", "terrain", Path("mine.r32"), "--overlay", "mine"});
    return ReadFile(Path("mine.r32"));
  };
  EXPECT_EQ(edited(), Raw<float>(std::vector{1, -9, 3, 4}));
  EXPECT_THAT(ExportedHeights(), AreHeights({1, 2, 3, 4}));

  const Json same = Import(tiff);
  EXPECT_EQ(same["changed_regions"], 0);
  EXPECT_EQ(Warnings(same), "");
  EXPECT_THAT(Warnings(Import(tiff, {"--spacing", "5"})), HasSubstr("edits of overlay \"mine\""));
  EXPECT_EQ(edited(), Raw<float>(std::vector{1, -9, 3, 4}));
}

TEST_F(Export, LeavesTheOldFileWholeIfItFails) {
  const std::string file = OldFile("map.tif");
  ExpectFailure({"export", "terrain", file}, 1, "world");
  EXPECT_FALSE(fs::exists(world_.path()));
  world_.Address();
  ExpectFailure({"export", "terrain", file}, 1, "terrain");
  Import(Write("map.raw", Raw<uint16_t>(Rough(300, 300))));
  ExpectFailure({"export", "terrain", file, "--layer", "moss"}, 1, "moss");
  ExpectFailure({"export", "terrain", file, "--overlay", "nobody"}, 1, "nobody");
  ExpectFailure({"export", "terrain", Path("map.png")}, 2, "Use .tif or .r32");
  ExpectFailure({"export", "terrain", Path("gone/map.tif")}, 1, "Cannot write");
  EXPECT_EQ(ReadFile(file), "old");
  EXPECT_EQ(FilesInFolder(), 1);

  for (const char* name : {"map.tif", "map.r32"}) {
    const std::string full = OldFile(name);
    const Outcome outcome = RunLimited("-f 64", {"export", "terrain", full});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("Cannot write " + full));
    EXPECT_EQ(ReadFile(full), "old");
    EXPECT_EQ(FilesInFolder(), 1);
  }
}

TEST_F(Export, CleansUpWhenInterrupted) {
  Import(GeoTiff{});
  const std::string file = OldFile("map.tif");
  const auto daemon = static_cast<pid_t>(world_.DaemonPid());
  kill(daemon, SIGSTOP);
  std::signal(SIGINT, SIG_DFL);  // A shell ignores it for its background jobs.
  Process exporter({Program("vicinity"), "-w", world_.path(), "export", "terrain", file});
  EXPECT_TRUE(Eventually([&] { return FilesInFolder() == 2; }));
  exporter.Signal(SIGINT);
  EXPECT_EQ(exporter.Finish().status, 128 + SIGINT);
  kill(daemon, SIGCONT);
  EXPECT_EQ(ReadFile(file), "old");
  EXPECT_EQ(FilesInFolder(), 1);
}

TEST_F(Export, ReplacesWhatALinkPointsAt) {
  Import(GeoTiff{.values = {1, 2, 3, 4}});
  const std::string file = OldFile("map.r32");
  fs::create_symlink(file, Path("link.r32"));
  Run({"export", "terrain", Path("link.r32")});
  EXPECT_TRUE(fs::is_symlink(Path("link.r32")));
  EXPECT_EQ(ReadFile(file), Raw<float>(std::vector{1, 2, 3, 4}));
}

}  // namespace
}  // namespace vicinity::test
