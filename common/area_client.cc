#include "common/area_client.h"

#include "common/channel.h"
#include "common/import_call.h"
#include "proto/convert.h"
#include "proto/convert_asset.h"
#include "proto/status_macros.h"
#include "vicinity/v1/edit.grpc.pb.h"

namespace vicinity {

struct AreaClient::State {
  std::unique_ptr<v1::Edit::Stub> stub;
};

AreaClient::AreaClient(const std::string& address)
    : state_(std::make_unique<State>(State{v1::Edit::NewStub(OpenChannel(address))})) {}

AreaClient::~AreaClient() = default;

absl::StatusOr<v1::ImportAreasResponse> AreaClient::Import(const v1::ImportAreasStart& start,
                                                           const AreaFiller& fill) {
  grpc::ClientContext context;
  v1::ImportAreasResponse response;
  const auto writer = state_->stub->ImportAreas(&context, &response);
  bool refused = false;  // Then Finish() says why.
  const AreaWriter write = [&](const v1::ImportAreasRequest& request) {
    refused = refused || !writer->Write(request);
    return refused ? absl::AbortedError("The daemon ended the import.") : absl::OkStatus();
  };
  v1::ImportAreasRequest request;
  *request.mutable_start() = start;
  request.mutable_start()->set_protocol_version(kProtocolVersion);
  absl::Status filled = write(request);
  if (filled.ok()) filled = fill(write);
  request.mutable_commit();
  if (filled.ok()) writer->WriteLast(request, {});
  VIC_RETURN_IF_ERROR(FinishImport(*writer, refused ? absl::OkStatus() : filled));
  VIC_RETURN_IF_ERROR(filled);
  return response;
}

absl::StatusOr<std::vector<v1::Object>> AreaClient::ReadArea(const std::string& overlay,
                                                             const std::string& name) {
  v1::ReadAreaRequest request;
  request.set_overlay(overlay);
  request.set_name(name);
  grpc::ClientContext context;
  const auto reader = state_->stub->ReadArea(&context, request);
  std::vector<v1::Object> objects;
  for (v1::ReadAreaResponse response; reader->Read(&response);) {
    for (v1::Object& object : *response.mutable_objects()) objects.push_back(std::move(object));
  }
  VIC_RETURN_IF_ERROR(FromGrpc(reader->Finish()));
  return objects;
}

absl::StatusOr<WholeAsset> AreaClient::ReadAsset(const ItemKey& key) {
  grpc::ClientContext context;
  v1::ReadAssetRequest request;
  *request.mutable_asset() = ToProto(key);
  const auto reader = state_->stub->ReadAsset(&context, request);
  WholeAsset whole;
  for (v1::ReadAssetResponse response; reader->Read(&response);) {
    if (response.has_asset()) whole.asset = response.asset();
    whole.data += response.data();
  }
  VIC_RETURN_IF_ERROR(FromGrpc(reader->Finish()));
  VIC_RETURN_IF_ERROR(ValidateAsset(whole.asset));
  if (whole.data.size() != whole.asset.size()) return absl::DataLossError("An asset's data is cut short.");
  return whole;
}

}  // namespace vicinity
