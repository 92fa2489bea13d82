#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "absl/status/status.h"

namespace vicinity {

// The values are those of the protocol and the C ABI.
enum class SampleType : uint8_t { kFloat32 = 1, kUint32 = 2, kRgba8 = 3, kUint16 = 4, kUint8 = 5 };

inline constexpr size_t kMaxLayers = 16;
inline constexpr size_t kMaxLayerName = 31;
inline constexpr char kHeightLayer[] = "height";

struct LayerSpec {
  std::string name;
  SampleType type = SampleType::kFloat32;

  friend bool operator==(const LayerSpec&, const LayerSpec&) = default;
};

inline size_t SampleBytes(SampleType type) {
  return type == SampleType::kUint8 ? 1 : type == SampleType::kUint16 ? 2 : 4;
}

const char* SampleTypeName(SampleType type);

// Checks for a plain name and a known type.
absl::Status ValidateLayer(const LayerSpec& layer);

// Checks a terrain's layers: heights first, each valid, and names that differ.
absl::Status ValidateLayers(std::span<const LayerSpec> layers);

}  // namespace vicinity
