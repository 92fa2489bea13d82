// PackWriter.
#include <rocksdb/env.h>
#include <rocksdb/sst_file_reader.h>
#include <rocksdb/sst_file_writer.h>
#include <rocksdb/table.h>
#include <rocksdb/table_properties.h>
#include <xxhash.h>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "daemon/store/database.h"
#include "proto/status_macros.h"

namespace vicinity {
namespace {

constexpr uint64_t kTableBytes = 32 << 20;
constexpr char kPath[] = "/table.sst";

uint64_t TakeVarint(std::string_view& bytes) {
  uint64_t value = 0;
  for (int shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
    const auto byte = static_cast<uint8_t>(bytes[0]);
    bytes.remove_prefix(1);
    value |= uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) break;
  }
  return value;
}

// What follows an uncompressed block: its type, and the low half of the XXH64 of the block and the type.
std::string TrailerOf(std::string_view block) {
  std::string trailer(1, '\0');
  const uint64_t hash = XXH64((std::string(block) + trailer).data(), block.size() + 1, 0);
  for (int shift = 0; shift < 32; shift += 8) trailer.push_back(static_cast<char>(hash >> shift));
  return trailer;
}

// RocksDB stamps each table with a random id, and has no option against that. Caches tell tables apart by it,
// so a hash of the table takes its place.
absl::Status ReplaceSessionId(const std::string& id, std::string& table) {
  constexpr std::string_view kProperties = "rocksdb.properties";
  absl::Status unknown = absl::InternalError("This RocksDB writes tables of a form that a pack cannot have.");
  // The last block lists the others by name, each with its offset and size.
  const size_t entry = table.rfind(kProperties);
  if (entry == std::string::npos) return unknown;
  std::string_view handle = std::string_view(table).substr(entry + kProperties.size());
  const uint64_t offset = TakeVarint(handle);
  const uint64_t size = TakeVarint(handle);
  if (offset > entry || size > entry - offset) return unknown;
  const auto block = [&] { return std::string_view(table).substr(offset, size); };
  const size_t place = block().find(id);
  const std::string trailer = TrailerOf(block());
  if (id.empty() || id.size() > 2 * sizeof(ContentHash) || place == std::string::npos ||
      table.compare(offset + size, trailer.size(), trailer) != 0)
    return unknown;
  const std::string hash =
      absl::AsciiStrToUpper(ToHex(HashContent(std::string_view(table).substr(0, offset))));
  table.replace(offset + place, id.size(), hash, 0, id.size());
  table.replace(offset + size, trailer.size(), TrailerOf(block()));
  return absl::OkStatus();
}

class FirstKey final : public rocksdb::TablePropertiesCollector {
 public:
  struct Factory final : rocksdb::TablePropertiesCollectorFactory {
    TablePropertiesCollector* CreateTablePropertiesCollector(Context) override { return new FirstKey; }
    const char* Name() const override { return kFirstKeyProperty; }
  };

  rocksdb::Status AddUserKey(const rocksdb::Slice& key, const rocksdb::Slice&, rocksdb::EntryType,
                             rocksdb::SequenceNumber, uint64_t) override {
    if (found_.empty()) found_[kFirstKeyProperty] = key.ToString();
    return {};
  }
  rocksdb::Status Finish(rocksdb::UserCollectedProperties* properties) override {
    properties->insert(found_.begin(), found_.end());
    return {};
  }
  rocksdb::UserCollectedProperties GetReadableProperties() const override { return {}; }
  const char* Name() const override { return kFirstKeyProperty; }

 private:
  rocksdb::UserCollectedProperties found_;
};

}  // namespace

struct PackWriter::State {
  const Series series;
  const Sink sink;
  const std::unique_ptr<rocksdb::Env> memory{rocksdb::NewMemEnv(rocksdb::Env::Default())};
  rocksdb::Options options;
  std::unique_ptr<rocksdb::SstFileWriter> writer;  // Null between tables.
};

PackWriter::PackWriter(Series series, Sink sink) : state_(new State{series, std::move(sink)}) {
  rocksdb::BlockBasedTableOptions format;
  format.format_version = 5;
  format.checksum = rocksdb::kxxHash64;  // As in the store.
  format.block_size = series == Series::kRecords ? kRecordBlockBytes : kPayloadBlockBytes;
  format.block_size_deviation = 99;  // As in the store.
  format.no_block_cache = true;
  state_->options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(format));
  state_->options.compression = rocksdb::kNoCompression;
  state_->options.table_properties_collector_factories.push_back(std::make_shared<FirstKey::Factory>());
  state_->options.db_host_id.clear();
  state_->options.env = state_->memory.get();
}

PackWriter::~PackWriter() = default;

absl::Status PackWriter::Add(std::string_view key, std::string_view value) {
  std::unique_ptr<rocksdb::SstFileWriter>& writer = state_->writer;
  if (writer == nullptr) {
    // A new one for each table, since a writer also numbers its tables.
    writer = std::make_unique<rocksdb::SstFileWriter>(rocksdb::EnvOptions(), state_->options, nullptr,
                                                      /*invalidate_page_cache=*/false);
    VIC_RETURN_IF_ERROR(Check(writer->Open(kPath)));
  }
  VIC_RETURN_IF_ERROR(Check(writer->Put(key, value)));
  return writer->FileSize() < kTableBytes ? absl::OkStatus() : Finish();
}

absl::Status PackWriter::Finish() {
  if (state_->writer == nullptr) return absl::OkStatus();
  VIC_RETURN_IF_ERROR(Check(std::exchange(state_->writer, nullptr)->Finish()));
  std::string id;
  {
    rocksdb::SstFileReader reader(state_->options);
    VIC_RETURN_IF_ERROR(Check(reader.Open(kPath)));
    id = reader.GetTableProperties()->db_session_id;
  }
  std::string table;
  VIC_RETURN_IF_ERROR(Check(rocksdb::ReadFileToString(state_->memory.get(), kPath, &table)));
  VIC_RETURN_IF_ERROR(Check(state_->memory->DeleteFile(kPath)));
  VIC_RETURN_IF_ERROR(ReplaceSessionId(id, table));
  const char* series = state_->series == Series::kRecords ? "records-" : "payloads-";
  return state_->sink(absl::StrCat(series, ToHex(HashContent(table)), ".sst"), table);
}

}  // namespace vicinity
