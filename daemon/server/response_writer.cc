#include "daemon/server/response_writer.h"

#include <google/protobuf/io/coded_stream.h>

#include <array>

#include "daemon/monitor/log.h"
#include "proto/convert.h"
#include "proto/convert_object.h"
#include "proto/text.h"

namespace vicinity {
namespace {

using google::protobuf::io::CodedOutputStream;

// The largest strip on top of this is still under 2 MiB.
constexpr size_t kMaxMessageBytes = 1280 << 10;
// A buffer of its own costs more than copying this much.
constexpr size_t kCopyBelowBytes = 1024;
constexpr int kMaxMovesInOp = 4096;

// The tag and the length that go before the bytes of a field.
std::string FieldPrefix(int field, size_t length) {
  std::array<uint8_t, 16> bytes{};
  uint8_t* end = CodedOutputStream::WriteTagToArray(field << 3 | 2, bytes.data());
  end = CodedOutputStream::WriteVarint64ToArray(length, end);
  return {bytes.data(), end};
}

void AddKeys(std::span<const ItemKey> keys, google::protobuf::RepeatedPtrField<v1::ItemKey>& field) {
  for (const ItemKey& key : keys) *field.Add() = ToProto(key);
}

}  // namespace

void ResponseWriter::Welcome(const v1::Welcome& welcome) {
  *NewOp().mutable_welcome() = welcome;
  Append();
}

void ResponseWriter::Begin(Ticket ticket, const ItemKey& key, const Description& description,
                           const Pose* pose) {
  metrics_.CountSentItem(key.kind);
  v1::Begin& begin = *NewOp().mutable_begin();
  begin.set_ticket(ticket);
  v1::Item& item = *begin.mutable_item();
  *item.mutable_key() = ToProto(key);
  item.set_revision(description.revision);
  item.set_bytes(description.bytes);
  item.set_header(description.header);
  for (const ContentHash& hash : description.parts) item.mutable_parts()->append(AsBytes(hash));
  AddKeys(description.dependencies, *item.mutable_dependencies());
  AddKeys(description.replaces, *item.mutable_replaces());
  if (pose != nullptr) {
    ToProto(*pose, *item.mutable_pose());
    CountSent(description.header.size());
  }
  Append();
}

void ResponseWriter::Move(const ItemKey& key, const Pose& pose) {
  if (FromProto(moves_.kind()) != key.kind || moves_.keys_size() >= 2 * kMaxMovesInOp) EndMoves();
  AddMove(key, pose, moves_);
}

void ResponseWriter::EndMoves() {
  if (moves_.keys().empty()) return;
  metrics_.CountMoves(CountMoves(moves_));
  const size_t size = moves_.ByteSizeLong();
  CountSent(size);
  const std::string op = FieldPrefix(v1::Op::kMovesFieldNumber, size);
  text_ += FieldPrefix(v1::StreamResponse::kOpsFieldNumber, op.size() + size);
  text_ += op;
  moves_.AppendToString(&text_);
  moves_.Clear();
  EndMessageIfFull();
}

void ResponseWriter::Holder(ViewerId viewer, const ItemKey& key, bool enters) {
  v1::Holder& holder = *NewOp().mutable_holder();
  holder.set_viewer(viewer);
  *holder.mutable_key() = ToProto(key);
  holder.set_enters(enters);
  Append();
}

void ResponseWriter::HasObjects() {
  NewOp().set_has_objects(true);
  Append();
}

void ResponseWriter::HasAreas() {
  NewOp().set_has_areas(true);
  Append();
}

v1::AreaStatus ToProto(const AreaStatus& status) {
  constexpr size_t kErrorBytes = 1024;
  v1::AreaStatus message;
  message.set_name(status.name);
  message.set_state(status.open            ? v1::AREA_STATE_OPEN
                    : status.error.empty() ? v1::AREA_STATE_LOADING
                                           : v1::AREA_STATE_ERROR);
  message.set_error(PlainText(status.error, kErrorBytes));
  return message;
}

void ResponseWriter::PendingAreas(std::span<const AreaStatus> areas) {
  v1::PendingAreas& op = *NewOp().mutable_pending_areas();
  for (const AreaStatus& status : areas) *op.add_areas() = ToProto(status);
  Append();
}

void ResponseWriter::Fragment(Ticket ticket, uint32_t part, const Payload& payload) {
  EndMoves();
  v1::Fragment fields;
  fields.set_ticket(ticket);
  fields.set_part(part);
  const std::string fragment =
      fields.SerializeAsString() + FieldPrefix(v1::Fragment::kDataFieldNumber, payload->size());
  const std::string op =
      FieldPrefix(v1::Op::kFragmentFieldNumber, fragment.size() + payload->size()) + fragment;
  text_ += FieldPrefix(v1::StreamResponse::kOpsFieldNumber, op.size() + payload->size());
  text_ += op;
  if (payload->size() < kCopyBelowBytes) {
    text_ += *payload;
  } else {
    EndText();
    buffers_.push_back(payload);
    buffered_bytes_ += payload->size();
  }
  CountSent(payload->size());
  EndMessageIfFull();
}

void ResponseWriter::Together(uint32_t count) {
  NewOp().set_together(count);
  Append();
}

void ResponseWriter::Finish(Ticket ticket, bool shown) {
  v1::Finish& finish = *NewOp().mutable_finish();
  finish.set_ticket(ticket);
  finish.set_shown(shown);
  Append();
}

void ResponseWriter::Cancel(Ticket ticket, uint64_t wasted_bytes) {
  metrics_.CountWasted(wasted_bytes);
  NewOp().mutable_cancel()->set_ticket(ticket);
  Append();
}

void ResponseWriter::Unload(const ItemKey& key) {
  metrics_.CountUnload(key.kind);
  *NewOp().mutable_unload() = ToProto(key);
  Append();
}

void ResponseWriter::Show(std::span<const ItemKey> show, std::span<const ItemKey> hide) {
  v1::Show& op = *NewOp().mutable_show();
  AddKeys(show, *op.mutable_show());
  AddKeys(hide, *op.mutable_hide());
  Append();
}

void ResponseWriter::Fail(const ItemKey& key, const absl::Status& status) {
  metrics_.CountFailure(key.kind);
  Log(LogLevel::kWarning, "Item failed", {{"item", ItemName(key)}, {"error", status}});
  v1::Failure& failure = *NewOp().mutable_failure();
  *failure.mutable_key() = ToProto(key);
  failure.set_code(status.raw_code());
  failure.set_message(PlainText(std::string(status.message())));
  Append();
}

void ResponseWriter::Bounds(ViewerId viewer, const Box& bounds) {
  v1::Bounds& op = *NewOp().mutable_bounds();
  op.set_viewer(viewer);
  op.set_command(command_);
  *op.mutable_min() = ToProto(bounds.min);
  *op.mutable_max() = ToProto(bounds.max);
  Append();
}

void ResponseWriter::Report(const Progress& progress) {
  v1::Progress& op = *NewOp().mutable_progress();
  op.set_command(progress.command);
  op.set_idle(progress.idle);
  op.set_queued(progress.queued);
  op.set_unplaced(progress.unplaced);
  Append();
}

void ResponseWriter::Arrived(ItemKind kind, std::chrono::duration<double> wait) {
  metrics_.ObserveArrival(kind, wait);
  if (waits_.size() == next_wait_) waits_.emplace_back();
  waits_[next_wait_++] = static_cast<float>(wait.count());
}

std::vector<Payload> ResponseWriter::Take() {
  EndMoves();
  if (!full_.empty()) {
    std::vector<Payload> oldest = std::move(full_.front());
    full_.erase(full_.begin());
    return oldest;
  }
  EndText();
  buffered_bytes_ = 0;
  return std::exchange(buffers_, {});
}

v1::Op& ResponseWriter::NewOp() {
  EndMoves();
  scratch_.Clear();
  return *scratch_.add_ops();
}

void ResponseWriter::CountSent(size_t bytes) {
  sent_bytes_ += bytes;
  metrics_.CountSent(bytes);
}

void ResponseWriter::Append() {
  scratch_.AppendToString(&text_);
  EndMessageIfFull();
}

void ResponseWriter::EndText() {
  buffered_bytes_ += text_.size();
  if (!text_.empty()) buffers_.push_back(std::make_shared<const std::string>(std::exchange(text_, {})));
}

void ResponseWriter::EndMessageIfFull() {
  if (buffered_bytes_ + text_.size() < kMaxMessageBytes) return;
  EndText();
  buffered_bytes_ = 0;
  full_.push_back(std::exchange(buffers_, {}));
}

}  // namespace vicinity
