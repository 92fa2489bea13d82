#include "cli/areas/glb_writer.h"

#include <glm/matrix.hpp>

#include "cli/areas/glb_document.h"
#include "cli/areas/placement.h"
#include "proto/convert.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

using nlohmann::json;

json LightJson(const v1::Light& light, GlbDocument& document) {
  json result = {{"type", light.type() == v1::Light::TYPE_DIRECTIONAL ? "directional" : "point"},
                 {"color", {light.color().r(), light.color().g(), light.color().b()}},
                 {"intensity", light.intensity()}};
  if (light.range() > 0) result["range"] = light.range();
  if (light.type() == v1::Light::TYPE_SPOT) {
    result["type"] = "spot";
    result["spot"] = {{"innerConeAngle", light.inner_angle()}, {"outerConeAngle", light.outer_angle()}};
  }
  document.Describe(result, "", light.properties());
  return result;
}

json CameraJson(const v1::Camera& camera, GlbDocument& document) {
  json lens = {{"znear", camera.near_plane()}};
  if (camera.orthographic() || camera.far_plane() > 0) lens["zfar"] = camera.far_plane();
  if (camera.orthographic()) {
    lens["xmag"] = camera.half_width();
    lens["ymag"] = camera.half_height();
  } else {
    lens["yfov"] = camera.vertical_fov();
    if (camera.aspect_ratio() > 0) lens["aspectRatio"] = camera.aspect_ratio();
  }
  const char* type = camera.orthographic() ? "orthographic" : "perspective";
  json result = {{"type", type}, {type, lens}};
  document.Describe(result, "", camera.properties());
  return result;
}

json Placed(const Placement& placement) {
  json node = json::object();
  const glm::dvec3& at = placement.pose.position;
  const glm::dvec3 scale = placement.scale();
  if (at != glm::dvec3(0)) node["translation"] = {at.x, at.y, at.z};
  if (placement.pose.orientation != Pose().orientation) node["rotation"] = placement.pose.orientation;
  if (scale != glm::dvec3(1)) node["scale"] = {scale.x, scale.y, scale.z};
  return node;
}

absl::Status Fill(const ExportedNode& source, json& node, GlbDocument& document) {
  CustomProperties custom = source.custom;
  custom.rest = document.Checked(custom.rest, source.node.name());
  document.Describe(node, source.node.name(), custom.ToJson());
  if (source.node.hidden()) document.Extend(node, "KHR_node_visibility", {{"visible", false}});
  if (source.node.has_light())
    document.Extend(node, "KHR_lights_punctual",
                    {{"light", document.AddLight(LightJson(source.node.light(), document))}});
  if (source.node.has_camera())
    node["camera"] = document.Add("cameras", CameraJson(source.node.camera(), document));
  if (!source.node.has_mesh()) return absl::OkStatus();
  VIC_ASSIGN_OR_RETURN(const std::optional<size_t> mesh, document.AddMesh(FromProto(source.node.mesh())));
  if (mesh) node["mesh"] = *mesh;
  return absl::OkStatus();
}

absl::Status AddScene(const ExportedScene& source, GlbDocument& document) {
  // A node cannot have shear, so that takes a second one around it.
  std::vector<size_t> inner;
  std::vector<size_t> outer;
  for (const ExportedNode& each : source.nodes) {
    const glm::dmat4 local =
        each.parent ? glm::inverse(source.nodes[*each.parent].transform) * each.transform : each.transform;
    const Placement placement = Placement::Of(local);
    const auto [stretch, turn] = placement.sheared() ? SplitShear(local) : std::pair(glm::dmat4(1), local);
    json node = Placed(Placement::Of(turn));
    VIC_RETURN_IF_ERROR(Fill(each, node, document));
    inner.push_back(document.Add("nodes", std::move(node)));
    outer.push_back(inner.back());
    if (!placement.sheared()) continue;
    json around = Placed(Placement::Of(stretch));
    document.Describe(around, "", CustomProperties{.skip = true}.ToJson());
    around["children"].push_back(inner.back());
    outer.back() = document.Add("nodes", std::move(around));
  }
  json scene = json::object();
  for (size_t i = 0; i < outer.size(); ++i) {
    const std::optional<size_t>& parent = source.nodes[i].parent;
    (parent ? document.At("nodes", inner[*parent])["children"] : scene["nodes"]).push_back(outer[i]);
  }
  document.Describe(scene, source.name, source.properties);
  document.Add("scenes", std::move(scene));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<uint64_t> WriteGlb(const std::string& path, const std::vector<ExportedScene>& scenes,
                                  const std::function<absl::StatusOr<WholeAsset>(const ItemKey&)>& fetch,
                                  std::vector<std::string>& warnings) {
  GlbDocument document(fetch, warnings);
  for (const ExportedScene& scene : scenes) VIC_RETURN_IF_ERROR(AddScene(scene, document));
  return document.Save(path);
}

}  // namespace vicinity::cli
