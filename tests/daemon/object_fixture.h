#pragma once

#include <map>

#include "tests/daemon/world_fixture.h"

namespace vicinity::test {

using ObjectsById = std::map<std::string, v1::Object>;

// A world without terrain, in this process, on a real RocksDB.
class ObjectWorld : public OpenWorld {
 public:
  absl::StatusOr<v1::MoveObjectsResponse> Move(const std::string& overlay, const std::string& id,
                                               const glm::dvec3& position, uint64_t stamp = 0);
  v1::MoveObjectsResponse Flush(const std::string& overlay);
  // The first is on line 1.
  absl::StatusOr<v1::ImportObjectsResponse> ImportObjects(const std::vector<v1::Object>& objects,
                                                          bool force = false);

  // Fails the test if an object is in them twice.
  ObjectsById ReadTiles(const std::string& overlay, std::vector<Tile> tiles);
  ObjectsById All(const std::string& overlay);
  // By key, and not by chunk.
  std::optional<v1::Object> Get(const std::string& overlay, const std::string& id);
  double XOf(const std::string& overlay, const std::string& id);
};

v1::Object MakeObject(const std::string& id, double x = 0, const std::vector<std::string>& dependencies = {});
v1::Change Put(const v1::Object& object);
v1::Change Set(const v1::Object& object, uint32_t fields);
v1::Change Remove(const std::string& id);

}  // namespace vicinity::test
