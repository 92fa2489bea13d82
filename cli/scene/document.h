#pragma once

#include <filesystem>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>

#include "absl/status/statusor.h"

namespace vicinity::scene {

// A .gltf or .glb file, whatever it is called. Errors do not name it.
struct Document {
  static absl::StatusOr<Document> Read(const std::filesystem::path& path);

  // The file that a URI names, which need not exist. Empty if the URI holds the data itself, or is remote.
  std::optional<std::filesystem::path> FileOf(const std::string& uri) const;
  // The messages go on from what has the URI: "needs ...".
  absl::StatusOr<std::string> Fetch(const std::string& uri) const;

  std::filesystem::path path;
  std::shared_ptr<const nlohmann::json> json;
  std::optional<std::string> binary;  // The second chunk of a .glb.
};

}  // namespace vicinity::scene
