#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "daemon/transfer/terrain_import.h"
#include "daemon/world/editor.h"
#include "tests/support/test_world.h"

namespace vicinity::test {

// A world in this process, on a real RocksDB. Its terrains have the layers "height" and "id", a uint16.
class OpenWorld {
 public:
  // The samples of level-0 region (x, z), layer after layer. Empty leaves it out.
  using RegionSource = std::function<std::string(int x, int z)>;

  void Reopen();

  absl::StatusOr<std::unique_ptr<TerrainImport>> TryStart(const Grid& grid, bool force = false);
  std::unique_ptr<TerrainImport> Start(const Grid& grid) { return TryStart(grid).value(); }
  static std::string Region(int x, int z, const HeightFunction& height, int size = 32);
  absl::StatusOr<v1::ImportTerrainResponse> ImportRegions(const Grid& grid, const RegionSource& source,
                                                          bool force);
  absl::Status Import(const Grid& grid, const HeightFunction& height, bool force = false);
  absl::Status Stage(const ContentHash& hash, const std::string& bytes);

  std::shared_ptr<const TerrainView> View(const std::string& overlay = "base");
  RegionSamples Read(const RegionId& id, const std::string& overlay = "base");
  float Height(const std::string& overlay, int64_t x, int64_t z);

  Editor editor() { return Editor(*world); }
  absl::Status Apply(const std::string& overlay, const std::vector<v1::Change>& changes);
  absl::Status Commit(const std::string& overlay, bool force = false);
  absl::Status Discard(const std::string& overlay);
  absl::Status Copy(const std::string& from, const std::string& to, bool replace = false);
  std::vector<std::string> Overlays();

  TestWorld folder;
  std::unique_ptr<World> world = World::Open(folder.path()).value();
};

class WorldTest : public testing::Test, public OpenWorld {};

v1::Change WriteChange(const std::string& layer, const Rect& rect, std::string data, std::string mask = "");
// One height all over `rect`.
v1::Change Fill(const Rect& rect, float height);
inline v1::Change Poke(int64_t x, int64_t z, float height) { return Fill({{x, x}, {z, z}}, height); }
v1::Change AddChange(int x, int z, float height);
v1::Change RemoveChange(int x, int z);

MATCHER(IsOk, "") {
  *result_listener << arg.ToString();
  return arg.ok();
}

MATCHER_P2(Fails, code, text, "") {
  *result_listener << arg.ToString();
  return arg.code() == code && arg.message().find(text) != std::string::npos;
}

}  // namespace vicinity::test
