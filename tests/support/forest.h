#pragma once

#include <cstdint>
#include <glm/vec3.hpp>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tests/support/test_world.h"
#include "vicinity/v1/edit.pb.h"

namespace vicinity::test {

struct Planted {
  std::string model;
  glm::dvec3 position{0};
  friend bool operator==(const Planted&, const Planted&) = default;
};
using PlantedById = std::map<uint64_t, Planted>;

// Adds an outline from (x0, z0) to (x1, z1).
void AddRectangle(v1::Plot& plot, double x0, double z0, double x1, double z1);

// A population to import, straight through the protocol.
class Forest {
 public:
  // A cone 4 m high and 1 m in radius, with normals and one material. LOD n has max(3, 12 - 4 n) sides. Those
  // from `merge_from` on are merged. The results are valid for as long as the forest is.
  v1::Model& AddModel(const std::string& name, const std::vector<double>& distances,
                      size_t merge_from = SIZE_MAX);
  // In a square from the origin on.
  v1::Placement& AddScatter(const std::string& name, const std::vector<std::string>& models, double side,
                            double density);

  // The requests that follow `start`, without the commit.
  std::vector<v1::ImportPopulationRequest> Requests() const;
  absl::StatusOr<v1::ImportPopulationResponse> Import(const TestWorld& world, bool dry_run = false) const;

  v1::Population population;

 private:
  v1::ItemKey AddAsset(v1::Asset asset, const std::string& data);

  std::vector<v1::ImportPopulationRequest> assets_;
};

// Through Edit.ReadInstances. Fails the test if that does, or if an id comes twice.
PlantedById ReadPlanted(const TestWorld& world, const std::string& overlay = "");

}  // namespace vicinity::test
