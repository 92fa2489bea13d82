#include "daemon/world/migration.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <cstdlib>
#include <memory>

#include "common/world_folder.h"
#include "tests/support/test_world.h"

namespace vicinity::test {
namespace {

using testing::HasSubstr;

constexpr int kRecords = 3;
// Names the world to a process that is to die in it. That starts anew, as a fork would lack RocksDB's
// threads.
constexpr char kWorldVariable[] = "VICINITY_TEST_MIGRATING";

std::string KeyOf(int record) { return "sum " + std::to_string(record); }

// Format 2 doubles each number, and format 3 adds 1. Neither may happen twice, nor in the other order.
class Migrating : public testing::Test {
 protected:
  void SetUp() override {
    if (const char* const inherited = std::getenv(kWorldVariable)) {
      path_ = inherited;
      return;
    }
    world_ = std::make_unique<TestWorld>();
    path_ = world_->path();
    ASSERT_TRUE(CreateFolder(path_).ok() && BeginWorld(path_, 1).ok());
    Batch batch;
    for (int record = 0; record < kRecords; ++record) batch.Put(KeyOf(record), std::to_string(10 + record));
    ASSERT_TRUE(Open(/*create=*/true)->Write(batch, Store::Durability::kDurable).ok());
    ASSERT_TRUE(FinishWorld(path_).ok());
  }

  std::unique_ptr<Store> Open(bool create = false) const {
    return Store::Open(DatabasePath(path_), create).value();
  }

  // `before` runs ahead of each piece, with its number in this call.
  absl::Status MigrateWith(const std::function<absl::Status(int piece)>& before, bool fresh = false) const {
    int pieces = 0;
    const auto each = [&](int factor, int addend) -> Migration {
      return [&, factor, addend](const Store& store, const std::string& cursor,
                                 Batch& batch) -> absl::StatusOr<std::optional<std::string>> {
        if (absl::Status status = before(pieces++); !status.ok()) return status;
        const int record = cursor.empty() ? 0 : std::stoi(cursor);
        const int number = std::stoi(store.GetRecord(KeyOf(record))->value_or(""));
        batch.Put(KeyOf(record), std::to_string(factor * number + addend));
        return record + 1 < kRecords ? std::optional(std::to_string(record + 1)) : std::nullopt;
      };
    };
    return Migrate(path_, *Open(), fresh, std::vector{each(2, 0), each(1, 1)});
  }

  absl::Status MigrateAll(bool fresh = false) const {
    return MigrateWith([](int) { return absl::OkStatus(); }, fresh);
  }

  std::string Numbers() const {
    const auto store = Open();
    std::string numbers;
    for (int record = 0; record < kRecords; ++record)
      numbers += store->GetRecord(KeyOf(record))->value_or("") + " ";
    return numbers;
  }

  std::unique_ptr<TestWorld> world_;
  std::filesystem::path path_;
};

TEST_F(Migrating, RunsEachMigrationOnceAndInOrder) {
  ASSERT_TRUE(MigrateAll().ok());
  ASSERT_TRUE(MigrateAll().ok());
  EXPECT_EQ(Numbers(), "21 23 25 ");
}

TEST_F(Migrating, GoesOnAfterAKillBehindEveryPiece) {
  const auto die_after_one = [](int piece) {
    if (piece == 1) std::raise(SIGKILL);
    return absl::OkStatus();
  };
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  setenv(kWorldVariable, path_.c_str(), 1);
  for (int done = 1; done < 2 * kRecords; ++done)
    EXPECT_EXIT(MigrateWith(die_after_one).IgnoreError(), testing::KilledBySignal(SIGKILL), "");
  unsetenv(kWorldVariable);
  EXPECT_EQ(Numbers(), "21 23 24 ");
  ASSERT_TRUE(MigrateAll().ok());
  EXPECT_EQ(Numbers(), "21 23 25 ");
}

TEST_F(Migrating, AFailureSaysWhyAndKeepsEarlierVersionsOut) {
  const absl::Status failed = MigrateWith(
      [](int piece) { return piece < 1 ? absl::OkStatus() : absl::InternalError("It is broken."); });
  EXPECT_THAT(failed.message(), HasSubstr("from format 1 to 3. It is broken."));
  EXPECT_EQ(Numbers(), "20 11 12 ");
  EXPECT_THAT(InspectFolder(path_).status().message(), HasSubstr("newer version of Vicinity (format 3"));
  // Also if someone puts the old marker back.
  EXPECT_THAT(Migrate(path_, *Open(), /*fresh=*/false, {}).message(), HasSubstr("newer version"));
  ASSERT_TRUE(MigrateAll().ok());
  EXPECT_EQ(Numbers(), "21 23 25 ");
}

TEST_F(Migrating, ANewWorldStartsInTheLatestFormat) {
  ASSERT_TRUE(MigrateAll(/*fresh=*/true).ok());
  ASSERT_TRUE(MigrateAll().ok());
  EXPECT_EQ(Numbers(), "10 11 12 ");
}

TEST(Migrations, ThereIsOneForEachFormatButTheFirst) {
  EXPECT_EQ(std::ranges::count_if(Migrations(), [](const Migration& each) { return each != nullptr; }),
            kFormatVersion - 1);
}

}  // namespace
}  // namespace vicinity::test
