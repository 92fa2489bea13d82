// As convert.h, for assets. See Asset in area.proto.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "proto/item_key.h"
#include "vicinity/v1/area.pb.h"

namespace vicinity {

inline constexpr char kRenderTag[] = "render";
inline constexpr uint64_t kMaxAssetBytes = uint64_t{2} << 30;
inline constexpr size_t kMaxAssetNameBytes = 1024;
inline constexpr int kMaxPrimitives = 4096;

// The bits of Primitive.attributes.
enum VertexAttribute : uint32_t {
  kNormal = 1,
  kTangent = 2,
  kUv0 = 4,
  kUv1 = 8,
  kColor = 16,
  kAllAttributes = 31
};

// The bytes in a vertex, and those in front of one attribute; 0 if the vertex lacks it.
uint32_t VertexStride(uint32_t attributes);
inline uint32_t AttributeOffset(uint32_t attributes, VertexAttribute attribute) {
  return (attributes & attribute) != 0 ? VertexStride(attributes & (attribute - 1)) : 0;
}

// Sets the asset's `size` and `parts`, and returns the encoded parts.
std::vector<std::string> SetAssetData(std::string_view data, v1::Asset& asset);

ItemKey AssetKey(const v1::Asset& asset);

// Item.bytes of an item with this much data: a multiple of 16 above 0.
uint64_t PaddedBytes(uint64_t size);
inline uint64_t AssetBytes(const v1::Asset& asset) { return PaddedBytes(asset.size()); }

// Whether it keeps the limits in area.proto, and lies within data of this size.
bool Fits(const v1::Primitive& primitive, uint64_t size);

// The materials of a mesh, or the textures of a material, each once.
std::vector<ItemKey> DependenciesOf(const v1::Asset& asset);

// InvalidArgument, naming it, unless it keeps the limits in area.proto and all that it lays out is in its
// data.
absl::Status ValidateAsset(const v1::Asset& asset);

}  // namespace vicinity
