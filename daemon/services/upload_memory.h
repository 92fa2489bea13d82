#pragma once

#include <atomic>
#include <cstdint>

#include "absl/status/status.h"

namespace vicinity {

// Bounds what all calls together keep in memory while they wait for the rest of an edit or an overlay. Any
// thread.
class UploadMemory {
 public:
  // One call's part, which is given back when it ends.
  class Share {
   public:
    explicit Share(UploadMemory& memory) : memory_(memory) {}
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;
    ~Share() { memory_.used_ -= bytes_; }

    // Unavailable if there would be room without the other calls, and InvalidArgument if not even then.
    absl::Status Add(uint64_t bytes);

   private:
    UploadMemory& memory_;
    uint64_t bytes_ = 0;
  };

  explicit UploadMemory(uint64_t capacity) : capacity_(capacity) {}

 private:
  const uint64_t capacity_;
  std::atomic<uint64_t> used_ = 0;
};

}  // namespace vicinity
