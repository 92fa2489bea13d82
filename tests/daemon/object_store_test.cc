// Objects in the store, case by case, on a real RocksDB.
#include <thread>

#include "daemon/store/keys.h"
#include "tests/daemon/object_fixture.h"

namespace vicinity::test {
namespace {

using Code = absl::StatusCode;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Key;
using testing::SizeIs;

class ObjectStoreTest : public testing::Test, public ObjectWorld {
 protected:
  // `count` objects, each of which needs the next.
  static std::vector<v1::Object> Chain(const std::string& name, int count) {
    std::vector<v1::Object> chain;
    for (int i = 0; i < count; ++i) {
      chain.push_back(MakeObject(name + std::to_string(i)));
      if (i + 1 < count) chain.back().add_dependencies(name + std::to_string(i + 1));
    }
    return chain;
  }
  static Tile ChunkAt(double x) { return Tile::ChunkAt(0, {x, 0, 0}); }
};

TEST_F(ObjectStoreTest, AMissingDependencyOrANeededRemovalIsRefusedByNameAndChangesNothing) {
  EXPECT_THAT(Apply("a", {Put(MakeObject("rock")), Put(MakeObject("cart", 0, {"horse"}))}),
              Fails(Code::kFailedPrecondition, "\"cart\" needs object \"horse\", which does not exist"));
  EXPECT_THAT(All("a"), IsEmpty());
  ASSERT_THAT(Apply("base", {Put(MakeObject("cart", 0, {"horse"})), Put(MakeObject("horse"))}), IsOk());
  for (const char* overlay : {"base", "a"}) {
    EXPECT_THAT(
        Apply(overlay, {Remove("horse")}),
        Fails(Code::kFailedPrecondition, "\"horse\" cannot be removed: it is needed by object \"cart\""));
  }
  ASSERT_THAT(Apply("a", {Set(MakeObject("cart"), kDependenciesField)}), IsOk());
  EXPECT_THAT(Apply("a", {Remove("horse")}), IsOk());
  EXPECT_THAT(Apply("a", {Remove("horse")}), Fails(Code::kNotFound, "\"horse\""));
  EXPECT_THAT(All("a"), ElementsAre(Key("cart")));
  EXPECT_THAT(All("base"), SizeIs(2));
}

TEST_F(ObjectStoreTest, OneEditMakesOrRemovesACycle) {
  ASSERT_THAT(Apply("a", {Put(MakeObject("x", 0, {"y", "x"})), Put(MakeObject("y", 0, {"x"}))}), IsOk());
  EXPECT_THAT(Apply("a", {Remove("x")}), Fails(Code::kFailedPrecondition, "\"y\""));
  EXPECT_THAT(Apply("a", {Remove("x"), Remove("y")}), IsOk());
  EXPECT_EQ(editor().List(false)->overlays(0).edited_objects(), 0U);
}

TEST_F(ObjectStoreTest, AClosureMayReachItsLimitAndGrowPastItAtNeitherEnd) {
  ASSERT_THAT(ImportObjects(Chain("link", 1024)).status(), IsOk());
  EXPECT_THAT(Apply("a", {Put(MakeObject("head", 0, {"link0"}))}),
              Fails(Code::kFailedPrecondition, "\"head\" would need more than 1023"));
  EXPECT_THAT(Apply("a", {Put(MakeObject("tail")), Put(MakeObject("link1023", 0, {"tail"}))}),
              Fails(Code::kFailedPrecondition, "\"link0\" would need more than 1023"));
  // What two dependencies share counts once.
  EXPECT_THAT(Apply("a", {Put(MakeObject("fork", 0, {"link1", "link2"}))}), IsOk());
  EXPECT_THAT(ImportObjects(Chain("long", 1025)).status(), Fails(Code::kFailedPrecondition, "Line 1: "));
}

TEST_F(ObjectStoreTest, AnObjectMovedIntoAnotherChunkIsThereExactlyOnceBeforeAndAfterARestart) {
  ASSERT_THAT(ImportObjects({MakeObject("crate", 10)}).status(), IsOk());
  for (const char* overlay : {"a", "base"}) {
    ASSERT_THAT(Move(overlay, "crate", {5000, 0, 0}).status(), IsOk());
    EXPECT_THAT(ReadTiles(overlay, {ChunkAt(5000)}), ElementsAre(Key("crate")));
    Flush(overlay);
    Reopen();
    EXPECT_THAT(ReadTiles(overlay, {ChunkAt(10)}), IsEmpty());
    EXPECT_THAT(ReadTiles(overlay, {ChunkAt(5000)}), ElementsAre(Key("crate")));
  }
}

TEST_F(ObjectStoreTest, ALostMoveIsTakenAgainWithItsStampUnlessTheObjectHasChangedSince) {
  ASSERT_THAT(Apply("a", {Put(MakeObject("p")), Put(MakeObject("q"))}), IsOk());
  const v1::MoveObjectsResponse p = Move("a", "p", {1, 0, 0}).value();
  const v1::MoveObjectsResponse q = Move("a", "q", {1, 0, 0}).value();
  EXPECT_LT(q.stored(), p.stamp());
  ASSERT_THAT(Apply("a", {Set(MakeObject("q", 2), kPositionField)}), IsOk());
  Reopen();
  EXPECT_EQ(XOf("a", "p"), 0);
  const v1::MoveObjectsResponse again = Move("a", "p", {1, 0, 0}, p.stamp()).value();
  EXPECT_NE(again.daemon(), p.daemon());
  ASSERT_THAT(Move("a", "q", {1, 0, 0}, q.stamp()).status(), IsOk());
  EXPECT_GE(Flush("a").stored(), again.stamp());
  Reopen();
  EXPECT_EQ(XOf("a", "p"), 1);
  EXPECT_EQ(XOf("a", "q"), 2);
}

TEST_F(ObjectStoreTest, AMoveThatRacesAnEditOfAnotherFieldIsNeverLost) {
  for (const std::string overlay : {"a", "base"}) {
    ASSERT_THAT(Apply(overlay, {Put(MakeObject("p"))}), IsOk());
    for (int round = 1; round <= 10; ++round) {
      v1::Object object = MakeObject("p");
      object.set_type(std::to_string(round));
      // The repeats keep the edit going while the move comes.
      std::thread edit(
          [&] { EXPECT_THAT(Apply(overlay, std::vector(2000, Set(object, kTypeField))), IsOk()); });
      std::this_thread::sleep_for(std::chrono::microseconds(500 * round));
      EXPECT_THAT(Move(overlay, "p", {round, 0, 0}).status(), IsOk());
      edit.join();
      Flush(overlay);
      const v1::Object stored =
          world->objects().Table(overlay).GetObject(ObjectKey("p"))->value_or(v1::Object());
      EXPECT_EQ(stored.pose().position().x(), round) << overlay;
      EXPECT_EQ(stored.type(), object.type()) << overlay;
    }
  }
}

TEST_F(ObjectStoreTest, AMoveSentAgainDoesNotUndoAnEditOrAnImportThatPutTheObjectBack) {
  ASSERT_THAT(ImportObjects({MakeObject("p")}).status(), IsOk());
  for (const std::string overlay : {"a", "base", "import"}) {
    const std::string target = overlay == "import" ? "base" : overlay;
    const uint64_t stamp = Move(target, "p", {1, 0, 0})->stamp();
    ASSERT_THAT(overlay == "import" ? ImportObjects({MakeObject("p")}, true).status()
                                    : Apply(target, {Put(MakeObject("p"))}),
                IsOk());
    Reopen();
    ASSERT_THAT(Move(target, "p", {1, 0, 0}, stamp).status(), IsOk());
    EXPECT_EQ(XOf(target, "p"), 0) << overlay;
  }
}

TEST_F(ObjectStoreTest, AnOverlaysEditIsComparedWithTheBaseAsItHasMoved) {
  ASSERT_THAT(ImportObjects({MakeObject("p"), MakeObject("q")}).status(), IsOk());
  ASSERT_THAT(Move("base", "p", {5, 0, 0}).status(), IsOk());
  ASSERT_THAT(Apply("a", {Put(MakeObject("p"))}), IsOk());
  ASSERT_THAT(Move("base", "q", {5, 0, 0}).status(), IsOk());
  ASSERT_THAT(Move("a", "q", {0, 0, 0}).status(), IsOk());
  Flush("a");
  Flush("base");
  Reopen();
  EXPECT_EQ(XOf("a", "p"), 0);
  EXPECT_EQ(XOf("a", "q"), 0);
  EXPECT_THAT(Commit("a"), IsOk());
}

TEST_F(ObjectStoreTest, TransientBytesOutliveMovesAndACommitButAreNeverStored) {
  ASSERT_THAT(ImportObjects({MakeObject("p")}).status(), IsOk());
  v1::Object object = MakeObject("p");
  object.set_transient("angry");
  ASSERT_THAT(Apply("a", {Set(object, kTransientField)}), IsOk());
  EXPECT_THAT(Overlays(), IsEmpty());
  EXPECT_EQ(All("base")["p"].transient(), "");
  ASSERT_THAT(Move("a", "p", {900, 0, 0}).status(), IsOk());
  ASSERT_THAT(world->objects().Tidy(std::chrono::hours(1)), IsOk());
  ASSERT_THAT(Commit("a"), IsOk());
  EXPECT_EQ(All("a")["p"].transient(), "angry");
  EXPECT_EQ(XOf("base", "p"), 900);
  ASSERT_THAT(world->objects().Tidy({}), IsOk());
  EXPECT_EQ(All("a")["p"].transient(), "");
}

TEST_F(ObjectStoreTest, AnExpectedRevisionCoversAllButThePose) {
  ASSERT_THAT(Apply("a", {Put(MakeObject("p"))}), IsOk());
  v1::ApplyRequest request;
  request.set_overlay("a");
  v1::ObjectRevision& expected = *request.add_expected_objects();
  expected.set_id("p");
  v1::Object object = MakeObject("p");
  object.set_persistent("gold");
  *request.add_changes() = Set(object, kPersistentField);
  EXPECT_THAT(editor().Apply({&request, 1}), Fails(Code::kAborted, "\"p\" exists already"));
  expected.set_revision(world->objects().Read("a", ObjectKey("p"))->body->description.revision);
  ASSERT_THAT(Move("a", "p", {3, 0, 0}).status(), IsOk());
  EXPECT_THAT(editor().Apply({&request, 1}), IsOk());
  EXPECT_THAT(editor().Apply({&request, 1}), Fails(Code::kAborted, "has changed"));
  EXPECT_EQ(XOf("a", "p"), 3);
}

TEST_F(ObjectStoreTest, AnEditOfTerrainAndObjectsTakesEffectWholeOrNotAtAll) {
  EXPECT_THAT(Apply("a", {Put(MakeObject("p")), Poke(5, 5, 1)}),
              Fails(Code::kFailedPrecondition, "no terrain"));
  ASSERT_THAT(Import(GridOf(2, 2), Ramp), IsOk());
  EXPECT_THAT(Apply("a", {Poke(5, 5, -1), Remove("p")}), Fails(Code::kNotFound, "\"p\""));
  EXPECT_EQ(Height("a", 5, 5), Ramp(5, 5));
  ASSERT_THAT(Apply("a", {Poke(5, 5, -1), Put(MakeObject("p", 5))}), IsOk());
  ASSERT_THAT(Apply("a", {Put(MakeObject("q"))}), IsOk());
  EXPECT_EQ(editor().List(false)->overlays(0).edited_samples(), 1U);
  ASSERT_THAT(Commit("a"), IsOk());
  Reopen();
  EXPECT_EQ(Height("base", 5, 5), -1);
  EXPECT_EQ(XOf("base", "p"), 5);
}

TEST_F(ObjectStoreTest, ACommitRefusesAConflictUnlessForcedAndATornLinkAlways) {
  ASSERT_THAT(ImportObjects({MakeObject("p"), MakeObject("horse")}).status(), IsOk());
  ASSERT_THAT(Move("a", "p", {1, 0, 0}).status(), IsOk());
  ASSERT_THAT(Apply("b", {Put(MakeObject("cart", 0, {"horse"}))}), IsOk());
  ASSERT_THAT(Apply("base", {Put(MakeObject("p", 2)), Remove("horse")}), IsOk());
  EXPECT_THAT(Commit("a"), Fails(Code::kAborted, "object \"p\""));
  EXPECT_THAT(Commit("b", true), Fails(Code::kFailedPrecondition, "\"horse\""));
  EXPECT_THAT(Commit("a", true), IsOk());
  EXPECT_EQ(XOf("base", "p"), 1);
}

TEST_F(ObjectStoreTest, AnUnflushedMoveIsAnEditToACopyAnExportAndATarget) {
  ASSERT_THAT(ImportObjects({MakeObject("p"), MakeObject("q")}).status(), IsOk());
  ASSERT_THAT(Apply("a", {Remove("q")}), IsOk());
  ASSERT_THAT(Move("b", "p", {9, 0, 0}).status(), IsOk());
  EXPECT_THAT(Copy("a", "b"), Fails(Code::kAlreadyExists, "\"b\""));
  ASSERT_THAT(Move("a", "p", {1, 0, 0}).status(), IsOk());
  ASSERT_THAT(Copy("a", "b", true), IsOk());
  EXPECT_EQ(XOf("b", "p"), 1);

  ASSERT_THAT(Move("a", "p", {2, 0, 0}).status(), IsOk());
  OverlayContent content;
  ASSERT_THAT(editor().Export("a", [&](const v1::OverlayPart& part) { return content.Add(part); }), IsOk());
  v1::ImportOverlayStart start;
  start.set_name("c");
  ASSERT_THAT(editor().Import(start, content).status(), IsOk());
  ASSERT_THAT(Commit("c"), IsOk());
  EXPECT_THAT(All("base"), ElementsAre(Key("p")));
  EXPECT_EQ(XOf("base", "p"), 2);
}

TEST_F(ObjectStoreTest, AnImportNamesTheLineOfAnErrorAndLeavesNothingBehind) {
  EXPECT_THAT(ImportObjects({MakeObject("p"), MakeObject("q"), MakeObject("p")}).status(),
              Fails(Code::kInvalidArgument, "Line 3: The object \"p\" is on line 1 already"));
  EXPECT_THAT(ImportObjects({MakeObject("p"), MakeObject("q", NAN)}).status(),
              Fails(Code::kInvalidArgument, "Line 2: "));
  EXPECT_THAT(
      ImportObjects({MakeObject("p"), MakeObject("q", 0, {"p", "r"}), MakeObject("s", 0, {"t"})}).status(),
      Fails(Code::kFailedPrecondition,
            "Line 2: The object \"q\" needs object \"r\", which does not exist. Others that lack a "
            "dependency: 1."));
  EXPECT_THAT(All("base"), IsEmpty());
  EXPECT_FALSE(std::filesystem::exists(folder.path() + "/db/staging"));
}

TEST_F(ObjectStoreTest, AnImportKeepsCommittedEditsUnlessForced) {
  const std::vector<v1::Object> file = {MakeObject("p"), MakeObject("q"), MakeObject("r")};
  ASSERT_THAT(ImportObjects(file).status(), IsOk());
  EXPECT_EQ(ImportObjects(file)->unchanged(), 3U);
  ASSERT_THAT(Apply("base", {Remove("q"), Put(MakeObject("r", 1))}), IsOk());
  EXPECT_EQ(ImportObjects(file)->unchanged(), 3U);
  EXPECT_THAT(All("base"), ElementsAre(Key("p"), Key("r")));
  EXPECT_EQ(XOf("base", "r"), 1);
  EXPECT_THAT(ImportObjects({file[0], MakeObject("q", 9)}).status(),
              Fails(Code::kFailedPrecondition, "Line 2: "));
  const v1::ImportObjectsResponse forced = ImportObjects(file, true).value();
  EXPECT_THAT((std::array{forced.added(), forced.replaced(), forced.unchanged(), forced.objects()}),
              ElementsAre(1, 1, 1, 3));
  EXPECT_THAT(ImportObjects({MakeObject("r", 700)}).status(), IsOk());
  EXPECT_THAT(All("base"), SizeIs(3));
}

TEST_F(ObjectStoreTest, AnImportLargerThanItsSortingBufferArrivesWhole) {
  std::vector<v1::Object> file;
  for (int i = 0; i < 300; ++i) {
    file.push_back(MakeObject(std::to_string(i), i * 31));
    file.back().set_persistent(std::string(kMaxObjectDataBytes, static_cast<char>(i)));
  }
  ASSERT_THAT(ImportObjects(file).status(), IsOk());
  Reopen();
  ObjectsById read = All("base");
  ASSERT_THAT(read, SizeIs(file.size()));
  for (const v1::Object& object : file) ASSERT_TRUE(read[object.id()].persistent() == object.persistent());
}

TEST_F(ObjectStoreTest, ADamagedObjectFailsItsOwnChunkAloneAndCanBeReplaced) {
  ASSERT_THAT(ImportObjects({MakeObject("p"), MakeObject("q", 100)}).status(), IsOk());
  Batch batch;
  batch.Put(ObjectPlaceKey("base", 0, ChunkAt(0).Order().first, ObjectKey("p")), "\xFF\xFF");
  ASSERT_THAT(world->store().Write(batch, Store::Durability::kLazy), IsOk());
  const Page page = world->objects().ReadPage("a", {{ChunkAt(0), ChunkAt(100)}, {ObjectKey("p")}});
  EXPECT_THAT(page.objects, SizeIs(1));
  EXPECT_THAT(page.failed_tiles, ElementsAre(testing::Pair(ChunkAt(0), Fails(Code::kDataLoss, "damaged"))));
  EXPECT_THAT(page.failed_keys, SizeIs(1));
  ASSERT_THAT(ImportObjects({MakeObject("p", 300)}).status(), IsOk());
  EXPECT_THAT(All("base"), SizeIs(2));
}

}  // namespace
}  // namespace vicinity::test
