#include "daemon/server/call_limits.h"

#include "absl/strings/str_cat.h"

namespace vicinity {
namespace {

constexpr size_t kMaxQuestions = 256;
constexpr size_t kMaxJobs = 32;
// A client makes one call at a time. These are for tools.
constexpr size_t kSpareEdits = 64;

}  // namespace

// The SDK sends a call again after Unavailable, and the CLI would take that for a daemon that has gone.
CallLimits::CallLimits(size_t max_clients)
    : limits_{{{kMaxQuestions, absl::StatusCode::kAborted, "requests for its state"},
               {max_clients + kSpareEdits, absl::StatusCode::kUnavailable, "edits and overlay calls"},
               {kMaxJobs, absl::StatusCode::kAborted,
                "imports, exports, checks, backups, packs, surveys and traces"}}} {}

absl::Status CallLimits::Serve(CallKind kind, absl::FunctionRef<absl::Status()> call) {
  Limit& limit = limits_[static_cast<size_t>(kind)];
  absl::Status status =
      ++limit.under_way <= limit.most
          ? call()
          : absl::Status(limit.refusal, absl::StrCat("The daemon is busy with ", limit.most, " ", limit.name,
                                                     ", which is its limit. Try again."));
  --limit.under_way;
  return status;
}

}  // namespace vicinity
