#pragma once

#include <chrono>
#include <memory>

#include "absl/functional/function_ref.h"
#include "daemon/server/session.h"

namespace grpc {
class ServerBuilder;
}

namespace vicinity {

// The Stream service, on gRPC's completion-queue API: the callback API stalls on the first message after a
// pause. A thread waits on the queue and posts each completion to the loop. Loop thread only.
class StreamService {
 public:
  // A client that leaves a response unread for `timeout` is dropped, unless that is 0.
  StreamService(const Services& services, size_t max_clients, std::chrono::seconds timeout,
                grpc::ServerBuilder& builder);
  // The server must have been shut down and the loop must have ended.
  ~StreamService();

  // Once the server has been built.
  void Start();
  // Cancels every call, and starts nothing more. Comes before the server's shutdown.
  void Stop();

  // In the order they connected.
  void ForEachSession(absl::FunctionRef<void(uint64_t id, const Session&)> visit) const;
  void ViewsChanged(const std::vector<ViewChange>& changes);

 private:
  class Call;
  struct State;
  const std::unique_ptr<State> state_;
};

}  // namespace vicinity
