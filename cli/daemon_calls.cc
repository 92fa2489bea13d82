#include "cli/daemon_calls.h"

#include <chrono>
#include <thread>

#include "absl/strings/str_cat.h"
#include "cli/with_daemon.h"
#include "common/channel.h"
#include "common/launcher.h"
#include "common/os.h"
#include "common/os_service.h"
#include "common/overlay_name.h"
#include "common/world_folder.h"
#include "proto/status_macros.h"
#include "vicinity/v1/edit.grpc.pb.h"
#include "vicinity/v1/inspect.grpc.pb.h"

namespace vicinity::cli {
namespace {

using Stub = v1::Inspect::Stub;
template <typename Request, typename Response>
using Method = grpc::Status (Stub::*)(grpc::ClientContext*, const Request&, Response*);

constexpr auto kPatience = std::chrono::seconds(60);

// Unavailable if no daemon is there, or it goes away.
template <typename Request, typename Response>
absl::StatusOr<Response> Call(const std::string& address, Method<Request, Response> method,
                              const Request& request = {}, bool patient = false) {
  grpc::ClientContext context;
  if (!patient) context.set_deadline(std::chrono::system_clock::now() + kPatience);
  // A status lists every client's areas.
  Stub stub(OpenChannel(address, /*any_size=*/true));
  Response response;
  absl::Status status = FromGrpc((stub.*method)(&context, request, &response));
  if (status.ok()) return response;
  // A server that shuts down cancels the calls that it has not answered.
  if (absl::IsUnavailable(status) || absl::IsCancelled(status)) {
    return absl::UnavailableError(absl::StrCat(
        "No daemon answers at ", address, ". Start vicinityd there, or use -w DIR to have one started."));
  }
  if (absl::IsDeadlineExceeded(status)) {
    return absl::DeadlineExceededError(absl::StrCat("The daemon at ", address, " did not answer within ",
                                                    kPatience.count(), " s. Is it suspended?"));
  }
  return status;
}

// False if the daemon goes on answering.
bool AwaitSilence(const std::string& address) {
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  while (Call(address, &Stub::GetInfo).ok()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return true;
}

template <typename Request, typename Response>
absl::StatusOr<Response> Inspect(const Globals& globals, Method<Request, Response> method,
                                 const Request& request = {}) {
  return WithDaemon(globals, /*create=*/false,
                    [&](const std::string& address) { return Call(address, method, request); });
}

// To most of the daemon's calls, a mistyped name is an overlay without edits.
absl::Status CheckOverlayExists(EditClient& daemon, const std::string& name) {
  if (name.empty() || name == kBaseOverlay) return absl::OkStatus();
  v1::OpenOverlayRequest open;
  open.set_name(name);
  return daemon.Open(open);
}

template <typename Open, typename Request, typename Response>
absl::Status ReadStream(const Globals& globals, Open open, const Request& request,
                        const std::function<absl::Status(const Response&)>& take, const char* what) {
  const auto read = [&](const std::string& address) -> absl::StatusOr<bool> {
    VIC_RETURN_IF_ERROR(CheckAnswers(address));
    grpc::ClientContext context;
    v1::Edit::Stub stub(OpenChannel(address));
    const auto reader = (stub.*open)(&context, request);
    absl::Status status;
    for (Response response; status.ok() && reader->Read(&response);) status = take(response);
    if (!status.ok()) context.TryCancel();
    status.Update(FromGrpc(reader->Finish()));
    if (absl::IsUnavailable(status))
      return absl::AbortedError(absl::StrCat("Lost the daemon while reading ", what, "."));
    VIC_RETURN_IF_ERROR(status);
    return true;
  };
  return WithDaemon(globals, /*create=*/false, read).status();
}

}  // namespace

absl::Status CheckAnswers(const std::string& address) {
  absl::Status status = Call(address, &Stub::GetStatus).status();
  // That is the answer of one whose loop is busy.
  return absl::IsAborted(status) ? absl::OkStatus() : status;
}

absl::Status WithAddress(const Globals& globals,
                         const std::function<absl::Status(const std::string&)>& calls) {
  const auto call = [&](const std::string& address) -> absl::StatusOr<bool> {
    VIC_RETURN_IF_ERROR(CheckAnswers(address));
    VIC_RETURN_IF_ERROR(calls(address));
    return true;
  };
  return WithDaemon(globals, /*create=*/false, call).status();
}

absl::StatusOr<v1::GetInfoResponse> GetInfo(const Globals& globals) {
  return Inspect(globals, &Stub::GetInfo);
}

absl::StatusOr<v1::GetInfoResponse> GetCountedInfo(const Globals& globals) {
  v1::GetInfoRequest request;
  request.set_count_instances(true);
  const auto count = [&](const std::string& address) {
    // The first call has a deadline, so a suspended daemon is still found out.
    absl::StatusOr<v1::GetInfoResponse> info = Call(address, &Stub::GetInfo);
    return info.ok() ? Call(address, &Stub::GetInfo, request, /*patient=*/true) : info;
  };
  return WithDaemon(globals, /*create=*/false, count);
}

absl::StatusOr<v1::GetStatusResponse> GetStatus(const Globals& globals) {
  return Inspect(globals, &Stub::GetStatus);
}

absl::StatusOr<v1::ListItemsResponse> ListItems(const Globals& globals, const v1::ListItemsRequest& request) {
  return Inspect(globals, &Stub::ListItems, request);
}

absl::StatusOr<v1::ExplainResponse> Explain(const Globals& globals, const v1::ExplainRequest& request) {
  return Inspect(globals, &Stub::Explain, request);
}

absl::StatusOr<std::string> GetMetrics(const Globals& globals) {
  VIC_ASSIGN_OR_RETURN(const v1::GetMetricsResponse metrics, Inspect(globals, &Stub::GetMetrics));
  return metrics.text();
}

absl::StatusOr<std::optional<uint32_t>> StopDaemon(const Globals& globals) {
  VIC_RETURN_IF_ERROR(globals.CheckTarget());
  std::optional<std::string> address = globals.address;
  if (!globals.world.empty()) {
    VIC_ASSIGN_OR_RETURN(address, AwaitDaemon(globals.world));
  }
  if (!address) return std::nullopt;
  // The id is asked for first, as the daemon may be gone before its answer to Stop is.
  absl::StatusOr<v1::GetStatusResponse> status = Call(*address, &Stub::GetStatus);
  if (absl::IsUnavailable(status.status())) return std::nullopt;
  // One that is too busy for that still takes a Stop, and says its id then.
  if (absl::IsAborted(status.status())) {
    VIC_ASSIGN_OR_RETURN(const v1::StopResponse stopping, Call(*address, &Stub::Stop));
    status.emplace().set_pid(stopping.pid());
  }
  VIC_RETURN_IF_ERROR(status.status());
  // One in a container has an id that means another process here.
  const bool visible = !globals.world.empty() || os::RunsProgram(status->pid(), "vicinityd");
  absl::Status asked = Call(*address, &Stub::Stop).status();
  if (!asked.ok() && !absl::IsUnavailable(asked)) return asked;
  if (visible ? os::WaitForExit(status->pid(), kPatience) : AwaitSilence(*address)) return status->pid();
  return absl::DeadlineExceededError(absl::StrCat("The daemon, process ", status->pid(), ", still runs ",
                                                  kPatience.count(), " s after it was asked to stop."));
}

absl::StatusOr<bool> HasWorld(const Globals& globals) {
  if (globals.world.empty()) return !globals.address.empty();
  VIC_ASSIGN_OR_RETURN(const FolderState state, InspectFolder(globals.world));
  return state == FolderState::kWorld;
}

absl::StatusOr<std::vector<v1::AreaInfo>> ListAreas(const Globals& globals,
                                                    const v1::ListAreasRequest& request) {
  const auto list = [&](const std::string& address) -> absl::StatusOr<std::vector<v1::AreaInfo>> {
    VIC_RETURN_IF_ERROR(CheckAnswers(address));
    EditClient daemon(address);
    VIC_RETURN_IF_ERROR(CheckOverlayExists(daemon, request.overlay()));
    return daemon.ListAreas(request);
  };
  return WithDaemon(globals, /*create=*/false, list);
}

absl::StatusOr<std::optional<v1::Area>> FindArea(const Globals& globals, const std::string& name) {
  VIC_ASSIGN_OR_RETURN(const bool exists, HasWorld(globals));
  if (!exists) return std::nullopt;
  v1::ListAreasRequest request;
  request.set_name(name);
  const absl::StatusOr<std::vector<v1::AreaInfo>> found = ListAreas(globals, request);
  if (!absl::IsNotFound(found.status())) VIC_RETURN_IF_ERROR(found.status());
  return found.ok() && !found->empty() ? std::optional(found->front().area()) : std::nullopt;
}

absl::Status WithAreaClient(const Globals& globals, const std::function<absl::Status(AreaClient&)>& calls) {
  const auto once = [&](const std::string& address) -> absl::StatusOr<bool> {
    AreaClient daemon(address);
    VIC_RETURN_IF_ERROR(calls(daemon));
    return true;
  };
  return WithDaemon(globals, /*create=*/false, once).status();
}

absl::Status WithEditClient(const Globals& globals,
                            const std::function<absl::Status(EditClient&, const v1::Attempt&)>& call) {
  v1::Attempt attempt;
  attempt.set_writer(NewWriterId());
  attempt.set_number(1);
  const auto once = [&](const std::string& address) -> absl::StatusOr<bool> {
    EditClient daemon(address);
    VIC_RETURN_IF_ERROR(call(daemon, attempt));
    return true;
  };
  return WithDaemon(globals, /*create=*/false, once).status();
}

absl::Status ReadTerrain(const Globals& globals, const v1::ReadTerrainRequest& request,
                         const std::function<absl::Status(const v1::ReadTerrainResponse&)>& take) {
  return ReadStream(globals, &v1::Edit::Stub::ReadTerrain, request, take, "the terrain");
}

absl::Status ReadInstances(const Globals& globals, const v1::ReadInstancesRequest& request,
                           const std::function<absl::Status(const v1::ReadInstancesResponse&)>& take) {
  VIC_RETURN_IF_ERROR(WithEditClient(globals, [&](EditClient& daemon, const v1::Attempt&) {
    return CheckOverlayExists(daemon, request.overlay());
  }));
  return ReadStream(globals, &v1::Edit::Stub::ReadInstances, request, take, "the instances");
}

}  // namespace vicinity::cli
