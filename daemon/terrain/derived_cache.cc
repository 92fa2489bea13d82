#include "daemon/terrain/derived_cache.h"

#include "daemon/store/keys.h"
#include "proto/status_macros.h"

namespace vicinity {
namespace {

constexpr size_t kMaxUnsavedBytes = 16 << 20;
constexpr size_t kMaxRetiredBytes = 16 << 20;

size_t BytesOf(const Derived& derived) {
  size_t bytes = 1024;  // About its record.
  for (const auto& [hash, payload] : derived.payloads) bytes += payload->size();
  return bytes;
}

}  // namespace

std::shared_ptr<const Derived> DerivedCache::Latest(const RegionId& id) const {
  if (const auto slot = slots_.find(id); slot != slots_.end() && slot->second.unsaved != nullptr)
    return slot->second.unsaved;
  if (overlay_.empty()) return nullptr;
  // One that cannot be read is simply made again.
  const std::optional<std::string> bytes = store_.GetRecord(DerivedKey(overlay_, id)).value_or(std::nullopt);
  store::DerivedRecord record;
  if (!bytes || !record.ParseFromString(*bytes)) return nullptr;
  return std::make_shared<const Derived>(
      Derived{record.inputs(), RecordPtr(record.has_region() ? record.release_region() : nullptr)});
}

std::shared_ptr<const Derived> DerivedCache::Find(const RegionId& id, uint64_t inputs, uint64_t serial) {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<const Derived> latest = Latest(id);
  if (latest != nullptr && latest->inputs == inputs) slots_[id].serial = std::max(slots_[id].serial, serial);
  return latest;
}

std::shared_ptr<const Derived> DerivedCache::Put(const RegionId& id, Derived derived, uint64_t serial,
                                                 bool mend) {
  auto fresh = std::make_shared<const Derived>(std::move(derived));
  {
    const std::lock_guard lock(mutex_);
    Slot& slot = slots_[id];
    const bool outdated = serial < slot.serial;
    slot.serial = std::max(slot.serial, serial);
    if (auto latest = Latest(id); !mend && latest != nullptr && latest->inputs == fresh->inputs)
      return latest;
    if (outdated) {
      Retire(fresh);
      return fresh;
    }
    if (slot.unsaved != nullptr) {
      --unsaved_count_;
      unsaved_bytes_ -= BytesOf(*slot.unsaved);
      Retire(slot.unsaved);
    }
    slot.unsaved = fresh;
    ++unsaved_count_;
    unsaved_bytes_ += BytesOf(*fresh);
    if (unsaved_bytes_ < kMaxUnsavedBytes) return fresh;
  }
  Save().IgnoreError();  // On a full disk they stay in memory.
  return fresh;
}

void DerivedCache::Retire(std::shared_ptr<const Derived> derived) {
  retired_bytes_ += BytesOf(*derived);
  retired_.push_back(std::move(derived));
  while (retired_bytes_ > kMaxRetiredBytes && retired_.size() > 1) DropOldestRetired();
}

void DerivedCache::DropOldestRetired() {
  retired_bytes_ -= BytesOf(*retired_.front());
  retired_.pop_front();
  if (retired_before_save_ > 0) --retired_before_save_;
}

absl::Status DerivedCache::Save() {
  const std::lock_guard saving(saving_);
  std::vector<std::pair<RegionId, std::shared_ptr<const Derived>>> saved;
  {
    const std::lock_guard lock(mutex_);
    while (retired_before_save_ > 0) DropOldestRetired();
    retired_before_save_ = retired_.size();
    if (overlay_.empty() || unsaved_count_ == 0) return absl::OkStatus();
    for (const auto& [id, slot] : slots_) {
      if (slot.unsaved != nullptr) saved.emplace_back(id, slot.unsaved);
    }
  }
  Batch batch;
  for (const auto& [id, derived] : saved) {
    store::DerivedRecord record;
    record.set_inputs(derived->inputs);
    if (derived->record != nullptr) *record.mutable_region() = *derived->record;
    batch.Put(DerivedKey(overlay_, id), record.SerializeAsString());
    for (const auto& [hash, payload] : derived->payloads) batch.PutPayload(hash, payload);
  }
  VIC_RETURN_IF_ERROR(store_.Write(batch, Store::Durability::kLazy));

  const std::lock_guard lock(mutex_);
  for (const auto& [id, derived] : saved) {
    if (slots_[id].unsaved != derived) continue;
    slots_[id].unsaved = nullptr;
    --unsaved_count_;
    unsaved_bytes_ -= BytesOf(*derived);
  }
  return absl::OkStatus();
}

absl::Status DerivedCache::Drop(const RegionId& id) {
  const std::lock_guard saving(saving_);
  Batch batch;
  if (const std::lock_guard lock(mutex_); !overlay_.empty()) batch.Delete(DerivedKey(overlay_, id));
  return store_.Write(batch, Store::Durability::kLazy);
}

bool DerivedCache::unsaved() const {
  const std::lock_guard lock(mutex_);
  return unsaved_count_ > 0;
}

absl::Status DerivedCache::DetachAfter(absl::FunctionRef<absl::Status()> work) {
  const std::lock_guard saving(saving_);
  VIC_RETURN_IF_ERROR(work());
  const std::lock_guard lock(mutex_);
  overlay_.clear();
  return absl::OkStatus();
}

}  // namespace vicinity
