#pragma once

#include <glm/vec3.hpp>
#include <string>
#include <vector>

#include "proto/item_key.h"
#include "tests/support/test_world.h"
#include "vicinity/v1/edit.pb.h"

namespace vicinity::test {

// Areas to import, straight through the protocol.
class Level {
 public:
  // A sphere that closes a quarter further out. The results are valid for as long as the level is.
  v1::Area& AddArea(const std::string& name, const glm::dvec3& position, double open,
                    const std::string& parent = "");
  // Its id is "AREA/NAME". Without `mesh` it has no node.
  v1::Object& AddObject(const std::string& area, const std::string& name, const glm::dvec3& position,
                        const std::string& mesh = "");
  // One triangle, whose material has a texture. All meshes share those two.
  v1::ItemKey Mesh(const std::string& name);
  void Attach(const ItemKey& owner, const std::string& tag, const std::string& name, const std::string& data);

  // The requests that follow `start`, without the commit.
  std::vector<v1::ImportAreasRequest> Requests() const;
  // Replaces what an earlier level brought.
  absl::StatusOr<v1::ImportAreasResponse> Import(const TestWorld& world, bool force = false) const;

 private:
  v1::ItemKey AddAsset(v1::Asset asset, const std::string& data);

  std::vector<v1::ImportAreasRequest> assets_;
  std::vector<ItemKey> keys_;
  v1::ImportedAreas content_;
};

// A town at the origin that opens at 100 m, with a well; in it a house at x = 50 (20 m), with a chair and a
// table; and in that a cellar 4 m down (5 m), with a barrel.
Level Town();

}  // namespace vicinity::test
