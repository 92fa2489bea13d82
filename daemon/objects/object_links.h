#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_map.h"
#include "daemon/objects/object_table.h"

namespace vicinity {

// Checks that some changes to a table leave every object with all its dependencies, and with not too many.
// It reads only the objects that are linked to a change. One thread.
class LinkCheck {
 public:
  // An overlay's table counts together with the base under it.
  explicit LinkCheck(ObjectTable table) : table_(std::move(table)) {}

  // Each once for an object. An error about `object` begins with `origin`.
  void Put(const ItemKey& key, const v1::Object& object, std::string origin = "");
  void Remove(const ItemKey& key, const std::string& id);
  // One that has been put may have come into an area.
  void Enclose(const ItemKey& key) { enclosed_.push_back(key); }

  // FailedPrecondition, naming the objects.
  absl::Status Run();

 private:
  struct Node {
    bool exists = false;
    std::string id;
    std::string origin;
    std::string area;
    std::vector<std::string> dependency_ids;
    std::vector<ItemKey> dependencies;
  };

  static Node NodeOf(const v1::Object& object);
  // As it is once the changes are made. A failure to read it is kept in `error_`.
  const Node& Find(const ItemKey& key);
  Node ReadStored(const ItemKey& key);
  std::vector<ItemKey> DependentsOf(const ItemKey& key);

  absl::Status CheckNotNeeded(const ItemKey& key);
  absl::Status CheckDependenciesExist(const Node& node);
  // For these objects and all that depend on them.
  absl::Status CheckClosures(std::vector<ItemKey> keys);
  // Stops counting past the limit.
  size_t CountClosure(const ItemKey& key);

  const ObjectTable table_;
  absl::node_hash_map<ItemKey, Node> nodes_;
  absl::flat_hash_map<ItemKey, std::vector<ItemKey>> dependents_;  // Among those that have been put.
  std::vector<ItemKey> linked_;
  std::vector<ItemKey> removed_;
  std::vector<ItemKey> enclosed_;
  absl::Status error_;
};

}  // namespace vicinity
