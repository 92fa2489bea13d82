// Assets stay for as long as anything leads to them.

#include <gmock/gmock.h>

#include <random>
#include "daemon/areas/asset_table.h"
#include "daemon/transfer/area_import.h"
#include "daemon/transfer/population_import.h"
#include "daemon/world/asset_sweep.h"
#include "proto/area.h"
#include "proto/asset_codec.h"
#include "proto/convert.h"
#include "tests/daemon/object_fixture.h"
#include "tests/support/forest.h"
#include "tests/support/level.h"

namespace vicinity::test {
namespace {

class AssetSweep : public testing::Test, public ObjectWorld {
 protected:
  void ImportLevel(const Level& level) {
    v1::ImportAreasStart start;
    start.set_protocol_version(kProtocolVersion);
    start.add_origins("level");
    const std::unique_ptr<AreaImport> import = AreaImport::Start(*world, start).value();
    for (const v1::ImportAreasRequest& request : level.Requests()) ASSERT_THAT(import->Add(request), IsOk());
    ASSERT_THAT(import->Commit([] { return false; }).status(), IsOk());
  }

  // After a sweep and a collection.
  std::vector<std::string> Readable(const std::vector<v1::ItemKey>& keys) {
    EXPECT_THAT(SweepAssets(*world), IsOk());
    EXPECT_THAT(world->collector().Run(), IsOk());
    std::vector<std::string> names;
    for (const v1::ItemKey& key : keys) {
      const std::optional<v1::Asset> asset = FindAsset(world->store(), FromProto(key)).value();
      if (!asset) continue;
      names.push_back(asset->name());
      EXPECT_THAT(ReadAssetData(world->store(), *asset, [](const std::string&) { return absl::OkStatus(); }),
                  IsOk());
    }
    return names;
  }
};

TEST_F(AssetSweep, OnlyWhatNoObjectMarkOrSaveLeadsToGoesAndItsDataWithIt) {
  Level town = Town();
  v1::Area& hill = town.AddArea("hill", {}, 1);
  *hill.mutable_stand_in() = town.Mesh("hill");
  hill.set_stand_in_distance(100);
  const std::vector meshes = {town.Mesh("well"), town.Mesh("chair"), town.Mesh("table"), town.Mesh("hill")};
  std::mt19937 random(1);
  std::string noise(4 << 20, '\0');
  for (char& byte : noise) byte = static_cast<char>(random());
  town.Attach(AreaKey("hill"), "audio", "wind", noise);
  const ContentHash part = HashContent(EncodeAssetPart(noise.substr(0, kAssetPartBytes)));
  ImportLevel(town);
  EXPECT_THAT(Readable(meshes), testing::ElementsAre("well", "chair", "table", "hill"));
  EXPECT_TRUE(world->store().GetPayload(part).ok());
  const v1::Asset table = *FindAsset(world->store(), FromProto(meshes[2])).value();
  const v1::ItemKey material = table.mesh().primitives(0).material();
  ASSERT_TRUE(Move("save", "house/table", {1, 2, 3}).ok());

  ImportLevel({});
  EXPECT_THAT(Readable(meshes), testing::ElementsAre("table"));
  EXPECT_THAT(Readable({material}), testing::ElementsAre("planks"));
  ASSERT_THAT(Discard("save"), IsOk());
  EXPECT_THAT(Readable({meshes[2], material}), testing::IsEmpty());
  EXPECT_FALSE(world->store().GetPayload(part).ok());
}

TEST_F(AssetSweep, AModelKeepsTheMeshesOfAllItsLods) {
  const auto import = [&](const Forest& forest) {
    v1::ImportPopulationStart start;
    start.set_protocol_version(kProtocolVersion);
    const std::unique_ptr<PopulationImport> call = PopulationImport::Start(*world, start).value();
    for (const v1::ImportPopulationRequest& request : forest.Requests())
      ASSERT_THAT(call->Add(request), IsOk());
    ASSERT_THAT(call->Commit([] { return false; }).status(), IsOk());
  };
  Forest forest;
  const v1::Model& pine = forest.AddModel("pine", {20, 60});
  const std::vector meshes = {pine.lods(0).mesh(), pine.lods(1).mesh()};
  import(forest);
  EXPECT_THAT(Readable(meshes), testing::SizeIs(2));
  import({});
  EXPECT_THAT(Readable(meshes), testing::IsEmpty());
}

}  // namespace

}  // namespace vicinity::test
