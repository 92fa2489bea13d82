#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory_resource>
#include <set>
#include <utility>

namespace vicinity::sdk {

// Pieces of any multiple of 16 bytes, aligned to 16, out of one block. The daemon counts bytes and knows
// nothing of gaps, so a piece that fits no gap gets a block of its own. SDK threads, one at a time.
class Arena {
 public:
  // Blocks come from `memory`, and the lists of gaps from `nodes`.
  Arena(std::pmr::memory_resource* memory, std::pmr::memory_resource* nodes)
      : memory_(memory), blocks_(nodes), gaps_(nodes), gaps_by_size_(nodes) {}
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  // Starts a new block. The old one is freed with its last piece. Changes nothing if it throws.
  void Resize(size_t bytes);
  size_t size() const { return size_; }

  // `bytes` is above 0.
  std::byte* Take(size_t bytes);
  // Does not throw.
  void Give(std::byte* piece, size_t bytes);

 private:
  static constexpr size_t kAlignment = 16;

  struct Block {
    size_t bytes = 0;
    size_t pieces = 0;
  };
  using Blocks = std::pmr::map<std::byte*, Block>;
  using Gaps = std::pmr::map<size_t, size_t>;

  Blocks::iterator AddBlock(size_t bytes);
  void FreeIfUnused(Blocks::iterator block);
  void AddGap(size_t offset, size_t bytes);
  Gaps::iterator RemoveGap(Gaps::iterator gap);

  std::pmr::memory_resource* const memory_;
  Blocks blocks_;
  // The block that pieces are taken from.
  std::byte* start_ = nullptr;
  size_t size_ = 0;
  Gaps gaps_;                                              // From offset to size.
  std::pmr::set<std::pair<size_t, size_t>> gaps_by_size_;  // Size and offset.
};

}  // namespace vicinity::sdk
