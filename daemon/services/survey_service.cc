#include "daemon/services/survey_service.h"

#include "common/channel.h"
#include "daemon/server/world_source.h"
#include "daemon/survey/background.h"
#include "daemon/survey/surveys.h"
#include "proto/status_macros.h"
#include "vicinity/v1/survey.grpc.pb.h"

namespace vicinity {
namespace {

constexpr size_t kPieceBytes = 1 << 20;

class SurveyService final : public v1::Survey::Service {
 public:
  SurveyService(World& world, RequestHooks hooks) : world_(world), hooks_(std::move(hooks)) {}

  grpc::Status GetMap(grpc::ServerContext* context, const v1::GetMapRequest* request,
                      grpc::ServerWriter<v1::GetMapResponse>* writer) override {
    return InBackground([&]() -> absl::Status {
      survey::Pace pace([&](const char* /*activity*/, double /*share*/) { return !context->IsCancelled(); });
      VIC_ASSIGN_OR_RETURN(const v1::WorldMap map, survey::SurveyMap(world_, *request, pace));
      const std::string bytes = map.SerializeAsString();
      v1::GetMapResponse response;
      for (size_t at = 0; at < bytes.size(); at += kPieceBytes) {
        response.set_piece(bytes.substr(at, kPieceBytes));
        if (!writer->Write(response)) return absl::CancelledError("The survey was cancelled.");
      }
      return absl::OkStatus();
    });
  }

  grpc::Status GetBudget(grpc::ServerContext* context, const v1::GetBudgetRequest* request,
                         grpc::ServerWriter<v1::GetBudgetResponse>* writer) override {
    return InBackground([&]() -> absl::Status {
      v1::GetBudgetResponse response;
      survey::Pace pace([&](const char* activity, double share) {
        response.mutable_progress()->set_activity(activity);
        response.mutable_progress()->set_share(share);
        return !context->IsCancelled() && writer->Write(response);
      });
      VIC_ASSIGN_OR_RETURN(v1::Budget budget, survey::SurveyBudget(world_, *request, pace));
      *response.mutable_budget() = std::move(budget);
      writer->Write(response);
      return absl::OkStatus();
    });
  }

 private:
  grpc::Status InBackground(const std::function<absl::Status()>& work) const {
    return ToGrpc(hooks_.serve(CallKind::kJob, [&] { return survey::InBackground("survey", work); }));
  }

  World& world_;
  const RequestHooks hooks_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeSurveyService(const Services& services, const RequestHooks& hooks) {
  return std::make_unique<SurveyService>(services.world, hooks);
}

}  // namespace vicinity
