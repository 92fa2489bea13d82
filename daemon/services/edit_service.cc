#include "daemon/services/edit_service.h"

#include "absl/strings/str_cat.h"
#include "common/channel.h"
#include "common/overlay_name.h"
#include "daemon/monitor/edit_monitor.h"
#include "daemon/services/call_support.h"
#include "daemon/services/upload_memory.h"
#include "daemon/transfer/area_import.h"
#include "daemon/transfer/area_reader.h"
#include "daemon/transfer/instance_reader.h"
#include "daemon/transfer/object_import.h"
#include "daemon/transfer/population_import.h"
#include "daemon/transfer/terrain_import.h"
#include "daemon/transfer/terrain_reader.h"
#include "daemon/world/editor.h"
#include "proto/convert_edit.h"
#include "proto/convert_object.h"
#include "proto/status_macros.h"
#include "proto/text.h"
#include "vicinity/v1/edit.grpc.pb.h"

namespace vicinity {
namespace {

using Clock = std::chrono::steady_clock;
using grpc::ServerContext;
using grpc::ServerReader;
using grpc::ServerWriter;

// An imported overlay is held in memory until it is whole.
constexpr size_t kMaxOverlayBytes = size_t{1} << 30;
constexpr size_t kPartOverheadBytes = 256;

// What an Operation has to say in the log.
struct Report {
  std::vector<LogField> subject;
  std::vector<LogField> results;  // Left out if it fails.
  bool dry_run = false;           // Neither logged nor counted.
};

absl::Status Import(World& world, ServerContext& context, ServerReader<v1::ImportTerrainRequest>& reader,
                    v1::ImportTerrainResponse& response) {
  v1::ImportTerrainRequest request;
  if (!reader.Read(&request) || !request.has_start())
    return absl::InvalidArgumentError("An import must begin with `start`.");
  VIC_ASSIGN_OR_RETURN(const auto import, TerrainImport::Start(world, request.start()));
  while (reader.Read(&request)) {
    if (request.has_rows()) {
      VIC_RETURN_IF_ERROR(
          import->AddSamples(request.rows().x(), request.rows().z(), request.rows().samples()));
      continue;
    }
    if (!request.has_commit())
      return absl::InvalidArgumentError("Only `rows` and `commit` may follow `start`.");
    VIC_ASSIGN_OR_RETURN(response, import->Commit([&] { return context.IsCancelled(); }));
    return absl::OkStatus();
  }
  return absl::CancelledError("The import ended without a commit, so the terrain is unchanged.");
}

absl::Status Import(World& world, ServerContext& context, ServerReader<v1::ImportObjectsRequest>& reader,
                    v1::ImportObjectsResponse& response) {
  v1::ImportObjectsRequest request;
  if (!reader.Read(&request) || !request.has_start())
    return absl::InvalidArgumentError("An import must begin with `start`.");
  VIC_ASSIGN_OR_RETURN(const auto import, ObjectImport::Start(world, request.start()));
  while (reader.Read(&request)) {
    if (request.has_objects()) {
      VIC_RETURN_IF_ERROR(import->Add(request.objects()));
      continue;
    }
    if (!request.has_commit())
      return absl::InvalidArgumentError("Only `objects` and `commit` may follow `start`.");
    VIC_ASSIGN_OR_RETURN(response, import->Commit([&] { return context.IsCancelled(); }));
    return absl::OkStatus();
  }
  return absl::CancelledError("The import ended without a commit, so no object has changed.");
}

// For areas and for the population.
template <typename Importer, typename Request, typename Response>
absl::Status ImportWithAssets(World& world, ServerContext& context, ServerReader<Request>& reader,
                              Response& response, bool& dry_run) {
  Request request;
  if (!reader.Read(&request) || !request.has_start())
    return absl::InvalidArgumentError("An import must begin with `start`.");
  dry_run = request.start().dry_run();
  VIC_ASSIGN_OR_RETURN(const auto import, Importer::Start(world, request.start()));
  while (reader.Read(&request)) {
    if (request.has_commit()) {
      VIC_ASSIGN_OR_RETURN(response, import->Commit([&] { return context.IsCancelled(); }));
      return absl::OkStatus();
    }
    VIC_RETURN_IF_ERROR(import->Add(std::exchange(request, {})));
  }
  return absl::CancelledError("The import ended without a commit, so nothing has changed.");
}

// Many small fields take far more than their bytes. An arena counts all but the content of strings.
template <typename Message>
uint64_t MemoryOf(const Message& message) {
  google::protobuf::Arena arena;
  *google::protobuf::Arena::CreateMessage<Message>(&arena) = message;
  return arena.SpaceUsed() + message.ByteSizeLong();
}

// Adds at least one request, which may be empty if it fails.
absl::Status ReadEdit(ServerReader<v1::ApplyRequest>& reader, UploadMemory::Share& memory,
                      std::vector<v1::ApplyRequest>& requests) {
  // The limit is on samples and masks. This leaves room for the fields around them.
  for (size_t bytes = 0; bytes <= kMaxEditBytes + kMaxEditBytes / 8;
       bytes += requests.back().ByteSizeLong()) {
    if (!reader.Read(&requests.emplace_back()))
      return absl::CancelledError("The edit ended before its last message, so nothing was changed.");
    // So an edit of one message never has to wait for room.
    if (!requests.back().more()) return absl::OkStatus();
    VIC_RETURN_IF_ERROR(memory.Add(MemoryOf(requests.back())));
  }
  return absl::InvalidArgumentError(
      absl::StrCat("An edit may have ", FormatBytes(kMaxEditBytes), " at most."));
}

class EditService final : public v1::Edit::Service {
 public:
  EditService(World& world, Metrics& metrics, uint64_t upload_bytes, RequestHooks hooks)
      : world_(world), monitor_(metrics.edits()), uploads_(upload_bytes), hooks_(std::move(hooks)) {}

  grpc::Status ImportTerrain(ServerContext* context, ServerReader<v1::ImportTerrainRequest>* reader,
                             v1::ImportTerrainResponse* response) override {
    return Serve(CallKind::kJob, Operation::kImportTerrain, [&](Report& report) {
      absl::Status status = Import(world_, *context, *reader, *response);
      // Games have the new terrain by now. A collection that fails is tried again, and logged, by the upkeep.
      if (status.ok()) world_.collector().Run().IgnoreError();
      os::TrimMemory();
      report.results = {{"regions", response->regions()}, {"changed", response->changed_regions()}};
      return status;
    });
  }

  grpc::Status ImportObjects(ServerContext* context, ServerReader<v1::ImportObjectsRequest>* reader,
                             v1::ImportObjectsResponse* response) override {
    return Serve(CallKind::kJob, Operation::kImportObjects, [&](Report& report) {
      absl::Status status = Import(world_, *context, *reader, *response);
      os::TrimMemory();
      report.results = {{"added", response->added()}, {"replaced", response->replaced()}};
      return status;
    });
  }

  grpc::Status ImportAreas(ServerContext* context, ServerReader<v1::ImportAreasRequest>* reader,
                           v1::ImportAreasResponse* response) override {
    return Serve(CallKind::kJob, Operation::kImportAreas, [&](Report& report) {
      absl::Status status =
          ImportWithAssets<AreaImport>(world_, *context, *reader, *response, report.dry_run);
      os::TrimMemory();
      const v1::ImportAreasResponse::Counts& areas = response->areas();
      report.results = {
          {"added", areas.added()}, {"replaced", areas.replaced()}, {"removed", areas.removed()}};
      return status;
    });
  }

  grpc::Status ImportPopulation(ServerContext* context, ServerReader<v1::ImportPopulationRequest>* reader,
                                v1::ImportPopulationResponse* response) override {
    return Serve(CallKind::kJob, Operation::kImportPopulation, [&](Report& report) {
      absl::Status status =
          ImportWithAssets<PopulationImport>(world_, *context, *reader, *response, report.dry_run);
      os::TrimMemory();
      return status;
    });
  }

  grpc::Status ReadInstances(ServerContext*, const v1::ReadInstancesRequest* request,
                             ServerWriter<v1::ReadInstancesResponse>* writer) override {
    return Serve(CallKind::kJob,
                 [&] { return vicinity::ReadInstances(world_, *request, SendingTo(*writer)); });
  }

  grpc::Status ListAreas(ServerContext*, const v1::ListAreasRequest* request,
                         ServerWriter<v1::ListAreasResponse>* writer) override {
    return Serve(CallKind::kEdit, [&] { return vicinity::ListAreas(world_, *request, SendingTo(*writer)); });
  }

  grpc::Status ReadArea(ServerContext*, const v1::ReadAreaRequest* request,
                        ServerWriter<v1::ReadAreaResponse>* writer) override {
    return Serve(CallKind::kJob, [&] { return vicinity::ReadArea(world_, *request, SendingTo(*writer)); });
  }

  grpc::Status ReadAsset(ServerContext*, const v1::ReadAssetRequest* request,
                         ServerWriter<v1::ReadAssetResponse>* writer) override {
    return Serve(CallKind::kJob,
                 [&] { return vicinity::ReadAsset(world_.store(), request->asset(), SendingTo(*writer)); });
  }

  grpc::Status MoveObjects(ServerContext*, const v1::MoveObjectsRequest* request,
                           v1::MoveObjectsResponse* response) override {
    return Serve(CallKind::kEdit, [&]() -> absl::Status {
      if (request->overlay().empty() || request->overlay() == kBaseOverlay)
        VIC_RETURN_IF_ERROR(world_.store().CheckBaseWritable());
      absl::StatusOr<v1::MoveObjectsResponse> moved = world_.objects().Move(*request);
      monitor_.NoteMoves(request->overlay(), CountMoves(request->moves()), moved.status());
      VIC_ASSIGN_OR_RETURN(*response, std::move(moved));
      return absl::OkStatus();
    });
  }

  grpc::Status ReadTerrain(ServerContext*, const v1::ReadTerrainRequest* request,
                           ServerWriter<v1::ReadTerrainResponse>* writer) override {
    return Serve(CallKind::kJob, [&] { return vicinity::ReadTerrain(world_, *request, SendingTo(*writer)); });
  }

  grpc::Status Apply(ServerContext*, ServerReader<v1::ApplyRequest>* reader, v1::ApplyResponse*) override {
    return Serve(CallKind::kEdit, [&]() -> absl::Status {
      UploadMemory::Share memory(uploads_);
      std::vector<v1::ApplyRequest> requests;
      absl::Status status = ReadEdit(*reader, memory, requests);
      const Clock::time_point start = Clock::now();
      if (status.ok()) status = editor_.Apply(requests);
      monitor_.NoteEdit(requests, status, Clock::now() - start);
      return status;
    });
  }

  grpc::Status ListOverlays(ServerContext*, const v1::ListOverlaysRequest* request,
                            v1::ListOverlaysResponse* response) override {
    return Serve(CallKind::kEdit, [&]() -> absl::Status {
      VIC_ASSIGN_OR_RETURN(*response, editor_.List(request->scratch()));
      return absl::OkStatus();
    });
  }

  grpc::Status OpenOverlay(ServerContext*, const v1::OpenOverlayRequest* request,
                           v1::OpenOverlayResponse*) override {
    return Serve(CallKind::kEdit, [&] { return editor_.Open(*request); });
  }

  grpc::Status CommitOverlay(ServerContext* context, const v1::CommitOverlayRequest* request,
                             v1::CommitOverlayResponse* response) override {
    return Serve(CallKind::kEdit, Operation::kCommitOverlay, [&](Report& report) -> absl::Status {
      report.subject = {{"overlay", request->name()}};
      VIC_ASSIGN_OR_RETURN(*response, editor_.Commit(*request, [&] { return context->IsCancelled(); }));
      report.results = {{"regions", response->changed_regions()},
                        {"objects", response->changed_objects()},
                        {"areas", response->changed_areas()},
                        {"instances", response->changed_instances()}};
      return absl::OkStatus();
    });
  }

  grpc::Status DiscardOverlay(ServerContext*, const v1::DiscardOverlayRequest* request,
                              v1::DiscardOverlayResponse*) override {
    return Serve(CallKind::kEdit, Operation::kDiscardOverlay, [&](Report& report) {
      report.subject = {{"overlay", request->name()}};
      return editor_.Discard(*request);
    });
  }

  grpc::Status CopyOverlay(ServerContext*, const v1::CopyOverlayRequest* request,
                           v1::CopyOverlayResponse*) override {
    return Serve(CallKind::kEdit, Operation::kCopyOverlay, [&](Report& report) {
      report.subject = {{"from", request->from()}, {"to", request->to()}};
      return editor_.Copy(*request);
    });
  }

  grpc::Status ExportOverlay(ServerContext*, const v1::ExportOverlayRequest* request,
                             ServerWriter<v1::OverlayPart>* writer) override {
    return Serve(CallKind::kEdit, [&] { return editor_.Export(request->name(), SendingTo(*writer)); });
  }

  grpc::Status ImportOverlay(ServerContext*, ServerReader<v1::ImportOverlayRequest>* reader,
                             v1::ImportOverlayResponse* response) override {
    return Serve(CallKind::kEdit, Operation::kImportOverlay, [&](Report& report) -> absl::Status {
      v1::ImportOverlayRequest first;
      if (!reader->Read(&first) || !first.has_start())
        return absl::InvalidArgumentError("An import must begin with `start`.");
      report.subject = {{"overlay", first.start().name()}};
      UploadMemory::Share memory(uploads_);
      OverlayContent content;
      size_t bytes = 0;
      for (v1::ImportOverlayRequest request; reader->Read(&request);) {
        bytes += request.ByteSizeLong() + kPartOverheadBytes;
        if (bytes > kMaxOverlayBytes) {
          return absl::InvalidArgumentError(
              absl::StrCat("An imported overlay may have ", FormatBytes(kMaxOverlayBytes), " at most."));
        }
        if (request.has_commit()) {
          VIC_ASSIGN_OR_RETURN(*response, editor_.Import(first.start(), content));
          return absl::OkStatus();
        }
        VIC_RETURN_IF_ERROR(memory.Add(MemoryOf(request)));
        VIC_RETURN_IF_ERROR(content.Add(request.part()));
      }
      return absl::CancelledError("The import ended without a commit, so the overlay is unchanged.");
    });
  }

  grpc::Status Release(ServerContext*, const v1::ReleaseRequest* request, v1::ReleaseResponse*) override {
    return Serve(CallKind::kEdit, [&] { return editor_.Release(*request); });
  }

 private:
  grpc::Status Serve(CallKind kind, absl::FunctionRef<absl::Status()> call) const {
    return ToGrpc(hooks_.serve(kind, call));
  }

  grpc::Status Serve(CallKind kind, Operation operation,
                     absl::FunctionRef<absl::Status(Report&)> call) const {
    return Serve(kind, [&] {
      const Clock::time_point start = Clock::now();
      Report report;
      absl::Status status = call(report);
      if (status.ok())
        report.subject.insert(report.subject.end(), report.results.begin(), report.results.end());
      if (!report.dry_run)
        monitor_.NoteOperation(operation, status, Clock::now() - start, std::move(report.subject));
      return status;
    });
  }

  World& world_;
  Editor editor_{world_};
  EditMonitor& monitor_;
  UploadMemory uploads_;
  const RequestHooks hooks_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeEditService(World& world, Metrics& metrics, uint64_t upload_bytes,
                                               const RequestHooks& hooks) {
  return std::make_unique<EditService>(world, metrics, upload_bytes, hooks);
}

}  // namespace vicinity
