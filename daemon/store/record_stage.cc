#include "daemon/store/record_stage.h"

#include <rocksdb/sst_file_writer.h>

#include <algorithm>
#include <cstring>
#include <fstream>

#include "absl/strings/str_cat.h"
#include "daemon/store/database.h"
#include "proto/status_macros.h"

namespace vicinity {
namespace {

constexpr size_t kRunBytes = 24 << 20;
constexpr uint64_t kTableBytes = 64 << 20;

// Goes before a record's key and value, in the buffer and in a run.
struct Sizes {
  static constexpr uint32_t kDeleted = UINT32_MAX;

  size_t bytes() const { return key + (value == kDeleted ? 0 : value); }

  uint32_t key = 0;
  uint32_t value = 0;
};

Sizes SizesAt(const std::string& buffer, uint32_t offset) {
  Sizes sizes;
  std::memcpy(&sizes, buffer.data() + offset, sizeof(sizes));
  return sizes;
}

// A sorted file, and the record that it has reached.
struct Run {
  bool Next() {
    if (!file.read(reinterpret_cast<char*>(&sizes), sizeof(sizes))) return false;
    bytes.resize(sizes.bytes());
    return static_cast<bool>(file.read(bytes.data(), static_cast<std::streamsize>(bytes.size())));
  }
  std::string_view key() const { return std::string_view(bytes).substr(0, sizes.key); }
  std::optional<std::string_view> value() const {
    if (sizes.value == Sizes::kDeleted) return std::nullopt;
    return std::string_view(bytes).substr(sizes.key);
  }

  std::ifstream file;
  Sizes sizes;
  std::string bytes;
};

absl::Status StagingFailed(StoreAccess access) {
  const char* verb = access == StoreAccess::kRead ? "read" : "write";
  return Counted(access, absl::InternalError(
                             absl::StrCat("Cannot ", verb, " a file in the world's db/staging folder.")));
}

}  // namespace

RecordStage::RecordStage(Store& store, const std::string& name)
    : database_(*store.database_), folder_(database_.staging() / name) {}

RecordStage::~RecordStage() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
  std::filesystem::remove(database_.staging(), ignored);
}

absl::Status RecordStage::Add(std::string_view key, std::optional<std::string_view> value) {
  const Sizes sizes = {static_cast<uint32_t>(key.size()),
                       value ? static_cast<uint32_t>(value->size()) : Sizes::kDeleted};
  offsets_.push_back(static_cast<uint32_t>(buffer_.size()));
  buffer_.append(reinterpret_cast<const char*>(&sizes), sizeof(sizes)).append(key).append(value.value_or(""));
  return buffer_.size() < kRunBytes ? absl::OkStatus() : WriteRun();
}

absl::Status RecordStage::WriteRun() {
  VIC_RETURN_IF_ERROR(database_.CheckRoom(buffer_.size()));
  std::ranges::sort(offsets_, {}, [&](uint32_t offset) {
    return std::string_view(buffer_.data() + offset + sizeof(Sizes), SizesAt(buffer_, offset).key);
  });
  std::error_code ignored;
  std::filesystem::create_directories(folder_, ignored);
  std::ofstream file(folder_ / absl::StrCat(runs_++), std::ios::binary);
  for (const uint32_t offset : offsets_)
    file.write(buffer_.data() + offset,
               static_cast<std::streamsize>(sizeof(Sizes) + SizesAt(buffer_, offset).bytes()));
  file.close();
  bytes_ += buffer_.size();
  buffer_.clear();
  offsets_.clear();
  return file ? absl::OkStatus() : StagingFailed(StoreAccess::kWrite);
}

absl::Status RecordStage::Drain(Visitor visit) {
  VIC_RETURN_IF_ERROR(WriteRun());
  std::string().swap(buffer_);
  offsets_ = std::vector<uint32_t>();

  std::vector<Run> runs(runs_);
  std::vector<Run*> heap;
  for (size_t i = 0; i < runs.size(); ++i) {
    runs[i].file.open(folder_ / absl::StrCat(i), std::ios::binary);
    // Its room is free as soon as it is closed.
    std::error_code ignored;
    std::filesystem::remove(folder_ / absl::StrCat(i), ignored);
    if (runs[i].Next()) heap.push_back(&runs[i]);
  }
  const auto later = [](const Run* a, const Run* b) { return a->key() > b->key(); };
  std::ranges::make_heap(heap, later);
  uint64_t read = 0;
  while (!heap.empty()) {
    std::ranges::pop_heap(heap, later);
    Run& run = *heap.back();
    read += sizeof(Sizes) + run.bytes.size();
    VIC_RETURN_IF_ERROR(visit(run.key(), run.value()));
    if (run.Next()) {
      std::ranges::push_heap(heap, later);
    } else {
      heap.pop_back();
    }
  }
  return read == bytes_ ? absl::OkStatus() : StagingFailed(StoreAccess::kRead);
}

absl::Status RecordStage::Ingest() {
  VIC_RETURN_IF_ERROR(database_.CheckRoom(bytes_ + 2 * buffer_.size()));
  rocksdb::SstFileWriter writer({}, database_.db->GetOptions(database_.records.get()),
                                database_.records.get(),
                                /*invalidate_page_cache=*/false);
  std::vector<std::string> paths;
  bool open = false;
  VIC_RETURN_IF_ERROR(Drain([&](std::string_view key, std::optional<std::string_view> value) {
    rocksdb::Status status;
    if (!open) status = writer.Open(paths.emplace_back(folder_ / absl::StrCat(paths.size(), ".sst")));
    if (status.ok()) status = value ? writer.Put(key, *value) : writer.Delete(key);
    open = writer.FileSize() < kTableBytes;
    return CheckWrite(status.ok() && !open ? writer.Finish() : status);
  }));
  if (open) VIC_RETURN_IF_ERROR(CheckWrite(writer.Finish()));
  return database_.Ingest(*database_.records, paths);
}

}  // namespace vicinity
