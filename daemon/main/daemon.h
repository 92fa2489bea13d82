#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

#include "absl/status/status.h"
#include "daemon/world/world.h"

namespace vicinity {

struct DaemonOptions {
  std::filesystem::path folder;
  std::filesystem::path pack;    // May be empty.
  std::filesystem::path socket;  // The world's own, which is always served.
  std::string listen;            // One more address; may be empty.
  bool listen_group = false;
  std::filesystem::path token_file;  // May be empty.
  size_t max_clients = 0;
  std::chrono::seconds client_timeout{0};  // 0 is never.
  std::string metrics;                     // HOST:PORT; may be empty.
  uint64_t cache_bytes = 0;
  uint64_t batch_cache_bytes = 0;
  uint64_t upload_bytes = 0;
  uint64_t max_cache_bytes = 0;            // As far as clients in RAM-resident mode may raise it.
  std::chrono::milliseconds idle_exit{0};  // 0 is never.
  std::chrono::seconds scratch_lease{0};
  std::chrono::milliseconds page_out{0};
  bool on_demand = false;
};

// Serves `world` until a signal, a Stop call or idleness ends it. `on_ready` runs once clients can connect.
absl::Status RunDaemon(
    World& world, const DaemonOptions& options,
    const std::function<void(const std::string& address, const std::string& metrics_url)>& on_ready);

}  // namespace vicinity
