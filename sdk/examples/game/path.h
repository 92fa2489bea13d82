// Reads a path: one waypoint or action on each line. docs/example-game.md lists them.
#pragma once

#include <deque>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

namespace game {

struct PathStep {
  std::string place;  // FILE:LINE, for messages.
  std::string verb;
  std::vector<double> numbers;
  std::string word;
};

// A mistake throws UsageError.
class Path {
 public:
  // A file is read and checked at once. With "-", each line of standard input is read when it is due.
  explicit Path(const std::string& file);

  // Empty at the end.
  std::optional<PathStep> Next();

 private:
  std::optional<PathStep> Read(std::istream& in);

  std::string file_;
  int line_ = 0;
  std::deque<PathStep> steps_;
};

}  // namespace game
