#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sdk/src/receiver.h"
#include "sdk/src/viewer_sender.h"
#include "vicinity/v1/stream.pb.h"

namespace vicinity::sdk {

// The client's side of the protocol in stream.proto, without the transport: answers a Welcome, turns the
// game's requests into commands, and keeps the pools the size that they call for. SDK threads, one at a time.
class Conversation {
 public:
  Conversation(const Host& host, Mailbox& mailbox);

  // See Receiver.
  absl::Status Prepare(const v1::StreamResponse& response, Receiver::Work& work) {
    return receiver_.Prepare(response, work);
  }
  absl::Status Deliver(const Receiver::Work& work);

  // The first request of a connection.
  v1::StreamRequest Hello();
  // Takes what the game has left in the mailbox, and returns what to send, if anything.
  std::vector<v1::StreamRequest> NextRequests();
  // The connection has ended, or could not be made. The game is told unless it has just been told the same.
  void Disconnect(const absl::Status& cause);

  bool connected() const { return connected_; }
  // As the last Welcome said.
  bool daemon_on_demand() const { return daemon_on_demand_; }

 private:
  absl::Status Welcome(const v1::Welcome& welcome);
  void Progress(const v1::Progress& progress);
  void AddResume(CommandList& commands);
  void AddSettings(CommandList& commands);
  void AddReleased(CommandList& commands);
  void ResizePool();
  // Whether the room that other items have given up is worth a message of its own.
  bool ItemRoomDue();
  void ResizeItemPool(ItemKind kind);
  // For a game that is over budget. The daemon does not say which pool is short.
  std::string Advice();
  // Tells the game if the pool has changed.
  void AnnouncePool();

  const Host& host_;
  Mailbox& mailbox_;
  Courier courier_;
  SlotPool pool_;
  ItemReceiver items_;
  Receiver receiver_;
  Requests requests_;
  ViewerSender viewers_;

  bool connected_ = false;
  bool daemon_on_demand_ = true;
  absl::Status last_cause_;
  std::optional<uint64_t> unanswered_epoch_;
  uint64_t sent_command_ = 0;
  uint64_t command_before_ = 0;
  bool held_back_ = false;
  // Not yet reported.
  uint32_t polled_ = 0;
  uint32_t polled_light_ = 0;
  std::string sent_overlay_;

  uint64_t sizing_command_ = 0;  // The command that carried a pool's capacity.
  std::string region_advice_;    // For the game, once the daemon has answered that command.
  bool may_lack_regions_ = false;
  absl::Status sizing_error_;
  ByKind<ItemPool::Room> asked_for_{};  // A pool is smaller if there was no memory for it.
  bool may_trim_ = false;
  std::optional<std::pair<uint32_t, uint32_t>> announced_;  // Capacity and slot count.
};

}  // namespace vicinity::sdk
