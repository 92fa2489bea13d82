#include "proto/convert_edit.h"

#include "absl/strings/str_format.h"
#include "proto/status_macros.h"

namespace vicinity {

absl::StatusOr<Rect> FromProto(const v1::Rectangle& rectangle) {
  const auto fits = [](int64_t first, uint64_t count) {
    return first >= -kMaxSampleIndex && first <= kMaxSampleIndex &&
           count <= static_cast<uint64_t>(kMaxSampleIndex + 1 - first);
  };
  const bool empty = rectangle.width() == 0 || rectangle.depth() == 0;
  if (empty || !fits(rectangle.x(), rectangle.width()) || !fits(rectangle.z(), rectangle.depth())) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "The rectangle of %d x %d samples at %d, %d %s.", rectangle.width(), rectangle.depth(), rectangle.x(),
        rectangle.z(), empty ? "is empty" : "reaches further than any terrain"));
  }
  return Rect{{rectangle.x(), rectangle.x() + static_cast<int64_t>(rectangle.width()) - 1},
              {rectangle.z(), rectangle.z() + static_cast<int64_t>(rectangle.depth()) - 1}};
}

absl::StatusOr<LayerSpec> FromProto(const v1::Layer& layer) {
  LayerSpec spec = {layer.name(),
                    static_cast<SampleType>(v1::SampleType_IsValid(layer.type()) ? layer.type() : 0)};
  VIC_RETURN_IF_ERROR(ValidateLayer(spec));
  return spec;
}

v1::Rectangle ToProto(const Rect& rect) {
  v1::Rectangle message;
  message.set_x(rect.x.first);
  message.set_z(rect.z.first);
  message.set_width(rect.x.size());
  message.set_depth(rect.z.size());
  return message;
}

}  // namespace vicinity
