#include "cli/scene/accessor.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>

#include "absl/strings/str_cat.h"
#include "proto/status_macros.h"

namespace vicinity::scene {
namespace {

struct Component {
  uint64_t code;
  size_t bytes;
  double one;  // When it is normalised.
  double (*read)(const char*);
};

template <typename Number>
constexpr Component ComponentOf(uint64_t code) {
  return {code, sizeof(Number),
          std::is_integral_v<Number> ? static_cast<double>(std::numeric_limits<Number>::max()) : 1,
          [](const char* bytes) {
            Number number{};
            std::memcpy(&number, bytes, sizeof(number));
            return static_cast<double>(number);
          }};
}

constexpr std::array kComponents = {ComponentOf<float>(5126),    ComponentOf<int8_t>(5120),
                                    ComponentOf<uint8_t>(5121),  ComponentOf<int16_t>(5122),
                                    ComponentOf<uint16_t>(5123), ComponentOf<uint32_t>(5125)};

const Component& ComponentIn(const Field& owner) {
  const Field type = owner["componentType"].Required();
  const auto found = std::ranges::find(kComponents, type.Count(), &Component::code);
  if (found != kComponents.end()) return *found;
  type.Fail("is not one that glTF has").IgnoreError();
  return kComponents[0];
}

// For anything with a bufferView and a byteOffset.
absl::StatusOr<Values> ReadDense(Buffers& buffers, const Field& place, const Component& component, int width,
                                 uint64_t count) {
  const Field view = place["bufferView"].Required().In(buffers.root()["bufferViews"]);
  VIC_ASSIGN_OR_RETURN(const std::string_view bytes, buffers.View(view));
  const uint64_t size = width * component.bytes;
  const uint64_t stride = view["byteStride"].Count() != 0 ? view["byteStride"].Count() : size;
  const uint64_t offset = place["byteOffset"].Count();
  VIC_RETURN_IF_ERROR(place.status());
  if (stride < size || stride > 256)
    return view["byteStride"].Fail(absl::StrCat("must be from ", size, " to 256"));
  if (count > 0 && offset + (count - 1) * stride + size > bytes.size())
    return place.Fail("runs past the end of " + view.path());
  Values values = {width};
  values.numbers.reserve(count * width);
  for (uint64_t i = 0; i < count; ++i) {
    for (int part = 0; part < width; ++part)
      values.numbers.push_back(component.read(&bytes[offset + i * stride + part * component.bytes]));
  }
  return values;
}

absl::Status ApplySparse(Buffers& buffers, const Field& sparse, const Component& component, Values& values) {
  const uint64_t count = sparse["count"].Required().Count();
  VIC_ASSIGN_OR_RETURN(const Values places,
                       ReadDense(buffers, sparse["indices"], ComponentIn(sparse["indices"]), 1, count));
  VIC_ASSIGN_OR_RETURN(const Values others,
                       ReadDense(buffers, sparse["values"], component, values.width, count));
  for (size_t i = 0; i < count; ++i) {
    const double place = places.numbers[i];
    if (!(place >= 0 && place < static_cast<double>(values.count())))
      return sparse["indices"].Fail("names an element that the accessor does not have");
    std::copy_n(&others.numbers[i * values.width], values.width,
                &values.numbers[static_cast<size_t>(place) * values.width]);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Values> ReadAccessor(Buffers& buffers, const Field& accessor) {
  using Type = std::pair<std::string_view, int>;
  constexpr std::array<Type, 5> kTypes = {
      {{"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4}, {"MAT4", 16}}};
  const Component& component = ComponentIn(accessor);
  const uint64_t count = accessor["count"].Required().Count();
  const auto type = std::ranges::find(kTypes, accessor["type"].Required().Text(), &Type::first);
  VIC_RETURN_IF_ERROR(accessor.status());
  if (type == kTypes.end()) return accessor["type"].Fail("must be SCALAR, VEC2, VEC3, VEC4 or MAT4");
  Values values = {type->second};
  if (count * values.width * sizeof(double) > kMaxDecodedBytes)
    return accessor.Fail(absl::StrCat("has ", count, " elements, which is too many. Split the mesh"));
  if (accessor["bufferView"]) {
    VIC_ASSIGN_OR_RETURN(values, ReadDense(buffers, accessor, component, values.width, count));
  } else {
    values.numbers.resize(count * values.width);
  }
  if (accessor["sparse"]) VIC_RETURN_IF_ERROR(ApplySparse(buffers, accessor["sparse"], component, values));
  Normalise(accessor, values);
  return values;
}

void Normalise(const Field& accessor, Values& values) {
  const double one = ComponentIn(accessor).one;
  if (!accessor["normalized"].Flag() || one == 1) return;
  for (double& number : values.numbers) number = std::max(number / one, -1.0);
}

}  // namespace vicinity::scene
