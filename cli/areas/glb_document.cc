#include "cli/areas/glb_document.h"

#include <stb_image_write.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "absl/strings/str_cat.h"
#include "cli/areas/custom_properties.h"
#include "cli/export/pending_file.h"
#include "proto/box.h"
#include "proto/convert.h"
#include "proto/convert_asset.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

constexpr int kHeaderBytes = 20;  // Of the file and of its JSON.

using nlohmann::json;

enum GlConstant : uint16_t {
  kUnsignedShort = 5123,
  kUnsignedInt = 5125,
  kFloat = 5126,
  kArrayBuffer = 34962,
  kElementArrayBuffer = 34963
};

struct Attribute {
  VertexAttribute bit;
  const char* name;
  const char* type;
};
constexpr auto kAttributes = std::to_array<Attribute>({{kNormal, "NORMAL", "VEC3"},
                                                       {kTangent, "TANGENT", "VEC4"},
                                                       {kUv0, "TEXCOORD_0", "VEC2"},
                                                       {kUv1, "TEXCOORD_1", "VEC2"},
                                                       {kColor, "COLOR_0", "VEC4"}});

Box BoundsOf(std::string_view vertices, size_t stride) {
  Box bounds;
  for (size_t offset = 0; offset < vertices.size(); offset += stride) {
    std::array<float, 3> position = {};
    std::memcpy(position.data(), &vertices[offset], sizeof(position));
    const glm::dvec3 point(position[0], position[1], position[2]);
    bounds = bounds.Union({point, point});
  }
  return bounds;
}

std::string Word(size_t value) {
  const auto word = static_cast<uint32_t>(value);
  return {reinterpret_cast<const char*>(&word), sizeof(word)};
}

absl::Status WrongForm(const char* form) {
  return absl::DataLossError(absl::StrCat("An asset that is used as a ", form, " is something else."));
}

}  // namespace

GlbDocument::GlbDocument(Fetch fetch, std::vector<std::string>& warnings)
    : fetch_(std::move(fetch)), warnings_(warnings) {
  root_["asset"] = {{"version", "2.0"}, {"generator", "Vicinity " VICINITY_VERSION}};
  root_["scene"] = 0;
}

size_t GlbDocument::Add(const char* list, json element) {
  root_[list].push_back(std::move(element));
  return root_[list].size() - 1;
}

size_t GlbDocument::AddLight(json light) {
  json& lights = root_["extensions"]["KHR_lights_punctual"]["lights"];
  lights.push_back(std::move(light));
  return lights.size() - 1;
}

void GlbDocument::Extend(json& element, const char* extension, json value) {
  element["extensions"][extension] = std::move(value);
  json& used = root_["extensionsUsed"];
  if (std::find(used.begin(), used.end(), extension) == used.end()) used.push_back(extension);
}

std::string GlbDocument::Checked(const std::string& properties, const std::string& owner) {
  if (properties.empty() || IsPlainJson(properties)) return properties;
  warnings_.push_back(absl::StrCat("The custom properties of \"", owner,
                                   "\" are left out: they are not JSON, or nest too deep."));
  return "";
}

void GlbDocument::Describe(json& element, const std::string& name, const std::string& properties) {
  if (!name.empty()) element["name"] = name;
  if (!Checked(properties, name).empty()) element["extras"] = json::parse(properties);
}

size_t GlbDocument::AddView(std::string_view bytes, json view) {
  view["buffer"] = 0;
  view["byteOffset"] = binary_.size();
  view["byteLength"] = bytes.size();
  binary_ += bytes;
  binary_.resize((binary_.size() + 3) / 4 * 4);
  return Add("bufferViews", std::move(view));
}

absl::StatusOr<json> GlbDocument::AddPrimitive(const v1::Primitive& primitive, std::string_view data) {
  const size_t stride = VertexStride(primitive.attributes());
  const std::string_view vertices = data.substr(primitive.vertex_offset(), stride * primitive.vertex_count());
  const size_t view = AddView(vertices, {{"byteStride", stride}, {"target", kArrayBuffer}});
  const auto add_accessor = [&](size_t offset, const char* type) {
    return Add("accessors", {{"bufferView", view},
                             {"byteOffset", offset},
                             {"componentType", kFloat},
                             {"count", primitive.vertex_count()},
                             {"type", type}});
  };
  const size_t positions = add_accessor(0, "VEC3");
  const Box bounds = BoundsOf(vertices, stride);
  At("accessors", positions)["min"] = {bounds.min.x, bounds.min.y, bounds.min.z};
  At("accessors", positions)["max"] = {bounds.max.x, bounds.max.y, bounds.max.z};
  json attributes = {{"POSITION", positions}};
  for (const auto& [bit, name, type] : kAttributes) {
    if (const size_t offset = AttributeOffset(primitive.attributes(), bit); offset > 0)
      attributes[name] = add_accessor(offset, type);
  }
  // glTF allows no gap in the sets.
  if (attributes.contains("TEXCOORD_1")) attributes.emplace("TEXCOORD_0", json(attributes["TEXCOORD_1"]));

  const size_t index_view = AddView(
      data.substr(primitive.index_offset(), size_t{primitive.index_count()} * primitive.index_bytes()),
      {{"target", kElementArrayBuffer}});
  const size_t indices =
      Add("accessors", {{"bufferView", index_view},
                        {"componentType", primitive.index_bytes() == 2 ? kUnsignedShort : kUnsignedInt},
                        {"count", primitive.index_count()},
                        {"type", "SCALAR"}});
  json result = {{"attributes", attributes}, {"indices", indices}};
  if (primitive.corners() < 3) result["mode"] = primitive.corners() - 1;
  if (primitive.has_material()) {
    VIC_ASSIGN_OR_RETURN(result["material"], AddMaterial(FromProto(primitive.material())));
  }
  return result;
}

absl::StatusOr<std::optional<size_t>> GlbDocument::AddMesh(const ItemKey& key) {
  if (const auto found = places_.find(key); found != places_.end()) return found->second;
  VIC_ASSIGN_OR_RETURN(const WholeAsset whole, fetch_(key));
  if (!whole.asset.has_mesh()) return WrongForm("mesh");
  json mesh;
  for (const v1::Primitive& source : whole.asset.mesh().primitives()) {
    if (source.index_count() == 0 || source.vertex_count() == 0) continue;
    VIC_ASSIGN_OR_RETURN(json primitive, AddPrimitive(source, whole.data));
    mesh["primitives"].push_back(std::move(primitive));
  }
  if (mesh.is_null()) return std::nullopt;
  Describe(mesh, whole.asset.name(), whole.asset.properties());
  return places_[key] = Add("meshes", std::move(mesh));
}

absl::StatusOr<size_t> GlbDocument::AddImage(const ItemKey& key) {
  if (const auto found = places_.find(key); found != places_.end()) return found->second;
  VIC_ASSIGN_OR_RETURN(const WholeAsset whole, fetch_(key));
  if (!whole.asset.has_texture()) return WrongForm("texture");
  std::string png;
  const auto append = [](void* text, void* bytes, int size) {
    static_cast<std::string*>(text)->append(static_cast<const char*>(bytes), size);
  };
  const v1::Texture& texture = whole.asset.texture();
  if (stbi_write_png_to_func(append, &png, static_cast<int>(texture.width()),
                             static_cast<int>(texture.height()), 4, whole.data.data(), 0) == 0)
    return absl::ResourceExhaustedError("There is no memory to write a texture as PNG.");
  return places_[key] =
             Add("images", {{"bufferView", AddView(png, json::object())}, {"mimeType", "image/png"}});
}

absl::StatusOr<json> GlbDocument::AddTexture(const v1::TextureUse& use) {
  VIC_ASSIGN_OR_RETURN(const size_t image, AddImage(FromProto(use.texture())));
  json sampler = json::object();
  for (const auto& [name, value] :
       {std::pair("minFilter", use.min_filter()), std::pair("magFilter", use.mag_filter()),
        std::pair("wrapS", use.wrap_u()), std::pair("wrapT", use.wrap_v())}) {
    if (value != 0) sampler[name] = value;
  }
  const size_t texture =
      Add("textures", {{"source", image}, {"sampler", Add("samplers", std::move(sampler))}});
  json result = {{"index", texture}, {"texCoord", use.uv_set()}};
  if (use.scale_u() != 1 || use.scale_v() != 1 || use.rotation() != 0 || use.offset_u() != 0 ||
      use.offset_v() != 0) {
    Extend(result, "KHR_texture_transform",
           {{"scale", {use.scale_u(), use.scale_v()}},
            {"rotation", use.rotation()},
            {"offset", {use.offset_u(), use.offset_v()}}});
  }
  return result;
}

absl::StatusOr<size_t> GlbDocument::AddMaterial(const ItemKey& key) {
  if (const auto found = places_.find(key); found != places_.end()) return found->second;
  VIC_ASSIGN_OR_RETURN(const WholeAsset whole, fetch_(key));
  if (!whole.asset.has_material()) return WrongForm("material");
  const v1::Material& source = whole.asset.material();
  const v1::Color& colour = source.color();
  const v1::Color& glow = source.emission();
  const double strength = std::max({1.0F, glow.r(), glow.g(), glow.b()});
  json material = {{"emissiveFactor", {glow.r() / strength, glow.g() / strength, glow.b() / strength}},
                   {"doubleSided", source.double_sided()}};
  json pbr = {{"baseColorFactor", {colour.r(), colour.g(), colour.b(), colour.a()}},
              {"metallicFactor", source.metallic()},
              {"roughnessFactor", source.roughness()}};
  const auto set_map = [&](json& owner, const char* name, const v1::TextureUse& use) -> absl::Status {
    if (!use.has_texture()) return absl::OkStatus();
    VIC_ASSIGN_OR_RETURN(owner[name], AddTexture(use));
    return absl::OkStatus();
  };
  VIC_RETURN_IF_ERROR(set_map(pbr, "baseColorTexture", source.color_map()));
  VIC_RETURN_IF_ERROR(set_map(pbr, "metallicRoughnessTexture", source.metallic_roughness_map()));
  VIC_RETURN_IF_ERROR(set_map(material, "normalTexture", source.normal_map()));
  VIC_RETURN_IF_ERROR(set_map(material, "occlusionTexture", source.occlusion_map()));
  VIC_RETURN_IF_ERROR(set_map(material, "emissiveTexture", source.emission_map()));
  if (source.has_normal_map()) material["normalTexture"]["scale"] = source.normal_scale();
  if (source.has_occlusion_map()) material["occlusionTexture"]["strength"] = source.occlusion_strength();
  material["pbrMetallicRoughness"] = std::move(pbr);
  if (source.alpha() == v1::Material::ALPHA_BLEND) material["alphaMode"] = "BLEND";
  if (source.alpha() == v1::Material::ALPHA_MASK) {
    material["alphaMode"] = "MASK";
    material["alphaCutoff"] = source.alpha_cutoff();
  }
  if (strength > 1) Extend(material, "KHR_materials_emissive_strength", {{"emissiveStrength", strength}});
  if (source.unlit()) Extend(material, "KHR_materials_unlit", json::object());
  Describe(material, whole.asset.name(), whole.asset.properties());
  return places_[key] = Add("materials", std::move(material));
}

absl::StatusOr<uint64_t> GlbDocument::Save(const std::string& path) {
  if (!binary_.empty()) root_["buffers"][0]["byteLength"] = binary_.size();
  std::string text = root_.dump(-1, ' ', false, json::error_handler_t::replace);
  text.resize((text.size() + 3) / 4 * 4, ' ');
  const std::string binary_header = binary_.empty() ? "" : Word(binary_.size()) + std::string("BIN\0", 4);
  const uint64_t size = kHeaderBytes + text.size() + binary_header.size() + binary_.size();
  if (size > UINT32_MAX)
    return absl::OutOfRangeError("The area needs more than the 4 GiB that a .glb file can hold.");
  VIC_ASSIGN_OR_RETURN(const std::unique_ptr<PendingFile> pending, PendingFile::Create(path));
  std::ofstream file(pending->path(), std::ios::binary);
  file << "glTF" << Word(2) << Word(size) << Word(text.size()) << "JSON" << text << binary_header << binary_;
  file.close();
  if (!file) return CannotWrite(path, std::generic_category().message(errno));
  VIC_RETURN_IF_ERROR(pending->Commit());
  return size;
}

bool GlbDocument::WasSaved(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  file.seekg(kHeaderBytes);
  // The header of the binary chunk has the first zero, which JSON cannot hold.
  std::string text;
  std::getline(file, text, '\0');
  return text.find(R"("generator":"Vicinity )") != std::string::npos;
}

}  // namespace vicinity::cli
