#include "cli/survey/survey_calls.h"

#include <optional>

#include "cli/daemon_calls.h"
#include "cli/output.h"
#include "common/channel.h"
#include "proto/item_key.h"
#include "proto/status_macros.h"
#include "vicinity/v1/survey.grpc.pb.h"

namespace vicinity::cli {
namespace {

template <typename Response, typename Open, typename Request, typename Take>
absl::Status ReadAll(const Globals& globals, Open open, const Request& request, const Take& take) {
  return WithAddress(globals, [&](const std::string& address) {
    grpc::ClientContext context;
    v1::Survey::Stub stub(OpenChannel(address, /*any_size=*/true));
    const auto reader = (stub.*open)(&context, request);
    for (Response response; reader->Read(&response);) take(response);
    absl::Status status = FromGrpc(reader->Finish());
    // Someone has ended it, so it is not started again.
    if (absl::IsUnavailable(status) || absl::IsCancelled(status))
      return absl::AbortedError("Lost the daemon during the survey.");
    if (absl::IsUnimplemented(status))
      return absl::FailedPreconditionError("The daemon is too old for this. End it with `vicinity stop`.");
    return status;
  });
}

}  // namespace

absl::StatusOr<v1::WorldMap> GetMap(const Globals& globals, const v1::GetMapRequest& request) {
  std::string bytes;
  const auto take = [&](const v1::GetMapResponse& response) { bytes += response.piece(); };
  VIC_RETURN_IF_ERROR(ReadAll<v1::GetMapResponse>(globals, &v1::Survey::Stub::GetMap, request, take));
  v1::WorldMap map;
  if (!map.ParseFromString(bytes) || map.heights().empty() ||
      static_cast<uint64_t>(map.heights_size()) != uint64_t{map.width()} * map.height())
    return absl::DataLossError("The daemon sent a map that cannot be read.");
  return map;
}

absl::StatusOr<v1::Budget> GetBudget(const Globals& globals, const v1::GetBudgetRequest& request) {
  ProgressLine progress(ProgressLine::WhenPiped::kLinePerSecond);
  std::optional<v1::Budget> budget;
  const auto take = [&](const v1::GetBudgetResponse& response) {
    if (response.has_progress())
      progress.ShowBar(response.progress().activity(), response.progress().share());
    if (response.has_budget()) budget = response.budget();
  };
  VIC_RETURN_IF_ERROR(ReadAll<v1::GetBudgetResponse>(globals, &v1::Survey::Stub::GetBudget, request, take));
  if (!budget || budget->kinds_size() < std::ssize(kItemKinds))
    return absl::DataLossError("The daemon ended the survey without a result.");
  return *std::move(budget);
}

}  // namespace vicinity::cli
