#include "cli/import/sample_store.h"

#include <cstring>

#include "proto/status_macros.h"

namespace vicinity::cli {

SampleStore::Block::~Block() {
  if (file_offset_) store_->free_offsets_.emplace(size_, *file_offset_);
  store_->memory_left_ += memory_.size();
}

absl::Status SampleStore::Block::Write(uint64_t offset, std::span<const std::byte> bytes) {
  if (file_offset_) return store_->file_->Write(*file_offset_ + offset, bytes);
  std::memcpy(&memory_[offset], bytes.data(), bytes.size());
  return absl::OkStatus();
}

absl::Status SampleStore::Block::Read(uint64_t offset, std::span<std::byte> bytes) const {
  if (file_offset_) return store_->file_->Read(*file_offset_ + offset, bytes);
  std::memcpy(bytes.data(), &memory_[offset], bytes.size());
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<SampleStore::Block>> SampleStore::Allocate(uint64_t size) {
  std::unique_ptr<Block> block(new Block(*this, size));
  if (size <= memory_left_) {
    block->memory_.resize(size);
    memory_left_ -= size;
  } else if (const auto free = free_offsets_.lower_bound(size); free != free_offsets_.end()) {
    block->size_ = free->first;
    block->file_offset_ = free->second;
    free_offsets_.erase(free);
  } else {
    if (!file_) {
      VIC_ASSIGN_OR_RETURN(file_, ScratchFile::Create());
    }
    block->file_offset_ = std::exchange(file_size_, file_size_ + size);
  }
  return block;
}

}  // namespace vicinity::cli
