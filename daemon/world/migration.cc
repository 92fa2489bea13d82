#include "daemon/world/migration.h"

#include <array>

#include "absl/strings/str_cat.h"
#include "common/world_folder.h"
#include "daemon/monitor/log.h"
#include "daemon/store/keys.h"
#include "proto/status_macros.h"

namespace vicinity {
namespace {

// How far the records have come.
struct Stage {
  uint64_t format = 1;
  std::string cursor;  // Of the migration to the next.
};

absl::StatusOr<Stage> ReadStage(const Store& store) {
  VIC_ASSIGN_OR_RETURN(const std::optional<std::string> bytes, store.GetRecord(FormatKey()));
  if (!bytes) return Stage{};
  if (bytes->size() < sizeof(uint64_t) || ReadBigEndian(*bytes) == 0)
    return absl::DataLossError("The record of the world's format is damaged.");
  return Stage{ReadBigEndian(*bytes), bytes->substr(sizeof(uint64_t))};
}

absl::Status WriteWithStage(Store& store, Batch batch, const Stage& stage) {
  std::string bytes;
  AppendBigEndian(bytes, stage.format);
  batch.Put(FormatKey(), bytes + stage.cursor);
  return store.Write(batch, Store::Durability::kDurable);
}

absl::Status Run(const std::filesystem::path& folder, Store& store, Stage stage,
                 std::span<const Migration> migrations) {
  // First, so that no earlier version opens a world that is half done.
  VIC_RETURN_IF_ERROR(ReplaceMarker(folder, migrations.size() + 1));
  while (stage.format <= migrations.size()) {
    Batch batch;
    VIC_ASSIGN_OR_RETURN(const std::optional<std::string> next,
                         migrations[stage.format - 1](store, stage.cursor, batch));
    if (next == "" || next == stage.cursor) return absl::InternalError("A migration makes no progress.");
    stage = next ? Stage{stage.format, *next} : Stage{stage.format + 1};
    VIC_RETURN_IF_ERROR(WriteWithStage(store, std::move(batch), stage));
  }
  return absl::OkStatus();
}

}  // namespace

std::span<const Migration> Migrations() {
  static const std::array<Migration, kFormatVersion - 1> kMigrations = {};
  return kMigrations;
}

absl::Status Migrate(const std::filesystem::path& folder, Store& store, bool fresh,
                     std::span<const Migration> migrations) {
  const uint64_t latest = migrations.size() + 1;
  if (fresh) return latest == 1 ? absl::OkStatus() : WriteWithStage(store, {}, {latest});
  VIC_ASSIGN_OR_RETURN(const Stage stage, ReadStage(store));
  if (stage.format == latest && stage.cursor.empty()) return absl::OkStatus();
  if (stage.format >= latest) {
    return absl::FailedPreconditionError(
        absl::StrCat("The database of ", folder.string(),
                     " was stored by a newer version of Vicinity. Upgrade Vicinity to open it."));
  }
  Log(LogLevel::kInfo, "Migrating", {{"from", stage.format}, {"to", latest}});
  absl::Status status = Run(folder, store, stage, migrations);
  if (status.ok()) return status;
  return {status.code(),
          absl::StrCat("Cannot bring ", folder.string(), " from format ", stage.format, " to ", latest, ". ",
                       status.message(), " Nothing is lost, and the next start goes on from there.")};
}

}  // namespace vicinity
