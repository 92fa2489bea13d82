// The custom properties of a glTF node that begin with "vicinity_". docs/scenes.md lists them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/areas/mark.h"

namespace vicinity::cli {

struct CustomProperties {
  // `text` is as in scene::Node. Errors and warnings go on from the node's name.
  static absl::StatusOr<CustomProperties> Parse(const std::string& text, std::vector<std::string>& warnings);
  // The reverse.
  std::string ToJson() const;

  // If the node is one. Its name may be empty, and its paths are as written.
  std::optional<Mark> mark;
  std::string type;
  std::vector<std::string> tags;
  // In place of the node's own. In the area called `id_in` it is the object's whole id.
  std::string id;
  std::string id_in;
  bool skip = false;
  // All the others, as JSON or empty.
  std::string rest;
};

// The members of both objects, and those of `over` where they clash. Each is JSON or empty.
std::string MergeProperties(const std::string& under, const std::string& over);

// Whether it is JSON that a glTF file can hold and an import reads again.
bool IsPlainJson(const std::string& text);

}  // namespace vicinity::cli
