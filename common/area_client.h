#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "proto/item_key.h"
#include "vicinity/v1/edit.pb.h"

namespace vicinity {

// Sends one message of at most 2 MiB.
using AreaWriter = std::function<absl::Status(const v1::ImportAreasRequest&)>;
// Writes all that lies between an import's start and its commit, and stops at the first error.
using AreaFiller = std::function<absl::Status(const AreaWriter&)>;

struct WholeAsset {
  v1::Asset asset;
  std::string data;
};

// As EditClient, for the calls that carry the content of areas.
class AreaClient {
 public:
  explicit AreaClient(const std::string& address);
  ~AreaClient();

  // All or nothing. An error from `fill` ends the import and is returned.
  absl::StatusOr<v1::ImportAreasResponse> Import(const v1::ImportAreasStart& start, const AreaFiller& fill);
  absl::StatusOr<std::vector<v1::Object>> ReadArea(const std::string& overlay, const std::string& name);
  // It has passed ValidateAsset(), and its data has the stated size.
  absl::StatusOr<WholeAsset> ReadAsset(const ItemKey& key);

 private:
  struct State;
  const std::unique_ptr<State> state_;
};

}  // namespace vicinity
