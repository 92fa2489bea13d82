#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "daemon/transfer/asset_intake.h"
#include "vicinity/v1/edit.pb.h"

namespace vicinity {

// Edit.ImportPopulation, without the transport. Nothing changes before Commit() succeeds. One thread.
class PopulationImport {
 public:
  static absl::StatusOr<std::unique_ptr<PopulationImport>> Start(World& world,
                                                                 const v1::ImportPopulationStart& start);

  // For all but the start and the commit.
  absl::Status Add(v1::ImportPopulationRequest request);
  // It counts the instances first, while edits and streaming go on.
  absl::StatusOr<v1::ImportPopulationResponse> Commit(const std::function<bool()>& cancelled);

 private:
  PopulationImport(World& world, std::unique_lock<std::timed_mutex> lock, bool dry_run)
      : world_(world), lock_(std::move(lock)), dry_run_(dry_run) {}

  World& world_;
  const std::unique_lock<std::timed_mutex> lock_;
  const bool dry_run_;
  AssetIntake assets_{world_, dry_run_};
  std::string bytes_;
};

}  // namespace vicinity
