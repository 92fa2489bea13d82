#include "cli/import/formats/tall_strips.h"

#include <tiffio.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <vector>

#include "cli/import/formats/byte_stream.h"
#include "cli/import/formats/file_checks.h"
#include "cli/import/scratch_file.h"
#include "common/os_files.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

constexpr uint64_t kTallBytes = 16 << 20;
constexpr int64_t kRowsBetweenReleases = 64;

// The codecs that can stop after any row.
constexpr auto kCodecs =
    std::to_array<uint16_t>({COMPRESSION_LZW, COMPRESSION_ADOBE_DEFLATE, COMPRESSION_DEFLATE,
                             COMPRESSION_PACKBITS, COMPRESSION_ZSTD, COMPRESSION_LZMA});

int KeepFirst(TIFF* /*tiff*/, void* kept, const char* /*module*/, const char* format, va_list arguments) {
  auto* complaint = static_cast<std::string*>(kept);
  if (complaint == nullptr || !complaint->empty()) return 1;
  std::array<char, 256> text{};
  std::vsnprintf(text.data(), text.size(), format, arguments);
  *complaint = text.data();
  return 1;
}

using Options = std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)>;

// Errors go to `complaint` if there is one, and nothing is printed.
Options Quietly(std::string* complaint) {
  Options options(TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), KeepFirst, complaint);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), KeepFirst, nullptr);
  return options;
}

int64_t RowsPerStrip(TIFF* tiff) {
  uint32_t rows = 0;
  uint32_t height = 0;
  TIFFGetFieldDefaulted(tiff, TIFFTAG_ROWSPERSTRIP, &rows);
  TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &height);
  return std::max(1U, std::min(rows, height));
}

// Libtiff reads a whole packed strip into memory unless the file is mapped. A copy is mapped, because a
// mapped file that another program shortens ends this one.
absl::StatusOr<std::span<char>> MapCopy(const std::string& path) {
  VIC_ASSIGN_OR_RETURN(const std::unique_ptr<ByteStream> file, OpenPlainFile(path));
  VIC_ASSIGN_OR_RETURN(ScratchFile copy, ScratchFile::Create());
  std::vector<char> bytes(1 << 20);
  for (uint64_t offset = 0; offset < file->size(); offset += bytes.size()) {
    bytes.resize(std::min<uint64_t>(bytes.size(), file->size() - offset));
    VIC_RETURN_IF_ERROR(file->Read(offset, bytes));
    VIC_RETURN_IF_ERROR(copy.Write(offset, std::as_bytes(std::span(bytes))));
  }
  absl::StatusOr<std::span<char>> mapped = os::Map(copy.file(), file->size());
  if (mapped.ok()) return mapped;
  return absl::ResourceExhaustedError(path + " is too large to map into memory. Save it as a tiled TIFF.");
}

}  // namespace

bool TallStrips::AreIn(const std::string& path, size_t row_bytes) {
  const std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff(
      TIFFOpenExt(path.c_str(), "rmO", Quietly(nullptr).get()), TIFFClose);
  if (tiff == nullptr || TIFFIsTiled(tiff.get()) != 0) return false;
  uint16_t codec = 0;
  TIFFGetFieldDefaulted(tiff.get(), TIFFTAG_COMPRESSION, &codec);
  return std::ranges::count(kCodecs, codec) > 0 && TIFFScanlineSize64(tiff.get()) == row_bytes &&
         RowsPerStrip(tiff.get()) > 1 && RowsPerStrip(tiff.get()) * row_bytes > kTallBytes;
}

absl::StatusOr<std::unique_ptr<TallStrips>> TallStrips::Open(const std::string& path, size_t row_bytes) {
  VIC_ASSIGN_OR_RETURN(const std::span<char> file, MapCopy(path));
  std::unique_ptr<TallStrips> strips(new TallStrips(path, file));
  strips->OpenTiff();
  if (strips->tiff_ == nullptr) return Damaged(path, strips->complaint_);
  if (TIFFScanlineSize64(strips->tiff_) != row_bytes) return ChangedMeanwhile(path);
  return strips;
}

void TallStrips::OpenTiff() {
  const auto read = [](thandle_t handle, void* bytes, tmsize_t wanted) {
    auto& self = *static_cast<TallStrips*>(handle);
    const std::span<char> rest = self.file_.subspan(std::min<uint64_t>(self.position_, self.file_.size()));
    const tmsize_t count = std::min<tmsize_t>(wanted, std::ssize(rest));
    std::copy_n(rest.begin(), count, static_cast<char*>(bytes));
    self.position_ += count;
    return count;
  };
  const auto seek = [](thandle_t handle, toff_t offset, int whence) -> toff_t {
    auto& self = *static_cast<TallStrips*>(handle);
    self.position_ = offset + (whence == SEEK_CUR   ? self.position_
                               : whence == SEEK_END ? self.file_.size()
                                                    : 0);
    return self.position_;
  };
  const auto size = [](thandle_t handle) -> toff_t { return static_cast<TallStrips*>(handle)->file_.size(); };
  const auto map = [](thandle_t handle, void** base, toff_t* bytes) {
    *base = static_cast<TallStrips*>(handle)->file_.data();
    *bytes = static_cast<TallStrips*>(handle)->file_.size();
    return 1;
  };
  tiff_ = TIFFClientOpenExt(
      path_.c_str(), "r", this, read, [](thandle_t, void*, tmsize_t) -> tmsize_t { return -1; }, seek,
      [](thandle_t) { return 0; }, size, map, [](thandle_t, void*, toff_t) {}, Quietly(&complaint_).get());
}

TallStrips::~TallStrips() {
  if (tiff_ != nullptr) TIFFClose(tiff_);
  os::Unmap(file_);
}

absl::Status TallStrips::ReadRow(int64_t row, std::byte* samples) {
  // A strip can only be unpacked from its start on.
  const int64_t start = row - row % RowsPerStrip(tiff_);
  if (next_row_ > row || next_row_ < start) next_row_ = start;
  for (; next_row_ <= row; ++next_row_) {
    if (TIFFReadScanline(tiff_, samples, static_cast<uint32_t>(next_row_), 0) < 0) {
      return Damaged(path_, complaint_);
    }
    if (next_row_ % kRowsBetweenReleases == 0) os::ReleasePages(file_);
  }
  return absl::OkStatus();
}

}  // namespace vicinity::cli
