#include "common/edit_client.h"

#include <mutex>

#include "absl/strings/str_cat.h"
#include "common/channel.h"
#include "common/overlay_file.h"
#include "proto/status_macros.h"
#include "vicinity/v1/edit.grpc.pb.h"

namespace vicinity {

struct EditClient::State {
  using Stub = v1::Edit::Stub;

  template <typename Function>
  absl::Status Call(const Function& call) {
    grpc::ClientContext own;
    if (const std::lock_guard lock(mutex); cancelled) {
      own.TryCancel();
    } else {
      context = &own;
    }
    absl::Status status = FromGrpc(call(own));
    const std::lock_guard lock(mutex);
    context = nullptr;
    // A server that shuts down cancels the calls that it has not answered.
    if (!absl::IsUnavailable(status) && !absl::IsCancelled(status)) return status;
    return absl::UnavailableError(absl::StrCat("No daemon answers at ", address, "."));
  }

  template <typename Request, typename Response>
  absl::StatusOr<Response> Unary(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                              Response*),
                                 const Request& request) {
    Response response;
    VIC_RETURN_IF_ERROR(
        Call([&](grpc::ClientContext& own) { return (stub.*method)(&own, request, &response); }));
    return response;
  }

  const std::string address;
  Stub stub;
  std::mutex mutex;
  grpc::ClientContext* context = nullptr;
  bool cancelled = false;
};

EditClient::EditClient(const std::string& address, const std::string& token)
    : state_(new State{address, State::Stub(OpenChannel(address, /*any_size=*/false, token))}) {}

EditClient::~EditClient() = default;

absl::Status EditClient::Apply(std::span<const v1::ApplyRequest> requests) {
  return state_->Call([&](grpc::ClientContext& context) {
    v1::ApplyResponse response;
    const auto writer = state_->stub.Apply(&context, &response);
    for (const v1::ApplyRequest& request : requests) {
      if (!writer->Write(request,
                         request.more() ? grpc::WriteOptions() : grpc::WriteOptions().set_last_message()))
        break;
    }
    return writer->Finish();
  });
}

absl::StatusOr<v1::MoveObjectsResponse> EditClient::Move(const v1::MoveObjectsRequest& request) {
  return state_->Unary(&State::Stub::MoveObjects, request);
}

absl::StatusOr<v1::ListOverlaysResponse> EditClient::List(const v1::ListOverlaysRequest& request) {
  return state_->Unary(&State::Stub::ListOverlays, request);
}

absl::StatusOr<std::vector<v1::AreaInfo>> EditClient::ListAreas(const v1::ListAreasRequest& request) {
  std::vector<v1::AreaInfo> areas;
  VIC_RETURN_IF_ERROR(state_->Call([&](grpc::ClientContext& context) {
    const auto reader = state_->stub.ListAreas(&context, request);
    for (v1::ListAreasResponse response; reader->Read(&response);) {
      for (v1::AreaInfo& area : *response.mutable_areas()) areas.push_back(std::move(area));
    }
    return reader->Finish();
  }));
  return areas;
}

absl::Status EditClient::Open(const v1::OpenOverlayRequest& request) {
  return state_->Unary(&State::Stub::OpenOverlay, request).status();
}

absl::StatusOr<v1::CommitOverlayResponse> EditClient::Commit(const v1::CommitOverlayRequest& request) {
  return state_->Unary(&State::Stub::CommitOverlay, request);
}

absl::Status EditClient::Discard(const v1::DiscardOverlayRequest& request) {
  return state_->Unary(&State::Stub::DiscardOverlay, request).status();
}

absl::Status EditClient::Copy(const v1::CopyOverlayRequest& request) {
  return state_->Unary(&State::Stub::CopyOverlay, request).status();
}

absl::Status EditClient::Export(const std::string& name, const std::filesystem::path& file) {
  std::vector<std::string> parts;
  VIC_RETURN_IF_ERROR(state_->Call([&](grpc::ClientContext& context) {
    v1::ExportOverlayRequest request;
    request.set_name(name);
    const auto reader = state_->stub.ExportOverlay(&context, request);
    for (v1::OverlayPart part; reader->Read(&part);) parts.push_back(part.SerializeAsString());
    return reader->Finish();
  }));
  return WriteOverlayFile(file, parts);
}

absl::StatusOr<v1::ImportOverlayResponse> EditClient::Import(const v1::ImportOverlayStart& start,
                                                             const std::filesystem::path& file) {
  VIC_ASSIGN_OR_RETURN(std::vector<std::string> parts, ReadOverlayFile(file));
  std::vector<v1::ImportOverlayRequest> requests(1);
  *requests[0].mutable_start() = start;
  for (std::string& part : parts) {
    if (!requests.emplace_back().mutable_part()->ParseFromString(std::exchange(part, {})))
      return absl::DataLossError(absl::StrCat(file.string(), " is damaged."));
  }
  requests.emplace_back().mutable_commit();
  v1::ImportOverlayResponse response;
  VIC_RETURN_IF_ERROR(state_->Call([&](grpc::ClientContext& context) {
    const auto writer = state_->stub.ImportOverlay(&context, &response);
    for (const v1::ImportOverlayRequest& request : requests) {
      if (!writer->Write(request)) break;
    }
    return writer->Finish();
  }));
  return response;
}

absl::Status EditClient::Release(const v1::ReleaseRequest& request) {
  return state_->Unary(&State::Stub::Release, request).status();
}

void EditClient::Cancel() {
  const std::lock_guard lock(state_->mutex);
  state_->cancelled = true;
  if (state_->context != nullptr) state_->context->TryCancel();
}

}  // namespace vicinity
