#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <span>
#include <vector>

#include "daemon/monitor/log.h"

namespace prometheus {
class Counter;
class Histogram;
class Registry;
}  // namespace prometheus

namespace vicinity {

namespace v1 {
class ApplyRequest;
}

// A change to a whole layer of the world, or to a whole overlay.
enum class Operation : uint8_t {
  kImportTerrain,
  kImportObjects,
  kImportAreas,
  kImportPopulation,
  kImportOverlay,
  kCommitOverlay,
  kDiscardOverlay,
  kCopyOverlay,
};

// Counts and logs what the Edit service does. Any thread.
class EditMonitor {
 public:
  using Seconds = std::chrono::duration<double>;

  // `registry` must outlive it.
  explicit EditMonitor(prometheus::Registry& registry);

  // There is at least one request.
  void NoteEdit(std::span<const v1::ApplyRequest> requests, const absl::Status& outcome, Seconds time);
  void NoteMoves(std::string_view overlay, int count, const absl::Status& outcome);
  void NoteOperation(Operation operation, const absl::Status& outcome, Seconds time,
                     std::vector<LogField> details);

 private:
  prometheus::Histogram& edit_seconds_;
  prometheus::Counter& moves_;
  const std::array<prometheus::Counter*, 4> edits_;
  const std::array<prometheus::Counter*, 4> edit_failures_;
  const std::array<prometheus::Histogram*, 8> operation_seconds_;
  const std::array<prometheus::Counter*, 8> operation_failures_;
};

}  // namespace vicinity
