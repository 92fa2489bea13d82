// As convert.h, for the messages of edit.proto.
#pragma once

#include "absl/status/statusor.h"
#include "proto/layers.h"
#include "proto/rect.h"
#include "vicinity/v1/edit.pb.h"

namespace vicinity {

// The most bytes of samples and masks in one edit.
inline constexpr size_t kMaxEditBytes = 256 << 20;

// InvalidArgument if it is empty, or lies where no terrain can.
absl::StatusOr<Rect> FromProto(const v1::Rectangle& rectangle);
// Any name and type that a layer may have.
absl::StatusOr<LayerSpec> FromProto(const v1::Layer& layer);

v1::Rectangle ToProto(const Rect& rect);

}  // namespace vicinity
