#include "daemon/services/maintain_service.h"

#include "absl/strings/str_cat.h"
#include "common/channel.h"
#include "daemon/maintain/check.h"
#include "daemon/maintain/packer.h"
#include "daemon/services/call_support.h"
#include "daemon/survey/background.h"
#include "proto/status_macros.h"
#include "proto/text.h"
#include "vicinity/v1/maintain.grpc.pb.h"

namespace vicinity {
namespace {

constexpr size_t kPieceBytes = 1 << 20;

template <typename Message>
survey::Pace::Report Reporter(grpc::ServerWriter<Message>& writer) {
  return [&writer](const char* activity, double share) {
    Message message;
    message.mutable_progress()->set_activity(activity);
    message.mutable_progress()->set_share(share);
    return writer.Write(message);
  };
}

absl::Status SendBytes(grpc::ServerWriter<v1::FilePiece>& writer, std::string_view name,
                       std::string_view bytes) {
  do {
    v1::FilePiece piece;
    piece.set_name(std::string(std::exchange(name, {})));
    piece.set_data(std::string(bytes.substr(0, kPieceBytes)));
    bytes.remove_prefix(piece.data().size());
    VIC_RETURN_IF_ERROR(Send(writer, piece));
  } while (!bytes.empty());
  return absl::OkStatus();
}

absl::Status SendBackup(World& world, grpc::ServerWriter<v1::FilePiece>& writer) {
  v1::FilePiece note;
  if (const Pack* pack = world.store().pack()) {
    note.set_warning(absl::StrCat("The backup has the saves, but not their pack in ",
                                  PlainText(pack->folder().string()), "."));
    VIC_RETURN_IF_ERROR(Send(writer, note));
  }
  if (!world.store().VerifyFiles().ok() || !world.store().CheckLog().ok()) {
    note.set_warning(
        "The world's files have damage, which the backup shares. Run `vicinity check`, and keep your older "
        "backups.");
    VIC_RETURN_IF_ERROR(Send(writer, note));
  }
  std::unique_lock between_edits(world.write_mutex());
  const absl::Status moves = world.objects().StoreAllMoves();
  between_edits.unlock();
  if (!moves.ok()) {
    note.set_warning(absl::StrCat("The backup lacks the latest moves of objects. ", moves.message()));
    VIC_RETURN_IF_ERROR(Send(writer, note));
  }
  survey::Pace pace(Reporter(writer));
  return world.store().CopyFiles(world.write_mutex(),
                                 [&](std::string_view name, std::string_view bytes, double share) {
                                   pace.Note("Copying", share);
                                   VIC_RETURN_IF_ERROR(pace.Check());
                                   return SendBytes(writer, name, bytes);
                                 });
}

class MaintainService final : public v1::Maintain::Service {
 public:
  MaintainService(World& world, RequestHooks hooks) : world_(world), hooks_(std::move(hooks)) {}

  grpc::Status Check(grpc::ServerContext* /*context*/, const v1::CheckRequest* request,
                     grpc::ServerWriter<v1::CheckResponse>* writer) override {
    return Serve([&]() -> absl::Status {
      survey::Pace pace(Reporter(*writer));
      v1::CheckResponse response;
      VIC_ASSIGN_OR_RETURN(*response.mutable_report(), CheckWorld(world_, request->repair(), pace));
      return Send(*writer, response);
    });
  }

  grpc::Status Backup(grpc::ServerContext* /*context*/, const v1::BackupRequest* /*request*/,
                      grpc::ServerWriter<v1::FilePiece>* writer) override {
    return Serve([&] { return SendBackup(world_, *writer); });
  }

  grpc::Status Pack(grpc::ServerContext* /*context*/, const v1::PackRequest* /*request*/,
                    grpc::ServerWriter<v1::FilePiece>* writer) override {
    return Serve([&] {
      survey::Pace pace(Reporter(*writer));
      return PackBase(world_, pace, [&](const std::string& name, std::string_view bytes) {
        return SendBytes(*writer, name, bytes);
      });
    });
  }

 private:
  grpc::Status Serve(const std::function<absl::Status()>& work) const {
    return ToGrpc(hooks_.serve(CallKind::kJob, [&] { return survey::InBackground("maintain", work); }));
  }

  World& world_;
  const RequestHooks hooks_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeMaintainService(World& world, const RequestHooks& hooks) {
  return std::make_unique<MaintainService>(world, hooks);
}

}  // namespace vicinity
