#include "cli/scene/buffers.h"

#include <meshoptimizer.h>

#include "absl/strings/str_cat.h"
#include "proto/status_macros.h"

namespace vicinity::scene {
namespace {

// The library asserts on a stride that does not suit the mode or the filter.
absl::StatusOr<std::string> DecodeMeshopt(const Field& how, std::string_view packed) {
  const uint64_t count = how["count"].Required().Count();
  const uint64_t stride = how["byteStride"].Required().Count();
  const std::string mode = how["mode"].Required().Text();
  const std::string filter = how["filter"].Text("NONE");
  VIC_RETURN_IF_ERROR(how.status());
  const bool filter_suits = filter == "NONE" || filter == "EXPONENTIAL" ||
                            (filter == "OCTAHEDRAL" && stride <= 8) ||
                            (filter == "QUATERNION" && stride == 8);
  const bool vertices =
      mode == "ATTRIBUTES" && stride > 0 && stride <= 256 && stride % 4 == 0 && filter_suits;
  const bool indices = (mode == "INDICES" || (mode == "TRIANGLES" && count % 3 == 0)) &&
                       (stride == 2 || stride == 4) && filter == "NONE";
  if (!vertices && !indices)
    return how.Fail("has a mode, a filter, a count and a byteStride that do not go together");
  if (count * stride > kMaxDecodedBytes) return how.Fail("is over 1 GiB");

  std::string bytes(count * stride, '\0');
  using Decoder = int (*)(void*, size_t, size_t, const unsigned char*, size_t);
  Decoder decode = meshopt_decodeVertexBuffer;
  if (mode == "INDICES") decode = meshopt_decodeIndexSequence;
  if (mode == "TRIANGLES") decode = meshopt_decodeIndexBuffer;
  if (decode(bytes.data(), count, stride, reinterpret_cast<const unsigned char*>(packed.data()),
             packed.size()) != 0)
    return how.Fail("has damaged data");
  if (filter == "OCTAHEDRAL") meshopt_decodeFilterOct(bytes.data(), count, stride);
  if (filter == "QUATERNION") meshopt_decodeFilterQuat(bytes.data(), count, stride);
  if (filter == "EXPONENTIAL") meshopt_decodeFilterExp(bytes.data(), count, stride);
  return bytes;
}

}  // namespace

absl::StatusOr<std::string> Buffers::Fetch(const std::string& uri) {
  if (const auto file = document_.FileOf(uri)) files_.insert(file->string());
  return document_.Fetch(uri);
}

absl::StatusOr<std::string_view> Buffers::View(const Field& view) {
  const Field meshopt = view.Extension("EXT_meshopt_compression");
  if (!meshopt) return Range(view);
  if (!bytes_.contains(view.path())) {
    VIC_ASSIGN_OR_RETURN(const std::string_view packed, Range(meshopt));
    VIC_ASSIGN_OR_RETURN(std::string bytes, DecodeMeshopt(meshopt, packed));
    bytes_[view.path()] = std::move(bytes);
  }
  return bytes_[view.path()];
}

absl::StatusOr<std::string_view> Buffers::Range(const Field& range) {
  const Field buffer = range["buffer"].Required().In(root_["buffers"]);
  const uint64_t offset = range["byteOffset"].Count();
  const uint64_t length = range["byteLength"].Required().Count();
  const Field uri = buffer["uri"];
  VIC_RETURN_IF_ERROR(range.status());
  if (!uri && (!document_.binary || range["buffer"].Count() != 0)) return buffer.Fail("has no data");
  if (uri && !bytes_.contains(buffer.path())) {
    absl::StatusOr<std::string> bytes = Fetch(uri.Text());
    if (!bytes.ok()) return buffer.Fail(std::string(bytes.status().message()));
    bytes_[buffer.path()] = *std::move(bytes);
  }
  const std::string_view all = uri ? bytes_[buffer.path()] : *document_.binary;
  if (offset + length <= all.size()) return all.substr(offset, length);
  const auto file = uri ? document_.FileOf(uri.Text()) : std::nullopt;
  return range.Fail(absl::StrCat("ends at byte ", offset + length, ", and ",
                                 file ? file->string() : buffer.path(), " has only ", all.size(),
                                 ". Export or copy it again"));
}

}  // namespace vicinity::scene
