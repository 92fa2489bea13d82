// Edits and overlays, case by case, on a real RocksDB.
#include <cmath>

#include "daemon/store/keys.h"
#include "daemon/transfer/terrain_reader.h"
#include "proto/convert_edit.h"
#include "tests/daemon/world_fixture.h"

namespace vicinity::test {
namespace {

using Code = absl::StatusCode;
using testing::ElementsAre;
using testing::IsEmpty;

class EditorTest : public WorldTest {
 protected:
  EditorTest() { EXPECT_THAT(Import(GridOf(4, 4), Ramp), IsOk()); }

  static v1::ApplyRequest Request(const v1::Change& change, char writer = 0, uint64_t number = 0) {
    v1::ApplyRequest request;
    request.set_overlay("a");
    *request.add_changes() = change;
    if (writer != 0) request.mutable_attempt()->set_writer(std::string(16, writer));
    request.mutable_attempt()->set_number(number);
    return request;
  }
  absl::Status Send(const v1::ApplyRequest& request) { return editor().Apply({&request, 1}); }

  void Backdate(const std::string& overlay, int64_t seconds) {
    store::OverlayRecord record = *world->ReadOverlay(overlay).value();
    record.set_renewed(record.renewed() - seconds);
    Batch batch;
    batch.Put(OverlayKey(overlay), record.SerializeAsString());
    ASSERT_THAT(world->store().Write(batch, Store::Durability::kLazy), IsOk());
  }
};

TEST_F(EditorTest, AnEditOnACornerReachesAllFourRegionsAndEveryLevelButNotTheBase) {
  ASSERT_THAT(Apply("a", {Poke(64, 64, -5)}), IsOk());
  EXPECT_EQ(Read({0, 1, 1}, "a").heights()[33 * 33 - 1], -5);
  EXPECT_EQ(Read({0, 2, 1}, "a").heights()[32 * 33], -5);
  EXPECT_EQ(Read({0, 1, 2}, "a").heights()[32], -5);
  EXPECT_EQ(Read({0, 2, 2}, "a").heights()[0], -5);
  EXPECT_EQ(Read({1, 1, 0}, "a").heights()[32 * 33], -5);
  EXPECT_EQ(Read({2, 0, 0}, "a").heights()[16 * 33 + 16], -5);
  EXPECT_EQ(Read({2, 0, 0}, "a").min_height, -5);
  EXPECT_EQ(Read({0, 2, 2}).heights()[0], Ramp(64, 64));
  EXPECT_FALSE(View("a")->Touches({0, 3, 2}));
}

TEST_F(EditorTest, ARetriedEditIsAppliedOnceAlsoAfterARestart) {
  ASSERT_THAT(Send(Request(Poke(5, 5, 1), 'p', 1)), IsOk());
  ASSERT_THAT(Send(Request(Poke(5, 5, 2), 'q', 1)), IsOk());
  Reopen();
  EXPECT_THAT(Send(Request(Poke(5, 5, 1), 'p', 1)), IsOk());
  EXPECT_EQ(Height("a", 5, 5), 2);
  // One that failed was not applied, so its retry is judged anew.
  EXPECT_THAT(Send(Request(AddChange(0, 0, 1), 'p', 2)), Fails(Code::kAlreadyExists, "region 0/0/0"));
  EXPECT_THAT(Send(Request(AddChange(0, 0, 1), 'p', 2)), Fails(Code::kAlreadyExists, "region 0/0/0"));
  EXPECT_THAT(Send(Request(Poke(5, 5, 3), 'p', 3)), IsOk());
  EXPECT_EQ(Height("a", 5, 5), 3);
}

TEST_F(EditorTest, ARetriedCommitSucceedsThoughItsOverlayIsGone) {
  ASSERT_THAT(Apply("a", {Poke(5, 5, 1)}), IsOk());
  v1::CommitOverlayRequest request;
  request.set_name("a");
  *request.mutable_attempt() = Request({}, 'p', 1).attempt();
  for (int round = 0; round < 2; ++round)
    EXPECT_THAT(editor().Commit(request, [] { return false; }).status(), IsOk());
  EXPECT_THAT(Commit("a"), Fails(Code::kNotFound, "no overlay \"a\""));
}

TEST_F(EditorTest, AStaleRevisionIsRefusedAndChangesNothing) {
  v1::ReadTerrainRequest read;
  read.set_revisions(true);
  *read.mutable_rectangle() = ToProto(Rect{{5, 5}, {5, 5}});
  v1::ApplyRequest first = Request(Poke(5, 5, 1));
  const auto take = [&](const v1::ReadTerrainResponse& response) {
    if (response.has_revision()) *first.add_expected() = response.revision();
    return absl::OkStatus();
  };
  ASSERT_THAT(ReadTerrain(*world, read, take), IsOk());
  ASSERT_EQ(first.expected_size(), 1);
  v1::ApplyRequest second = first;
  *second.mutable_changes(0) = Poke(5, 5, 2);
  EXPECT_THAT(Send(first), IsOk());
  EXPECT_THAT(Send(second), Fails(Code::kAborted, "region 0/0/0"));
  EXPECT_EQ(Height("a", 5, 5), 1);
}

TEST_F(EditorTest, ABadChangeNamesItsCauseAndTakesTheWholeEditWithIt) {
  const auto with = [&](const v1::Change& bad) { return Apply("a", {Poke(1, 1, 9), bad}); };
  const Rect two = {{0, 1}, {0, 0}};
  EXPECT_THAT(with(WriteChange("paint", two, "abcd")), Fails(Code::kNotFound, "It has: height, id."));
  EXPECT_THAT(with(WriteChange("id", two, "abc")), Fails(Code::kInvalidArgument, "do not make 2 x 1 uint16"));
  EXPECT_THAT(with(WriteChange("id", two, "abcd", "x")), Fails(Code::kInvalidArgument, "1 of mask"));
  EXPECT_THAT(with(WriteChange("id", {{0, 1LL << 39}, {0, 1LL << 39}}, "")),
              Fails(Code::kInvalidArgument, "do not make"));
  EXPECT_THAT(with(WriteChange("id", {}, "")), Fails(Code::kInvalidArgument, "is empty"));
  EXPECT_THAT(with(Poke(INT64_MAX - 1, 0, 1)), Fails(Code::kInvalidArgument, "further than any terrain"));
  EXPECT_THAT(with(Poke(2, 3, INFINITY)), Fails(Code::kInvalidArgument, "sample 2, 3 is infinite"));
  EXPECT_THAT(with(AddChange(9, 9, NAN)), Fails(Code::kInvalidArgument, "not finite"));
  EXPECT_THAT(with(AddChange(INT32_MAX, 0, 1)), Fails(Code::kInvalidArgument, "regions from its origin"));
  EXPECT_THAT(with(RemoveChange(INT32_MIN, 9)), Fails(Code::kNotFound, "to remove"));
  EXPECT_THAT(with({}), Fails(Code::kUnimplemented, "Upgrade"));
  v1::Change typed = Poke(0, 0, 1);
  typed.mutable_write_samples()->mutable_samples()->mutable_layer()->set_type(v1::SAMPLE_TYPE_UINT32);
  EXPECT_THAT(with(typed), Fails(Code::kInvalidArgument, "holds float32"));
  EXPECT_THAT(Apply("a", {Poke(129, 0, 1)}), Fails(Code::kOutOfRange, "from 0, 0 to 128, 128"));
  EXPECT_THAT(Apply(std::string("a\0b", 3), {Poke(1, 1, 1)}),
              Fails(Code::kInvalidArgument, "control characters"));
  EXPECT_EQ(Height("a", 1, 1), Ramp(1, 1));
  EXPECT_THAT(Overlays(), IsEmpty());
}

TEST_F(EditorTest, OverlaysThatEditOneRegionInDifferentPlacesBothCommit) {
  ASSERT_THAT(Apply("a", {Poke(5, 5, 1), Poke(7, 7, 3)}), IsOk());
  ASSERT_THAT(Apply("b", {Poke(6, 5, 2), Poke(7, 7, 3)}), IsOk());
  EXPECT_THAT(Commit("a"), IsOk());
  EXPECT_EQ(Read({0, 0, 0}, "b").heights()[5 * 33 + 5], 1);
  EXPECT_THAT(Commit("b"), IsOk());
  EXPECT_EQ(Height("base", 5, 5), 1);
  EXPECT_EQ(Height("base", 6, 5), 2);
  EXPECT_THAT(Overlays(), IsEmpty());
}

TEST_F(EditorTest, AConflictIsNamedAndLosesNothingUnlessForced) {
  ASSERT_THAT(Apply("a", {Fill({{40, 41}, {70, 70}}, 1)}), IsOk());
  ASSERT_THAT(Apply("base", {Fill({{30, 50}, {70, 70}}, 2)}), IsOk());
  // Writing it again does not mean that the newer change was seen.
  ASSERT_THAT(Apply("a", {Poke(40, 70, 3)}), IsOk());
  EXPECT_THAT(Commit("a"),
              Fails(Code::kAborted, "region 0/1/2, 2 samples of height, the first at x 40, z 70"));
  EXPECT_EQ(Height("base", 40, 70), 2);
  EXPECT_THAT(Commit("a", true), IsOk());
  EXPECT_EQ(Height("base", 40, 70), 3);
  EXPECT_EQ(Height("base", 42, 70), 2);
}

TEST_F(EditorTest, EditsOutsideASmallerImportWaitForALargerOne) {
  ASSERT_THAT(Apply("a", {Poke(100, 100, 1), Poke(3, 3, 2)}), IsOk());
  ASSERT_THAT(Import(GridOf(1, 1), Ramp), IsOk());
  EXPECT_THAT(Commit("a"),
              Fails(Code::kAborted, "1 sample of height for which the terrain no longer has a place"));
  ASSERT_THAT(Import(GridOf(1, 1, 128), [](int64_t, int64_t) { return 50.0F; }), IsOk());
  const RegionSamples region = Read({0, 0, 0}, "a");
  EXPECT_EQ(region.heights()[100 * 129 + 100], 1);
  EXPECT_EQ(region.heights()[3 * 129 + 3], 2);
  EXPECT_EQ(region.heights()[3 * 129 + 4], 50);
}

TEST_F(EditorTest, AnImportSaysWhatChangedAndWhichOverlaysMoved) {
  ASSERT_THAT(Apply("a", {Poke(3, 3, 2)}), IsOk());
  const auto bumped = [](int x, int z) {
    return Region(x, z, [](int64_t i, int64_t j) { return i == 32 && j == 5 ? -1 : Ramp(i, j); });
  };
  const v1::ImportTerrainResponse same_place = ImportRegions(GridOf(4, 3), bumped, false).value();
  EXPECT_EQ(same_place.changed_regions(), 2U + 4U);
  EXPECT_THAT(same_place.moved_overlays(), IsEmpty());
  Grid wider = GridOf(4, 3);
  wider.spacing = {2, 2};
  EXPECT_THAT(ImportRegions(wider, bumped, false).value().moved_overlays(), ElementsAre("a"));
}

TEST_F(EditorTest, ACommitDuringAnImportIsNotOverwritten) {
  const auto import = Start(GridOf(1, 1));
  ASSERT_THAT(import->AddSamples(0, 0, Region(0, 0, Ramp)), IsOk());
  ASSERT_THAT(Apply("base", {Poke(3, 3, -2)}), IsOk());
  EXPECT_THAT(import->Commit([] { return false; }).status(), Fails(Code::kFailedPrecondition, "--force"));
  EXPECT_EQ(Height("base", 3, 3), -2);
}

TEST_F(EditorTest, ARegionFarAwayCostsOnlyItsOwnColumnOfThePyramid) {
  ASSERT_THAT(Apply("a", {AddChange(-1'000'000, 2'000'000, 7)}), IsOk());
  ASSERT_THAT(Commit("a"), IsOk());
  EXPECT_EQ(View()->grid().LevelCount(), 22);
  EXPECT_EQ(Read({0, -1'000'000, 2'000'000}).heights()[40], 7);
  EXPECT_EQ(Read({21, 0, 0}).max_height, Ramp(128, 128));
}

TEST_F(EditorTest, NoLevelLosesGroundBesideAMissingRegion) {
  ASSERT_THAT(Import(GridOf(8, 8), Ramp), IsOk());
  ASSERT_THAT(Apply("a", {RemoveChange(2, 0), RemoveChange(0, 4), AddChange(8, 0, 1)}), IsOk());
  const RegionSamples top = Read({4, 0, 0}, "a");
  const auto* ids = reinterpret_cast<const uint16_t*>(top.layers[1].data());
  for (int n = 0; n < 17 * 17; ++n) {
    const int x = n % 17 * 16;
    const int z = n / 17 * 16;
    if ((x == 80 && z < 32) || (x < 32 && z == 144)) continue;
    EXPECT_EQ(top.heights()[n / 17 * 33 + n % 17], Ramp(x, z)) << x << ", " << z;
    EXPECT_EQ(ids[n / 17 * 33 + n % 17], static_cast<uint16_t>(Control(x, z))) << x << ", " << z;
  }
}

TEST_F(EditorTest, AddingARegionThatTheEdgeCutsShortCompletesIt) {
  ASSERT_THAT(Import({.region_size = 32, .size = {40, 33}},
                     [](int64_t i, int64_t j) { return i == 35 ? NAN : Ramp(i, j); }),
              IsOk());
  ASSERT_THAT(Apply("a", {AddChange(1, 0, 7)}), IsOk());
  EXPECT_TRUE(std::isnan(Height("a", 35, 5)));
  EXPECT_EQ(Height("a", 39, 5), Ramp(39, 5));
  EXPECT_EQ(Height("a", 40, 5), 7);
  EXPECT_THAT(Apply("a", {AddChange(1, 0, 7)}), Fails(Code::kAlreadyExists, "region 0/1/0"));
}

TEST_F(EditorTest, RemovingAnAddedRegionUndoesIt) {
  ASSERT_THAT(Apply("a", {AddChange(4, 0, 1), AddChange(2000, -2000, 1),
                          WriteChange("id", {{64'005, 64'005}, {-63'990, -63'990}}, "ab")}),
              IsOk());
  ASSERT_THAT(Apply("a", {RemoveChange(2000, -2000)}), IsOk());
  EXPECT_EQ(View("a")->grid(), GridOf(5, 4));
  ASSERT_THAT(Apply("a", {RemoveChange(4, 0)}), IsOk());
  ASSERT_THAT(Commit("a"), IsOk());
  EXPECT_EQ(View()->grid(), GridOf(4, 4));
  EXPECT_FALSE(View()->terrain().edited());
}

TEST_F(EditorTest, ACopyDoesNotReplaceEditsUnlessAskedAndThenGoesItsOwnWay) {
  ASSERT_THAT(Apply("a", {Poke(3, 3, 1)}), IsOk());
  ASSERT_THAT(Apply("ab", {Poke(90, 3, 2)}), IsOk());
  EXPECT_THAT(Copy("a", "ab"), Fails(Code::kAlreadyExists, "overlay \"ab\""));
  EXPECT_THAT(Copy("a", "base", true), Fails(Code::kInvalidArgument, "the world itself"));
  EXPECT_THAT(Copy("c", "a", true), Fails(Code::kNotFound, "\"c\""));
  ASSERT_THAT(Copy("a", "ab", true), IsOk());
  ASSERT_THAT(Discard("a"), IsOk());
  Reopen();
  EXPECT_THAT(Overlays(), ElementsAre("ab"));
  EXPECT_EQ(Height("ab", 3, 3), 1);
  EXPECT_EQ(Height("ab", 90, 3), Ramp(90, 3));
}

TEST_F(EditorTest, OnlyAScratchOverlayWithoutClientsEndsWithItsLease) {
  const std::string fresh = "~" + std::string(32, '1');
  const std::string in_use = "~" + std::string(32, '2');
  const std::string old = "~" + std::string(32, '3');
  for (const std::string& name : {std::string("named"), fresh, in_use, old}) {
    ASSERT_THAT(Apply(name, {Poke(3, 3, 1)}), IsOk());
    Backdate(name, name == fresh ? 80'000 : 100'000);
  }
  std::shared_ptr<void> client = world->AddClient(in_use);
  ASSERT_THAT(editor().Expire(86'400), IsOk());
  client.reset();
  ASSERT_THAT(editor().Expire(86'400), IsOk());
  EXPECT_THAT(Overlays(), ElementsAre("named", fresh, in_use));
  EXPECT_THAT(Copy(old, "named", true), Fails(Code::kNotFound, old));
  EXPECT_THAT(Copy("named", "~autosave"), Fails(Code::kInvalidArgument, "begin with '~'"));
  EXPECT_EQ(Height(old, 3, 3), Ramp(3, 3));
}

TEST_F(EditorTest, ADamagedOverlayIsReportedAndCanBeDiscarded) {
  ASSERT_THAT(Apply("a", {Poke(3, 3, 1)}), IsOk());
  Batch batch;
  batch.Put(PatchKey("a", 0, 0, {"height", SampleType::kFloat32}), "nonsense");
  ASSERT_THAT(world->store().Write(batch, Store::Durability::kDurable), IsOk());
  Reopen();
  EXPECT_THAT(Apply("a", {Poke(3, 3, 1)}), Fails(Code::kDataLoss, "overlay \"a\" is damaged"));
  EXPECT_THAT(Discard("a"), IsOk());
  EXPECT_EQ(Height("a", 3, 3), Ramp(3, 3));
}

TEST_F(EditorTest, AnOlderViewDoesNotDisplaceWhatANewerOneDerived) {
  ASSERT_THAT(Apply("a", {Poke(4, 4, 1)}), IsOk());
  const auto older = View("a");
  ASSERT_THAT(Apply("a", {Poke(4, 4, 2)}), IsOk());
  ASSERT_THAT(View("a")->Resolve({2, 0, 0}).status(), IsOk());
  ASSERT_THAT(older->Resolve({2, 0, 0}).status(), IsOk());
  EXPECT_TRUE(View("a")->ResolveQuickly({2, 0, 0}).value().has_value());
}

TEST_F(EditorTest, WhatWasBakedIsNotBakedAgainAfterARestartOrInACopy) {
  ASSERT_THAT(Apply("a", {Poke(4, 4, 1)}), IsOk());
  EXPECT_FALSE(View("a")->ResolveQuickly({2, 0, 0}).value().has_value());
  ASSERT_THAT(View("a")->Resolve({2, 0, 0}).status(), IsOk());
  ASSERT_THAT(Copy("a", "b"), IsOk());
  Reopen();
  for (const char* name : {"a", "b"}) {
    EXPECT_TRUE(View(name)->ResolveQuickly({2, 0, 0}).value().has_value());
    EXPECT_EQ(Read({2, 0, 0}, name).heights()[34], 1);
  }
  // An edit elsewhere leaves the levels that it is not under alone.
  ASSERT_THAT(Apply("a", {Poke(100, 100, 1)}), IsOk());
  EXPECT_TRUE(View("a")->ResolveQuickly({1, 0, 0}).value().has_value());
}

}  // namespace
}  // namespace vicinity::test
