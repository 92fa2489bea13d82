// A base that is shipped: read-only table files. See "Packs and backups" in docs/disk-format.md.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "common/file_set.h"
#include "daemon/store/store.h"

namespace vicinity {

// The name of an empty payload of each status that reports damage to a pack.
inline constexpr char kPackDamage[] = "vicinity/pack";

// Keeps every file open, so the folder may be replaced under it. Any thread.
class Pack {
 public:
  static absl::StatusOr<std::unique_ptr<const Pack>> Open(const std::filesystem::path& folder);
  ~Pack();

  const std::filesystem::path& folder() const;
  const FileSet& files() const;
  // Whether the folder no longer has the very files that are open.
  bool Replaced() const;

  // Both are empty if there is none. Nothing checks a payload against its hash here.
  absl::StatusOr<std::optional<std::string>> GetRecord(std::string_view key) const;
  absl::StatusOr<std::optional<std::string>> GetPayload(const ContentHash& hash) const;
  // The records from `begin` up to, but not including, `end`, until `visit` fails.
  absl::Status Scan(std::string_view begin, std::string_view end, Snapshot::Visitor visit) const;
  // Reads the files whole, and compares their checksums.
  absl::Status Verify() const;

 private:
  struct State;
  explicit Pack(std::unique_ptr<State> state);

  const std::unique_ptr<State> state_;
};

// Makes one of a pack's two series of tables, in memory. The same entries give the same files. One thread.
class PackWriter {
 public:
  enum class Series : uint8_t { kRecords, kPayloads };
  using Sink = std::function<absl::Status(const std::string& name, std::string_view bytes)>;

  PackWriter(Series series, Sink sink);
  ~PackWriter();

  // In key order.
  absl::Status Add(std::string_view key, std::string_view value);
  absl::Status Finish();

 private:
  struct State;
  const std::unique_ptr<State> state_;
};

}  // namespace vicinity
