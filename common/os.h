// Every operating-system call that neither libuv nor the standard library makes for us. Any thread.
#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

namespace vicinity::os {

// Owns a file descriptor.
class File {
 public:
  explicit File(int descriptor = -1) : descriptor_(descriptor) {}
  File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  File& operator=(File other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~File();

  int get() const { return descriptor_; }
  // Names this very file for as long as it is open, whatever becomes of the path it was opened by.
  std::filesystem::path path() const;

 private:
  int descriptor_;
};

// ---- Files

// Locks a directory for as long as the result lives. AlreadyExists if another process holds the lock.
absl::StatusOr<File> LockDirectory(const std::filesystem::path& directory);
// Differs between two directories that exist at once, and between one that is held open and its replacement.
absl::StatusOr<std::string> DirectoryIdentity(const std::filesystem::path& directory);
// $VICINITY_RUNTIME_DIR, else /tmp/vicinity-UID. Made if need be; fails unless only this user can enter it.
absl::StatusOr<std::filesystem::path> PrivateRuntimeDirectory();
absl::Status WriteFileDurably(const std::filesystem::path& path, std::string_view content);
absl::Status RenameDurably(const std::filesystem::path& from, const std::filesystem::path& to);
// Whether something accepts connections on a Unix socket.
bool IsListening(const std::filesystem::path& socket);
bool StandardErrorIsTerminal();

// ---- Processes

uint32_t ProcessId();
// Looks beside this program, beside this library, in the library's ../bin and on PATH. Empty if it is in
// none.
std::filesystem::path FindProgram(const std::string& name);
// Runs a program that calls Detach(), and returns what it wrote to standard error before FinishDetach() or
// its end.
absl::StatusOr<std::string> StartDetached(const std::vector<std::string>& arguments,
                                          const std::function<bool()>& cancelled);
// Goes on in a new process that belongs to no terminal, and ends the old one. Call it before any thread
// starts.
absl::Status Detach();
// Lets StartDetached() return, and sends standard error to `log` from now on.
void FinishDetach(const std::filesystem::path& log);
// Returns only if it fails.
absl::Status ReplaceProcess(const std::vector<std::string>& arguments);
// False if the process still runs after `timeout`.
bool WaitForExit(uint32_t pid, std::chrono::milliseconds timeout);
// For a process that we own: raises the open-file limit, lets failed writes return an error in place of a
// signal, and keeps freed memory for reuse.
void PrepareServerProcess();

// ---- Memory and threads

// Wakes a waiting thread. Unlike a condition variable it takes no lock, so Notify() never waits.
class Signal {
 public:
  Signal();
  Signal(const Signal&) = delete;
  Signal& operator=(const Signal&) = delete;
  ~Signal();

  void Notify();
  // Returns at once if there has been a Notify() since the last wait. May return early.
  void WaitFor(std::chrono::milliseconds timeout);

 private:
  alignas(8) std::array<std::byte, 32> state_{};
};

uint64_t PhysicalMemoryBytes();
// This process's resident set.
uint64_t ResidentMemoryBytes();
// Hands the allocator's free memory back to the system.
void TrimMemory();
void NameThread(const char* name);
void LowerThreadPriority();
// Waking this thread will not take the core from the thread that wakes it.
void WakeWithoutPreempting();

}  // namespace vicinity::os
