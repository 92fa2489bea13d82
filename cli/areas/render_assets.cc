#include "cli/areas/render_assets.h"

#include <stb_image_resize.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "cli/scene/image.h"
#include "proto/convert.h"
#include "proto/convert_asset.h"
#include "proto/object.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity::cli {
namespace {

template <typename T>
void Append(const T& value, std::string& data) {
  data.append(reinterpret_cast<const char*>(&value), sizeof(value));
}

void AppendPrimitive(const scene::Primitive& source, v1::Primitive& primitive, std::string& data) {
  primitive.set_corners(static_cast<uint32_t>(source.shape));
  primitive.set_vertex_offset(data.size());
  primitive.set_vertex_count(source.positions.size());
  for (size_t i = 0; i < source.positions.size(); ++i) {
    const auto add = [&](const auto& values, VertexAttribute attribute) {
      if (values.empty()) return;
      Append(values[i], data);
      primitive.set_attributes(primitive.attributes() | attribute);
    };
    Append(source.positions[i], data);
    add(source.normals, kNormal);
    add(source.tangents, kTangent);
    add(source.uv0, kUv0);
    add(source.uv1, kUv1);
    add(source.colours, kColor);
  }
  // Graphics APIs keep the largest 16-bit index for restarting a strip.
  const bool narrow = source.positions.size() <= UINT16_MAX;
  primitive.set_index_offset(data.size());
  primitive.set_index_count(source.indices.size());
  primitive.set_index_bytes(narrow ? 2 : 4);
  for (const uint32_t index : source.indices) {
    if (narrow) {
      Append(static_cast<uint16_t>(index), data);
    } else {
      Append(index, data);
    }
  }
  data.resize((data.size() + 3) / 4 * 4);
}

// Colours are averaged as light and weighted by alpha. Other data is averaged as it is.
absl::Status AppendMipmaps(v1::Texture& texture, std::string& data) {
  auto width = static_cast<int>(texture.width());
  auto height = static_cast<int>(texture.height());
  texture.set_levels(1);
  for (size_t from = 0; width > 1 || height > 1;) {
    const int half_width = std::max(1, width / 2);
    const int half_height = std::max(1, height / 2);
    const size_t to = data.size();
    data.resize(to + size_t{4} * half_width * half_height);
    auto* bytes = reinterpret_cast<unsigned char*>(data.data());
    if (stbir_resize_uint8_generic(
            bytes + from, width, height, 0, bytes + to, half_width, half_height, 0, 4,
            texture.srgb() ? 3 : STBIR_ALPHA_CHANNEL_NONE, 0, STBIR_EDGE_CLAMP, STBIR_FILTER_BOX,
            texture.srgb() ? STBIR_COLORSPACE_SRGB : STBIR_COLORSPACE_LINEAR, nullptr) == 0)
      return absl::ResourceExhaustedError("There is no memory for a texture's mipmaps.");
    from = to;
    width = half_width;
    height = half_height;
    texture.set_levels(texture.levels() + 1);
  }
  return absl::OkStatus();
}

v1::TextureUse UseOf(const scene::Texture& texture, const ItemKey& key) {
  v1::TextureUse use;
  *use.mutable_texture() = ToProto(key);
  use.set_uv_set(texture.uv_set);
  use.set_min_filter(texture.min_filter);
  use.set_mag_filter(texture.mag_filter);
  use.set_wrap_u(texture.wrap_u);
  use.set_wrap_v(texture.wrap_v);
  use.set_scale_u(texture.scale.x);
  use.set_scale_v(texture.scale.y);
  use.set_rotation(texture.rotation);
  use.set_offset_u(texture.offset.x);
  use.set_offset_v(texture.offset.y);
  return use;
}

}  // namespace

v1::Color ToColor(const glm::vec4& colour) {
  v1::Color message;
  message.set_r(colour.r);
  message.set_g(colour.g);
  message.set_b(colour.b);
  message.set_a(colour.a);
  return message;
}

v1::Asset RenderAssets::Named(const std::string& name, const std::string& properties) {
  v1::Asset asset;
  asset.set_name(PlainText(name, kMaxAssetNameBytes));
  asset.set_tag(kRenderTag);
  if (properties.size() <= kMaxObjectDataBytes) {
    asset.set_properties(properties);
  } else {
    warnings_.push_back(absl::StrCat("The custom properties of the mesh or material \"", asset.name(),
                                     "\" are left out: they have over ", FormatBytes(kMaxObjectDataBytes),
                                     "."));
  }
  return asset;
}

absl::StatusOr<ItemKey> RenderAssets::AddTexture(const scene::Image& image, bool srgb) {
  const std::pair source(HashContent(image.encoded), srgb);
  if (const auto found = textures_.find(source); found != textures_.end()) return found->second;
  VIC_ASSIGN_OR_RETURN(const scene::Pixels pixels, scene::DecodeImage(image.encoded));
  // An image's name is often its path, which would keep equal textures apart.
  v1::Asset asset = Named("", "");
  v1::Texture& texture = *asset.mutable_texture();
  texture.set_width(pixels.width);
  texture.set_height(pixels.height);
  texture.set_srgb(srgb);
  std::string data(pixels.rgba.begin(), pixels.rgba.end());
  VIC_RETURN_IF_ERROR(AppendMipmaps(texture, data));
  VIC_ASSIGN_OR_RETURN(const ItemKey key, assets_.Add(std::move(asset), data));
  return textures_[source] = key;
}

absl::StatusOr<ItemKey> RenderAssets::AddMaterial(const scene::Scene& scene,
                                                  const scene::Material& material) {
  if (const auto found = materials_.find(&material); found != materials_.end()) return found->second;
  v1::Asset asset = Named(material.name, material.properties);
  v1::Material& message = *asset.mutable_material();
  *message.mutable_color() = ToColor(material.colour);
  message.set_metallic(material.metallic);
  message.set_roughness(material.roughness);
  *message.mutable_emission() = ToColor({material.emission, 1});
  message.set_normal_scale(material.normal_scale);
  message.set_occlusion_strength(material.occlusion_strength);
  message.set_alpha(static_cast<v1::Material::Alpha>(material.alpha));
  message.set_alpha_cutoff(material.alpha_cutoff);
  message.set_double_sided(material.double_sided);
  message.set_unlit(material.unlit);
  struct Map {
    const std::optional<scene::Texture>& texture;
    v1::TextureUse* (v1::Material::*use)();
    bool srgb;
  };
  for (const Map& map :
       {Map{material.colour_map, &v1::Material::mutable_color_map, true},
        Map{material.metallic_roughness_map, &v1::Material::mutable_metallic_roughness_map, false},
        Map{material.normal_map, &v1::Material::mutable_normal_map, false},
        Map{material.occlusion_map, &v1::Material::mutable_occlusion_map, false},
        Map{material.emission_map, &v1::Material::mutable_emission_map, true}}) {
    if (!map.texture) continue;
    VIC_ASSIGN_OR_RETURN(const ItemKey texture, AddTexture(scene.images[map.texture->image], map.srgb));
    *(message.*map.use)() = UseOf(*map.texture, texture);
  }
  VIC_ASSIGN_OR_RETURN(const ItemKey key, assets_.Add(std::move(asset), ""));
  return materials_[&material] = key;
}

absl::StatusOr<ItemKey> RenderAssets::AddMesh(const scene::Scene& scene, const scene::Mesh& mesh) {
  v1::Asset asset = Named(mesh.name, mesh.properties);
  v1::Mesh& message = *asset.mutable_mesh();
  std::string data;
  for (const scene::Primitive& source : mesh.primitives) {
    v1::Primitive& primitive = *message.add_primitives();
    AppendPrimitive(source, primitive, data);
    if (!source.material) continue;
    VIC_ASSIGN_OR_RETURN(const ItemKey material, AddMaterial(scene, scene.materials[*source.material]));
    *primitive.mutable_material() = ToProto(material);
  }
  if (!mesh.primitives.empty()) {
    const Box bounds = mesh.Bounds(glm::dmat4(1));
    *message.mutable_min() = ToProto(bounds.min);
    *message.mutable_max() = ToProto(bounds.max);
  }
  return assets_.Add(std::move(asset), data);
}

}  // namespace vicinity::cli
