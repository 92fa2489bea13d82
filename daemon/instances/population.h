#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "daemon/bake/batch_builder.h"
#include "daemon/bake/lod_plan.h"

namespace vicinity {

// A v1::Population, checked and made ready. It never changes. Any thread.
class Population {
 public:
  using AssetFinder =
      absl::FunctionRef<absl::StatusOr<v1::Asset>(const v1::ItemKey&, const std::string& user)>;

  struct Rule {
    // Visits, in a fixed order, squares of about `count` instances that cover what the site has of `rect`,
    // cut to it.
    void ForEachTile(const MapRect& rect, double count, absl::FunctionRef<void(const MapRect&)> visit) const;

    std::unique_ptr<const Site> site;
    std::unique_ptr<const Placer> placer;
    double density = 0;
    std::vector<uint32_t> families;  // The indices of those that it places models of.
    uint64_t digest = 0;             // Of all that decides what it places, but the ground.
  };

  // An empty one. `error` says why, if the world has one that cannot be read.
  explicit Population(absl::Status error = absl::OkStatus()) : error_(std::move(error)) {}
  // InvalidArgument, naming the cause, if it cannot be streamed.
  static absl::StatusOr<std::shared_ptr<const Population>> Make(v1::Population message, AssetFinder find);

  const absl::Status& error() const { return error_; }
  const v1::Population& message() const { return message_; }
  bool empty() const { return models_.empty(); }
  // Of all but its origin and source.
  uint64_t digest() const { return digest_; }

  std::span<const ModelAssets> models() const { return models_; }
  std::optional<uint32_t> FindModel(const std::string& name) const;
  // One for each placement.
  std::span<const Rule> rules() const { return rules_; }
  std::span<const Family> families() const { return families_; }
  // The most that any placer has.
  double ground_reach() const { return ground_reach_; }

 private:
  absl::Status AddModel(const v1::Model& model, AssetFinder find);
  absl::Status AddRule(const v1::Placement& placement);
  absl::Status PlanFamily(uint32_t index);

  absl::Status error_;
  v1::Population message_;
  uint64_t digest_ = 0;
  std::vector<ModelAssets> models_;
  absl::flat_hash_map<std::string, uint32_t> model_names_;
  std::vector<Rule> rules_;
  std::vector<Family> families_;
  double ground_reach_ = 0;
};

}  // namespace vicinity
