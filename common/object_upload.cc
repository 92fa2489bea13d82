#include "common/object_upload.h"

#include "common/channel.h"
#include "common/import_call.h"
#include "proto/convert.h"
#include "proto/status_macros.h"
#include "vicinity/v1/edit.grpc.pb.h"

namespace vicinity {
namespace {

// Returns only errors from `fill`. If a write fails, Finish() says why.
absl::Status WriteObjects(grpc::ClientWriter<v1::ImportObjectsRequest>& writer, const ObjectFiller& fill,
                          bool force) {
  v1::ImportObjectsRequest request;
  request.mutable_start()->set_protocol_version(kProtocolVersion);
  request.mutable_start()->set_force(force);
  do {
    if (!writer.Write(request)) return absl::OkStatus();
    VIC_RETURN_IF_ERROR(fill(*request.mutable_objects()));
  } while (!request.objects().objects().empty());
  request.mutable_commit();
  writer.WriteLast(request, {});
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::ImportObjectsResponse> UploadObjects(const std::string& address, const ObjectFiller& fill,
                                                        bool force) {
  const auto stub = v1::Edit::NewStub(OpenChannel(address));
  grpc::ClientContext context;
  v1::ImportObjectsResponse response;
  const auto writer = stub->ImportObjects(&context, &response);
  const absl::Status filled = WriteObjects(*writer, fill, force);
  VIC_RETURN_IF_ERROR(FinishImport(*writer, filled));
  return response;
}

}  // namespace vicinity
