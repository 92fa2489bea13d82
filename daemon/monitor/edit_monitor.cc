#include "daemon/monitor/edit_monitor.h"

#include <optional>

#include "daemon/monitor/families.h"
#include "vicinity/v1/edit.pb.h"

namespace vicinity {
namespace {

enum Target : uint8_t { kTerrain, kObject, kArea, kInstance };
constexpr std::array kTargets = {"terrain", "object", "area", "instance"};

enum Reason : uint8_t { kRefused, kConflict, kCancelled, kStore };
constexpr std::array kReasons = {"refused", "conflict", "cancelled", "store"};

constexpr std::array kOperations = {"import_terrain",    "import_objects", "import_areas",
                                    "import_population", "import_overlay", "commit_overlay",
                                    "discard_overlay",   "copy_overlay"};

std::optional<Target> TargetOf(const v1::Change& change) {
  switch (change.change_case()) {
    case v1::Change::kWriteSamples:
    case v1::Change::kAddRegion:
    case v1::Change::kRemoveRegion:
      return kTerrain;
    case v1::Change::kPutObject:
    case v1::Change::kChangeObject:
    case v1::Change::kRemoveObject:
      return kObject;
    case v1::Change::kMoveArea:
      return kArea;
    case v1::Change::kPutInstances:
    case v1::Change::kRemoveInstance:
    case v1::Change::kRestoreInstance:
      return kInstance;
    case v1::Change::CHANGE_NOT_SET:
      break;
  }
  return std::nullopt;
}

Reason ReasonOf(const absl::Status& failure) {
  if (absl::IsAborted(failure)) return kConflict;
  if (absl::IsCancelled(failure)) return kCancelled;
  const bool store =
      absl::IsDataLoss(failure) || absl::IsResourceExhausted(failure) || absl::IsInternal(failure);
  return store ? kStore : kRefused;
}

void LogFailure(const char* message, const absl::Status& failure, std::vector<LogField> fields) {
  const Reason reason = ReasonOf(failure);
  fields.emplace_back("reason", kReasons[reason]);
  fields.emplace_back("error", failure);
  Log(reason == kStore       ? LogLevel::kError
      : reason == kCancelled ? LogLevel::kInfo
                             : LogLevel::kWarning,
      message, fields);
}

}  // namespace

EditMonitor::EditMonitor(prometheus::Registry& registry)
    : edit_seconds_(
          Histograms(registry, "vicinity_edit_seconds", "Time from an edit's arrival until it was durable.")
              .Add({}, ShortSeconds())),
      moves_(Counters(registry, "vicinity_received_moves_total", "Frequent moves of objects from clients.")
                 .Add({})),
      edits_(ForEachValue(Counters(registry, "vicinity_edits_total",
                                   "Applied edits, each under every target that it changes."),
                          "target", kTargets)),
      edit_failures_(ForEachValue(Counters(registry, "vicinity_edit_failures_total",
                                           "Edits that were refused, or could not be stored."),
                                  "reason", kReasons)),
      operation_seconds_(
          ForEachValue(Histograms(registry, "vicinity_operation_seconds",
                                  "Time of each import, commit, discard and copy that succeeded."),
                       "operation", kOperations,
                       prometheus::Histogram::BucketBoundaries{0.01, 0.05, 0.25, 1, 5, 30, 120, 600})),
      operation_failures_(ForEachValue(
          Counters(registry, "vicinity_operation_failures_total", "Those that failed or were cancelled."),
          "operation", kOperations)) {}

void EditMonitor::NoteEdit(std::span<const v1::ApplyRequest> requests, const absl::Status& outcome,
                           Seconds time) {
  const std::string_view overlay = requests[0].overlay();
  if (!outcome.ok()) {
    edit_failures_[ReasonOf(outcome)]->Increment();
    return LogFailure("Edit failed", outcome, {{"overlay", overlay}});
  }
  std::array<bool, kTargets.size()> changed{};
  uint64_t changes = 0;
  for (const v1::ApplyRequest& request : requests) {
    changes += request.changes_size();
    for (const v1::Change& change : request.changes()) {
      if (const std::optional<Target> target = TargetOf(change)) changed[*target] = true;
    }
  }
  for (size_t target = 0; target < changed.size(); ++target) {
    if (changed[target]) edits_[target]->Increment();
  }
  edit_seconds_.Observe(time.count());
  Log(LogLevel::kDebug, "Edit applied",
      {{"overlay", overlay}, {"changes", changes}, {"seconds", time.count()}});
}

void EditMonitor::NoteMoves(std::string_view overlay, int count, const absl::Status& outcome) {
  if (!outcome.ok()) return LogFailure("Moves failed", outcome, {{"overlay", overlay}});
  moves_.Increment(count);
}

void EditMonitor::NoteOperation(Operation operation, const absl::Status& outcome, Seconds time,
                                std::vector<LogField> details) {
  const auto index = static_cast<size_t>(operation);
  details.emplace(details.begin(), "operation", kOperations[index]);
  if (!outcome.ok()) {
    operation_failures_[index]->Increment();
    return LogFailure("Operation failed", outcome, std::move(details));
  }
  operation_seconds_[index]->Observe(time.count());
  details.emplace_back("seconds", time.count());
  Log(LogLevel::kInfo, "Operation done", details);
}

}  // namespace vicinity
