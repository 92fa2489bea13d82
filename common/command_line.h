// A narrow face on CLI11, whose header takes a quarter of a minute to compile.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace vicinity {

// Marks an error in how the program was called, for which it exits with 2.
absl::Status UsageError(const std::string& message);

// A program or one of its subcommands. Copies refer to the same one. Variables that are bound to options must
// outlive Run(). `names` is as in "-w,--world"; a name without dashes is positional.
class Command {
 public:
  // `example` is shown at the end of --help.
  static Command Program(const std::string& name, const std::string& description, const std::string& example);
  // Options of its parents may also follow it.
  Command Subcommand(const std::string& name, const std::string& description, const std::string& example);

  void Flag(const std::string& names, bool& value, const std::string& help);
  void Option(const std::string& names, const std::string& placeholder, std::string& value,
              const std::string& help);
  void Option(const std::string& names, const std::string& placeholder, std::vector<std::string>& values,
              const std::string& help);
  // Decimal numbers. One that is not from `least` to `most` is a wrong call.
  void Option(const std::string& names, const std::string& placeholder, int64_t& value, int64_t least,
              int64_t most, const std::string& help);
  void Option(const std::string& names, const std::string& placeholder, double& value, double least,
              double most, const std::string& help);
  // Makes an option that was added before mandatory.
  void Require(const std::string& name);

  // What Run() does if this is the last command named. One without an action needs a subcommand.
  void Action(std::function<absl::Status()> action);

  // Parses, acts, prints any error, and returns the exit status: 0, 1 for a failure or 2 for a wrong call.
  int Run(int argc, const char* const* argv);

 private:
  struct Tree;
  Command(std::shared_ptr<Tree> tree, CLI::App* app) : tree_(std::move(tree)), app_(app) {}

  std::shared_ptr<Tree> tree_;
  CLI::App* app_;
};

}  // namespace vicinity
