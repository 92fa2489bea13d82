#include "daemon/store/pack.h"

#include <rocksdb/cache.h>
#include <rocksdb/sst_file_reader.h>
#include <rocksdb/table.h>
#include <rocksdb/table_properties.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "common/os.h"
#include "daemon/store/database.h"
#include "proto/status_macros.h"

namespace vicinity {
namespace {

struct Table {
  std::string first_key;
  std::unique_ptr<rocksdb::SstFileReader> reader;
};
// In key order. They do not overlap.
using Tables = std::vector<Table>;

absl::Status CheckPack(const rocksdb::Status& status) {
  if (status.ok()) return absl::OkStatus();
  absl::Status error =
      absl::DataLossError(absl::StrCat("The pack cannot be read: ", status.ToString(), ". Copy it again."));
  error.SetPayload(kPackDamage, {});
  return Counted(StoreAccess::kRead, error);
}

// The only one that can have the key, or else the first.
Tables::const_iterator TableOf(const Tables& tables, std::string_view key) {
  const auto after = std::ranges::upper_bound(tables, key, std::less<>(), &Table::first_key);
  return after == tables.begin() ? after : after - 1;
}

absl::StatusOr<std::optional<std::string>> Find(const Tables& tables, std::string_view key,
                                                const rocksdb::ReadOptions& options) {
  if (tables.empty()) return std::nullopt;
  const std::unique_ptr<rocksdb::Iterator> found(TableOf(tables, key)->reader->NewIterator(options));
  std::optional<std::string> value = SeekValue(*found, key);
  VIC_RETURN_IF_ERROR(CheckPack(found->status()));
  return value;
}

rocksdb::ReadOptions PayloadOptions() {
  rocksdb::ReadOptions options;
  options.fill_cache = false;
  return options;
}

// Empty for one that is missing.
std::vector<std::string> Identities(const std::filesystem::path& folder, const FileSet& set) {
  std::vector<std::string> identities;
  identities.reserve(set.files.size());
  for (const FileSet::File& file : set.files)
    identities.push_back(os::DirectoryIdentity(folder / file.name).value_or(""));
  return identities;
}

}  // namespace

struct Pack::State {
  std::filesystem::path folder;
  FileSet files;
  std::vector<std::string> identities;
  Tables records;
  Tables payloads;
};

Pack::Pack(std::unique_ptr<State> state) : state_(std::move(state)) {}

Pack::~Pack() = default;

absl::StatusOr<std::unique_ptr<const Pack>> Pack::Open(const std::filesystem::path& folder) {
  auto state = std::make_unique<State>();
  state->folder = folder;
  VIC_ASSIGN_OR_RETURN(state->files, FileSet::Read(folder, FileSet::Kind::kPack));
  state->identities = Identities(folder, state->files);
  rocksdb::BlockBasedTableOptions format;
  format.block_cache = rocksdb::NewLRUCache(8 << 20);
  rocksdb::Options options;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(format));
  for (const FileSet::File& file : state->files.files) {
    const bool of_records = file.name.starts_with("records-");
    Table& table = (of_records ? state->records : state->payloads).emplace_back();
    table.reader = std::make_unique<rocksdb::SstFileReader>(options);
    VIC_RETURN_IF_ERROR(CheckPack(table.reader->Open(folder / file.name)));
    // Not from its first entry, whose damage should cost no more than that of any other.
    const rocksdb::UserCollectedProperties& properties =
        table.reader->GetTableProperties()->user_collected_properties;
    const auto first = properties.find(kFirstKeyProperty);
    if (first == properties.end())
      return CheckPack(rocksdb::Status::Corruption(file.name, "is no table of a pack"));
    table.first_key = first->second;
  }
  return std::unique_ptr<const Pack>(new Pack(std::move(state)));
}

const std::filesystem::path& Pack::folder() const { return state_->folder; }

const FileSet& Pack::files() const { return state_->files; }

bool Pack::Replaced() const { return Identities(state_->folder, state_->files) != state_->identities; }

absl::StatusOr<std::optional<std::string>> Pack::GetRecord(std::string_view key) const {
  return Find(state_->records, key, {});
}

absl::StatusOr<std::optional<std::string>> Pack::GetPayload(const ContentHash& hash) const {
  return Find(state_->payloads, AsBytes(hash), PayloadOptions());
}

absl::Status Pack::Scan(std::string_view begin, std::string_view end, Snapshot::Visitor visit) const {
  const rocksdb::Slice bound = end;
  rocksdb::ReadOptions options;
  options.fill_cache = false;
  options.iterate_upper_bound = &bound;
  const Tables& tables = state_->records;
  for (auto table = TableOf(tables, begin); table != tables.end() && table->first_key < end; ++table) {
    const std::unique_ptr<rocksdb::Iterator> next(table->reader->NewIterator(options));
    for (next->Seek(begin); next->Valid(); next->Next())
      VIC_RETURN_IF_ERROR(visit(next->key().ToStringView(), next->value().ToStringView()));
    VIC_RETURN_IF_ERROR(CheckPack(next->status()));
  }
  return absl::OkStatus();
}

absl::Status Pack::Verify() const {
  for (const Tables* tables : {&state_->records, &state_->payloads}) {
    for (const Table& table : *tables) VIC_RETURN_IF_ERROR(CheckPack(table.reader->VerifyChecksum()));
  }
  return absl::OkStatus();
}

}  // namespace vicinity
