#include "proto/convert_asset.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "proto/asset_codec.h"
#include "proto/convert.h"
#include "proto/hash.h"
#include "proto/object.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity {
namespace {

bool Fills(const v1::Texture& texture, uint64_t size) {
  constexpr uint32_t kMaxSide = 16384;
  if (texture.width() - 1 >= kMaxSide || texture.height() - 1 >= kMaxSide || texture.levels() - 1 >= 15)
    return false;
  uint64_t bytes = 0;
  for (uint32_t level = 0; level < texture.levels(); ++level)
    bytes += uint64_t{4} * std::max(1U, texture.width() >> level) * std::max(1U, texture.height() >> level);
  return bytes == size;
}

// Null if there is none.
const char* FaultOf(const v1::Asset& asset) {
  if (asset.size() > kMaxAssetBytes) return "it is larger than 2 GiB";
  if (asset.name().size() > kMaxAssetNameBytes) return "its name has more than 1,024 bytes";
  if (asset.properties().size() > kMaxObjectDataBytes) return "its custom properties have more than 256 KiB";
  if (asset.parts().size() != (asset.size() + kAssetPartBytes - 1) / kAssetPartBytes * sizeof(ContentHash))
    return "its parts do not match its size";
  if ((asset.tag() == kRenderTag) == (asset.form_case() == v1::Asset::FORM_NOT_SET))
    return "the tag \"render\" is for the meshes, materials and textures of scenes, and for those alone";
  if (asset.mesh().primitives_size() > kMaxPrimitives) return "it has more than 4,096 primitives";
  if (!std::ranges::all_of(asset.mesh().primitives(),
                           [&](const auto& each) { return Fits(each, asset.size()); }))
    return "a primitive does not fit its data";
  if (asset.has_texture() && !Fills(asset.texture(), asset.size())) return "its levels do not match its data";
  if (std::ranges::any_of(DependenciesOf(asset),
                          [](const ItemKey& key) { return key.kind != ItemKind::kAsset; }))
    return "it names an item that is not an asset";
  return nullptr;
}

}  // namespace

bool Fits(const v1::Primitive& primitive, uint64_t size) {
  const auto within = [size](uint64_t offset, uint64_t count, uint64_t each) {
    return offset % 4 == 0 && offset <= size && count * each <= size - offset;
  };
  return primitive.corners() >= 1 && primitive.corners() <= 3 && primitive.attributes() <= kAllAttributes &&
         (primitive.index_bytes() == 2 || primitive.index_bytes() == 4) &&
         within(primitive.vertex_offset(), primitive.vertex_count(), VertexStride(primitive.attributes())) &&
         within(primitive.index_offset(), primitive.index_count(), primitive.index_bytes());
}

uint32_t VertexStride(uint32_t attributes) {
  constexpr std::array<uint32_t, 5> kFloats = {3, 4, 2, 2, 4};
  uint32_t floats = 3;
  for (size_t bit = 0; bit < kFloats.size(); ++bit) floats += (attributes >> bit & 1) * kFloats[bit];
  return 4 * floats;
}

std::vector<std::string> SetAssetData(std::string_view data, v1::Asset& asset) {
  asset.set_size(data.size());
  asset.clear_parts();
  std::vector<std::string> parts;
  for (size_t offset = 0; offset < data.size(); offset += kAssetPartBytes) {
    parts.push_back(EncodeAssetPart(data.substr(offset, kAssetPartBytes)));
    asset.mutable_parts()->append(AsBytes(HashContent(parts.back())));
  }
  return parts;
}

ItemKey AssetKey(const v1::Asset& asset) {
  ItemKey key = ObjectKey(asset.SerializeAsString());
  key.kind = ItemKind::kAsset;
  return key;
}

uint64_t PaddedBytes(uint64_t size) { return std::max<uint64_t>(1, (size + 15) / 16) * 16; }

std::vector<ItemKey> DependenciesOf(const v1::Asset& asset) {
  std::vector<ItemKey> keys;
  for (const v1::Primitive& primitive : asset.mesh().primitives()) {
    if (primitive.has_material()) keys.push_back(FromProto(primitive.material()));
  }
  const v1::Material& material = asset.material();
  for (const v1::TextureUse* use :
       {&material.color_map(), &material.metallic_roughness_map(), &material.normal_map(),
        &material.occlusion_map(), &material.emission_map()}) {
    if (use->has_texture()) keys.push_back(FromProto(use->texture()));
  }
  std::ranges::sort(keys);
  keys.erase(std::ranges::unique(keys).begin(), keys.end());
  return keys;
}

absl::Status ValidateAsset(const v1::Asset& asset) {
  VIC_RETURN_IF_ERROR(ValidateObjectName(asset.tag(), "An asset's tag"));
  const char* fault = FaultOf(asset);
  if (fault == nullptr) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("The asset \"", PlainText(asset.name(), 128), "\" is refused: ", fault, "."));
}

}  // namespace vicinity
