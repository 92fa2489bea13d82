#include "daemon/services/inspect_service.h"

#include "common/channel.h"
#include "common/overlay_name.h"
#include "common/world_folder.h"
#include "daemon/inspect/explain.h"
#include "daemon/inspect/item_list.h"
#include "daemon/transfer/instance_reader.h"
#include "proto/status_macros.h"
#include "vicinity/v1/inspect.grpc.pb.h"

namespace vicinity {
namespace {

class InspectService final : public v1::Inspect::Service {
 public:
  InspectService(World& world, Metrics& metrics, RequestHooks hooks)
      : world_(world), metrics_(metrics), hooks_(std::move(hooks)) {}

  grpc::Status GetInfo(grpc::ServerContext* context, const v1::GetInfoRequest* request,
                       v1::GetInfoResponse* response) override {
    return Serve([&]() -> absl::Status {
      response->set_format_version(kFormatVersion);
      if (const auto terrain = world_.terrain()) *response->mutable_terrain() = terrain->record().terrain();
      VIC_ASSIGN_OR_RETURN(
          *response->mutable_population(),
          SummarisePopulation(world_, request->count_instances(), [&] { return context->IsCancelled(); }));
      VIC_ASSIGN_OR_RETURN(const store::ObjectSummary objects,
                           world_.objects().Table(kBaseOverlay).Summary());
      response->set_objects(objects.count());
      return absl::OkStatus();
    });
  }

  grpc::Status GetStatus(grpc::ServerContext*, const v1::GetStatusRequest*,
                         v1::GetStatusResponse* response) override {
    return Serve([&] {
      *response = hooks_.status();
      response->set_other_calls(std::max(response->other_calls(), 1U) - 1);
      return absl::OkStatus();
    });
  }

  grpc::Status GetMetrics(grpc::ServerContext*, const v1::GetMetricsRequest*,
                          v1::GetMetricsResponse* response) override {
    return Serve([&] {
      response->set_text(metrics_.Render());
      return absl::OkStatus();
    });
  }

  grpc::Status ListItems(grpc::ServerContext*, const v1::ListItemsRequest* request,
                         v1::ListItemsResponse* response) override {
    return Serve([&] {
      hooks_.on_loop(
          [&](const StreamService& streams) { *response = vicinity::ListItems(streams, *request); });
      return absl::OkStatus();
    });
  }

  grpc::Status Explain(grpc::ServerContext*, const v1::ExplainRequest* request,
                       v1::ExplainResponse* response) override {
    return Serve([&]() -> absl::Status {
      VIC_ASSIGN_OR_RETURN(*response, vicinity::Explain(world_, hooks_, *request));
      return absl::OkStatus();
    });
  }

  grpc::Status Stop(grpc::ServerContext*, const v1::StopRequest*, v1::StopResponse* response) override {
    response->set_pid(os::ProcessId());
    hooks_.stop();
    return grpc::Status::OK;
  }

 private:
  grpc::Status Serve(absl::FunctionRef<absl::Status()> call) const {
    return ToGrpc(hooks_.serve(CallKind::kQuestion, call));
  }

  World& world_;
  Metrics& metrics_;
  const RequestHooks hooks_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeInspectService(World& world, Metrics& metrics, const RequestHooks& hooks) {
  return std::make_unique<InspectService>(world, metrics, hooks);
}

}  // namespace vicinity
