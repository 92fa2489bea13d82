#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/quaternion.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <numbers>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "cli/scene/accessor.h"
#include "cli/scene/reading.h"
#include "proto/status_macros.h"

namespace vicinity::scene {
namespace {

constexpr size_t kMaxNodes = 1 << 22;

// Of the nodes in the scene, by their paths.
using Places = absl::flat_hash_map<std::string, size_t>;

glm::dmat4 Compose(const glm::dvec3& translation, const glm::dvec4& rotation, const glm::dvec3& scale) {
  // All zero gives no rotation.
  const glm::dquat turn = glm::normalize(glm::dquat(rotation.w, rotation.x, rotation.y, rotation.z));
  return glm::scale(glm::translate(glm::dmat4(1), translation) * glm::mat4_cast(turn), scale);
}

glm::dmat4 LocalTransform(const Field& node) {
  glm::dmat4 matrix =
      Compose(node["translation"].Vector(glm::dvec3(0)), node["rotation"].Vector(glm::dvec4(0, 0, 0, 1)),
              node["scale"].Vector(glm::dvec3(1)));
  node["matrix"].Numbers({glm::value_ptr(matrix), 16});
  return matrix;
}

absl::Status CheckFinite(const Field& source, const glm::dmat4& transform) {
  const auto finite = [](double number) { return std::abs(number) <= std::numeric_limits<float>::max(); };
  return std::ranges::all_of(std::span(glm::value_ptr(transform), 16), finite)
             ? source.status()
             : source.Fail("has a transform that is not finite");
}

std::optional<Light> ReadLight(const Field& light) {
  if (!light) return std::nullopt;
  const std::string type = light["type"].Required().Text();
  Light result = {.colour = light["color"].Vector(glm::dvec3(1)),
                  .intensity = light["intensity"].Float(1),
                  .range = light["range"].Float(),
                  .properties = light["extras"].Json()};
  if (type == "directional") {
    result.type = Light::Type::kDirectional;
  } else if (type == "spot") {
    result.type = Light::Type::kSpot;
    result.inner_angle = light["spot"]["innerConeAngle"].Float();
    result.outer_angle = light["spot"]["outerConeAngle"].Float(std::numbers::pi_v<float> / 4);
  } else if (type != "point") {
    light["type"].Fail("must be directional, point or spot").IgnoreError();
  }
  return result;
}

std::optional<Camera> ReadCamera(const Field& camera) {
  if (!camera) return std::nullopt;
  const bool orthographic = camera["type"].Text() == "orthographic";
  const Field lens = camera[orthographic ? "orthographic" : "perspective"].Required();
  return Camera{.orthographic = orthographic,
                .vertical_fov = lens["yfov"].Float(),
                .aspect_ratio = lens["aspectRatio"].Float(),
                .half_size = {lens["xmag"].Float(), lens["ymag"].Float()},
                .near = lens["znear"].Float(),
                .far = lens["zfar"].Float(),
                .properties = camera["extras"].Json()};
}

// Hands the mesh of the last node to children of it.
absl::Status AddInstances(Reading& reading, const Field& attributes, const std::string& label) {
  std::map<std::string, Values> columns;
  std::optional<size_t> count;
  for (const std::string& name : attributes.Keys()) {
    VIC_ASSIGN_OR_RETURN(
        Values values,
        ReadAccessor(reading.buffers, attributes[name].Required().In(reading.List("accessors"))));
    if (count.value_or(values.count()) != values.count()) return attributes.Fail("differ in length");
    count = values.count();
    if (name != "TRANSLATION" && name != "ROTATION" && name != "SCALE") {
      reading.LeaveOut("Instance attributes " + name, label);
    } else if (const int width = name == "ROTATION" ? 4 : 3; values.width != width) {
      return attributes[name].Fail(absl::StrCat("must be a VEC", width));
    }
    columns[name] = std::move(values);
  }
  std::vector<Node>& nodes = reading.scene.nodes;
  if (!count) return absl::OkStatus();
  if (nodes.size() + *count > kMaxNodes)
    return attributes.Fail(absl::StrCat("bring the scene to over ", kMaxNodes, " nodes"));
  const size_t parent = nodes.size() - 1;
  const std::optional<size_t> mesh = std::exchange(nodes[parent].mesh, std::nullopt);
  for (size_t i = 0; i < *count; ++i) {
    const auto value = [&](const char* name, glm::dvec4 vector) {
      const Values& column = columns[name];
      if (column.count() > 0)
        std::copy_n(&column.numbers[i * column.width], column.width, glm::value_ptr(vector));
      return vector;
    };
    const glm::dmat4 transform =
        nodes[parent].transform * Compose(value("TRANSLATION", glm::dvec4(0)),
                                          value("ROTATION", {0, 0, 0, 1}), value("SCALE", glm::dvec4(1)));
    VIC_RETURN_IF_ERROR(CheckFinite(attributes, transform));
    nodes.push_back({.parent = parent, .transform = transform, .hidden = nodes[parent].hidden, .mesh = mesh});
  }
  return absl::OkStatus();
}

absl::Status AddNode(Reading& reading, const Field& source, std::optional<size_t> parent) {
  std::vector<Node>& nodes = reading.scene.nodes;
  const Field lights = reading.buffers.root().Extension("KHR_lights_punctual")["lights"];
  const Field visible = source.Extension("KHR_node_visibility")["visible"];
  Node& node = nodes.emplace_back(
      Node{.name = source["name"].Text(),
           .parent = parent,
           .transform = (parent ? nodes[*parent].transform : glm::dmat4(1)) * LocalTransform(source),
           .properties = source["extras"].Json(),
           .hidden = (parent && nodes[*parent].hidden) || (visible && !visible.Flag()),
           .light = ReadLight(source.Extension("KHR_lights_punctual")["light"].In(lights)),
           .camera = ReadCamera(source["camera"].In(reading.List("cameras")))});
  VIC_RETURN_IF_ERROR(CheckFinite(source, node.transform));

  const Field mesh = source["mesh"].In(reading.List("meshes"));
  if (!mesh) return source.status();
  VIC_ASSIGN_OR_RETURN(node.mesh, AddMesh(reading, mesh));
  return AddInstances(reading, source.Extension("EXT_mesh_gpu_instancing")["attributes"],
                      source.Label("node"));
}

// A skinned mesh follows its joints, and not its node. In the pose that it was bound in, all joints agree.
absl::Status PlaceSkinned(Reading& reading, const Field& source, const Places& places) {
  reading.LeaveOut("Skins", source.Label("node"));
  const Field skin = source["skin"].In(reading.List("skins"));
  const auto joint = places.find(skin["joints"].At(0).In(reading.List("nodes")).path());
  if (joint == places.end()) return source.status();
  glm::dmat4 unbind(1);
  if (const Field matrices = skin["inverseBindMatrices"].In(reading.List("accessors"))) {
    VIC_ASSIGN_OR_RETURN(const Values values, ReadAccessor(reading.buffers, matrices));
    if (values.width != 16 || values.count() == 0) return matrices.Fail("must have a MAT4 for each joint");
    unbind = glm::make_mat4(values.numbers.data());
  }
  std::vector<Node>& nodes = reading.scene.nodes;
  return CheckFinite(source,
                     nodes[places.at(source.path())].transform = nodes[joint->second].transform * unbind);
}

// A node without a name of its own is called after the nearest ancestor that has one. Blender repeats names
// in each instance of a collection, and a new instance must not take over the ids of another.
void GiveIds(Scene& scene) {
  absl::flat_hash_map<std::string, size_t> bearers;
  for (const Node& node : scene.nodes) ++bearers[node.name];
  absl::flat_hash_set<std::string> taken;
  for (Node& node : scene.nodes) {
    if (!node.name.empty() && bearers[node.name] == 1) taken.insert(node.id = node.name);
  }
  absl::flat_hash_map<std::string, size_t> counts;
  std::vector<const Node*> anchors;
  for (Node& node : scene.nodes) {
    const Node* above = node.parent ? anchors[*node.parent] : nullptr;
    anchors.push_back(node.id.empty() ? above : &node);
    if (!node.id.empty()) continue;
    const std::string own = node.name.empty() && node.mesh ? scene.meshes[*node.mesh].name : node.name;
    const std::string stem = absl::StrCat(above != nullptr ? above->id + "/" : "", own, "#");
    do {
      node.id = absl::StrCat(stem, ++counts[stem]);
    } while (!taken.insert(node.id).second);
  }
}

}  // namespace

absl::Status AddNodes(Reading& reading, const Field& roots) {
  std::vector<std::pair<Field, std::optional<size_t>>> waiting;
  const auto push = [&](const Field& list, std::optional<size_t> parent) {
    for (size_t i = list.size(); i > 0; --i)
      waiting.emplace_back(list.At(i - 1).In(reading.List("nodes")), parent);
  };
  Places places;
  std::vector<Field> skinned;
  for (push(roots, std::nullopt); !waiting.empty() && roots.status().ok();) {
    const auto [source, parent] = std::move(waiting.back());
    waiting.pop_back();
    const size_t place = reading.scene.nodes.size();
    if (!places.emplace(source.path(), place).second)
      return source.Fail("is in the scene twice, or inside itself");
    if (source["skin"]) skinned.push_back(source);
    VIC_RETURN_IF_ERROR(AddNode(reading, source, parent));
    push(source["children"], place);
  }
  for (const Field& source : skinned) VIC_RETURN_IF_ERROR(PlaceSkinned(reading, source, places));
  GiveIds(reading.scene);
  return roots.status();
}

}  // namespace vicinity::scene
