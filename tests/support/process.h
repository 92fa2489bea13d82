// Runs the real programs.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "common/os.h"

namespace vicinity::test {

// The path of one of the built programs.
std::string Program(const std::string& name);

struct Outcome {
  int status = -1;  // The exit status, or 128 plus the signal.
  std::string out;
  std::string err;
};

// A child with a socket for its standard input and output. Killed, if it still runs, on destruction.
class Process {
 public:
  explicit Process(const std::vector<std::string>& arguments);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t pid() const { return pid_; }
  void Write(const std::string& text);
  // Without its newline. Empty at the end of the output.
  std::optional<std::string> ReadLine();
  void Signal(int signal) const;
  // Ends its input and waits for it. `out` is what has not been read yet.
  Outcome Finish();

 private:
  bool ReadMore();

  pid_t pid_ = -1;
  os::File socket_;
  os::File errors_;
  std::string unread_;
};

// `input` must fit in a socket's buffer, about 200 KB.
Outcome RunProgram(const std::vector<std::string>& arguments, const std::string& input = "");

// Tries `condition` until it holds. Gives up after a time that only a hang would take.
bool Eventually(const std::function<bool()>& condition);

}  // namespace vicinity::test
