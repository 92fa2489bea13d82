#include "cli/areas/content.h"

#include <algorithm>
#include <filesystem>
#include <glm/common.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <glm/matrix.hpp>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "cli/areas/custom_properties.h"
#include "cli/areas/placement.h"
#include "cli/areas/render_assets.h"
#include "proto/convert.h"
#include "proto/convert_object.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity::cli {
namespace {

// Leaves room for the names beside them.
constexpr size_t kMaxPropertyBytes = kMaxObjectDataBytes - 4096;
constexpr size_t kMaxNodeNameBytes = 1024;

glm::dvec3 Enclosing(const glm::dmat3& basis, const glm::dvec3& extents) {
  return glm::abs(basis[0]) * extents.x + glm::abs(basis[1]) * extents.y + glm::abs(basis[2]) * extents.z;
}

void SetLight(const scene::Light& light, v1::Light& message) {
  message.set_type(static_cast<v1::Light::Type>(light.type));
  *message.mutable_color() = ToColor({light.colour, 1});
  message.set_intensity(light.intensity);
  message.set_range(light.range);
  message.set_inner_angle(light.inner_angle);
  message.set_outer_angle(light.outer_angle);
  message.set_properties(light.properties);
}

void SetCamera(const scene::Camera& camera, v1::Camera& message) {
  message.set_orthographic(camera.orthographic);
  message.set_vertical_fov(camera.vertical_fov);
  message.set_aspect_ratio(camera.aspect_ratio);
  message.set_half_width(camera.half_size.x);
  message.set_half_height(camera.half_size.y);
  message.set_near_plane(camera.near);
  message.set_far_plane(camera.far);
  message.set_properties(camera.properties);
}

class Splitter {
 public:
  Splitter(const scene::Scene& scene, const std::string& path, std::vector<std::string>& warnings)
      : scene_(scene), path_(path), warnings_(warnings) {
    for (const scene::Mesh& mesh : scene.meshes) {
      const Box box = mesh.Bounds(glm::dmat4(1)).Union({glm::dvec3(0), glm::dvec3(0)});
      mesh_extents_.push_back(glm::max(glm::abs(box.min), box.max));
    }
  }

  absl::StatusOr<std::vector<Content>> Split() && {
    for (const scene::Node& node : scene_.nodes) {
      const absl::Status added = Add(node);
      if (!added.ok()) return absl::Status(added.code(), absl::StrCat(Label(node), added.message()));
    }
    return std::move(contents_);
  }

 private:
  // Where the children of a node go.
  struct Home {
    size_t content = 0;
    std::optional<size_t> part;
  };
  // Of a content.
  struct Frame {
    glm::dmat4 from_scene{1};
    absl::flat_hash_set<std::string> ids;
    absl::flat_hash_set<std::string> names;
  };

  std::string Label(const scene::Node& node) const {
    return absl::StrCat(path_, ", node \"", PlainText(node.id, 200), "\": ");
  }
  void Warn(const scene::Node& node, const std::string& message) {
    warnings_.push_back(Label(node) + message);
  }

  std::string Resolve(std::string path) const {
    std::ranges::replace(path, '\\', '/');
    return path.empty() ? path_ : (std::filesystem::path(path_).parent_path() / path).string();
  }

  // Copying a node in an editor copies its custom properties too.
  std::string Unique(const scene::Node& node, const std::string& given, const std::string& otherwise,
                     absl::flat_hash_set<std::string>& taken) {
    std::string name = given.empty() ? otherwise : given;
    if (taken.insert(name).second) return name;
    name = node.id;
    for (int copy = 2; !taken.insert(name).second; ++copy) name = absl::StrCat(node.id, "#", copy);
    if (!given.empty())
      Warn(node, absl::StrCat("An earlier node has \"", given, "\" too, so this is called \"", name, "\"."));
    return name;
  }

  absl::Status Add(const scene::Node& node) {
    std::vector<std::string> remarks;
    VIC_ASSIGN_OR_RETURN(CustomProperties custom, CustomProperties::Parse(node.properties, remarks));
    for (const std::string& remark : remarks) Warn(node, remark);
    if (custom.rest.size() > kMaxPropertyBytes) {
      Warn(node, absl::StrCat("Its custom properties are left out: they have over ",
                              FormatBytes(kMaxPropertyBytes), "."));
      custom.rest.clear();
    }
    Home home = node.parent ? homes_[*node.parent] : Home();
    if (custom.mark && !custom.skip) {
      VIC_RETURN_IF_ERROR(AddMark(node, custom, home));
    } else if (!custom.skip) {
      VIC_RETURN_IF_ERROR(AddPart(node, custom, home));
    }
    homes_.push_back(home);
    return absl::OkStatus();
  }

  absl::Status AddMark(const scene::Node& node, const CustomProperties& custom, Home& home) {
    if (IsFlat(node.transform)) return absl::InvalidArgumentError("A mark cannot have a scale of zero.");
    Content::Child child = {.mark = *custom.mark,
                            .transform = frames_[home.content].from_scene * node.transform};
    Mark& mark = child.mark;
    if (mark.file.empty() && mark.scene.empty()) child.beneath = contents_.size();
    mark.name = Unique(node, mark.name, node.name.empty() ? node.id : node.name, frames_[home.content].names);
    mark.file = Resolve(mark.file);
    const bool supplied = !mark.stand_in.empty() || !mark.stand_in_scene.empty();
    if (supplied && mark.stand_in != kAutoStandIn) mark.stand_in = Resolve(mark.stand_in);
    mark.properties = custom.rest;
    mark.place = path_ + ": ";
    contents_[home.content].children.push_back(child);
    const bool has_body = node.mesh || node.light || node.camera;
    if (!child.beneath) {
      if (has_body)
        Warn(node, "Its mesh, light or camera is left out, as it marks an area from another scene.");
      return absl::OkStatus();
    }
    home = {.content = *child.beneath};
    contents_.emplace_back();
    frames_.push_back({.from_scene = glm::inverse(node.transform)});
    return has_body ? AddPart(node, custom, home) : absl::OkStatus();
  }

  absl::Status AddPart(const scene::Node& node, const CustomProperties& custom, Home& home) {
    Frame& frame = frames_[home.content];
    Content::Part part = {.id = Unique(node, custom.id, node.id, frame.ids),
                          .parent = home.part,
                          .transform = frame.from_scene * node.transform,
                          .mesh = node.mesh};
    if (part.id == custom.id) part.id_in = custom.id_in;
    v1::Node& message = *part.object.mutable_node();
    message.set_name(PlainText(node.name, kMaxNodeNameBytes));
    message.set_properties(custom.rest);
    message.set_hidden(node.hidden);
    if (node.light) SetLight(*node.light, *message.mutable_light());
    if (node.camera) SetCamera(*node.camera, *message.mutable_camera());
    if (node.mesh) {
      message.mutable_mesh()->set_kind(v1::KIND_ASSET);
      part.mesh_extents = mesh_extents_[*node.mesh];
    }
    part.object.set_id(ValidName(part.id));
    part.object.set_type(custom.type.empty() ? DefaultType(message) : custom.type);
    part.object.mutable_tags()->Add(custom.tags.begin(), custom.tags.end());
    VIC_RETURN_IF_ERROR(ValidateObject(part.object));
    std::vector<Content::Part>& parts = contents_[home.content].parts;
    home.part = parts.size();
    parts.push_back(std::move(part));
    return absl::OkStatus();
  }

  const scene::Scene& scene_;
  const std::string& path_;
  std::vector<std::string>& warnings_;
  std::vector<glm::dvec3> mesh_extents_;
  std::vector<Content> contents_{1};
  std::vector<Frame> frames_{1};
  std::vector<Home> homes_;
};

}  // namespace

std::string Content::Part::IdIn(const std::string& area) const {
  return ValidName(area == id_in ? id : absl::StrCat(area, "/", id));
}

v1::Object Content::MakeObject(const Part& part, const std::string& area, const glm::dmat3& basis) const {
  v1::Object object = part.object;
  object.set_id(part.IdIn(area));
  object.set_area(area);
  v1::Node& node = *object.mutable_node();
  if (part.parent) node.set_parent(parts[*part.parent].IdIn(area));
  const Placement placement = Placement::Of(glm::dmat4(basis) * part.transform);
  ToProto(placement.pose, *object.mutable_pose());
  const glm::mat3 narrow(placement.basis);
  if (narrow != glm::mat3(1)) node.mutable_basis()->Add(glm::value_ptr(narrow), glm::value_ptr(narrow) + 9);
  if (part.mesh) *object.mutable_half_extents() = ToProto(Enclosing(narrow, part.mesh_extents));
  return object;
}

double Content::Reach(const glm::dmat3& basis) const {
  double reach = 0;
  for (const Part& part : parts) {
    const glm::dmat4 transform = glm::dmat4(basis) * part.transform;
    reach = std::max(reach, glm::length(glm::abs(glm::dvec3(transform[3])) +
                                        Enclosing(glm::dmat3(transform), part.mesh_extents)));
  }
  return reach;
}

absl::StatusOr<std::vector<Content>> SplitScene(const scene::Scene& scene, const std::string& path,
                                                std::vector<std::string>& warnings) {
  return Splitter(scene, path, warnings).Split();
}

const char* DefaultType(const v1::Node& node) {
  if (node.has_mesh()) return "mesh";
  if (node.has_light()) return "light";
  return node.has_camera() ? "camera" : "empty";
}

}  // namespace vicinity::cli
