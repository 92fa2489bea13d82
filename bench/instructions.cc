#include "bench/instructions.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

#include <filesystem>
#include <fstream>

#include "absl/strings/str_cat.h"
#include "common/os.h"

namespace vicinity::bench {
namespace {

namespace fs = std::filesystem;

// Discards its standard output.
bool Succeeds(std::vector<std::string> command) {
  std::vector<char*> arguments(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t pid = 0;
  const int error = posix_spawn(&pid, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  return error == 0 && waitpid(pid, &status, 0) == pid && status == 0;
}

// Callgrind numbers its dumps from 1.
std::vector<double> ReadDumps(const std::string& stem) {
  std::vector<double> counts;
  while (true) {
    std::ifstream dump(absl::StrCat(stem, ".", counts.size() + 1));
    std::string word;
    while (dump >> word && word != "totals:") {
    }
    double count = 0;
    if (!(dump >> count)) return counts;
    counts.push_back(count);
  }
}

}  // namespace

absl::StatusOr<std::vector<double>> CountInstructions(const std::string& scenario) {
  const fs::path valgrind = os::FindProgram("valgrind");
  if (valgrind.empty()) return std::vector<double>();
  std::error_code ignored;
  std::string folder = fs::temp_directory_path(ignored) / "vicinity-callgrind-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr)
    return absl::InternalError(absl::StrCat("Cannot create ", folder, "."));
  const bool ran = Succeeds({valgrind, "--quiet", "--tool=callgrind", "--collect-atstart=no",
                             absl::StrCat("--callgrind-out-file=", folder, "/counts"),
                             fs::read_symlink("/proc/self/exe", ignored), scenario});
  std::vector<double> counts = ReadDumps(folder + "/counts");
  fs::remove_all(folder, ignored);
  if (!ran || counts.empty()) return absl::InternalError("The run under callgrind failed.");
  return counts;
}

bool UnderCallgrind() { return RUNNING_ON_VALGRIND != 0; }

void Counted(const std::function<void()>& work) {
  CALLGRIND_TOGGLE_COLLECT;
  work();
  CALLGRIND_TOGGLE_COLLECT;
  CALLGRIND_DUMP_STATS;
}

}  // namespace vicinity::bench
