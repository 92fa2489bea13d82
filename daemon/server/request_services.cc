#include "daemon/server/request_services.h"

#include "common/channel.h"
#include "common/world_folder.h"
#include "daemon/world/terrain_import.h"
#include "proto/status_macros.h"
#include "vicinity/v1/edit.grpc.pb.h"
#include "vicinity/v1/inspect.grpc.pb.h"

namespace vicinity {
namespace {

class EditService final : public v1::Edit::Service {
 public:
  EditService(World& world, RequestHooks hooks) : world_(world), hooks_(std::move(hooks)) {}

  grpc::Status ImportTerrain(grpc::ServerContext* context,
                             grpc::ServerReader<v1::ImportTerrainRequest>* reader,
                             v1::ImportTerrainResponse* response) override {
    const auto awake = hooks_.keep_awake();
    const absl::Status status = Import(*context, *reader, *response);
    os::TrimMemory();
    return ToGrpc(status);
  }

 private:
  absl::Status Import(grpc::ServerContext& context, grpc::ServerReader<v1::ImportTerrainRequest>& reader,
                      v1::ImportTerrainResponse& response) {
    v1::ImportTerrainRequest request;
    if (!reader.Read(&request) || !request.has_start())
      return absl::InvalidArgumentError("An import must begin with `start`.");
    VIC_ASSIGN_OR_RETURN(const auto import, TerrainImport::Start(world_, request.start()));
    while (reader.Read(&request)) {
      if (request.has_rows()) {
        VIC_RETURN_IF_ERROR(
            import->AddSamples(request.rows().x(), request.rows().z(), request.rows().samples()));
        continue;
      }
      if (!request.has_commit())
        return absl::InvalidArgumentError("Only `rows` and `commit` may follow `start`.");
      VIC_ASSIGN_OR_RETURN(response, import->Commit([&] { return context.IsCancelled(); }));
      hooks_.terrain_replaced();
      // The import stands either way, and the next one deletes what this leaves.
      world_.DeleteOtherGenerations().IgnoreError();
      return absl::OkStatus();
    }
    return absl::CancelledError("The import ended without a commit, so the terrain is unchanged.");
  }

  World& world_;
  const RequestHooks hooks_;
};

class InspectService final : public v1::Inspect::Service {
 public:
  InspectService(World& world, Metrics& metrics, RequestHooks hooks)
      : world_(world), metrics_(metrics), hooks_(std::move(hooks)) {}

  grpc::Status GetInfo(grpc::ServerContext*, const v1::GetInfoRequest*,
                       v1::GetInfoResponse* response) override {
    const auto awake = hooks_.keep_awake();
    response->set_format_version(kFormatVersion);
    if (const auto terrain = world_.terrain()) *response->mutable_terrain() = terrain->record().terrain();
    return grpc::Status::OK;
  }

  grpc::Status GetStatus(grpc::ServerContext*, const v1::GetStatusRequest*,
                         v1::GetStatusResponse* response) override {
    const auto awake = hooks_.keep_awake();
    *response = hooks_.status();
    return grpc::Status::OK;
  }

  grpc::Status GetMetrics(grpc::ServerContext*, const v1::GetMetricsRequest*,
                          v1::GetMetricsResponse* response) override {
    const auto awake = hooks_.keep_awake();
    response->set_text(metrics_.Render());
    return grpc::Status::OK;
  }

  grpc::Status Stop(grpc::ServerContext*, const v1::StopRequest*, v1::StopResponse* response) override {
    response->set_pid(os::ProcessId());
    hooks_.stop();
    return grpc::Status::OK;
  }

 private:
  World& world_;
  Metrics& metrics_;
  const RequestHooks hooks_;
};

}  // namespace

std::vector<std::unique_ptr<grpc::Service>> MakeRequestServices(World& world, Metrics& metrics,
                                                                const RequestHooks& hooks) {
  std::vector<std::unique_ptr<grpc::Service>> services;
  services.push_back(std::make_unique<EditService>(world, hooks));
  services.push_back(std::make_unique<InspectService>(world, metrics, hooks));
  return services;
}

}  // namespace vicinity
