#include "cli/maintain/calls.h"

#include "cli/daemon_calls.h"
#include "cli/output.h"
#include "common/channel.h"
#include "proto/status_macros.h"
#include "vicinity/v1/maintain.grpc.pb.h"

namespace vicinity::cli {
namespace {

using Stub = v1::Maintain::Stub;

template <typename Request, typename Response, typename Take>
absl::Status Read(const Globals& globals,
                  std::unique_ptr<grpc::ClientReader<Response>> (Stub::*open)(grpc::ClientContext*,
                                                                              const Request&),
                  const Request& request, const Take& take) {
  return WithAddress(globals, [&](const std::string& address) {
    grpc::ClientContext context;
    Stub stub(OpenChannel(address));
    const auto reader = (stub.*open)(&context, request);
    ProgressLine progress;
    absl::Status status;
    for (Response response; status.ok() && reader->Read(&response);) {
      if (response.has_progress())
        progress.ShowBar(response.progress().activity(), response.progress().share());
      status = take(response);
    }
    if (!status.ok()) context.TryCancel();
    absl::Status finished = FromGrpc(reader->Finish());
    if (!status.ok()) return status;
    if (!absl::IsUnavailable(finished) && !absl::IsCancelled(finished)) return finished;
    return absl::AbortedError("Lost the daemon before it had finished.");
  });
}

}  // namespace

absl::StatusOr<v1::CheckReport> CheckWorld(const Globals& globals, bool repair) {
  v1::CheckRequest request;
  request.set_repair(repair);
  v1::CheckReport report;
  VIC_RETURN_IF_ERROR(Read(globals, &Stub::Check, request, [&](const v1::CheckResponse& response) {
    if (response.has_report()) report = response.report();
    return absl::OkStatus();
  }));
  return report;
}

absl::Status ReceiveFiles(const Globals& globals, FileSet::Kind kind,
                          const std::function<absl::Status(const v1::FilePiece&)>& take) {
  return kind == FileSet::Kind::kPack ? Read(globals, &Stub::Pack, v1::PackRequest(), take)
                                      : Read(globals, &Stub::Backup, v1::BackupRequest(), take);
}

}  // namespace vicinity::cli
