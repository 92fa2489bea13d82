#include "proto/layers.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "proto/status_macros.h"

namespace vicinity {

const char* SampleTypeName(SampleType type) {
  switch (type) {
    case SampleType::kFloat32:
      return "float32";
    case SampleType::kUint32:
      return "uint32";
    case SampleType::kRgba8:
      return "rgba8";
    case SampleType::kUint16:
      return "uint16";
    case SampleType::kUint8:
      return "uint8";
  }
  return "unknown";
}

absl::Status ValidateLayer(const LayerSpec& layer) {
  const auto plain = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '-'; };
  if (layer.name.empty() || layer.name.size() > kMaxLayerName || !std::ranges::all_of(layer.name, plain)) {
    return absl::InvalidArgumentError(absl::StrCat("Layer name \"", absl::CEscape(layer.name.substr(0, 64)),
                                                   "\" must be 1 to 31 letters, digits, '_' or '-'."));
  }
  if (layer.type < SampleType::kFloat32 || layer.type > SampleType::kUint8) {
    return absl::InvalidArgumentError(absl::StrCat("Layer \"", layer.name, "\" has an unknown sample type."));
  }
  return absl::OkStatus();
}

absl::Status ValidateLayers(std::span<const LayerSpec> layers) {
  if (layers.empty() || layers[0] != LayerSpec{kHeightLayer, SampleType::kFloat32}) {
    return absl::InvalidArgumentError("The first layer must be \"height\", of type float32.");
  }
  if (layers.size() > kMaxLayers) {
    return absl::InvalidArgumentError(
        absl::StrCat("A terrain has at most ", kMaxLayers, " layers, not ", layers.size(), "."));
  }
  for (const LayerSpec& layer : layers) {
    VIC_RETURN_IF_ERROR(ValidateLayer(layer));
    if (std::ranges::count(layers, layer.name, &LayerSpec::name) > 1) {
      return absl::InvalidArgumentError(absl::StrCat("Two layers are named \"", layer.name, "\"."));
    }
  }
  return absl::OkStatus();
}

}  // namespace vicinity
