#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/import/scratch_file.h"

namespace vicinity::cli {

// Room for the samples that an import holds between reading and cutting them: in memory up to a limit, and
// beyond that in one temporary file. One thread.
class SampleStore {
 public:
  // Must not outlive its store.
  class Block {
   public:
    Block(const Block&) = delete;
    Block& operator=(const Block&) = delete;
    ~Block();

    absl::Status Write(uint64_t offset, std::span<const std::byte> bytes);
    // Only what has been written may be read.
    absl::Status Read(uint64_t offset, std::span<std::byte> bytes) const;

   private:
    friend class SampleStore;
    Block(SampleStore& store, uint64_t size) : store_(&store), size_(size) {}

    SampleStore* store_;
    uint64_t size_;
    std::vector<std::byte> memory_;
    std::optional<uint64_t> file_offset_;
  };

  absl::StatusOr<std::unique_ptr<Block>> Allocate(uint64_t size);

 private:
  // Enough for 2049 rows of 16,385 heights.
  uint64_t memory_left_ = 144 << 20;
  std::optional<ScratchFile> file_;
  uint64_t file_size_ = 0;
  std::multimap<uint64_t, uint64_t> free_offsets_;  // By size.
};

}  // namespace vicinity::cli
