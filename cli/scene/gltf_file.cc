#include "cli/scene/gltf_file.h"

#include <array>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "cli/scene/reading.h"
#include "proto/text.h"

namespace vicinity::scene {
namespace {

constexpr std::array<std::string_view, 9> kExtensions = {"EXT_mesh_gpu_instancing",
                                                         "EXT_meshopt_compression",
                                                         "KHR_draco_mesh_compression",
                                                         "KHR_lights_punctual",
                                                         "KHR_materials_emissive_strength",
                                                         "KHR_materials_unlit",
                                                         "KHR_mesh_quantization",
                                                         "KHR_node_visibility",
                                                         "KHR_texture_transform"};
constexpr size_t kNamesShown = 10;

std::string Named(const std::string& path, absl::string_view message) {
  return PlainText(absl::StrCat(path, ": ", message));
}

absl::Status Named(const std::string& path, const absl::Status& status) {
  return {status.code(), Named(path, status.message())};
}

std::string Listed(const std::vector<std::string>& names) {
  const size_t shown = std::min(names.size(), kNamesShown);
  return absl::StrCat(absl::StrJoin(names.begin(), names.begin() + static_cast<ptrdiff_t>(shown), ", "),
                      shown < names.size() ? absl::StrCat(" and ", names.size() - shown, " more") : "");
}

// Those in the list that are not read.
std::vector<std::string> OtherExtensions(const Field& list) {
  std::vector<std::string> names;
  for (size_t i = 0; i < list.size(); ++i) {
    if (std::ranges::count(kExtensions, list.At(i).Text()) == 0) names.push_back(list.At(i).Text());
  }
  return names;
}

// Without one of these the shapes are still right, so a warning will do.
bool OnlyChangesLooks(const std::string& extension) {
  return extension.starts_with("KHR_materials_") || extension.find("_texture_") != std::string::npos;
}

void AddWarnings(Reading& reading) {
  for (const std::string& name : OtherExtensions(reading.List("extensionsUsed")))
    reading.LeaveOut("Extensions", name);
  const Field animations = reading.List("animations");
  for (size_t i = 0; i < animations.size(); ++i)
    reading.LeaveOut("Animations", animations.At(i).Label("animation"));
  for (auto& [what, names] : reading.left_out) {
    names.erase(std::ranges::unique(names).begin(), names.end());
    reading.scene.warnings.push_back(absl::StrCat(what, " are left out: ", Listed(names), "."));
  }
}

}  // namespace

absl::StatusOr<GltfFile> GltfFile::Open(const std::string& path) {
  absl::StatusOr<Document> document = Document::Read(path);
  if (!document.ok()) return Named(path, document.status());
  GltfFile file(*std::move(document));
  absl::Status status;
  const Field root(*file.document_.json, status);
  if (const std::string version = root["asset"]["version"].Required().Text();
      status.ok() && !version.starts_with("2."))
    status = absl::InvalidArgumentError(absl::StrCat("This is glTF ", version, ". Export it as glTF 2.0."));
  for (const std::string& name : OtherExtensions(root["extensionsRequired"])) {
    if (!OnlyChangesLooks(name))
      status.Update(absl::UnimplementedError(
          absl::StrCat("It needs the extension ", name, ", which is not read. Export it without that.")));
  }
  for (size_t i = 0; i < root["scenes"].size(); ++i)
    file.names_.push_back(root["scenes"].At(i)["name"].Text());
  if (!file.names_.empty() && root["scene"].In(root["scenes"])) file.default_ = root["scene"].Count();
  if (!status.ok()) return Named(path, status);
  return file;
}

absl::StatusOr<size_t> GltfFile::FindScene(const std::string& choice) const {
  if (names_.empty()) return Named(document_.path, absl::NotFoundError("The file has no scene."));
  if (choice.empty()) return default_;
  if (const auto found = std::ranges::find(names_, choice); found != names_.end())
    return found - names_.begin();
  if (size_t index = 0; absl::SimpleAtoi(choice, &index) && index < names_.size()) return index;
  std::vector<std::string> scenes;
  scenes.reserve(names_.size());
  for (const std::string& name : names_)
    scenes.push_back(absl::StrCat("scene ", scenes.size(), name.empty() ? "" : " \"" + name + "\""));
  return Named(document_.path, absl::NotFoundError(absl::StrCat("There is no scene \"", choice,
                                                                "\". The file has ", Listed(scenes), ".")));
}

absl::StatusOr<Scene> GltfFile::Read(size_t index) const {
  absl::Status first_error;
  Reading reading = {.buffers = Buffers(document_, Field(*document_.json, first_error))};
  const Field source = reading.List("scenes").At(index);
  Scene& scene = reading.scene;
  scene.name = source["name"].Text();
  scene.properties = source["extras"].Json();
  absl::Status status;
  try {
    status = AddNodes(reading, source["nodes"]);
  } catch (const std::exception&) {
    status =
        absl::ResourceExhaustedError("There is no memory for the scene, or its compressed data is damaged.");
  }
  AddWarnings(reading);
  status.Update(first_error);
  if (!status.ok()) return Named(document_.path, status);
  for (std::string& warning : scene.warnings) warning = Named(document_.path, warning);
  scene.sources = {document_.path};
  scene.sources.insert(scene.sources.end(), reading.buffers.files().begin(), reading.buffers.files().end());
  return std::move(scene);
}

std::vector<std::string> GltfFile::NamedFiles() const {
  absl::Status left_to_read;
  const Field root(*document_.json, left_to_read);
  std::vector<std::string> files;
  for (const Field& list : {root["buffers"], root["images"]}) {
    for (size_t i = 0; i < list.size(); ++i) {
      const std::string uri = list.At(i)["uri"].Text();
      if (const auto file = document_.FileOf(uri); file && !uri.empty()) files.push_back(file->string());
    }
  }
  return files;
}

}  // namespace vicinity::scene
