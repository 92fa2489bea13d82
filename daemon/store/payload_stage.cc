#include "daemon/store/payload_stage.h"

#include <rocksdb/sst_file_reader.h>
#include <rocksdb/sst_file_writer.h>

#include <map>

#include "absl/strings/str_cat.h"
#include "daemon/store/database.h"
#include "proto/status_macros.h"

namespace vicinity {
namespace {

constexpr size_t kFileBytes = 48 << 20;
// Of a payload in the buffer: strips of flat ground are smaller than this.
constexpr size_t kOverheadBytes = 128;

}  // namespace

struct PayloadStage::State {
  // Needs `mutex`.
  absl::Status WriteFile() {
    if (buffer.empty()) return absl::OkStatus();
    VIC_RETURN_IF_ERROR(database.CheckRoom(buffered_bytes));
    std::error_code ignored;
    std::filesystem::create_directory(database.staging(), ignored);
    const std::string path = database.staging() / absl::StrCat(paths.size(), ".sst");
    rocksdb::SstFileWriter writer({}, options, database.payloads.get(), /*invalidate_page_cache=*/false);
    VIC_RETURN_IF_ERROR(CheckWrite(writer.Open(path)));
    for (const auto& [key, bytes] : buffer) VIC_RETURN_IF_ERROR(CheckWrite(writer.Put(key, bytes)));
    VIC_RETURN_IF_ERROR(CheckWrite(writer.Finish()));
    auto reader = std::make_unique<rocksdb::SstFileReader>(options);
    VIC_RETURN_IF_ERROR(CheckRead(reader->Open(path)));
    paths.push_back(path);
    readers.push_back(std::move(reader));
    buffer.clear();
    buffered_bytes = 0;
    return absl::OkStatus();
  }

  Database& database;
  const rocksdb::Options options = database.db->GetOptions(database.payloads.get());

  std::mutex mutex;
  // The index of each payload's file. That of the next file means the buffer.
  absl::flat_hash_map<ContentHash, uint32_t> places;
  std::map<std::string, std::string, std::less<>> buffer;
  size_t buffered_bytes = 0;
  std::vector<std::string> paths;
  std::vector<std::unique_ptr<rocksdb::SstFileReader>> readers;
};

PayloadStage::PayloadStage(Store& store) : state_(new State{*store.database_}) {}

PayloadStage::~PayloadStage() {
  std::error_code ignored;
  std::filesystem::remove_all(state_->database.staging(), ignored);
}

absl::Status PayloadStage::Add(const ContentHash& hash, std::string bytes) {
  // Reading it back, rather than asking whether the key exists, lets a new import mend a damaged payload.
  if (HasPayload(state_->database, hash)) return absl::OkStatus();
  bytes.shrink_to_fit();
  const std::lock_guard lock(state_->mutex);
  if (!state_->places.try_emplace(hash, state_->paths.size()).second) return absl::OkStatus();
  state_->buffered_bytes += bytes.size() + kOverheadBytes;
  state_->buffer.emplace(AsBytes(hash), std::move(bytes));
  return state_->buffered_bytes < kFileBytes ? absl::OkStatus() : state_->WriteFile();
}

absl::StatusOr<std::string> PayloadStage::Get(const ContentHash& hash) const {
  std::unique_lock lock(state_->mutex);
  const auto place = state_->places.find(hash);
  if (place == state_->places.end()) {
    lock.unlock();
    return ReadPayload(state_->database, hash);
  }
  if (place->second == state_->paths.size()) return state_->buffer.find(AsBytes(hash))->second;
  rocksdb::SstFileReader& reader = *state_->readers[place->second];
  lock.unlock();
  rocksdb::ReadOptions options;
  options.fill_cache = false;
  const std::unique_ptr<rocksdb::Iterator> found(reader.NewIterator(options));
  std::optional<std::string> value = SeekValue(*found, AsBytes(hash));
  VIC_RETURN_IF_ERROR(CheckRead(found->status()));
  if (!value) return absl::DataLossError(absl::StrCat("Staged payload ", ToHex(hash), " is missing."));
  return *std::move(value);
}

absl::Status PayloadStage::Finish() {
  const std::lock_guard lock(state_->mutex);
  VIC_RETURN_IF_ERROR(state_->WriteFile());
  return state_->database.Ingest(*state_->database.payloads, state_->paths);
}

}  // namespace vicinity
