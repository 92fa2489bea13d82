#include "cli/import/formats/raw_raster.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "absl/strings/str_format.h"
#include "cli/import/formats/file_checks.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

int BytesPerSample(const RasterInfo& info) { return info.integer_bits > 0 ? info.integer_bits / 8 : 4; }

double ValueAt(const char* sample, const RasterInfo& info, ByteOrder order) {
  const int bytes = BytesPerSample(info);
  uint32_t word = 0;
  for (int i = 0; i < bytes; ++i) {
    word = word << 8 | static_cast<uint8_t>(sample[order == ByteOrder::kBig ? i : bytes - 1 - i]);
  }
  if (info.integer_bits == 0) return std::bit_cast<float>(word);
  return info.is_signed ? static_cast<int16_t>(word) : static_cast<int32_t>(word);
}

class RawRaster final : public Raster {
 public:
  RawRaster(std::unique_ptr<ByteStream> bytes, RasterInfo info, ByteOrder order, std::optional<double> nodata)
      : bytes_(std::move(bytes)), info_(std::move(info)), order_(order), nodata_(nodata) {}

  const RasterInfo& info() const override { return info_; }

  absl::Status Read(int64_t first_row, int64_t count, RasterRows& rows) override {
    const size_t samples = info_.width * count;
    const size_t bytes = BytesPerSample(info_);
    buffer_.resize(samples * bytes);
    VIC_RETURN_IF_ERROR(bytes_->Read(first_row * info_.width * bytes, buffer_));
    rows.values.resize(samples);
    rows.valid.resize(samples);
    for (size_t i = 0; i < samples; ++i) {
      rows.values[i] = ValueAt(&buffer_[i * bytes], info_, order_);
      rows.valid[i] = rows.values[i] == nodata_ ? 0 : 1;
    }
    return absl::OkStatus();
  }

 private:
  std::unique_ptr<ByteStream> bytes_;
  RasterInfo info_;
  ByteOrder order_;
  std::optional<double> nodata_;
  std::vector<char> buffer_;
};

// 0 if the name does not tell.
int BytesByExtension(const std::string& path) {
  const std::string extension = ExtensionOf(path);
  return extension == ".r8" ? 1 : extension == ".r16" ? 2 : extension == ".r32" ? 4 : 0;
}

// 0 if `length` is not that of a square.
int64_t SquareSide(uint64_t length, int bytes) {
  const auto side = static_cast<uint64_t>(std::llround(std::sqrt(static_cast<double>(length) / bytes)));
  return side * side * bytes == length ? static_cast<int64_t>(side) : 0;
}

RasterInfo Describe(glm::i64vec2 size, int bytes) {
  return {.width = size.x,
          .height = size.y,
          .integer_bits = bytes < 4 ? 8 * bytes : 0,
          .single_precision = bytes == 4,
          .headerless = true};
}

const char* TypeName(int bytes) { return bytes == 1 ? "8-bit" : bytes == 2 ? "16-bit" : "float32"; }

absl::StatusOr<RasterInfo> GuessSquare(const std::string& path, uint64_t length) {
  const int named = BytesByExtension(path);
  const int bytes = named != 0 ? named : 2;
  if (const int64_t side = SquareSide(length, bytes); side != 0) return Describe({side, side}, bytes);
  std::string others;
  for (const int other : {1, 4}) {
    if (const int64_t side = SquareSide(length, other); side != 0 && named == 0) {
      absl::StrAppendFormat(&others, " If they are %s, that is --size %dx%d.", TypeName(other), side, side);
    }
  }
  return absl::InvalidArgumentError(absl::StrFormat(
      "%s is truncated or not square: %d bytes make no square of %s samples. Give --size WxH.%s", path,
      length, TypeName(bytes), others));
}

absl::StatusOr<RasterInfo> FitSize(const std::string& path, uint64_t length, glm::i64vec2 size) {
  const int named = BytesByExtension(path);
  const auto samples = static_cast<uint64_t>(size.x * size.y);
  for (const int bytes : {1, 2, 4}) {
    if ((named == 0 || named == bytes) && samples * bytes == length) return Describe(size, bytes);
  }
  const int usual = named != 0 ? named : 2;
  return absl::InvalidArgumentError(absl::StrFormat(
      "%s is truncated or of another size: it has %d bytes, and %d x %d %s samples take %d. Check --size.",
      path, length, size.x, size.y, TypeName(usual), samples * usual));
}

// How little `samples` look like ground in that byte order. Only ratios of it mean anything.
double Roughness(std::span<const char> samples, const RasterInfo& info, ByteOrder order) {
  double steps = 0;
  double absurd = 0;
  double previous = ValueAt(samples.data(), info, order);
  double low = previous;
  double high = previous;
  for (size_t at = 0; at < samples.size(); at += BytesPerSample(info)) {
    const double value = ValueAt(&samples[at], info, order);
    const double size = std::abs(value);
    if ((size > 0 && size < 1e-20) || (size > 1e10 && size < 3e38)) ++absurd;
    steps += std::abs(value - std::exchange(previous, value));
    low = std::min(low, value);
    high = std::max(high, value);
  }
  // Swapping a float's bytes scrambles its exponent. Steps count against the range, because swapping also
  // shrinks integers whose low byte is 0.
  if (info.integer_bits == 0) return 1 + absurd;
  return high > low ? steps / (high - low) : 0;
}

absl::StatusOr<std::string> DoubtByteOrder(ByteStream& bytes, const RasterInfo& info, ByteOrder order) {
  constexpr int64_t kRows = 32;
  constexpr int64_t kColumns = 4096;
  const int64_t rows = std::min(kRows, info.height);
  const int64_t columns = std::min(kColumns, info.width);
  const int64_t size = BytesPerSample(info);
  std::vector<char> samples(rows * columns * size);
  for (int64_t i = 0; i < rows; ++i) {
    const int64_t first = i * info.height / rows * info.width + (info.width - columns) / 2;
    VIC_RETURN_IF_ERROR(
        bytes.Read(first * size, std::span(samples).subspan(i * columns * size, columns * size)));
  }
  const ByteOrder other = order == ByteOrder::kBig ? ByteOrder::kLittle : ByteOrder::kBig;
  if (Roughness(samples, info, order) <= 4 * Roughness(samples, info, other)) return "";
  return absl::StrFormat(
      "%d bytes is %d x %d samples, but they look byte-swapped: the other byte order is far smoother. Try "
      "--byte-order %s.",
      bytes.size(), info.width, info.height, other == ByteOrder::kBig ? "big" : "little");
}

}  // namespace

bool HasRawExtension(const std::string& path) {
  return BytesByExtension(path) != 0 || ExtensionOf(path) == ".raw";
}

absl::StatusOr<std::unique_ptr<Raster>> OpenRawRaster(const std::string& path, const RawOptions& options) {
  VIC_ASSIGN_OR_RETURN(std::unique_ptr<ByteStream> bytes, OpenPlainFile(path));
  VIC_ASSIGN_OR_RETURN(RasterInfo info, options.size ? FitSize(path, bytes->size(), *options.size)
                                                     : GuessSquare(path, bytes->size()));
  const ByteOrder order = options.byte_order.value_or(ByteOrder::kLittle);
  VIC_ASSIGN_OR_RETURN(info.doubt, DoubtByteOrder(*bytes, info, order));
  return MakeRawRaster(std::move(bytes), std::move(info), order, std::nullopt);
}

std::unique_ptr<Raster> MakeRawRaster(std::unique_ptr<ByteStream> bytes, RasterInfo info, ByteOrder order,
                                      std::optional<double> nodata) {
  return std::make_unique<RawRaster>(std::move(bytes), std::move(info), order, nodata);
}

}  // namespace vicinity::cli
