#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "vicinity/v1/stream.pb.h"

namespace vicinity::sdk {

// One command, in as many requests as keep each well under gRPC's 4 MiB.
class CommandList {
 public:
  // The part to add something of about this size to.
  v1::Command& Room(size_t bytes = 0) {
    if (requests_.empty() || last_bytes_ + bytes > kBytesPerRequest) {
      requests_.emplace_back();
      last_bytes_ = 0;
    }
    last_bytes_ += bytes;
    return *requests_.back().mutable_command();
  }
  // The same for the answer to a Welcome, which comes before all else.
  v1::Resume& ResumeRoom(uint64_t epoch, size_t bytes = 0) {
    v1::Resume& resume = *Room(bytes).mutable_resume();
    resume.set_epoch(epoch);
    if (requests_.size() > 1) requests_.end()[-2].mutable_command()->mutable_resume()->set_more(true);
    return resume;
  }

  bool empty() const { return requests_.empty(); }
  // Only the last part has the new number.
  std::vector<v1::StreamRequest> Finish(uint64_t old_number, uint64_t number) {
    const v1::Command& last = Room();
    for (v1::StreamRequest& request : requests_) {
      v1::Command& command = *request.mutable_command();
      command.set_more(&command != &last);
      command.set_number(command.more() ? old_number : number);
    }
    return std::move(requests_);
  }

 private:
  static constexpr size_t kBytesPerRequest = 1 << 20;

  std::vector<v1::StreamRequest> requests_;
  size_t last_bytes_ = 0;
};

}  // namespace vicinity::sdk
