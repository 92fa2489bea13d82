#include "daemon/services/trace_service.h"

#include "absl/strings/str_cat.h"
#include "common/channel.h"
#include "daemon/server/recorder.h"
#include "daemon/server/stream_service.h"
#include "vicinity/v1/trace.grpc.pb.h"

namespace vicinity {
namespace {

class TraceService final : public v1::Trace::Service {
 public:
  explicit TraceService(RequestHooks hooks) : hooks_(std::move(hooks)) {}

  grpc::Status Record(grpc::ServerContext* context, const v1::RecordRequest* request,
                      grpc::ServerWriter<v1::RecordResponse>* writer) override {
    return ToGrpc(hooks_.serve(CallKind::kJob, [&] { return Follow(*context, request->client(), *writer); }));
  }

 private:
  absl::Status Follow(const grpc::ServerContext& context, uint64_t client,
                      grpc::ServerWriter<v1::RecordResponse>& writer) const {
    std::shared_ptr<Tap> tap;
    hooks_.on_loop([&](const StreamService& streams) {
      streams.ForEachSession([&](uint64_t id, const Session& session) {
        if (id == client) tap = session.recorder().Attach();
      });
    });
    if (tap == nullptr) return absl::NotFoundError(absl::StrCat("There is no client ", client, "."));
    while (!context.IsCancelled()) {
      const auto records = tap->Take(std::chrono::milliseconds(100));
      if (!records.ok()) return absl::IsOutOfRange(records.status()) ? absl::OkStatus() : records.status();
      for (const v1::RecordResponse& record : *records) writer.Write(record);
    }
    return absl::CancelledError();
  }

  const RequestHooks hooks_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeTraceService(const RequestHooks& hooks) {
  return std::make_unique<TraceService>(hooks);
}

}  // namespace vicinity
