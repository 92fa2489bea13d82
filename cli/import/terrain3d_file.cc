#include "cli/import/terrain3d_file.h"

#include <zstd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <map>
#include <memory>
#include <string>

#include "absl/strings/str_cat.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity {
namespace {

constexpr uint32_t kMaxSize = 2048;
// Several times what the largest region takes. It bounds what a damaged header can make us allocate.
constexpr uint64_t kMaxBytes = 256 << 20;
constexpr uint32_t kZstdMode = 2;
constexpr uint32_t kHasUids = 2;
constexpr uint32_t kHasDoubles = 4;
constexpr uint32_t kHasScriptClass = 8;
constexpr uint32_t kInternalObject = 2;

enum class Tag : uint32_t {
  kNil = 1,
  kBool = 2,
  kInt = 3,
  kFloat = 4,
  kString = 5,
  kVector2 = 10,
  kObject = 24,
  kDictionary = 26,
  kBytes = 31,
};

// Reads little-endian values. Past the end it gives zeros and empty strings, and ok() stays false.
class Cursor {
 public:
  explicit Cursor(std::string_view bytes) : rest_(bytes) {}

  bool ok() const { return ok_; }
  std::string_view Bytes(uint64_t count) {
    ok_ = ok_ && count <= rest_.size();
    if (!ok_) return {};
    const std::string_view bytes = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return bytes;
  }
  template <typename T = uint32_t>
  T Number() {
    T value = 0;
    Bytes(sizeof(T)).copy(reinterpret_cast<char*>(&value), sizeof(T));
    return value;
  }
  std::string_view String() {
    const std::string_view bytes = Bytes(Number());
    return bytes.substr(0, bytes.find('\0'));
  }

 private:
  std::string_view rest_;
  bool ok_ = true;
};

absl::Status CutShort() { return absl::DataLossError("The file is cut short or damaged."); }

absl::StatusOr<std::vector<char>> Decompress(std::string_view file) {
  Cursor in(file);
  if (in.Bytes(4) != "RSCC") {
    return absl::InvalidArgumentError(
        "This is not a compressed Godot resource: it does not start with RSCC.");
  }
  const uint32_t mode = in.Number();
  const uint64_t block_bytes = in.Number();
  const uint64_t total_bytes = in.Number();
  if (!in.ok() || block_bytes == 0 || total_bytes > kMaxBytes) return CutShort();
  if (mode != kZstdMode) {
    return absl::UnimplementedError(absl::StrCat("Compression mode ", mode, " is not zstd (2)."));
  }
  Cursor sizes(in.Bytes((total_bytes / block_bytes + 1) * 4));
  if (!in.ok()) return CutShort();

  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (context == nullptr) return absl::ResourceExhaustedError("There is no memory to decompress it.");
  std::vector<char> payload(total_bytes);
  for (uint64_t offset = 0; offset < total_bytes; offset += block_bytes) {
    const std::string_view block = in.Bytes(sizes.Number());
    if (!in.ok()) return CutShort();
    const size_t expected = std::min(block_bytes, total_bytes - offset);
    if (ZSTD_decompressDCtx(context.get(), &payload[offset], expected, block.data(), block.size()) !=
        expected) {
      return absl::DataLossError(absl::StrCat("Compressed block ", offset / block_bytes, " is damaged."));
    }
  }
  return payload;
}

// The payload's table of contents. It points into the payload.
struct Contents {
  std::string_view payload;
  std::vector<std::string_view> property_names;
  std::vector<uint64_t> offsets;  // Of each resource. The last is the region.
};

absl::StatusOr<Contents> ReadContents(std::string_view payload) {
  Cursor in(payload);
  const bool big_endian = in.Number() != 0;
  const bool doubles = in.Number() != 0;
  in.Bytes(3 * 4);  // Godot's version and the format's.
  const std::string_view type = in.String();
  in.Bytes(8);  // The offset of import metadata.
  const uint32_t flags = in.Number();
  if (!in.ok()) return CutShort();
  if (big_endian || doubles || (flags & kHasDoubles) != 0) {
    return absl::UnimplementedError("Big-endian and double-precision resources cannot be read.");
  }
  if (type != "Terrain3DRegion") {
    return absl::InvalidArgumentError(
        absl::StrCat("This resource is a ", PlainText(type, 64), ", not a Terrain3DRegion."));
  }
  in.Bytes(8);  // Its uid.
  if ((flags & kHasScriptClass) != 0) in.String();
  in.Bytes(11 * 4);  // Reserved.

  Contents contents{.payload = payload};
  for (uint32_t left = in.Number(); left > 0 && in.ok(); --left)
    contents.property_names.push_back(in.String());
  for (uint32_t external = in.Number(); external > 0 && in.ok(); --external) {
    in.String();
    in.String();
    if ((flags & kHasUids) != 0) in.Bytes(8);
  }
  for (uint32_t left = in.Number(); left > 0 && in.ok(); --left) {
    in.String();
    contents.offsets.push_back(in.Number<uint64_t>());
  }
  if (!in.ok() || contents.offsets.empty()) return CutShort();
  return contents;
}

struct Value {
  Tag tag = Tag::kNil;
  uint32_t number = 0;     // Of a bool, an int or an object, or a dictionary's count of entries.
  std::string_view bytes;  // Of a string or a byte array.
};
using Values = std::map<std::string_view, Value>;

// Stops before the entries of a dictionary.
absl::StatusOr<Value> ReadValue(Cursor& in) {
  Value value{.tag = static_cast<Tag>(in.Number())};
  if (!in.ok()) return CutShort();
  switch (value.tag) {
    case Tag::kNil:
      break;
    case Tag::kBool:
    case Tag::kInt:
    case Tag::kFloat:
    case Tag::kDictionary:
      value.number = in.Number();
      break;
    case Tag::kString:
      value.bytes = in.String();
      break;
    case Tag::kVector2:
      in.Bytes(8);
      break;
    case Tag::kObject:
      if (in.Number() != kInternalObject)
        return absl::UnimplementedError("A map is not stored in this file.");
      value.number = in.Number();
      break;
    case Tag::kBytes:
      value.bytes = in.Bytes(in.Number());
      in.Bytes(-value.bytes.size() % 4);
      break;
    default:
      return absl::UnimplementedError(
          absl::StrCat("A value of Godot type ", static_cast<uint32_t>(value.tag), " cannot be read."));
  }
  if (!in.ok()) return CutShort();
  return value;
}

// The properties of resource `index` as far as the one named `last`. A dictionary's entries count as
// properties, and take its place.
absl::StatusOr<Values> ReadResource(const Contents& contents, size_t index, std::string_view last) {
  if (index >= contents.offsets.size()) return CutShort();
  Cursor in(contents.payload);
  in.Bytes(contents.offsets[index]);
  in.String();
  Values values;
  for (uint32_t left = in.Number(); left > 0; --left) {
    const uint32_t name_index = in.Number();
    if (name_index >= contents.property_names.size()) return CutShort();
    const std::string_view name = contents.property_names[name_index];
    VIC_ASSIGN_OR_RETURN(const Value value, ReadValue(in));
    values[name] = value;
    for (uint32_t entry = 0; value.tag == Tag::kDictionary && entry < value.number; ++entry) {
      VIC_ASSIGN_OR_RETURN(const Value key, ReadValue(in));
      VIC_ASSIGN_OR_RETURN(values[key.bytes], ReadValue(in));
    }
    if (name == last) break;
  }
  if (!in.ok()) return CutShort();
  return values;
}

template <typename Sample>
absl::Status ReadMap(const Contents& contents, Values& region, const char* name, const char* format,
                     std::vector<Sample>& samples) {
  if (region[name].tag != Tag::kObject) return absl::DataLossError(absl::StrCat("It has no ", name, "."));
  VIC_ASSIGN_OR_RETURN(Values image, ReadResource(contents, region[name].number, "data"));
  if (image["format"].bytes != format) {
    return absl::UnimplementedError(absl::StrCat(
        "Its ", name, " has the format \"", PlainText(image["format"].bytes, 32), "\", not ", format, "."));
  }
  const size_t size = region["region_size"].number;
  if (image["width"].number != size || image["height"].number != size ||
      image["data"].bytes.size() < size * size * sizeof(Sample)) {
    return absl::DataLossError(absl::StrCat("Its ", name, " does not hold ", size, " x ", size, " samples."));
  }
  samples.resize(size * size);
  image["data"].bytes.copy(reinterpret_cast<char*>(samples.data()), samples.size() * sizeof(Sample));
  return absl::OkStatus();
}

float FromHalf(uint16_t half) {
  const int exponent = half >> 10 & 0x1F;
  const int fraction = half & 0x3FF;
  float size = std::ldexp(static_cast<float>(exponent == 0 ? 2 * fraction : fraction + 0x400), exponent - 25);
  if (exponent == 0x1F) size = fraction == 0 ? INFINITY : NAN;
  return half >> 15 != 0 ? -size : size;
}

// Terrain3D has a setting that saves heights as half floats.
absl::Status ReadHeights(const Contents& contents, Values& region, std::vector<float>& heights) {
  std::vector<uint16_t> halves;
  if (!ReadMap(contents, region, "height_map", "RHalf", halves).ok()) {
    return ReadMap(contents, region, "height_map", "RFloat", heights);
  }
  heights.resize(halves.size());
  std::ranges::transform(halves, heights.begin(), FromHalf);
  return absl::OkStatus();
}

absl::StatusOr<Terrain3dRegion> ReadFile(const std::filesystem::path& path) {
  std::error_code error;
  const uint64_t size = std::filesystem::file_size(path, error);
  if (error) return absl::NotFoundError(absl::StrCat("Cannot read it: ", error.message(), "."));
  if (size > kMaxBytes) return absl::InvalidArgumentError("It is too large to be a Terrain3D region.");
  std::string file(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(file.data(), static_cast<std::streamsize>(size))) {
    return absl::PermissionDeniedError("Cannot read it.");
  }
  return ParseTerrain3dRegion(file);
}

}  // namespace

absl::StatusOr<Terrain3dRegion> ParseTerrain3dRegion(std::string_view file) {
  VIC_ASSIGN_OR_RETURN(const std::vector<char> payload, Decompress(file));
  VIC_ASSIGN_OR_RETURN(const Contents contents, ReadContents({payload.data(), payload.size()}));
  VIC_ASSIGN_OR_RETURN(Values values, ReadResource(contents, contents.offsets.size() - 1, "color_map"));
  const uint32_t size = values["region_size"].number;
  if (size == 0 || size > kMaxSize) {
    return absl::DataLossError(absl::StrCat("Its region_size is ", size, ", not from 1 to ", kMaxSize, "."));
  }
  Terrain3dRegion region{.size = static_cast<int>(size)};
  VIC_RETURN_IF_ERROR(ReadHeights(contents, values, region.heights));
  VIC_RETURN_IF_ERROR(ReadMap(contents, values, "control_map", "RFloat", region.control));
  VIC_RETURN_IF_ERROR(ReadMap(contents, values, "color_map", "RGBA8", region.colour));
  return region;
}

absl::StatusOr<Terrain3dRegion> ReadTerrain3dRegion(const std::filesystem::path& path) {
  absl::StatusOr<Terrain3dRegion> region = ReadFile(path);
  if (region.ok()) return region;
  return absl::Status(region.status().code(), absl::StrCat(path.string(), ": ", region.status().message()));
}

}  // namespace vicinity
