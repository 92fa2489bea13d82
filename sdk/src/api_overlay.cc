// vicinity.h: overlays.
#include <filesystem>

#include "common/edit_client.h"
#include "common/overlay_name.h"
#include "proto/status_macros.h"
#include "sdk/src/api_support.h"

namespace {

namespace v1 = vicinity::v1;
namespace sdk = vicinity::sdk;
using Call = sdk::Writer::Call;
using Id = absl::StatusOr<uint64_t>;

static_assert(sizeof(vic_overlay::name) > vicinity::kMaxOverlayName);

// For the calls that free a full disk, which must work when a flush does not.
absl::Status TryToFlushMoves(const Call& call) {
  absl::Status status = call.FlushMoves();
  return absl::IsUnavailable(status) ? status : absl::OkStatus();
}

// An overlay as the game names it. Which one NULL means is known only when the request's turn comes.
class Name {
 public:
  static absl::StatusOr<Name> Read(const char* given) {
    if (given != nullptr) VIC_RETURN_IF_ERROR(vicinity::ValidateOverlayName(given));
    return Name(given != nullptr ? given : "");
  }
  const std::string& In(const Call& call) const { return name_.empty() ? call.overlay : name_; }
  // The client's own always exists, though the daemon may not have heard from the client's stream yet.
  absl::Status Prepare(const Call& call) const {
    if (In(call) != call.overlay) return absl::OkStatus();
    v1::OpenOverlayRequest open;
    open.set_name(call.overlay);
    open.set_create(true);
    absl::Status status = call.daemon.Open(open);
    // Any other failure is for the call itself to meet: a discard works on a full disk.
    return absl::IsUnavailable(status) ? status : absl::OkStatus();
  }

 private:
  explicit Name(std::string name) : name_(std::move(name)) {}

  std::string name_;
};

// The game may change its directory before the request's turn comes.
absl::StatusOr<std::filesystem::path> ReadPath(const char* given) {
  if (given == nullptr || *given == '\0') return absl::InvalidArgumentError("The path is NULL or empty.");
  std::error_code error;
  const std::filesystem::path path = std::filesystem::absolute(given, error);
  return error ? given : path;
}

// Submits `job` with the name, once that is checked.
template <typename Job>
vic_result SubmitAbout(vic_client* client, const char* name, vic_request* request, const Job& job) {
  return sdk::Submit(client, request, [&]() -> Id {
    VIC_ASSIGN_OR_RETURN(const Name overlay, Name::Read(name));
    return client->impl.writer().Submit([=](const Call& call) {
      VIC_RETURN_IF_ERROR(overlay.Prepare(call));
      VIC_RETURN_IF_ERROR(call.FlushMoves());
      return job(call, overlay.In(call));
    });
  });
}

// The same, with a path.
template <typename Job>
vic_result SubmitAbout(vic_client* client, const char* name, const char* path, vic_request* request,
                       const Job& job) {
  return sdk::Submit(client, request, [&]() -> Id {
    VIC_ASSIGN_OR_RETURN(const Name overlay, Name::Read(name));
    VIC_ASSIGN_OR_RETURN(const std::filesystem::path file, ReadPath(path));
    return client->impl.writer().Submit([=](const Call& call) {
      VIC_RETURN_IF_ERROR(overlay.Prepare(call));
      VIC_RETURN_IF_ERROR(call.FlushMoves());
      return job(call, overlay.In(call), file);
    });
  });
}

absl::Status List(const Call& call) {
  VIC_RETURN_IF_ERROR(TryToFlushMoves(call));
  VIC_ASSIGN_OR_RETURN(const v1::ListOverlaysResponse list, call.daemon.List({}));
  for (const v1::Overlay& message : list.overlays()) {
    vic_overlay& overlay =
        call.request.overlays.emplace_back(vic_overlay{.clients = message.clients(),
                                                       .modified = message.modified(),
                                                       .edited_samples = message.edited_samples(),
                                                       .edited_objects = message.edited_objects(),
                                                       .edited_areas = message.edited_areas(),
                                                       .edited_instances = message.edited_instances()});
    message.name().copy(overlay.name, sizeof(overlay.name) - 1);
  }
  return absl::OkStatus();
}

}  // namespace

vic_result vic_list_overlays(vic_client* client, vic_request* request) {
  return sdk::Submit(client, request, [&] { return client->impl.writer().Ask(List); });
}

vic_result vic_switch_overlay(vic_client* client, const char* name, uint32_t flags, vic_request* request) {
  if (client == nullptr) return VIC_ERROR_INVALID_ARGUMENT;
  if (name == nullptr) flags |= VIC_OVERLAY_CREATE;
  return SubmitAbout(client, name != nullptr ? name : client->impl.host().scratch.c_str(), request,
                     [flags](const Call& call, const std::string& overlay) {
                       v1::OpenOverlayRequest open;
                       open.set_name(overlay);
                       open.set_create((flags & VIC_OVERLAY_CREATE) != 0);
                       absl::Status status = call.daemon.Open(open);
                       if (status.ok()) call.request.switched_to = overlay;
                       return status;
                     });
}

vic_result vic_commit_overlay(vic_client* client, const char* name, uint32_t flags, vic_request* request) {
  return SubmitAbout(client, name, request, [flags](const Call& call, const std::string& overlay) {
    v1::CommitOverlayRequest commit;
    commit.set_name(overlay);
    *commit.mutable_attempt() = call.attempt;
    commit.set_force((flags & VIC_OVERLAY_FORCE) != 0);
    return call.daemon.Commit(commit).status();
  });
}

vic_result vic_discard_overlay(vic_client* client, const char* name, vic_request* request) {
  return sdk::Submit(client, request, [&]() -> Id {
    VIC_ASSIGN_OR_RETURN(const Name overlay, Name::Read(name));
    return client->impl.writer().Submit([=](const Call& call) {
      VIC_RETURN_IF_ERROR(overlay.Prepare(call));
      VIC_RETURN_IF_ERROR(TryToFlushMoves(call));
      v1::DiscardOverlayRequest discard;
      discard.set_name(overlay.In(call));
      *discard.mutable_attempt() = call.attempt;
      VIC_RETURN_IF_ERROR(call.daemon.Discard(discard));
      if (overlay.In(call) == call.overlay) call.moves.Forget();
      return absl::OkStatus();
    });
  });
}

vic_result vic_copy_overlay(vic_client* client, const char* from, const char* to, uint32_t flags,
                            vic_request* request) {
  return sdk::Submit(client, request, [&]() -> Id {
    VIC_ASSIGN_OR_RETURN(const Name source, Name::Read(from));
    VIC_ASSIGN_OR_RETURN(const Name target, Name::Read(to));
    return client->impl.writer().Submit([=](const Call& call) {
      VIC_RETURN_IF_ERROR(source.Prepare(call));
      VIC_RETURN_IF_ERROR(call.FlushMoves());
      v1::CopyOverlayRequest copy;
      copy.set_from(source.In(call));
      copy.set_to(target.In(call));
      *copy.mutable_attempt() = call.attempt;
      copy.set_force((flags & VIC_OVERLAY_FORCE) != 0);
      return call.daemon.Copy(copy);
    });
  });
}

vic_result vic_export_overlay(vic_client* client, const char* name, const char* path, vic_request* request) {
  return SubmitAbout(client, name, path, request,
                     [](const Call& call, const std::string& overlay, const std::filesystem::path& file) {
                       return call.daemon.Export(overlay, file);
                     });
}

vic_result vic_import_overlay(vic_client* client, const char* name, const char* path, uint32_t flags,
                              vic_request* request) {
  return SubmitAbout(
      client, name, path, request,
      [flags](const Call& call, const std::string& overlay, const std::filesystem::path& file) {
        v1::ImportOverlayStart start;
        start.set_name(overlay);
        *start.mutable_attempt() = call.attempt;
        start.set_force((flags & VIC_OVERLAY_FORCE) != 0);
        return call.daemon.Import(start, file).status();
      });
}
