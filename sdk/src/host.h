#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <memory_resource>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "vicinity/vicinity.h"

namespace vicinity::sdk {

// Memory from an engine's allocator, or from the C++ heap if it gave none. Throws std::bad_alloc.
class HookedMemory final : public std::pmr::memory_resource {
 public:
  explicit HookedMemory(const vic_allocator& hooks) : hooks_(hooks) {}

 private:
  void* do_allocate(size_t bytes, size_t alignment) override;
  void do_deallocate(void* memory, size_t bytes, size_t alignment) override;
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  const vic_allocator hooks_;
};

// What the game said at connect: its options and its hooks. Constant, so any thread.
struct Host {
  // `options` must have passed Validate().
  explicit Host(const vic_client_options& options);
  static absl::Status Validate(const vic_client_options& options);

  void Log(uint32_t level, const std::string& message) const;
  // The first thing that each of the SDK's threads does.
  void ThreadStarted(const char* thread_name) const;

  template <typename T, typename... Arguments>
  std::shared_ptr<T> Make(Arguments&&... arguments) const {
    return std::allocate_shared<T>(std::pmr::polymorphic_allocator<>(&memory),
                                   std::forward<Arguments>(arguments)...);
  }

  mutable HookedMemory memory;
  mutable HookedMemory pool_memory;
  std::string world;
  std::string address;
  std::string name;
  std::string writer;   // Random: see Attempt in edit.proto.
  std::string scratch;  // The name of the client's scratch overlay.
  std::string overlay;  // The one that it starts on.
  std::string daemon_path;
  bool all_layers;
  std::vector<std::string> layers;
  uint32_t row_alignment;
  uint32_t retire_polls;
  uint32_t decode_threads;
  uint64_t max_pool_bytes;
  decltype(vic_client_options::log) log;
  decltype(vic_client_options::thread_start) thread_start;
  void* user;
  bool holders;
  std::optional<std::vector<std::string>> asset_tags;
  std::string base;
  std::string token;
  // The one thing that changes: the link has found a daemon on `base`, so edits cannot land on another pack.
  mutable std::atomic<bool> base_mounted = false;
};

vic_result ToResult(absl::StatusCode code);

}  // namespace vicinity::sdk
