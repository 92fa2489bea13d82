#pragma once

#include <string>
#include <vector>

#include "daemon/feeds/area_feed.h"
#include "daemon/server/metrics.h"
#include "daemon/stream/item.h"
#include "vicinity/v1/stream.pb.h"

namespace vicinity {

v1::AreaStatus ToProto(const AreaStatus& status);

// Serialises ops into one StreamResponse, as a list of buffers. Payloads are not copied into it: a message is
// valid Protobuf however it is cut up, so each stays a buffer of its own, shared with the cache.
class ResponseWriter final : public Output {
 public:
  explicit ResponseWriter(Metrics& metrics) : metrics_(metrics) {}

  void Welcome(const v1::Welcome& welcome);
  void HasObjects();
  void HasAreas();
  void PendingAreas(std::span<const AreaStatus> areas);
  // For the Bounds that follow.
  void SetCommand(uint64_t number) { command_ = number; }

  void Begin(Ticket ticket, const ItemKey& key, const Description& description, const Pose* pose) override;
  void Move(const ItemKey& key, const Pose& pose) override;
  void Holder(ViewerId viewer, const ItemKey& key, bool enters) override;
  void Fragment(Ticket ticket, uint32_t part, const Payload& payload) override;
  void Together(uint32_t count) override;
  void Finish(Ticket ticket, bool shown) override;
  void Cancel(Ticket ticket, uint64_t wasted_bytes) override;
  void Unload(const ItemKey& key) override;
  void Show(std::span<const ItemKey> show, std::span<const ItemKey> hide) override;
  void Fail(const ItemKey& key, const absl::Status& status) override;
  void Bounds(ViewerId viewer, const Box& bounds) override;
  void Report(const Progress& progress) override;
  void Arrived(ItemKind kind, std::chrono::duration<double> wait) override;

  // Takes the oldest message. There is more than one only if the ops of one step came to over a megabyte.
  std::vector<Payload> Take();
  bool empty() const { return buffers_.empty() && text_.empty() && full_.empty() && moves_.keys().empty(); }
  uint64_t sent_bytes() const { return sent_bytes_; }
  // In seconds, of the last 256 calls to Arrived(), in no set order.
  const std::vector<float>& latest_waits() const { return waits_; }

 private:
  // Returns an empty op, for Append() to take once it is filled.
  v1::Op& NewOp();
  void Append();
  // Writes the moves that have gathered as one op.
  void EndMoves();
  void CountSent(size_t bytes);
  void EndText();
  void EndMessageIfFull();

  Metrics& metrics_;
  v1::StreamResponse scratch_;
  v1::Moves moves_;
  uint64_t command_ = 0;
  std::string text_;
  std::vector<Payload> buffers_;
  size_t buffered_bytes_ = 0;
  std::vector<std::vector<Payload>> full_;
  uint64_t sent_bytes_ = 0;
  std::vector<float> waits_;
  uint8_t next_wait_ = 0;
};

}  // namespace vicinity
