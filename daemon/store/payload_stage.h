#pragma once

#include <memory>
#include <string>

#include "daemon/store/store.h"

namespace vicinity {

// Payloads that wait in files beside the database, in bounded memory, until they join it all at once. So an
// import that fails, for a full disk too, leaves nothing behind. One for each store at a time, and no
// collection while it lives. Any thread.
class PayloadStage {
 public:
  explicit PayloadStage(Store& store);
  ~PayloadStage();

  // Does nothing if the payload is staged, or is stored and undamaged.
  absl::Status Add(const ContentHash& hash, std::string bytes);
  // From the stage, or else from the store.
  absl::StatusOr<std::string> Get(const ContentHash& hash) const;
  // Moves all that was added into the store, durably. Nothing may follow it.
  absl::Status Finish();

 private:
  struct State;
  const std::unique_ptr<State> state_;
};

}  // namespace vicinity
