#include "cli/import/formats/byte_stream.h"

#include <zip.h>
#include <zlib.h>

#include <algorithm>
#include <fstream>

#include "absl/strings/str_cat.h"
#include "cli/import/formats/file_checks.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

class PlainFile final : public ByteStream {
 public:
  PlainFile(const std::string& path, uint64_t size)
      : path_(path), size_(size), file_(path, std::ios::binary) {}

  uint64_t size() const override { return size_; }

  absl::Status Read(uint64_t offset, std::span<char> bytes) override {
    file_.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), std::ssize(bytes));
    return file_ ? absl::OkStatus() : Damaged(path_, "it ends early");
  }

 private:
  std::string path_;
  uint64_t size_;
  std::ifstream file_;
};

// Bytes that can only be unpacked from their start on.
class PackedStream : public ByteStream {
 public:
  PackedStream(std::string path, uint64_t size) : path_(std::move(path)), size_(size) {}

  uint64_t size() const final { return size_; }

  absl::Status Read(uint64_t offset, std::span<char> bytes) final {
    if (offset < position_) {
      if (!Restart()) return Damaged(path_, "it cannot be unpacked");
      position_ = 0;
    }
    while (position_ < offset && !bytes.empty()) {
      VIC_RETURN_IF_ERROR(Take(bytes.first(std::min<uint64_t>(bytes.size(), offset - position_))));
    }
    VIC_RETURN_IF_ERROR(Take(bytes));
    char surplus = 0;
    if (position_ == size_ && Unpack({&surplus, 1}) != 0) return Damaged(path_, "its checksum is wrong");
    return absl::OkStatus();
  }

 private:
  virtual bool Restart() = 0;
  // The count of bytes, which is 0 at a sound end and negative after an error.
  virtual int64_t Unpack(std::span<char> bytes) = 0;

  absl::Status Take(std::span<char> bytes) {
    position_ += bytes.size();
    return Unpack(bytes) == std::ssize(bytes) ? absl::OkStatus() : Damaged(path_, "it cannot be unpacked");
  }

  std::string path_;
  uint64_t size_;
  uint64_t position_ = UINT64_MAX;
};

class GzipFile final : public PackedStream {
 public:
  GzipFile(const std::string& path, uint64_t size)
      : PackedStream(path, size), file_(gzopen(path.c_str(), "rbe"), gzclose) {}

 private:
  bool Restart() override { return file_ != nullptr && gzrewind(file_.get()) == 0; }

  int64_t Unpack(std::span<char> bytes) override {
    const size_t count = gzfread(bytes.data(), 1, bytes.size(), file_.get());
    int error = Z_OK;
    gzerror(file_.get(), &error);
    return error == Z_OK ? static_cast<int64_t>(count) : -1;
  }

  std::unique_ptr<gzFile_s, decltype(&gzclose)> file_;
};

using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;

absl::StatusOr<Archive> OpenArchive(const std::string& path) {
  VIC_RETURN_IF_ERROR(CheckFile(path).status());
  Archive archive(zip_open(path.c_str(), ZIP_RDONLY, nullptr), zip_discard);
  if (archive == nullptr) return Damaged(path, "its list of files cannot be read");
  return archive;
}

class ZipEntry final : public PackedStream {
 public:
  ZipEntry(const std::string& path, Archive archive, const zip_stat_t& entry)
      : PackedStream(path, entry.size), archive_(std::move(archive)), index_(entry.index) {}

 private:
  bool Restart() override {
    file_.reset(zip_fopen_index(archive_.get(), index_, 0));
    return file_ != nullptr;
  }

  int64_t Unpack(std::span<char> bytes) override {
    return zip_fread(file_.get(), bytes.data(), bytes.size());
  }

  Archive archive_;
  uint64_t index_;
  std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file_{nullptr, zip_fclose};
};

}  // namespace

absl::StatusOr<std::unique_ptr<ByteStream>> OpenPlainFile(const std::string& path) {
  VIC_ASSIGN_OR_RETURN(const uint64_t size, CheckFile(path));
  return std::make_unique<PlainFile>(path, size);
}

absl::StatusOr<std::unique_ptr<ByteStream>> OpenGzipFile(const std::string& path) {
  VIC_ASSIGN_OR_RETURN(const std::unique_ptr<ByteStream> packed, OpenPlainFile(path));
  uint32_t size = 0;  // The last field of the format.
  if (packed->size() < sizeof(size)) return Damaged(path, "it ends early");
  VIC_RETURN_IF_ERROR(
      packed->Read(packed->size() - sizeof(size), {reinterpret_cast<char*>(&size), sizeof(size)}));
  return std::make_unique<GzipFile>(path, size);
}

absl::StatusOr<std::vector<std::string>> ListZip(const std::string& path) {
  VIC_ASSIGN_OR_RETURN(const Archive archive, OpenArchive(path));
  std::vector<std::string> names;
  for (int64_t i = 0; i < zip_get_num_entries(archive.get(), 0); ++i) {
    if (const char* name = zip_get_name(archive.get(), i, 0)) names.emplace_back(name);
  }
  return names;
}

absl::StatusOr<std::unique_ptr<ByteStream>> OpenZipEntry(const std::string& path, const std::string& entry) {
  VIC_ASSIGN_OR_RETURN(Archive archive, OpenArchive(path));
  zip_stat_t found{};
  if (zip_stat(archive.get(), entry.c_str(), 0, &found) != 0) return Damaged(path, "it lacks " + entry);
  if (found.encryption_method != ZIP_EM_NONE || zip_compression_method_supported(found.comp_method, 0) == 0) {
    return absl::UnimplementedError(absl::StrCat(
        path, " has a password or an unusual compression. Unpack it, and import ", entry, " itself."));
  }
  return std::make_unique<ZipEntry>(path, std::move(archive), found);
}

}  // namespace vicinity::cli
