#include "daemon/server/bake_queue.h"

#include <algorithm>
#include <functional>
#include <tuple>

namespace vicinity {

std::optional<BakeQueue::Job> BakeQueue::Take(ClientStream& stream) {
  // A long queue is sorted less often, which keeps the cost for each job the same.
  constexpr size_t kJobsForEachSort = 64;
  if (++taken_since_sort_ * kJobsForEachSort >= jobs_.size()) {
    taken_since_sort_ = 0;
    for (Job& job : jobs_) job.urgency = stream.UrgencyOfBake(job.ticket, job.key).value_or(-kInfinity);
    std::ranges::sort(jobs_, std::greater(), [](const Job& job) { return std::tie(job.urgency, job.key); });
  }
  while (!jobs_.empty()) {
    const Job job = jobs_.back();
    jobs_.pop_back();
    if (stream.UrgencyOfBake(job.ticket, job.key)) return job;
    stream.Baked(job.ticket, job.key, absl::CancelledError());
  }
  return std::nullopt;
}

}  // namespace vicinity
