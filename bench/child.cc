#include "bench/child.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <sstream>
#include <thread>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "common/os.h"

namespace vicinity::bench {

absl::StatusOr<std::string> RunChild(std::vector<std::string> command, const std::string& input,
                                     const std::function<void(uint32_t)>& watch) {
  const os::File in(memfd_create("input", MFD_CLOEXEC));
  const os::File out(memfd_create("output", MFD_CLOEXEC));
  std::ofstream(in.path()) << input;
  std::vector<char*> arguments(command.size() + 1);
  std::ranges::transform(command, arguments.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, in.get(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, out.get(), STDOUT_FILENO);
  pid_t pid = 0;
  int status = posix_spawn(&pid, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  while (status == 0 && waitpid(pid, &status, watch ? WNOHANG : 0) == 0) {
    watch(pid);
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  if (status != 0) return absl::InternalError(absl::StrCat("This failed: ", absl::StrJoin(command, " ")));
  std::ostringstream output;
  output << std::ifstream(out.path()).rdbuf();
  return output.str();
}

}  // namespace vicinity::bench
