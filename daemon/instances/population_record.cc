#include "daemon/instances/population_record.h"

#include "absl/strings/str_cat.h"
#include "daemon/areas/asset_table.h"
#include "daemon/store/keys.h"
#include "proto/convert.h"
#include "proto/status_macros.h"

namespace vicinity {
namespace {

absl::StatusOr<std::shared_ptr<const Population>> Load(const Store& store) {
  VIC_ASSIGN_OR_RETURN(const std::optional<std::string> bytes, store.GetRecord(PopulationKey()));
  v1::Population message;
  if (bytes && !message.ParseFromString(*bytes)) return absl::DataLossError("Its record is damaged.");
  return Population::Make(
      std::move(message), [&](const v1::ItemKey& key, const std::string& user) -> absl::StatusOr<v1::Asset> {
        VIC_ASSIGN_OR_RETURN(std::optional<v1::Asset> asset, FindAsset(store, FromProto(key)));
        if (!asset) return absl::DataLossError(absl::StrCat("A mesh of the ", user, " is missing."));
        return *std::move(asset);
      });
}

}  // namespace

std::shared_ptr<const Population> LoadPopulation(const Store& store) {
  const absl::StatusOr<std::shared_ptr<const Population>> population = Load(store);
  if (population.ok()) return *population;
  return std::make_shared<const Population>(
      absl::DataLossError(absl::StrCat("The world's models and scatters cannot be read. ",
                                       population.status().message(), " Apply the recipe again.")));
}

}  // namespace vicinity
