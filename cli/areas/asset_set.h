#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "common/area_client.h"

namespace vicinity::cli {

// The assets of one import, encoded and each once. They are written in the order in which they were added.
class AssetSet {
 public:
  absl::StatusOr<ItemKey> Add(v1::Asset asset, std::string_view data);
  absl::Status Write(const AreaWriter& write) const;

  size_t size() const { return keys_.size(); }

 private:
  absl::flat_hash_set<ItemKey> keys_;
  std::vector<v1::ImportAreasRequest> requests_;
};

}  // namespace vicinity::cli
