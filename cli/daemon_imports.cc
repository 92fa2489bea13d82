#include "cli/daemon_imports.h"

#include "absl/strings/str_cat.h"
#include "cli/output.h"
#include "cli/with_daemon.h"
#include "common/channel.h"
#include "proto/convert.h"
#include "vicinity/v1/edit.grpc.pb.h"

namespace vicinity::cli {
namespace {

// All but the commit. Aborted if the daemon has ended the call; Finish() then says why.
absl::Status WritePopulation(grpc::ClientWriter<v1::ImportPopulationRequest>& writer,
                             const v1::Population& population, const AreaFiller& assets, bool dry_run) {
  constexpr size_t kMessageBytes = 1 << 20;
  v1::ImportPopulationRequest request;
  const auto write = [&] {
    return writer.Write(request) ? absl::OkStatus() : absl::AbortedError("The daemon ended the import.");
  };
  request.mutable_start()->set_protocol_version(kProtocolVersion);
  request.mutable_start()->set_dry_run(dry_run);
  VIC_RETURN_IF_ERROR(write());
  VIC_RETURN_IF_ERROR(assets([&](const v1::ImportAreasRequest& piece) {
    if (piece.has_asset()) {
      *request.mutable_asset() = piece.asset();
    } else {
      request.set_part(piece.part());
    }
    return write();
  }));
  const std::string bytes = population.SerializeAsString();
  for (size_t at = 0; at < bytes.size(); at += kMessageBytes) {
    request.set_population(bytes.substr(at, kMessageBytes));
    VIC_RETURN_IF_ERROR(write());
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::ImportTerrainResponse> ReplaceTerrain(const Globals& globals, const Grid& grid,
                                                         const std::vector<LayerSpec>& layers,
                                                         const RegionFiller& fill,
                                                         const UploadOptions& options) {
  const auto regions = static_cast<double>(grid.Regions(0, 0).size() * grid.Regions(1, 0).size());
  const auto upload = [&](const std::string& address) -> absl::StatusOr<v1::ImportTerrainResponse> {
    VIC_RETURN_IF_ERROR(CheckAnswers(address));
    ProgressLine progress;
    double filled = 0;
    const auto fill_and_count = [&](int32_t x, int32_t z, std::span<const std::span<std::byte>> buffers) {
      progress.ShowBar("Storing", ++filled / regions);
      absl::StatusOr<bool> present = fill(x, z, buffers);
      if (present.ok() && filled == regions && globals.before_commit) {
        if (absl::Status status = globals.before_commit(); !status.ok()) present = std::move(status);
      }
      return present;
    };
    auto stored = UploadTerrain(address, grid, layers, fill_and_count, options);
    // A daemon that goes in mid-import was not idle: someone ended it, so it is not started again.
    if (filled > 1 && absl::IsUnavailable(stored.status()))
      return absl::AbortedError(stored.status().message());
    return stored;
  };
  return WithDaemon(globals, /*create=*/true, upload);
}

absl::StatusOr<v1::ImportObjectsResponse> AddObjects(const Globals& globals, const ObjectFiller& fill,
                                                     bool force) {
  bool begun = false;
  const auto guarded_fill = [&](v1::ImportedObjects& batch) {
    begun = true;
    VIC_RETURN_IF_ERROR(fill(batch));
    return batch.objects().empty() && globals.before_commit ? globals.before_commit() : absl::OkStatus();
  };
  const auto upload = [&](const std::string& address) -> absl::StatusOr<v1::ImportObjectsResponse> {
    VIC_RETURN_IF_ERROR(CheckAnswers(address));
    auto stored = UploadObjects(address, guarded_fill, force);
    if (begun && absl::IsUnavailable(stored.status())) return absl::AbortedError(stored.status().message());
    return stored;
  };
  return WithDaemon(globals, /*create=*/true, upload);
}

absl::StatusOr<v1::ImportAreasResponse> ChangeAreas(const Globals& globals, const v1::ImportAreasStart& start,
                                                    const AreaFiller& fill) {
  const auto guarded_fill = [&](const AreaWriter& write) {
    if (fill) VIC_RETURN_IF_ERROR(fill(write));
    return globals.before_commit ? globals.before_commit() : absl::OkStatus();
  };
  const auto upload = [&](const std::string& address) -> absl::StatusOr<v1::ImportAreasResponse> {
    VIC_RETURN_IF_ERROR(CheckAnswers(address));
    auto stored = AreaClient(address).Import(start, guarded_fill);
    if (absl::IsUnavailable(stored.status())) return absl::AbortedError(stored.status().message());
    return stored;
  };
  return WithDaemon(globals, /*create=*/fill != nullptr, upload);
}

absl::StatusOr<v1::ImportPopulationResponse> ReplacePopulation(const Globals& globals,
                                                               const v1::Population& population,
                                                               const AreaFiller& assets, bool dry_run) {
  const auto upload = [&](const std::string& address) -> absl::StatusOr<v1::ImportPopulationResponse> {
    VIC_RETURN_IF_ERROR(CheckAnswers(address));
    grpc::ClientContext context;
    v1::Edit::Stub stub(OpenChannel(address));
    v1::ImportPopulationResponse response;
    const auto writer = stub.ImportPopulation(&context, &response);
    const absl::Status written = WritePopulation(*writer, population, assets, dry_run);
    const absl::Status guard =
        written.ok() && globals.before_commit ? globals.before_commit() : absl::OkStatus();
    if (written.ok() && guard.ok()) {
      v1::ImportPopulationRequest commit;
      commit.mutable_commit();
      writer->WriteLast(commit, {});
    } else {
      writer->WritesDone();
    }
    const absl::Status finished = FromGrpc(writer->Finish());
    VIC_RETURN_IF_ERROR(guard);
    if (absl::IsUnavailable(finished))
      return absl::AbortedError(absl::StrCat("Lost the daemon during the import: ", finished.message()));
    VIC_RETURN_IF_ERROR(finished);
    VIC_RETURN_IF_ERROR(written);
    return response;
  };
  return WithDaemon(globals, /*create=*/!dry_run, upload);
}

}  // namespace vicinity::cli
