#include <fcntl.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <filesystem>

#include "tests/cli/import_test.h"

namespace vicinity::test {
namespace {

namespace fs = std::filesystem;

class BadImport : public ImportTest {
 protected:
  // Tries each file, and expects the cause in the message.
  void ImportBadFiles() const {
    const auto refused = [&](const std::string& file, const std::string& cause) {
      ExpectFailure({"import", "terrain", file}, 1, cause);
    };
    const auto cut = [](const std::string& file) {
      fs::resize_file(file, fs::file_size(file) * 3 / 4);
      return file;
    };
    refused(Path("missing.tif"), "missing.tif: No such file");
    fs::create_directory(Path("folder"));
    refused(Path("folder"), "is a directory");
    refused(Write("empty.png", ""), "empty.png is empty");
    refused(Write("page.tif", "<html>Not found</html>"), "page.tif is not a heightmap");
    refused(Write("line.png", Encode({.width = 4, .height = 1, .values = {1, 2, 3, 4}})), "at least 2 x 2");
    refused(Save(Path("void.tif"), {.values = {NAN, NAN, NAN, NAN}}), "has no ground");
    refused(Save(Path("complex.tif"), {.type = "CFloat32"}), "complex numbers");

    const std::vector<int> values = Rough(100, 100);
    for (const int bits : {8, 16}) {
      for (const bool interlaced : {false, true}) {
        const Png png = {
            .width = 100, .height = 100, .bits = bits, .interlaced = interlaced, .values = values};
        refused(cut(Write("cut.png", Encode(png))), "cut.png is truncated");
      }
    }
    GeoTiff tiff = {.width = 100, .height = 100, .values = {values.begin(), values.end()}};
    refused(cut(Save(Path("plain.tif"), tiff)), "plain.tif is truncated");
    tiff.options = {"TILED=YES", "COMPRESS=DEFLATE"};
    refused(cut(Save(Path("tiled.tif"), tiff)), "tiled.tif is truncated");
    tiff.options = {};
    tiff.driver = "ENVI";
    refused(cut(Save(Path("envi.bin"), tiff)), "envi.bin is truncated");
    refused(Write("N44W072.hgt", std::string(2000000, '\1')), "N44W072.hgt is truncated");
    refused(cut(SaveZip(Path("cut.zip"), {{"N44W072.hgt", SrtmTile()}})), "cut.zip is truncated");
    refused(SaveZip(Path("short.zip"), {{"N44W072.hgt", "short"}}), "short.zip is truncated");
    std::string zip = ReadFile(SaveZip(Path("bit.zip"), {{"N44W072.hgt", SrtmTile()}}));
    zip[zip.size() / 2] ^= 1;
    refused(Write("bit.zip", zip), "bit.zip is truncated or damaged");
    refused(cut(SaveGzip(Path("N44W072.hgt.gz"), SrtmTile())), "N44W072.hgt.gz is truncated");
    refused(cut(Write("cut.r16", Raw<uint16_t>(values))), "cut.r16 is truncated");
    refused(cut(Write("cut.r32", Raw<float>(values))), "cut.r32 is truncated");
    for (const bool tiled : {false, true}) {
      const Exr exr = {
          .width = 100, .height = 100, .tiled = tiled, .channels = {{"Y", {values.begin(), values.end()}}}};
      refused(cut(Save(Path("cut.exr"), exr)), "cut.exr is truncated");
    }
    refused(cut(Write("terrain3d_00_00.res", Encode(Terrain3dFile{.heights = Raw<float>(values)}))),
            "terrain3d_00_00.res: The file is cut short");
    ExpectFailure(
        {"import", "terrain", Write("whole.r16", Raw<uint16_t>(values)), "--layer", "a=" + Path("cut.png")},
        1, "cut.png is truncated");
    const std::string header = "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\n";
    refused(Write("cut.asc", header + "1 2\n3\n"), "cut.asc is truncated");
    refused(Write("word.asc", header + "1 2\n3 N/A\n"), "word.asc, line 7: \"N/A\" is not a number");
    refused(Write("wide.asc", header + "1 2 3\n4 5 6\n"), "holds 6 values");
  }
};

TEST_F(BadImport, CreatesNoWorld) {
  ImportBadFiles();
  EXPECT_FALSE(fs::exists(world_.path()));
}

TEST_F(BadImport, LeavesTheOldTerrainWhole) {
  Import(GeoTiff{.values = {1, 2, 3, 4}});
  ImportBadFiles();
  world_.StopDaemon();
  EXPECT_THAT(AllHeights(), AreHeights({1, 2, 3, 4}));
}

TEST_F(BadImport, InterruptedWhileStoringLeavesTheOldTerrainWhole) {
  Import(GeoTiff{.values = {1, 2, 3, 4}});
  const std::string file = Write("large.r16", Raw<uint16_t>(Rough(2049, 4097)));
  // Only a terminal is shown the progress bar.
  const os::File terminal(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC));
  ASSERT_EQ(unlockpt(terminal.get()), 0);
  std::signal(SIGINT, SIG_DFL);  // A shell ignores it for its background jobs.
  Process importer({"sh", "-c", R"(exec "$@" 2>"$0")", ptsname(terminal.get()), Program("vicinity"), "-w",
                    world_.path(), "import", "terrain", file, "--size", "2049x4097", "--region-size", "32"});
  std::string shown;
  while (shown.find("Storing") == shown.rfind("Storing")) {
    char next = 0;
    ASSERT_EQ(read(terminal.get(), &next, 1), 1) << shown;
    shown += next;
  }
  importer.Signal(SIGINT);
  EXPECT_EQ(importer.Finish().status, 128 + SIGINT);
  EXPECT_THAT(shown, HasSubstr("Checking"));
  EXPECT_THAT(AllHeights(), AreHeights({1, 2, 3, 4}));
  world_.StopDaemon();
  EXPECT_THAT(AllHeights(), AreHeights({1, 2, 3, 4}));
  Import(GeoTiff{.values = {5, 6, 7, 8}});
  EXPECT_THAT(AllHeights(), AreHeights({5, 6, 7, 8}));
}

TEST_F(BadImport, ReadsOnlyLocalFilesThatHoldTheirOwnSamples) {
  const std::string file = Save(Path("map.tif"), GeoTiff{});
  ExpectFailure({"import", "terrain", "file://" + file}, 1, "not a local file");
  ExpectFailure({"import", "terrain", "/vsicurl/file://" + file}, 1, "not a local file");
  const std::string pointer = Write("map.vrt", R"(<VRTDataset rasterXSize="2" rasterYSize="2">
      <VRTRasterBand dataType="Float32" band="1"><SimpleSource>
      <SourceFilename relativeToVRT="1">map.tif</SourceFilename></SimpleSource></VRTRasterBand></VRTDataset>)");
  ExpectFailure({"import", "terrain", pointer}, 1, "Convert it");
}

TEST_F(BadImport, AGitLfsPointerIsNotTakenForSamples) {
  std::string pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:";
  pointer.resize(128, '0');
  for (const char* name : {"map.r16", "map.tif", "terrain3d_00_00.res"})
    ExpectFailure({"import", "terrain", Write(name, pointer)}, 1, "git lfs pull");
}

TEST_F(BadImport, NamesTheOptionThatIsWrong) {
  const std::string file = Save(Path("map.tif"), GeoTiff{});
  ExpectFailure({"import", "terrain"}, 2, "FILE");
  for (const auto& [option, value] :
       std::vector<std::pair<std::string, std::string>>{{"--spacing", "0"},
                                                        {"--spacing", "-1"},
                                                        {"--spacing", "nan"},
                                                        {"--spacing", "1,2,3"},
                                                        {"--origin", "5"},
                                                        {"--origin", "inf,0"},
                                                        {"--region-size", "48"},
                                                        {"--height-range", "5,5"},
                                                        {"--height-scale", "0"},
                                                        {"--nodata", "sea"},
                                                        {"--size", "513"},
                                                        {"--size", "0x5"},
                                                        {"--byte-order", "middle"},
                                                        {"--layer", "splat.png"},
                                                        {"--layer", "a="},
                                                        {"--layer", "a b=c.png"},
                                                        {"--encoding", "morse"}}) {
    ExpectFailure({"import", "terrain", file, option, value}, 2, option);
  }
  ExpectFailure({"import", "terrain", file, "--encoding", "terrarium", "--height-range", "0,1"}, 2,
                "Leave out");
  ExpectFailure({"import", "terrain", file, "--encoding", "terrarium"}, 1, "not an 8-bit RGB image");
  EXPECT_FALSE(fs::exists(world_.path()));
}

}  // namespace
}  // namespace vicinity::test
