#include "tests/support/process.h"

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <thread>

namespace vicinity::test {

std::string Program(const std::string& name) { return VICINITY_BIN_DIR "/" + name; }

Process::Process(const std::vector<std::string>& arguments) : errors_(memfd_create("stderr", MFD_CLOEXEC)) {
  std::array<int, 2> ends{};
  EXPECT_EQ(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), 0);
  socket_ = os::File(ends[0]);
  const os::File theirs(ends[1]);
  std::vector<char*> pointers(arguments.size() + 1);
  for (size_t i = 0; i < arguments.size(); ++i) pointers[i] = const_cast<char*>(arguments[i].c_str());
  pid_ = vfork();  // NOLINT(bugprone-unsafe-functions, clang-analyzer-unix.Vfork)
  if (pid_ == 0) {
    prctl(PR_SET_PDEATHSIG,
          SIGKILL);  // NOLINT(clang-analyzer-unix.Vfork): a crashed test must leave nothing running.
    dup2(ends[1], STDIN_FILENO);
    dup2(ends[1], STDOUT_FILENO);
    dup2(errors_.get(), STDERR_FILENO);
    execvp(pointers[0], pointers.data());
    _exit(127);
  }
  EXPECT_GT(pid_, 0);
}

Process::~Process() {
  if (pid_ <= 0) return;
  Signal(SIGKILL);
  waitpid(pid_, nullptr, 0);
}

void Process::Write(const std::string& text) { send(socket_.get(), text.data(), text.size(), MSG_NOSIGNAL); }

bool Process::ReadMore() {
  std::array<char, 4096> buffer{};
  const ssize_t count = read(socket_.get(), buffer.data(), buffer.size());
  if (count > 0) unread_.append(buffer.data(), count);
  return count > 0;
}

std::optional<std::string> Process::ReadLine() {
  while (unread_.find('\n') == std::string::npos) {
    if (!ReadMore()) return std::nullopt;
  }
  std::string line = unread_.substr(0, unread_.find('\n'));
  unread_.erase(0, line.size() + 1);
  return line;
}

void Process::Signal(int signal) const {
  if (pid_ > 0) kill(pid_, signal);
}

Outcome Process::Finish() {
  shutdown(socket_.get(), SHUT_WR);
  while (ReadMore()) {
  }
  int status = 0;
  if (pid_ <= 0 || waitpid(std::exchange(pid_, -1), &status, 0) < 0) return {};
  std::string errors(lseek(errors_.get(), 0, SEEK_END), '\0');
  EXPECT_EQ(pread(errors_.get(), errors.data(), errors.size(), 0), static_cast<ssize_t>(errors.size()));
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), std::move(unread_),
          std::move(errors)};
}

Outcome RunProgram(const std::vector<std::string>& arguments, const std::string& input) {
  Process process(arguments);
  process.Write(input);
  return process.Finish();
}

bool Eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(60);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

}  // namespace vicinity::test
