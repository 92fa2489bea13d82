#include "absl/strings/str_cat.h"
#include "cli/scene/image.h"
#include "cli/scene/reading.h"
#include "proto/status_macros.h"

namespace vicinity::scene {
namespace {

constexpr uint32_t kRepeat = 10497;

absl::StatusOr<std::string> BytesOf(Reading& reading, const Field& image) {
  if (image["uri"]) return reading.buffers.Fetch(image["uri"].Text());
  VIC_ASSIGN_OR_RETURN(const std::string_view bytes,
                       reading.buffers.View(image["bufferView"].Required().In(reading.List("bufferViews"))));
  return std::string(bytes);
}

std::optional<size_t> AddImage(Reading& reading, const Field& image) {
  const auto [place, added] = reading.places.try_emplace(image.path());
  if (!added) return place->second;
  absl::StatusOr<std::string> bytes = BytesOf(reading, image);
  const absl::Status status = bytes.ok() ? DecodeImage(*bytes).status() : bytes.status();
  const std::string uri = image["uri"].Text();
  const std::string name = image["name"].Text(uri.starts_with("data:") ? "" : uri);
  if (!status.ok()) {
    reading.scene.warnings.push_back(
        absl::StrCat("A texture is left out: ", name.empty() ? image.path() : "\"" + name + "\"", " ",
                     status.message(), "."));
    return std::nullopt;
  }
  reading.scene.images.push_back({name, *std::move(bytes)});
  return place->second = reading.scene.images.size() - 1;
}

// `use` is one of the material's textures.
std::optional<Texture> ReadTexture(Reading& reading, const Field& material, const Field& use) {
  if (!use) return std::nullopt;
  const Field texture = use["index"].Required().In(reading.List("textures"));
  const Field transform = use.Extension("KHR_texture_transform");
  // Some exporters write -1 for a mesh without a UV map.
  const double uv_set = std::max(0.0, transform["texCoord"].Number(use["texCoord"].Number()));
  const Field source = texture["source"].In(reading.List("images"));
  if (!source || uv_set > 1) {
    reading.LeaveOut(!source ? "Textures that are neither PNG nor JPEG" : "Textures on a third UV map",
                     material.Label("material"));
    return std::nullopt;
  }
  const std::optional<size_t> image = AddImage(reading, source);
  if (!image) return std::nullopt;
  const Field sampler = texture["sampler"].In(reading.List("samplers"));
  const auto constant = [&](const char* key, uint32_t absent) {
    return static_cast<uint32_t>(sampler[key].Count(absent));
  };
  return Texture{.image = *image,
                 .uv_set = static_cast<uint32_t>(uv_set),
                 .min_filter = constant("minFilter", 0),
                 .mag_filter = constant("magFilter", 0),
                 .wrap_u = constant("wrapS", kRepeat),
                 .wrap_v = constant("wrapT", kRepeat),
                 .scale = transform["scale"].Vector(glm::dvec2(1)),
                 .rotation = transform["rotation"].Float(),
                 .offset = transform["offset"].Vector(glm::dvec2(0))};
}

Material::Alpha ReadAlpha(const Field& field) {
  const std::string mode = field.Text("OPAQUE");
  if (mode == "MASK") return Material::Alpha::kMask;
  if (mode == "BLEND") return Material::Alpha::kBlend;
  if (mode != "OPAQUE") field.Fail("must be OPAQUE, MASK or BLEND").IgnoreError();
  return Material::Alpha::kOpaque;
}

}  // namespace

absl::StatusOr<size_t> AddMaterial(Reading& reading, const Field& material) {
  std::optional<size_t>& place = reading.places[material.path()];
  if (place) return *place;
  const Field pbr = material["pbrMetallicRoughness"];
  // The older model, which many downloaded files have in its place.
  const Field gloss = material.Extension("KHR_materials_pbrSpecularGlossiness");
  const bool old = gloss && !pbr;
  const double strength = material.Extension("KHR_materials_emissive_strength")["emissiveStrength"].Number(1);
  const auto texture = [&](const Field& use) { return ReadTexture(reading, material, use); };
  reading.scene.materials.push_back(
      {.name = material["name"].Text(),
       .properties = material["extras"].Json(),
       .colour = (old ? gloss["diffuseFactor"] : pbr["baseColorFactor"]).Vector(glm::dvec4(1)),
       .metallic = pbr["metallicFactor"].Float(old ? 0 : 1),
       .roughness = old ? 1 - gloss["glossinessFactor"].Float(1) : pbr["roughnessFactor"].Float(1),
       .emission = material["emissiveFactor"].Vector(glm::dvec3(0)) * strength,
       .normal_scale = material["normalTexture"]["scale"].Float(1),
       .occlusion_strength = material["occlusionTexture"]["strength"].Float(1),
       .alpha = ReadAlpha(material["alphaMode"]),
       .alpha_cutoff = material["alphaCutoff"].Float(0.5),
       .double_sided = material["doubleSided"].Flag(),
       .unlit = static_cast<bool>(material.Extension("KHR_materials_unlit")),
       .colour_map = texture(old ? gloss["diffuseTexture"] : pbr["baseColorTexture"]),
       .metallic_roughness_map = texture(pbr["metallicRoughnessTexture"]),
       .normal_map = texture(material["normalTexture"]),
       .occlusion_map = texture(material["occlusionTexture"]),
       .emission_map = texture(material["emissiveTexture"])});
  VIC_RETURN_IF_ERROR(material.status());
  place = reading.scene.materials.size() - 1;
  return *place;
}

}  // namespace vicinity::scene
