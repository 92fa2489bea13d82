#pragma once

#include <memory>

#include "sdk/src/host.h"
#include "sdk/src/mailbox.h"

namespace vicinity::sdk {

// The SDK's threads. One finds or starts the daemon, connects, sends commands, and starts over whenever the
// connection ends. The others take turns to read a response, and decode it while the next one is being read.
class Link {
 public:
  // Returns at once. Both must outlive it.
  Link(const Host& host, Mailbox& mailbox);
  // Joins the threads and frees the pool.
  ~Link();

 private:
  class Worker;
  const std::shared_ptr<Worker> worker_;
};

}  // namespace vicinity::sdk
