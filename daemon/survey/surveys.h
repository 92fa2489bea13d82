// The calls of survey.proto, without gRPC. Any thread but the loop's.
#pragma once

#include "absl/status/statusor.h"
#include "daemon/survey/pace.h"
#include "vicinity/v1/survey.pb.h"

namespace vicinity {
class World;
}

namespace vicinity::survey {

absl::StatusOr<v1::Budget> SurveyBudget(World& world, const v1::GetBudgetRequest& request, Pace& pace);
absl::StatusOr<v1::WorldMap> SurveyMap(World& world, const v1::GetMapRequest& request, Pace& pace);

}  // namespace vicinity::survey
