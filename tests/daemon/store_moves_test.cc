// Many moves are stored in slices, and anything may happen between two of those. On a real RocksDB.
#include "tests/daemon/object_fixture.h"

namespace vicinity::test {
namespace {

constexpr int kCount = 600;

class StoreMovesTest : public testing::Test, public ObjectWorld {
 protected:
  void SetUp() override {
    std::vector<v1::Object> objects = {MakeObject("anchor")};
    for (int number = 0; number < kCount; ++number)
      objects.push_back(MakeObject(std::to_string(number), 0, {"anchor"}));
    ASSERT_THAT(ImportObjects(objects).status(), IsOk());
  }

  // Returns the last response.
  v1::MoveObjectsResponse MoveAll(const std::string& overlay, double x) {
    v1::MoveObjectsResponse last;
    for (int number = 0; number < kCount; ++number)
      last = Move(overlay, std::to_string(number), {x, 0, 0}).value();
    return last;
  }
  // `between` runs after the first slice.
  void Store(const std::function<void()>& between) {
    int pauses = 0;
    EXPECT_THAT(world->objects().Tidy({},
                                      [&](size_t) {
                                        if (pauses++ == 0) between();
                                      }),
                IsOk());
    EXPECT_GT(pauses, 0);
  }
  void Store() { EXPECT_THAT(world->objects().Tidy({}), IsOk()); }
  uint64_t StoredUpTo(const std::string& overlay) { return Move(overlay, "nothing", {0, 0, 0})->stored(); }
  // How many objects are stored at each X.
  std::map<double, int> Stored(const std::string& overlay) {
    Reopen();
    std::map<double, int> counts;
    for (const auto& [id, object] : All(overlay)) {
      if (id != "anchor") ++counts[object.pose().position().x()];
    }
    return counts;
  }
  static std::map<double, int> AllAt(double x) { return {{x, kCount}}; }
};

TEST_F(StoreMovesTest, AMoveIsCalledStoredOnlyOnceAllBeforeItAre) {
  const uint64_t first = MoveAll("a", 100).stamp();
  uint64_t second = 0;
  Store([&] {
    EXPECT_LT(StoredUpTo("a"), first);
    second = MoveAll("a", 200).stamp();
  });
  EXPECT_GE(StoredUpTo("a"), first);
  EXPECT_LT(StoredUpTo("a"), second);
  Store();
  EXPECT_GE(StoredUpTo("a"), second);
  EXPECT_EQ(Stored("a"), AllAt(200));
}

TEST_F(StoreMovesTest, AFlushBetweenSlicesStoresTheRest) {
  const uint64_t stamp = MoveAll("a", 100).stamp();
  Store([&] { EXPECT_GE(Flush("a").stored(), stamp); });
  EXPECT_EQ(Stored("a"), AllAt(100));
}

TEST_F(StoreMovesTest, ADiscardBetweenSlicesLeavesNoMove) {
  MoveAll("a", 100);
  Store([&] { EXPECT_THAT(Discard("a"), IsOk()); });
  EXPECT_EQ(Stored("a"), AllAt(0));
}

TEST_F(StoreMovesTest, ObjectsThatKeepChangingChunksAreStoredOnceAndKeepTheirLinks) {
  for (const char* overlay : {"base", "a"}) {
    for (const double x : {100, 110, -500, 900}) {
      MoveAll(overlay, x);
      Store();
    }
    EXPECT_EQ(Stored(overlay), AllAt(900));
    EXPECT_THAT(Apply(overlay, {Remove("anchor")}),
                Fails(absl::StatusCode::kFailedPrecondition, "needed by"));
  }
  EXPECT_EQ(world->objects().Table("a").Summary()->count(), uint64_t{kCount});
}

TEST_F(StoreMovesTest, MovesBeforeAndAfterACommitDoNotConflictWithIt) {
  MoveAll("a", 100);
  Store([&] {
    EXPECT_THAT(Commit("a"), IsOk());
    MoveAll("a", 300);
  });
  MoveAll("a", 500);
  Store();
  EXPECT_THAT(Commit("a"), IsOk());
  EXPECT_EQ(Stored("base"), AllAt(500));
}

}  // namespace
}  // namespace vicinity::test
