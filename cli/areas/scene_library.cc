#include "cli/areas/scene_library.h"

#include <algorithm>
#include <filesystem>
#include <glm/gtc/type_ptr.hpp>

#include "absl/strings/str_cat.h"
#include "cli/areas/stand_in.h"
#include "proto/convert.h"
#include "proto/status_macros.h"

namespace vicinity::cli {

namespace fs = std::filesystem;

const std::string& SceneLibrary::Locate(const std::string& file) {
  const auto [found, added] = located_.try_emplace(file);
  if (!added) return found->second;
  Stamp({file});
  // A link to the file is not followed: what the file names lies beside the link.
  std::error_code error;
  const fs::path whole = fs::absolute(file, error);
  const fs::path folder = fs::weakly_canonical(whole.parent_path(), error);
  return found->second = (error ? whole : folder / whole.filename()).string();
}

absl::StatusOr<SceneLibrary::Source> SceneLibrary::ReadScene(const std::string& path,
                                                             const scene::GltfFile& gltf, size_t index) {
  const std::vector<std::string>& names = gltf.scene_names();
  if (names.empty()) {
    warnings_.push_back(path + ": The file has no scene, so its area is empty.");
    return Source{.file = path};
  }
  const bool named = !names[index].empty() && std::ranges::count(names, names[index]) == 1;
  Source source = {.file = path, .name = named ? names[index] : absl::StrCat(index)};
  VIC_ASSIGN_OR_RETURN(source.scene, gltf.Read(index));
  std::ranges::copy(source.scene.warnings, std::back_inserter(warnings_));
  if (source.scene.nodes.empty())
    warnings_.push_back(absl::StrCat(path, ": The scene \"", source.name, "\" is empty."));
  return source;
}

absl::StatusOr<SceneLibrary::Source*> SceneLibrary::Read(const std::string& file, const std::string& scene) {
  const std::string& path = Locate(file);
  const auto [found, added] = files_.try_emplace(path);
  auto& [gltf, scenes] = found->second;
  if (added) {
    gltf = scene::GltfFile::Open(path);
    if (gltf.ok()) Stamp(gltf->NamedFiles());
  }
  VIC_RETURN_IF_ERROR(gltf.status());
  size_t index = 0;
  if (!scene.empty() || !gltf->scene_names().empty()) {
    VIC_ASSIGN_OR_RETURN(index, gltf->FindScene(scene));
  }
  const auto [source, first] = scenes.try_emplace(index);
  if (first) source->second = ReadScene(path, *gltf, index);
  VIC_RETURN_IF_ERROR(source->second.status());
  return &*source->second;
}

absl::Status SceneLibrary::Split(Source& source) {
  if (!source.contents.empty()) return absl::OkStatus();
  VIC_ASSIGN_OR_RETURN(source.contents, SplitScene(source.scene, source.file, warnings_));
  return absl::OkStatus();
}

absl::Status SceneLibrary::Prepare(Source& source) {
  if (std::exchange(source.meshes_stored, true)) return absl::OkStatus();
  VIC_RETURN_IF_ERROR(Split(source));
  std::vector<std::optional<ItemKey>> keys(source.scene.meshes.size());
  for (Content& content : source.contents) {
    for (Content::Part& part : content.parts) {
      if (!part.mesh) continue;
      std::optional<ItemKey>& key = keys[*part.mesh];
      if (!key) {
        const absl::StatusOr<ItemKey> added = render_.AddMesh(source.scene, source.scene.meshes[*part.mesh]);
        if (!added.ok())
          return {added.status().code(), absl::StrCat(source.file, ": ", added.status().message())};
        key = *added;
      }
      *part.object.mutable_node()->mutable_mesh() = ToProto(*key);
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::optional<ItemKey>> SceneLibrary::StandIn(Source& source, size_t content, bool simplify,
                                                             const glm::dmat3& basis) {
  VIC_RETURN_IF_ERROR(Split(source));
  const auto [found, added] = merged_.try_emplace({&source.contents[content], simplify});
  Merged& merged = found->second;
  if (added) {
    std::vector<MeshInstance> instances;
    for (const Content::Part& part : source.contents[content].parts) {
      if (part.mesh && !part.object.node().hidden())
        instances.push_back({&source.scene.meshes[*part.mesh], part.transform});
    }
    VIC_ASSIGN_OR_RETURN(merged.mesh, simplify ? MergeAndSimplify(instances) : MergeMeshes(instances));
  }
  if (merged.mesh.primitives.empty()) return std::nullopt;
  std::array<double, 9> numbers = {};
  std::copy_n(glm::value_ptr(basis), numbers.size(), numbers.begin());
  if (const auto made = merged.by_basis.find(numbers); made != merged.by_basis.end()) return made->second;
  const MeshInstance whole = {&merged.mesh, glm::dmat4(basis)};
  VIC_ASSIGN_OR_RETURN(scene::Mesh scaled, MergeMeshes({&whole, 1}));
  scaled.name = merged.mesh.name;
  VIC_ASSIGN_OR_RETURN(const ItemKey key, render_.AddMesh(source.scene, scaled));
  return merged.by_basis[numbers] = key;
}

}  // namespace vicinity::cli
