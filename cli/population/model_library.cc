#include "cli/population/model_library.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "cli/output.h"
#include "cli/population/coarser_lods.h"
#include "cli/population/supplied_lods.h"
#include "cli/scene/gltf_file.h"
#include "proto/convert.h"
#include "proto/population.h"
#include "proto/status_macros.h"

namespace vicinity::cli {
namespace {

// The same for every size of model, since models with the same distances share their batches.
constexpr double kFirstDistance = 80;
constexpr double kLastDistance = 1280;
constexpr size_t kDefaultLods = 3;
// A merged batch has this many for each instance, where an instanced one has 40 bytes.
constexpr uint64_t kMostMergedVertices = 128;

std::vector<double> DefaultDistances(size_t supplied) {
  const size_t count = supplied > 1 ? std::min<size_t>(supplied, kMaxLods) : kDefaultLods;
  std::vector<double> distances;
  for (size_t lod = 0; lod < count; ++lod) {
    const double share = static_cast<double>(lod) / static_cast<double>(count - 1);
    distances.push_back(std::round(kFirstDistance * std::pow(kLastDistance / kFirstDistance, share)));
  }
  return distances;
}

ModelLibrary::Made::Size SizeOf(const scene::Mesh& mesh, bool generated) {
  ModelLibrary::Made::Size size = {mesh.Triangles(), 0, mesh.primitives.size(), generated};
  for (const scene::Primitive& primitive : mesh.primitives) size.vertices += primitive.positions.size();
  return size;
}

absl::Status CheckCounts(const ModelSpec& spec, size_t lods) {
  for (const auto& [key, count] : {std::pair("group_extent", spec.group_extent.size()),
                                   std::pair("group_count", spec.group_count.size())}) {
    if (count <= 1 || count == lods) continue;
    return absl::InvalidArgumentError(absl::StrCat("It has ", FormatCount(lods, "LOD"), ", and ", key,
                                                   " has ", count,
                                                   " numbers. Give one, or one for each LOD."));
  }
  const size_t first = spec.merge_from.value_or(0);
  if (first < lods || first == ModelSpec::kNeverMerged) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("Its last LOD is ", lods - 1, ", so it cannot merge from ",
                                                 first, ". Write merge_from = false to merge none."));
}

double ForLod(const std::vector<double>& values, size_t lod) {
  return values.empty() ? 0 : values[std::min(lod, values.size() - 1)];
}

absl::StatusOr<scene::Scene> ReadScene(const ModelSpec& spec) {
  VIC_ASSIGN_OR_RETURN(const scene::GltfFile file, scene::GltfFile::Open(spec.file));
  VIC_ASSIGN_OR_RETURN(const size_t index, file.FindScene(spec.scene));
  return file.Read(index);
}

// It has no underside. Its sides reach down, to hide the gap over uneven ground.
scene::Mesh Slab() {
  constexpr float kTop = 0.01F;
  constexpr float kBottom = -0.04F;
  scene::Primitive slab = {.material = 0};
  const auto add = [&](std::initializer_list<glm::vec3> corners, const glm::vec3& normal) {
    for (const uint32_t corner : {0, 1, 2, 0, 2, 3}) slab.indices.push_back(slab.positions.size() + corner);
    slab.positions.insert(slab.positions.end(), corners);
    slab.normals.resize(slab.positions.size(), normal);
  };
  add({{-0.5F, kTop, -0.5F}, {-0.5F, kTop, 0.5F}, {0.5F, kTop, 0.5F}, {0.5F, kTop, -0.5F}}, {0, 1, 0});
  for (size_t side = 0; side < 4; ++side) {
    const glm::vec3 from = slab.positions[side];
    const glm::vec3 to = slab.positions[(side + 1) % 4];
    add({from, {from.x, kBottom, from.z}, {to.x, kBottom, to.z}, to}, {from.x + to.x, 0, from.z + to.z});
  }
  return {.primitives = {slab}};
}

}  // namespace

absl::StatusOr<ModelLibrary::Made> ModelLibrary::Add(const ModelSpec& spec) {
  VIC_ASSIGN_OR_RETURN(scene::Scene read, ReadScene(spec));
  scene::Scene& scene = scenes_.emplace_back(std::move(read));
  std::ranges::copy(scene.warnings, std::back_inserter(warnings_));
  const size_t known = warnings_.size();
  absl::StatusOr<std::vector<scene::Mesh>> lods = SuppliedLods(scene, spec.scale, warnings_);
  absl::StatusOr<Made> made = lods.ok() ? Store(spec, scene, *std::move(lods)) : lods.status();
  scene.meshes.clear();
  for (size_t i = known; i < warnings_.size(); ++i)
    warnings_[i] = absl::StrCat(spec.file, ": ", warnings_[i]);
  if (made.ok()) return made;
  return absl::Status(made.status().code(), absl::StrCat(spec.file, ": ", made.status().message()));
}

absl::StatusOr<ModelLibrary::Made> ModelLibrary::AddPaving(const std::string& name, double distance) {
  scene::Scene& scene = scenes_.emplace_back();
  scene.materials.push_back({.name = name, .colour = {0.2F, 0.2F, 0.2F, 1}, .metallic = 0});
  return Store({.name = name, .lod_distances = {distance}}, scene, {Slab()});
}

absl::StatusOr<ModelLibrary::Made> ModelLibrary::Store(const ModelSpec& spec, const scene::Scene& scene,
                                                       std::vector<scene::Mesh> lods) {
  const std::vector<double> distances =
      spec.lod_distances.empty() ? DefaultDistances(lods.size()) : spec.lod_distances;
  VIC_RETURN_IF_ERROR(CheckCounts(spec, distances.size()));
  if (lods.size() > distances.size()) {
    warnings_.push_back(absl::StrCat("It has ", lods.size(), " LODs, and lod_distances only ",
                                     distances.size(), ", so the coarsest are left out."));
    lods.resize(distances.size());
  }
  const size_t supplied = lods.size();
  const bool two_sided = std::ranges::any_of(lods.back().primitives, [&](const scene::Primitive& primitive) {
    return primitive.material && scene.materials[*primitive.material].double_sided;
  });
  for (scene::Mesh& mesh : MakeCoarserLods(lods.back(), distances.size() - supplied, two_sided))
    lods.push_back(std::move(mesh));

  Made made;
  made.model.set_name(spec.name);
  for (size_t i = 0; i < lods.size(); ++i) made.sizes.push_back(SizeOf(lods[i], i >= supplied));
  size_t first_small = lods.size();
  while (first_small > 1 && made.sizes[first_small - 1].vertices <= kMostMergedVertices) --first_small;
  for (size_t i = 0; i < lods.size(); ++i) {
    lods[i].name = absl::StrCat(spec.name, "_LOD", i);
    VIC_ASSIGN_OR_RETURN(const ItemKey mesh, render_.AddMesh(scene, lods[i]));
    v1::Lod& lod = *made.model.add_lods();
    *lod.mutable_mesh() = ToProto(mesh);
    lod.set_distance(distances[i]);
    lod.set_merged(i >= spec.merge_from.value_or(first_small));
    lod.set_min_extent(ForLod(spec.group_extent, i));
    lod.set_min_count(static_cast<uint32_t>(ForLod(spec.group_count, i)));
  }
  return made;
}

}  // namespace vicinity::cli
