#pragma once

#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "common/area_client.h"

namespace vicinity::cli {

// A binary glTF file in the making, which turns assets back into meshes, materials and images, each once.
class GlbDocument {
 public:
  using Fetch = std::function<absl::StatusOr<WholeAsset>(const ItemKey&)>;

  // `warnings` must outlive it.
  GlbDocument(Fetch fetch, std::vector<std::string>& warnings);

  // Appends to one of the top-level lists, and returns the index.
  size_t Add(const char* list, nlohmann::json element);
  size_t AddLight(nlohmann::json light);
  // Empty for a mesh without primitives, which glTF does not allow.
  absl::StatusOr<std::optional<size_t>> AddMesh(const ItemKey& key);
  nlohmann::json& At(const char* list, size_t index) { return root_[list][index]; }

  void Extend(nlohmann::json& element, const char* extension, nlohmann::json value);
  // `properties` if it is JSON or empty. Otherwise empty, with a warning about `owner`.
  std::string Checked(const std::string& properties, const std::string& owner);
  // Those that are empty are left out.
  void Describe(nlohmann::json& element, const std::string& name, const std::string& properties);

  // Whole or not at all. Returns the file's size.
  absl::StatusOr<uint64_t> Save(const std::string& path);
  // Whether a file names Vicinity as its generator.
  static bool WasSaved(const std::string& path);

 private:
  size_t AddView(std::string_view bytes, nlohmann::json view);
  absl::StatusOr<nlohmann::json> AddPrimitive(const v1::Primitive& primitive, std::string_view data);
  absl::StatusOr<size_t> AddMaterial(const ItemKey& key);
  absl::StatusOr<nlohmann::json> AddTexture(const v1::TextureUse& use);
  absl::StatusOr<size_t> AddImage(const ItemKey& key);

  Fetch fetch_;
  std::vector<std::string>& warnings_;
  nlohmann::json root_;
  std::string binary_;
  std::map<ItemKey, size_t> places_;
};

}  // namespace vicinity::cli
