#pragma once

#include <filesystem>
#include <map>

#include "common/area_client.h"
#include "proto/convert.h"
#include "proto/convert_object.h"
#include "tests/scene/gltf_builder.h"

namespace vicinity::test {

// Imports the document, whose mesh is the triangle (0, 0, 0), (1, 0, 0), (0, 2, 0), into a real world.
class AreaTest : public GltfTest {
 protected:
  // Saves it with these nodes, of which all that are no node's child are in its first scene. Returns the
  // path.
  std::string Save(const std::string& name, const std::string& nodes) {
    json["nodes"] = Json::parse(nodes);
    std::vector<size_t> roots(json["nodes"].size());
    for (size_t i = 0; i < roots.size(); ++i) roots[i] = i;
    for (const Json& node : json["nodes"]) {
      for (const size_t child : node.value("children", std::vector<size_t>())) std::erase(roots, child);
    }
    json["scenes"][0]["nodes"] = roots;
    std::filesystem::create_directories(std::filesystem::path(Path(name)).parent_path());
    std::filesystem::rename(Write("saving", Glb()), Path(name));
    return Path(name);
  }

  Json Import(const std::string& file, const std::string& area, Arguments options = {}) const {
    options.insert(options.begin(), {"import", "scene", file, "--area", area});
    return Run(options);
  }

  // The entries of `info` or `areas`, by name.
  std::map<std::string, Json> Areas(const Arguments& command = {"areas"}) const {
    const Json printed = Run(command);
    std::map<std::string, Json> areas;
    for (const Json& area : printed.at("areas")) areas[area.at("name")] = area;
    return areas;
  }

  // By id.
  std::map<std::string, v1::Object> Objects(const std::string& area, const std::string& overlay = "") const {
    std::vector<v1::Object> list = AreaClient(world_.Address()).ReadArea(overlay, area).value();
    std::map<std::string, v1::Object> objects;
    for (const v1::Object& object : list) objects[object.id()] = object;
    return objects;
  }

  WholeAsset Asset(const v1::ItemKey& key) const {
    return AreaClient(world_.Address()).ReadAsset(FromProto(key)).value();
  }

  static glm::dvec3 Vector(const Json& list) {
    return {list.at(0).get<double>(), list.at(1).get<double>(), list.at(2).get<double>()};
  }
  static Json Counts(int added, int replaced, int removed, int unchanged) {
    return {{"added", added}, {"replaced", replaced}, {"removed", removed}, {"unchanged", unchanged}};
  }
  static void ExpectBounds(const Json& area, const glm::dvec3& min, const glm::dvec3& max,
                           double tolerance = 1e-5) {
    EXPECT_THAT(Vector(area.at("bounds").at("min")), Near(min, tolerance));
    EXPECT_THAT(Vector(area.at("bounds").at("max")), Near(max, tolerance));
  }
};

}  // namespace vicinity::test
