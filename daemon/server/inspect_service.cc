#include "daemon/server/inspect_service.h"

#include "common/channel.h"
#include "common/overlay_name.h"
#include "common/world_folder.h"
#include "daemon/inspect/explain.h"
#include "daemon/inspect/item_list.h"
#include "daemon/instances/instance_reader.h"
#include "vicinity/v1/inspect.grpc.pb.h"

namespace vicinity {
namespace {

class InspectService final : public v1::Inspect::Service {
 public:
  InspectService(World& world, Metrics& metrics, RequestHooks hooks)
      : world_(world), metrics_(metrics), hooks_(std::move(hooks)) {}

  grpc::Status GetInfo(grpc::ServerContext* context, const v1::GetInfoRequest* request,
                       v1::GetInfoResponse* response) override {
    const auto awake = hooks_.keep_awake();
    response->set_format_version(kFormatVersion);
    if (const auto terrain = world_.terrain()) *response->mutable_terrain() = terrain->record().terrain();
    absl::StatusOr<v1::PopulationSummary> population =
        SummarisePopulation(world_, request->count_instances(), [&] { return context->IsCancelled(); });
    if (!population.ok()) return ToGrpc(population.status());
    *response->mutable_population() = *std::move(population);
    const absl::StatusOr<store::ObjectSummary> objects = world_.objects().Table(kBaseOverlay).Summary();
    if (objects.ok()) response->set_objects(objects->count());
    return ToGrpc(objects.status());
  }

  grpc::Status GetStatus(grpc::ServerContext*, const v1::GetStatusRequest*,
                         v1::GetStatusResponse* response) override {
    const auto awake = hooks_.keep_awake();
    *response = hooks_.status();
    response->set_other_calls(std::max(response->other_calls(), 1U) - 1);
    return grpc::Status::OK;
  }

  grpc::Status GetMetrics(grpc::ServerContext*, const v1::GetMetricsRequest*,
                          v1::GetMetricsResponse* response) override {
    const auto awake = hooks_.keep_awake();
    response->set_text(metrics_.Render());
    return grpc::Status::OK;
  }

  grpc::Status ListItems(grpc::ServerContext*, const v1::ListItemsRequest* request,
                         v1::ListItemsResponse* response) override {
    const auto awake = hooks_.keep_awake();
    hooks_.on_loop([&](const StreamService& streams) { *response = vicinity::ListItems(streams, *request); });
    return grpc::Status::OK;
  }

  grpc::Status Explain(grpc::ServerContext*, const v1::ExplainRequest* request,
                       v1::ExplainResponse* response) override {
    const auto awake = hooks_.keep_awake();
    absl::StatusOr<v1::ExplainResponse> answer = vicinity::Explain(world_, hooks_, *request);
    if (!answer.ok()) return ToGrpc(answer.status());
    *response = *std::move(answer);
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

std::unique_ptr<grpc::Service> MakeInspectService(World& world, Metrics& metrics, const RequestHooks& hooks) {
  return std::make_unique<InspectService>(world, metrics, hooks);
}

}  // namespace vicinity
