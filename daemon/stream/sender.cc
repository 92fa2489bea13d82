#include "daemon/stream/sender.h"

#include <algorithm>
#include <tuple>

namespace vicinity {
namespace {

// Roughly what an op adds to a message besides its payload.
constexpr size_t kOpBytes = 32;

size_t BeginBytes(const Description& description) {
  return kOpBytes * (1 + description.parts.size() + description.dependencies.size()) +
         description.header.size();
}

}  // namespace

void Sender::Add(Root& root) {
  Remove(root);
  root.unsent = 0;
  root.heavy = std::ranges::any_of(root.closure, [&](const Root::Member& member) {
    return !member.entry->light && !(IsCurrent(*member.entry) && holdings_.IsComplete(member.entry->key));
  });
  const auto settled = [&](const Root::Member& member) {
    return IsCurrent(*member.entry) && holdings_.IsComplete(member.entry->key);
  };
  if (std::ranges::all_of(root.closure, settled)) {
    done_.push_back(&root);
  } else {
    QueueOf(root).Add(root);
  }
}

void Sender::Rerank() {
  queue_.Rerank();
  light_queue_.Rerank();
}

std::optional<ItemKey> Sender::PayloadsRead(Ticket ticket, absl::StatusOr<std::vector<Payload>> payloads) {
  --reads_;
  const auto load = std::ranges::find(loads_, ticket, &Load::ticket);
  if (load == loads_.end()) return std::nullopt;
  if (payloads.ok()) {
    load->payloads = *std::move(payloads);
    return std::nullopt;
  }
  const Entry* entry = ledger_.FindEntry(load->key);
  const bool matters = entry != nullptr && entry->description != nullptr &&
                       entry->description->revision == load->description->revision;
  loads_.erase(load);
  return matters ? std::optional(entry->key) : std::nullopt;
}

void Sender::CancelStale(Output& output) {
  std::erase_if(loads_, [&](const Load& load) {
    const Entry* entry = ledger_.FindEntry(load.key);
    if (entry != nullptr && entry->admissions > 0 && entry->description != nullptr &&
        entry->description->revision == load.description->revision) {
      return false;
    }
    if (load.begun) {
      holdings_.Retire(load.key.kind, load.room);
      output.Cancel(load.ticket, load.sent_bytes);
    }
    return true;
  });
}

void Sender::StartLoads(Output& output) {
  lacks_room_ = light_held_up_ = false;
  Drain(queue_, output);
  Drain(light_queue_, output);
}

void Sender::StartLight(size_t budget_bytes, Output& output) {
  light_bytes_left_ = budget_bytes;
  Drain(light_queue_, output);
}

void Sender::Drain(RootQueue<ByUrgency>& queue, Output& output) {
  for (auto next = queue.begin(); next != queue.end();) {
    const Outcome outcome = Advance(**next, true, output);
    if (outcome == Outcome::kFull || (outcome == Outcome::kLightFull && &queue == &light_queue_)) return;
    light_held_up_ |= outcome == Outcome::kLightFull;
    if (outcome == Outcome::kDone) done_.push_back(*next);
    next = outcome == Outcome::kDone ? queue.erase(next) : std::next(next);
  }
}

void Sender::Send(size_t budget_bytes, Output& output) {
  const auto order = [](const Load& load) {
    return std::tuple(!load.payloads || load.sent(), load.rank.tier, load.rank.urgency, load.ticket);
  };
  FinishSent(output);
  for (size_t used = 0; used < budget_bytes && !loads_.empty();) {
    const auto load = std::ranges::min_element(loads_, {}, order);
    if (!load->payloads || load->sent()) return;
    if (!std::exchange(load->begun, true)) {
      output.Begin(load->ticket, load->key, *load->description, nullptr);
      used += BeginBytes(*load->description);
    }
    for (; load->sent_parts < load->parts.size() && used < budget_bytes; ++load->sent_parts) {
      const Payload payload = std::move((*load->payloads)[load->sent_parts]);
      output.Fragment(load->ticket, load->parts[load->sent_parts], payload);
      load->sent_bytes += payload->size();
      used += payload->size() + kOpBytes;
    }
    FinishSent(output);
  }
}

void Sender::FinishSent(Output& output) {
  for (size_t index = 0; index < loads_.size();) {
    const auto belongs = [ticket = loads_[index].ticket, cohort = loads_[index].cohort](const Load& load) {
      return load.ticket == ticket || (cohort != 0 && load.cohort == cohort);
    };
    if (std::ranges::any_of(loads_, [&](const Load& load) { return belongs(load) && !load.sent(); })) {
      ++index;
      continue;
    }
    auto count = static_cast<uint32_t>(std::ranges::count_if(loads_, belongs));
    if (count > 1) output.Together(count);
    for (; count > 0; --count) Finish(std::ranges::find_if(loads_, belongs), output);
  }
}

bool Sender::Updating(const Entry& entry) const {
  if (!entry.fresh || entry.description == nullptr || entry.admissions == 0 || IsCurrent(entry)) return false;
  return holdings_.Find(entry.key) != nullptr || std::ranges::count(loads_, entry.key, &Load::key) > 0;
}

bool Sender::stuck() const {
  return lacks_room_ && loads_.empty() &&
         std::ranges::all_of(kItemKinds, [&](ItemKind kind) { return holdings_.retiring()[kind].empty(); });
}

Sender::Outcome Sender::Advance(Root& root, bool may_start, Output& output) {
  for (size_t begin = root.unsent; begin < root.closure.size();) {
    const size_t end = root.closure[begin].group_end;
    bool all_current = true;
    bool can_complete = true;
    for (size_t i = begin; i < end; ++i) {
      const Entry& entry = *root.closure[i].entry;
      if (entry.light && may_start && !IsCurrent(entry) && DependenciesAllow(entry) &&
          !SendLight(entry, output))
        return Outcome::kLightFull;
      if (IsCurrent(entry)) {
        // The cursor stays on a group's last member until the group is complete.
        if (i == root.unsent && i + 1 < end) ++root.unsent;
        continue;
      }
      if (!may_start) return Outcome::kWaiting;
      all_current = false;
      can_complete = can_complete && holdings_.IsComplete(entry.key);
      const bool under_way = entry.light || std::ranges::count(loads_, entry.key, &Load::key) > 0;
      if (!under_way && DependenciesAllow(entry) && !Start(entry, root.queue_rank)) return Outcome::kFull;
    }
    // Completing new members may be what an update of an old one was waiting for, so look at the group again.
    if (can_complete && CompleteGroup(root, end, output) && !all_current) continue;
    if (all_current && root.unsent + 1 == end) {
      bool complete = true;
      for (size_t i = end; i > 0 && root.closure[i - 1].group_end == end; --i) {
        complete = complete && holdings_.IsComplete(root.closure[i - 1].entry->key);
      }
      if (complete) root.unsent = end;
    }
    begin = end;
  }
  return root.unsent == root.closure.size() ? Outcome::kDone : Outcome::kWaiting;
}

bool Sender::CompleteGroup(const Root& root, size_t end, Output& output) {
  std::vector<ItemKey> incomplete;
  const Entry* swapping = nullptr;
  for (size_t i = end; i > 0 && root.closure[i - 1].group_end == end; --i) {
    const Entry& entry = *root.closure[i - 1].entry;
    if (entry.description->swaps_members && holdings_.IsComplete(entry.key) && !IsCurrent(entry))
      swapping = &entry;
    if (holdings_.IsComplete(entry.key)) continue;
    if (!DependenciesAllow(entry)) return false;
    incomplete.push_back(entry.key);
  }
  if (incomplete.empty()) return false;
  const Entry& last = *root.closure[end - 1].entry;
  if (const std::optional<ItemKey>& over = last.description->replaced_by; over && holdings_.IsComplete(*over))
    holdings_.AddReplaced(*over, last.key);
  holdings_.Complete(incomplete, swapping != nullptr ? Leaving(*swapping) : std::vector<ItemKey>(), output);
  return true;
}

std::vector<ItemKey> Sender::Leaving(const Entry& entry) const {
  std::vector<ItemKey> leaving;
  for (const ItemKey& key : holdings_.Find(entry.key)->description->dependencies) {
    if (!Placed(key) && holdings_.IsComplete(key) &&
        std::ranges::count(holdings_.Find(key)->description->dependencies, entry.key) > 0)
      leaving.push_back(key);
  }
  return leaving;
}

bool Sender::Placed(const ItemKey& key) const {
  const Entry* entry = ledger_.FindEntry(key);
  return entry != nullptr && entry->admissions > 0;
}

bool Sender::IsCurrent(const Entry& entry) const {
  const Held* held = holdings_.Find(entry.key);
  return held != nullptr && held->description->revision == entry.description->revision;
}

bool Sender::DependenciesAllow(const Entry& entry) const {
  // The game can see a complete item, so its update must wait even for the members of its own group. A new
  // one waits only for those of an earlier kind.
  const bool visible = holdings_.IsComplete(entry.key);
  return std::ranges::all_of(entry.description->dependencies, [&](const ItemKey& key) {
    const Entry& dependency = *ledger_.FindEntry(key);
    if (dependency.group == entry.group)
      return visible ? holdings_.IsComplete(key)
                     : key.kind >= entry.key.kind || holdings_.Find(key) != nullptr;
    return IsCurrent(dependency) && holdings_.IsComplete(key);
  });
}

std::optional<Room> Sender::RoomFor(const Entry& entry) {
  const ItemKind kind = entry.key.kind;
  const Room room = {holdings_.Find(entry.key) == nullptr ? 1U : 0U, entry.description->bytes};
  Room taken = holdings_.resident()[kind] + holdings_.retiring()[kind] + room;
  for (const Load& other : loads_) {
    if (other.key.kind == kind) taken += other.room;
  }
  if (taken.FitsIn(capacity_[kind])) return room;
  lacks_room_ = true;
  return std::nullopt;
}

bool Sender::SendLight(const Entry& entry, Output& output) {
  if (light_credit_.left() == 0 || light_bytes_left_ == 0 || !RoomFor(entry)) return false;
  if (const Held* held = holdings_.Find(entry.key); held != nullptr && entry.description->swaps_members) {
    // What it ceases to replace, and nothing needs, must not be shown on its way out.
    for (const ItemKey& key : held->description->replaces) {
      if (!Placed(key) && holdings_.IsComplete(key)) holdings_.Complete({}, {&key, 1}, output);
    }
  }
  output.Begin(++last_ticket_, entry.key, *entry.description, entry.pose);
  holdings_.Finish(last_ticket_, entry.key, entry.description, output);
  holdings_.Find(entry.key)->pose = *entry.pose;
  light_credit_.Spend();
  light_bytes_left_ -= std::min(light_bytes_left_, BeginBytes(*entry.description) + 3 * kOpBytes);
  return true;
}

bool Sender::Start(const Entry& entry, const Rank& rank) {
  // The extra lane lets required items overtake loads that are slow to read or long to send.
  const size_t lanes = concurrent_loads_ + (rank.tier == Tier::kRequired ? 1 : 0);
  if (loads_.size() >= lanes || reads_ >= 2 * lanes) return false;
  if (rank.tier != Tier::kRequired && loads_.size() >= credit_.left()) return false;
  const std::optional<Room> room = RoomFor(entry);
  if (!room) return false;

  const Held* held = holdings_.Find(entry.key);
  Load load = {.key = entry.key,
               .description = entry.description,
               .rank = rank,
               .room = *room,
               .cohort = held != nullptr ? entry.cohort : 0};
  std::vector<ContentHash> hashes;
  const std::vector<ContentHash>& parts = entry.description->parts;
  for (uint32_t part = 0; part < parts.size(); ++part) {
    if (held != nullptr && part < held->description->parts.size() &&
        held->description->parts[part] == parts[part])
      continue;
    load.parts.push_back(part);
    hashes.push_back(parts[part]);
  }
  load.ticket = ++last_ticket_;
  loads_.push_back(std::move(load));
  ++reads_;
  source_.Read(last_ticket_, entry.key, std::move(hashes));
  return true;
}

void Sender::Finish(std::vector<Load>::iterator load, Output& output) {
  const Entry& entry = *ledger_.FindEntry(load->key);
  holdings_.Finish(load->ticket, load->key, std::move(load->description), output);
  loads_.erase(load);
  credit_.Spend();

  // StartLoads() stops at the first root that lacks a lane, so it might not reach those that this item ends.
  std::vector<Root*> roots;
  std::ranges::copy_if(entry.roots, std::back_inserter(roots),
                       [&](Root* root) { return QueueOf(*root).contains(*root); });
  std::ranges::sort(roots, ByUrgency());
  for (Root* root : roots) {
    if (Advance(*root, false, output) != Outcome::kDone) continue;
    Remove(*root);
    done_.push_back(root);
  }
}

}  // namespace vicinity
