#include "daemon/transfer/population_import.h"

#include "common/overlay_name.h"
#include "daemon/areas/asset_table.h"
#include "daemon/store/keys.h"
#include "daemon/transfer/instance_reader.h"
#include "proto/convert.h"
#include "proto/population.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity {

absl::StatusOr<std::unique_ptr<PopulationImport>> PopulationImport::Start(
    World& world, const v1::ImportPopulationStart& start) {
  VIC_RETURN_IF_ERROR(CheckProtocolVersion(start.protocol_version(), kProtocolVersion));
  VIC_ASSIGN_OR_RETURN(std::unique_lock<std::timed_mutex> lock, world.LockForImport());
  return std::unique_ptr<PopulationImport>(new PopulationImport(world, std::move(lock), start.dry_run()));
}

absl::Status PopulationImport::Add(v1::ImportPopulationRequest request) {
  if (request.has_part()) return assets_.AddPart(std::move(*request.mutable_part()));
  if (request.has_asset()) return assets_.AddAsset(std::move(*request.mutable_asset()));
  if (!request.has_population())
    return RefuseImport("Only `part`, `asset`, `population` and `commit` may follow `start`.");
  if (request.population().size() > kMaxPopulationBytes - bytes_.size())
    return RefuseImport("The polygons and masks of a population may have ", FormatBytes(kMaxPopulationBytes),
                        " at most.");
  bytes_ += request.population();
  return absl::OkStatus();
}

absl::StatusOr<v1::ImportPopulationResponse> PopulationImport::Commit(
    const std::function<bool()>& cancelled) {
  v1::Population message;
  if (!message.ParseFromString(bytes_)) return RefuseImport("The bytes that have come are no Population.");
  const auto need = [&](const v1::ItemKey& key, const std::string& user) { return assets_.Need(key, user); };
  VIC_ASSIGN_OR_RETURN(const std::shared_ptr<const Population> population,
                       Population::Make(std::move(message), need));
  VIC_ASSIGN_OR_RETURN(const std::shared_ptr<Overlay> base, world_.OpenOverlay(kBaseOverlay));
  View view = *base->view();
  const std::shared_ptr<const Population> old = std::exchange(view.instances.population, population);

  v1::ImportPopulationResponse response;
  response.set_changed(population->digest() != old->digest() || !old->error().ok());
  Transaction transaction;
  VIC_ASSIGN_OR_RETURN(*response.mutable_summary(),
                       CountInstances(view, world_.store(), transaction.batch, cancelled));

  const std::lock_guard writing(world_.write_mutex());
  for (const v1::Model& model : population->message().models()) {
    for (const v1::Lod& lod : model.lods())
      VIC_RETURN_IF_ERROR(need(lod.mesh(), "model \"" + model.name() + "\"").status());
  }
  VIC_RETURN_IF_ERROR(assets_.PutRecords(transaction.batch).status());
  if (dry_run_) return response;
  if (cancelled()) return absl::CancelledError("The import was cancelled, so the population is unchanged.");
  VIC_RETURN_IF_ERROR(assets_.StoreData());
  transaction.batch.Put(PopulationKey(), std::move(bytes_));
  transaction.population = population;
  VIC_RETURN_IF_ERROR(world_.Commit(std::move(transaction)));
  return response;
}

}  // namespace vicinity
