#pragma once

#include <array>
#include <cmath>
#include <sstream>

#include "absl/strings/str_split.h"
#include "tests/cli/apply_test.h"

namespace vicinity::test {

// A row of `export instances`.
struct Row {
  std::string id;
  std::string model;
  double x = 0;
  double y = 0;
  double z = 0;
  std::array<double, 4> orientation{};
  double scale = 0;
  std::string placement;

  bool operator==(const Row&) const = default;
};
using Rows = std::map<std::string, Row>;  // By id.

// Its recipes begin with six lines that make the models "pine" and "oak", each of one triangle.
class PopulationTest : public ApplyTest {
 protected:
  PopulationTest() {
    SaveTriangle(3);
    Save("level/tree.gltf", R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
      "nodes": [{"mesh": 0}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
      "accessors": [{"bufferView": 0, "count": 3, "componentType": 5126, "type": "VEC3"}],
      "bufferViews": [{"buffer": 0, "byteLength": 36}],
      "buffers": [{"uri": "tree.bin", "byteLength": 36}]})");
  }

  void SaveTriangle(float height) const {
    const std::array<float, 9> corners = {-1, 0, -1, 1, 0, 1, 0, height, 0};
    Save("level/tree.bin", std::string(reinterpret_cast<const char*>(corners.data()), sizeof(corners)));
  }

  void SaveRecipe(const std::string& tables) const {
    Save("level/island.toml",
         "[[model]]\nname = 'pine'\nfile = 'tree.gltf'\n[[model]]\nname = 'oak'\nfile = 'tree.gltf'\n" +
             tables + "\n");
  }

  // Three lines, and then the keys.
  static std::string Wood(const std::string& keys) {
    return "[[scatter]]\nname = 'wood'\nmodels = ['pine', 'oak']\n" + keys + "\n";
  }

  // Returns the report of the population.
  Json Populate(const std::string& tables, Arguments options = {}) const {
    SaveRecipe(tables);
    options.insert(options.begin(), {"apply", recipe()});
    return Run(options).at("tables").at("population");
  }

  static std::string WarningsIn(const Json& report) {
    std::string text;
    for (const Json& warning : report.at("warnings")) text += warning.get<std::string>() + "\n";
    return text;
  }

  Rows Exported(const std::string& overlay = "base") const {
    const Json written = Run({"export", "instances", Path("instances.csv"), "--overlay", overlay});
    std::istringstream text(ReadFile(Path("instances.csv")));
    std::string line;
    std::getline(text, line);
    EXPECT_EQ(line, "id,model,x,y,z,qx,qy,qz,qw,scale,placement");
    Rows rows;
    while (std::getline(text, line)) {
      const std::vector<std::string> cells = absl::StrSplit(line, ',');
      const auto number = [&](size_t column) { return std::stod(cells.at(column)); };
      rows[cells.at(0)] = {cells.at(0), cells.at(1), number(2),
                           number(3),   number(4),   {number(5), number(6), number(7), number(8)},
                           number(9),   cells.at(10)};
    }
    EXPECT_EQ(written.at("instances"), rows.size());
    return rows;
  }
};

// Within four standard deviations, were the instances independent.
MATCHER_P(IsAbout, count, "") { return std::abs(static_cast<double>(arg) - count) <= 4 * std::sqrt(count); }

}  // namespace vicinity::test
