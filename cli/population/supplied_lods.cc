#include "cli/population/supplied_lods.h"

#include <algorithm>
#include <charconv>
#include <functional>
#include <map>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "cli/areas/placement.h"
#include "cli/areas/stand_in.h"

namespace vicinity::cli {
namespace {

// The number in "tree_LOD1", "lod_1" or "Tree.LOD1.001", but not in "clod1".
std::optional<uint32_t> LodIn(const std::string& name) {
  const std::string lower = absl::AsciiStrToLower(name);
  std::optional<uint32_t> lod;
  for (size_t at = lower.find("lod"); at != std::string::npos; at = lower.find("lod", at + 1)) {
    const bool apart = at == 0 || !absl::ascii_isalpha(name[at - 1]) ||
                       (absl::ascii_islower(name[at - 1]) && name[at] == 'L');
    const size_t digits = at + (lower[at + 3] == '_' || lower[at + 3] == ' ' ? 4 : 3);
    uint32_t number = 0;
    if (apart && std::from_chars(&lower[digits], std::to_address(lower.end()), number).ec == std::errc())
      lod = number;
  }
  return lod;
}

bool HasTriangles(const scene::Primitive& primitive) {
  return primitive.shape == scene::Primitive::Shape::kTriangles && !primitive.indices.empty();
}

struct Parts {
  std::map<uint32_t, std::vector<MeshInstance>> by_lod;
  std::vector<MeshInstance> unmarked;
  std::string first_unmarked;
};

Parts SortParts(const scene::Scene& scene, double scale) {
  Parts parts;
  std::vector<std::optional<uint32_t>> marks;
  for (const scene::Node& node : scene.nodes) {
    std::optional<uint32_t> lod = LodIn(node.name);
    if (!lod && node.parent) lod = marks[*node.parent];
    marks.push_back(lod);
    if (!node.mesh) continue;
    const scene::Mesh& mesh = scene.meshes[*node.mesh];
    if (!lod) lod = LodIn(mesh.name);
    // Artists hide all LODs but one.
    if ((node.hidden && !lod) || std::ranges::none_of(mesh.primitives, HasTriangles)) continue;
    if (!lod && parts.unmarked.empty()) parts.first_unmarked = node.id;
    (lod ? parts.by_lod[*lod] : parts.unmarked)
        .push_back({&mesh, glm::dmat4(Scaling(glm::dvec3(scale))) * node.transform});
  }
  return parts;
}

}  // namespace

absl::StatusOr<std::vector<scene::Mesh>> SuppliedLods(const scene::Scene& scene, double scale,
                                                      std::vector<std::string>& warnings) {
  Parts parts = SortParts(scene, scale);
  if (parts.by_lod.empty() && parts.unmarked.empty())
    return absl::InvalidArgumentError(
        "Its scene has no visible triangles. Export it with its meshes, or choose another scene.");
  if (!parts.unmarked.empty() && !parts.by_lod.contains(0)) parts.by_lod[0].swap(parts.unmarked);
  if (!parts.unmarked.empty()) {
    warnings.push_back(
        absl::StrCat("The node \"", parts.first_unmarked,
                     "\" names no LOD, so it is in all of them. To choose one, end its name in _LOD0."));
  }
  std::vector<scene::Mesh> lods;
  size_t dropped = 0;
  for (auto& [number, instances] : parts.by_lod) {
    instances.insert(instances.end(), parts.unmarked.begin(), parts.unmarked.end());
    absl::StatusOr<scene::Mesh> mesh = MergeMeshes(instances);
    if (!mesh.ok())
      return absl::InvalidArgumentError(
          absl::StrCat("Its LOD ", number, " has too many vertices. Export a simpler one."));
    dropped += std::erase_if(mesh->primitives, std::not_fn(HasTriangles));
    const Box bounds = mesh->Bounds(glm::dmat4(1));
    if (!IsFinite(bounds.max - bounds.min))
      return absl::InvalidArgumentError("Its vertices are too far out. Check the scales of its nodes.");
    if (!lods.empty() && bounds.SquareDistance(lods[0].Bounds(glm::dmat4(1))) > 0) {
      warnings.push_back(
          absl::StrCat("Its LOD ", number,
                       " stands apart from the finest, so instances will jump. Put all at the origin."));
    }
    lods.push_back(*std::move(mesh));
  }
  if (dropped > 0) warnings.emplace_back("Its points and lines are left out.");
  return lods;
}

}  // namespace vicinity::cli
