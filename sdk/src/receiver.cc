#include "sdk/src/receiver.h"

#include <cstring>

#include "proto/convert.h"
#include "proto/hash.h"
#include "proto/status_macros.h"

namespace vicinity::sdk {
namespace {

// For an op that Prepare() has found no region for.
bool IsAboutItems(const v1::Op& op) {
  return op.has_moves() || op.has_holder() || op.has_begin() || op.has_finish() || op.has_cancel() ||
         op.has_unload() || op.has_show() || op.has_has_objects() || op.has_fragment() ||
         op.has_has_areas() || op.has_pending_areas();
}

std::string_view HashOfPart(std::string_view parts, uint32_t part) {
  return parts.substr(part * sizeof(ContentHash), sizeof(ContentHash));
}

bool SameTerrain(const Layout* a, const Layout* b) {
  if (a == nullptr || b == nullptr) return a == b;
  return a->Matches(*b) && a->grid == b->grid && a->info.min.y == b->info.min.y &&
         a->info.max.y == b->info.max.y;
}

}  // namespace

Receiver::Receiver(const Host& host, Courier& courier, SlotPool& pool, ItemReceiver& items)
    : host_(host),
      courier_(courier),
      pool_(pool),
      items_(items),
      loads_(&host.memory),
      under_way_(&host.memory),
      resident_(&host.memory) {}

Receiver::~Receiver() {
  for (const Load& load : loads_) pool_.GiveBuffer(load.memory_block);
}

absl::Status Receiver::Prepare(const v1::StreamResponse& response, Work& work) {
  work.strips.clear();
  work.steps.clear();
  for (const v1::Op& op : response.ops()) {
    Load* load = nullptr;
    if ((op.has_begin() && op.begin().item().key().kind() == v1::KIND_REGION) ||
        (op.has_fragment() && under_way_.contains(op.fragment().ticket()))) {
      VIC_RETURN_IF_ERROR(op.has_begin() ? Begin(op.begin()) : Fragment(op.fragment(), work));
      continue;
    }
    if (op.has_finish() || op.has_cancel()) {
      VIC_ASSIGN_OR_RETURN(
          load, EndLoad(op.has_finish() ? op.finish().ticket() : op.cancel().ticket(), op.has_finish()));
    } else if (op.has_unload() && op.unload().kind() == v1::KIND_REGION) {
      VIC_ASSIGN_OR_RETURN(load, TakeResident(op.unload()));
    } else if (op.has_welcome() && &op != &*response.ops().rbegin()) {
      return Breach("ops follow a Welcome");
    }
    work.steps.push_back({&op, load});
  }
  return absl::OkStatus();
}

absl::Status Receiver::Begin(const v1::Begin& begin) {
  const v1::Item& item = begin.item();
  const ItemKey key = FromProto(item.key());
  const RegionId id = RegionId::FromKey(key);
  v1::RegionHeader header;
  if (layout_ == nullptr || id.key() != key || key.high >= layout_->info.levels ||
      !layout_->grid.Contains(id) || item.parts().size() != layout_->part_count() * sizeof(ContentHash) ||
      !header.ParseFromString(item.header())) {
    return Breach("a load is not a region of this terrain");
  }
  const auto found = resident_.find(id);
  Load* previous = found != resident_.end() ? found->second : nullptr;
  if (under_way_.contains(begin.ticket()) || (previous != nullptr && previous->being_updated))
    return Breach("a load began twice");

  // All that can throw comes before anything is taken from the pool.
  std::pmr::list<Load> node(&host_.memory);
  Load& load = node.emplace_back(&host_.memory);
  load.parts = item.parts();
  under_way_[begin.ticket()] = &load;
  const std::optional<SlotPool::Buffer> buffer = pool_.TakeBuffer();
  const std::optional<uint32_t> slot = !buffer               ? std::nullopt
                                       : previous != nullptr ? previous->slot
                                                             : pool_.TakeSlot();
  if (!slot) {
    if (buffer) pool_.GiveBuffer(*buffer);
    under_way_.erase(begin.ticket());
    return Breach("a load has no room");
  }
  load.self = node.begin();
  loads_.splice(loads_.end(), node);
  static_cast<RegionData&>(load) = {id,
                                    *slot,
                                    buffer->data,
                                    layout_,
                                    item.revision(),
                                    header.min_height(),
                                    header.max_height(),
                                    header.error()};
  load.memory_block = *buffer;
  load.previous = previous;
  load.is_update = previous != nullptr;
  if (previous != nullptr) previous->being_updated = true;
  for (uint32_t part = 0; part < layout_->part_count(); ++part) {
    load.changed[part] =
        previous == nullptr || HashOfPart(previous->parts, part) != HashOfPart(load.parts, part);
  }
  load.awaited = load.changed;
  return absl::OkStatus();
}

absl::Status Receiver::Fragment(const v1::Fragment& fragment, Work& work) {
  const auto found = under_way_.find(fragment.ticket());
  if (found == under_way_.end() || fragment.part() >= kMaxParts || !found->second->awaited[fragment.part()]) {
    return Breach("a fragment belongs to no load");
  }
  Load& load = *found->second;
  load.awaited[fragment.part()] = false;
  load.received_bytes += fragment.data().size();
  courier_.report().received_bytes += fragment.data().size();
  work.strips.push_back({fragment.data(), layout_->PartAt(fragment.part()), load.buffer});
  return absl::OkStatus();
}

absl::StatusOr<Receiver::Load*> Receiver::EndLoad(uint64_t ticket, bool finished) {
  const auto node = under_way_.extract(ticket);
  if (node.empty()) return nullptr;
  Load& load = *node.mapped();
  if (load.previous != nullptr) load.previous->being_updated = false;
  if (!finished) return &load;
  Load*& resident = resident_[load.id];
  if (load.awaited.any() || resident != load.previous) return Breach("a load finished early or twice");
  resident = &load;
  return &load;
}

absl::StatusOr<Receiver::Load*> Receiver::TakeResident(const v1::ItemKey& key) {
  const auto node = resident_.extract(RegionId::FromKey(FromProto(key)));
  if (node.empty() || node.mapped()->being_updated) return Breach("an unload is not of a resident item");
  return node.mapped();
}

absl::Status Receiver::Decode(Work& work) {
  for (const Work::Strip& strip : work.strips) {
    if (work.scratch.size() < StripScratchBytes(strip.part.shape))
      work.scratch.resize(StripScratchBytes(strip.part.shape));
    VIC_RETURN_IF_ERROR(DecodeStrip(strip.encoded, strip.part.shape, strip.buffer + strip.part.offset,
                                    strip.part.pitch, work.scratch, ReadBack::kLater));
  }
  return absl::OkStatus();
}

absl::Status Receiver::Deliver(const Work& work, absl::FunctionRef<absl::Status(const v1::Op&)> other) {
  uint32_t together = 0;
  // A group that runs on into the next response ends here, so that no poll waits for it in vain.
  auto finishes =
      std::ranges::count_if(work.steps, [](const Work::Step& step) { return step.op->has_finish(); });
  for (const auto& [op, load] : work.steps) {
    if (op->has_together()) {
      together = std::min<uint32_t>(op->together(), finishes);
      continue;
    }
    if (op->has_finish()) {
      --finishes;
      if (together > 0) --together;
    }
    if (load == nullptr && IsAboutItems(*op)) {
      VIC_RETURN_IF_ERROR(items_.Deliver(*op, together > 0));
      continue;
    }
    items_.Flush();
    if (op->has_finish()) {
      DeliverLoad(*load, together > 0);
    } else if (op->has_cancel()) {
      Free(*load, !load->is_update);
    } else if (op->has_unload()) {
      DeliverUnload(*load);
    } else if (op->has_bounds()) {
      courier_.PostBounds(op->bounds().viewer(),
                          {FromProto(op->bounds().min()), FromProto(op->bounds().max())},
                          op->bounds().command());
    } else if (op->has_failure()) {
      const v1::Failure& failure = op->failure();
      courier_.PostError({static_cast<absl::StatusCode>(failure.code()), failure.message()},
                         FromProto(failure.key()));
    } else {
      VIC_RETURN_IF_ERROR(other(*op));
    }
  }
  items_.Flush();
  return absl::OkStatus();
}

void Receiver::DeliverLoad(Load& load, bool with_next) {
  Notices draft = courier_.Draft(load.is_update ? Notice::Type::kUpdate : Notice::Type::kLoad);
  Notice& notice = draft.front();
  notice.region = &load;
  notice.retired = load.previous;
  notice.with_next = with_next;
  for (uint32_t index = 0; index < layout_->part_count(); ++index) {
    const Layout::Part part = layout_->PartAt(index);
    if (!load.changed[index]) {
      std::memcpy(load.buffer + part.offset, load.previous->buffer + part.offset,
                  part.pitch * part.shape.rows);
      continue;
    }
    notice.rows = notice.layers == 0 ? part.rows
                                     : Range{std::min(notice.rows.first, part.rows.first),
                                             std::max(notice.rows.last, part.rows.last)};
    notice.layers |= 1U << part.layer;
  }
  if (load.is_update) std::exchange(load.previous, nullptr)->state = Load::State::kRetiring;
  load.state = Load::State::kResident;
  load.serial = courier_.next_serial();
  load.receipt = courier_.Post(std::move(draft));
}

void Receiver::DeliverUnload(Load& load) {
  if (!load.is_update && courier_.Recall(load.receipt)) {
    dropped_bytes_ += load.received_bytes;
    return Free(load, true);
  }
  Notices draft = courier_.Draft(Notice::Type::kUnload);
  draft.front().retired = &load;
  load.state = Load::State::kRetiring;
  courier_.Post(std::move(draft));
}

void Receiver::Disconnect() {
  under_way_.clear();
  resident_.clear();
  for (auto next = loads_.begin(); next != loads_.end();) {
    Load& load = *next++;
    load.being_updated = false;
    if (load.state == Load::State::kResident) resident_[load.id] = &load;
    if (load.state == Load::State::kLoading) Free(load, !load.is_update);
  }
  items_.Disconnect();
}

void Receiver::Restart(std::shared_ptr<const Layout> layout) {
  Disconnect();
  const bool keep = layout != nullptr && layout_ != nullptr && layout->Matches(*layout_);
  if (keep ? layout->grid != layout_->grid : layout != layout_) courier_.VoidBounds();
  std::erase_if(resident_, [&](const auto& entry) {
    const RegionId& id = entry.first;
    if (keep && id.level < static_cast<int32_t>(layout->info.levels) && layout->grid.Contains(id))
      return false;
    DeliverUnload(*entry.second);
    return true;
  });
  if (!keep) pool_.Reset(layout != nullptr ? layout->info.slot_bytes : 0);
  if (!terrain_known_ || !SameTerrain(layout.get(), layout_.get())) {
    Notices draft = courier_.Draft(Notice::Type::kTerrain);
    draft.front().layout = layout;
    courier_.Post(std::move(draft));
    if (layout != nullptr && !layout->missing.ok()) courier_.PostError(layout->missing);
  }
  terrain_known_ = true;
  layout_ = std::move(layout);
}

void Receiver::Collect(const Notices& returned) {
  for (const Notice& notice : returned) {
    items_.Collect(notice);
    if (notice.retired == nullptr) continue;
    Free(*static_cast<const Load*>(notice.retired)->self, notice.type == Notice::Type::kUnload);
  }
}

void Receiver::ForEachResident(absl::FunctionRef<void(const RegionData&, std::string_view)> visit) const {
  for (const auto& [id, load] : resident_) visit(*load, load->parts);
}

void Receiver::Free(Load& load, bool with_slot) {
  if (with_slot) pool_.GiveSlot(load.slot);
  pool_.GiveBuffer(load.memory_block);
  loads_.erase(load.self);
}

}  // namespace vicinity::sdk
