#include "sdk/src/move_sender.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "common/edit_client.h"
#include "proto/convert_object.h"
#include "proto/status_macros.h"

namespace vicinity::sdk {
namespace {

// About 1 MiB.
constexpr size_t kMovesPerCall = 16384;

}  // namespace

absl::Status MoveSender::Send(EditClient& daemon, const std::string& overlay, Moves& moves) {
  // Each is of another object, so their order is free.
  for (bool due = has_unstored(); due || !moves.empty(); due = false) {
    const size_t rest = moves.size() - std::min(moves.size(), kMovesPerCall);
    v1::MoveObjectsRequest request;
    for (const Move& move : std::span(moves).subspan(rest))
      AddMove(move.key, move.pose, *request.mutable_moves());
    absl::Status status = Call(daemon, overlay, request);
    if (absl::IsUnavailable(status)) return status;
    if (!status.ok() && !moves.empty()) NoteLoss(status);
    moves.resize(rest);
  }
  // If this fails otherwise, they are kept for the next try.
  const absl::Status status = SendLost(daemon, overlay);
  return absl::IsUnavailable(status) ? status : absl::OkStatus();
}

absl::Status MoveSender::Flush(EditClient& daemon, const std::string& overlay) {
  do {
    VIC_RETURN_IF_ERROR(SendLost(daemon, overlay));
    v1::MoveObjectsRequest request;
    request.set_flush(true);
    VIC_RETURN_IF_ERROR(Call(daemon, overlay, request));
  } while (any_lost_);
  unstored_.Clear();
  return absl::OkStatus();
}

absl::Status MoveSender::TakeLoss() {
  if (std::exchange(out_of_memory_, false)) NoteLoss(absl::InternalError("The SDK was out of memory."));
  return std::exchange(loss_, absl::OkStatus());
}

void MoveSender::NoteLoss(const absl::Status& cause) {
  const absl::Status loss(cause.code(), absl::StrCat("Some moves were not made. ", cause.message()));
  if (std::exchange(loss_, loss) != loss) host_.Log(VIC_LOG_ERROR, std::string(loss.message()));
}

absl::Status MoveSender::Call(EditClient& daemon, const std::string& overlay,
                              v1::MoveObjectsRequest& request) {
  request.set_overlay(overlay);
  VIC_ASSIGN_OR_RETURN(const v1::MoveObjectsResponse response, daemon.Move(request));
  const bool replaced = std::exchange(daemon_, response.daemon()) != response.daemon();
  any_lost_ = any_lost_ || (replaced && has_unstored());
  const auto key_at = [&](size_t index) { return KeyAt(request.moves(), static_cast<int>(index)); };
  for (int index = 0, count = CountMoves(request.moves()); index < count; ++index) {
    unstored_.LookAhead(index, count, key_at);
    const Sent sent = {key_at(index), PoseAt(request.moves(), index),
                       request.stamps().empty() ? response.stamp() : request.stamps(index), daemon_,
                       response.stamp()};
    if (Sent* earlier = unstored_.Find(sent.key)) {
      *earlier = sent;
    } else {
      unstored_.Add(sent);
    }
  }
  if (std::exchange(stored_, response.stored()) != response.stored() || stored_ >= response.stamp()) {
    unstored_.EraseIf([&](const Sent& sent) { return sent.daemon == daemon_ && sent.stamp <= stored_; });
  }
  return absl::OkStatus();
}

absl::Status MoveSender::SendLost(EditClient& daemon, const std::string& overlay) {
  while (any_lost_) {
    v1::MoveObjectsRequest request;
    for (const Sent& sent : unstored_.entries()) {
      if (sent.daemon == daemon_) continue;
      AddMove(sent.key, sent.pose, *request.mutable_moves());
      request.add_stamps(sent.first_stamp);
      if (request.stamps_size() == kMovesPerCall) break;
    }
    any_lost_ = !request.stamps().empty();
    if (any_lost_) VIC_RETURN_IF_ERROR(Call(daemon, overlay, request));
  }
  return absl::OkStatus();
}

}  // namespace vicinity::sdk
