#include "daemon/survey/survey_service.h"

#include "vicinity/v1/survey.grpc.pb.h"

namespace vicinity {

std::unique_ptr<grpc::Service> MakeSurveyService(const Services&, const RequestHooks&) {
  return std::make_unique<v1::Survey::Service>();
}

}  // namespace vicinity
