#include "render/assets.h"

#include <algorithm>
#include <array>

namespace game {
namespace {

using vicinity::Kind;

Geometry MakeGeometry(std::span<const std::byte> data, std::span<const vic_primitive> primitives) {
  Geometry geometry = {Buffer(), {primitives.begin(), primitives.end()}};
  glBindBuffer(GL_ARRAY_BUFFER, geometry.buffer.id());
  glBufferData(GL_ARRAY_BUFFER, data.size(), data.data(), GL_STATIC_DRAW);
  return geometry;
}

Geometry MakeBox() {
  struct Box {
    std::array<std::array<float, 7>, 8> corners;  // A position and the colour of wood.
    std::array<uint16_t, 36> indices;
  };
  Box box = {{}, {0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4,
                  2, 6, 7, 2, 7, 3, 0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6}};
  for (int corner = 0; corner < 8; ++corner) {
    const auto side = [&](int bit) { return (corner & bit) != 0 ? 1.0F : -1.0F; };
    box.corners[corner] = {side(1), side(2), side(4), 0.3F, 0.18F, 0.08F, 1};
  }
  const vic_primitive primitive = {.corners = 3,
                                   .stride = sizeof(box.corners[0]),
                                   .index_offset = sizeof(box.corners),
                                   .index_count = 36,
                                   .index_bytes = 2,
                                   .color = 3 * sizeof(float)};
  return MakeGeometry(std::as_bytes(std::span(&box, 1)), {&primitive, 1});
}

Sampler MakeSampler(const vic_texture_use& use) {
  Sampler sampler;
  const auto set = [&](GLenum name, uint32_t value, GLint otherwise) {
    glSamplerParameteri(sampler.id(), name, value != 0 ? static_cast<GLint>(value) : otherwise);
  };
  set(GL_TEXTURE_MIN_FILTER, use.min_filter, GL_LINEAR_MIPMAP_LINEAR);
  set(GL_TEXTURE_MAG_FILTER, use.mag_filter, GL_LINEAR);
  set(GL_TEXTURE_WRAP_S, use.wrap_u, GL_REPEAT);
  set(GL_TEXTURE_WRAP_T, use.wrap_v, GL_REPEAT);
  return sampler;
}

Material MakeMaterial(const vic_material& values) {
  return {values, MakeSampler(values.color_map), MakeSampler(values.emission_map)};
}

Texture MakeTexture(const vic_asset& asset) {
  Texture texture;
  Bind(Unit::kColourMap, GL_TEXTURE_2D, texture);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, static_cast<GLint>(asset.levels) - 1);
  const auto* pixels = static_cast<const uint32_t*>(asset.data);
  for (uint32_t level = 0; level < asset.levels; ++level) {
    const uint32_t width = std::max(asset.width >> level, 1U);
    const uint32_t height = std::max(asset.height >> level, 1U);
    glTexImage2D(GL_TEXTURE_2D, level, asset.srgb != 0 ? GL_SRGB8_ALPHA8 : GL_RGBA8, width, height, 0,
                 GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    pixels += size_t{width} * height;
  }
  return texture;
}

template <typename Map>
const typename Map::mapped_type* Find(const Map& map, const typename Map::key_type& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

}  // namespace

Assets::Assets() : box_(MakeBox()) {
  const uint32_t white = 0xFFFFFFFF;
  textures_.emplace(vicinity::Id{},
                    MakeTexture({.data = &white, .width = 1, .height = 1, .levels = 1, .srgb = 1}));
  materials_.emplace(vicinity::Id{}, MakeMaterial({.color = {1, 1, 1, 1}, .roughness = 1}));
}

void Assets::Apply(const vicinity::Client& client, std::span<const vicinity::Event> events) {
  for (const vicinity::Event& event : events) {
    if (event.IsLoad(Kind::kAsset)) Load(event.id, client.Asset(event.item));
    if (event.IsUnload(Kind::kAsset)) {
      meshes_.erase(event.id);
      materials_.erase(event.id);
      textures_.erase(event.id);
    }
    if (event.IsUnload(Kind::kBatch) || event.IsUpdate(Kind::kBatch)) merged_.erase(event.slot());
    if (event.IsLoad(Kind::kBatch) || event.IsUpdate(Kind::kBatch)) {
      const vicinity::Batch batch = client.Batch(event.item);
      if (batch.merged()) merged_.emplace(event.slot(), MakeGeometry(batch.data(), batch.primitives()));
    }
  }
}

void Assets::Load(const vicinity::Id& id, const vicinity::Asset& asset) {
  if (asset.type == VIC_ASSET_MESH) meshes_.emplace(id, MakeGeometry(asset.data(), asset.primitives()));
  if (asset.type == VIC_ASSET_MATERIAL) materials_.emplace(id, MakeMaterial(*asset.material));
  if (asset.type == VIC_ASSET_TEXTURE) textures_.emplace(id, MakeTexture(asset));
}

const Geometry* Assets::FindMesh(const vicinity::Id& id) const { return Find(meshes_, id); }

const Geometry* Assets::FindMerged(uint32_t batch_slot) const { return Find(merged_, batch_slot); }

const Material& Assets::MaterialOf(const vicinity::Id& id) const {
  const Material* material = Find(materials_, id);
  return material != nullptr ? *material : materials_.at({});
}

const Texture& Assets::TextureOf(const vicinity::Id& id) const {
  const Texture* texture = Find(textures_, id);
  return texture != nullptr ? *texture : textures_.at({});
}

}  // namespace game
