#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace vicinity {

// Each has a limit of its own, so that too many of one keep none of the others out.
enum class CallKind : uint8_t {
  kQuestion,  // Answered at once, as Inspect's are.
  kEdit,      // What the SDK sends: edits, moves and overlay calls.
  kJob,       // Reads or writes much of the world.
};

// Bounds the calls that are served at once over all connections, each of which takes a thread. Any thread.
class CallLimits {
 public:
  explicit CallLimits(size_t max_clients);

  // Runs `call`, unless there are too many of its kind.
  absl::Status Serve(CallKind kind, absl::FunctionRef<absl::Status()> call);

 private:
  struct Limit {
    const size_t most;
    const absl::StatusCode refusal;
    const char* const name;
    std::atomic<size_t> under_way = 0;
  };

  std::array<Limit, 3> limits_;
};

}  // namespace vicinity
