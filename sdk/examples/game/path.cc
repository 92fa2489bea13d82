#include "path.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <fstream>
#include <iostream>
#include <sstream>

#include "options.h"

namespace game {
namespace {

struct Verb {
  std::string_view name;
  const char* takes = "nothing";
  size_t numbers = 0;
  double least = -1e10;
  double most = 1e10;
};

constexpr std::array<Verb, 15> kVerbs = {{{"at", "X Y Z", 3},
                                          {"look", "X Y Z", 3},
                                          {"fly", "X Y Z", 3},
                                          {"walk", "X Z", 2},
                                          {"teleport", "X Y Z", 3},
                                          {"speed", "metres a second, above 0", 1, 0.01},
                                          {"distance", "a number from 0 to 64", 1, 0, 64},
                                          {"wait", "a number of frames", 1, 0, 1e9},
                                          {"settle"},
                                          {"dig"},
                                          {"fell"},
                                          {"freeze"},
                                          {"statistics"},
                                          {"tint", "lod, slot or off"},
                                          {"picture", "a file's name"}}};

// `rest` is what follows the verb.
bool Fill(const Verb& verb, const std::string& rest, PathStep& step) {
  step.word = rest;
  if (verb.name == "picture") return !rest.empty();
  if (verb.name == "tint") return rest == "lod" || rest == "slot" || rest == "off";
  std::istringstream words(rest);
  for (std::string word; words >> word;) {
    const std::optional<double> number = ParseNumber(word);
    if (!number || *number < verb.least || *number > verb.most) return false;
    step.numbers.push_back(*number);
  }
  return step.numbers.size() == verb.numbers;
}

}  // namespace

Path::Path(const std::string& file) : file_(file) {
  if (file == "-") return;
  std::ifstream in(file);
  while (std::optional<PathStep> step = Read(in)) steps_.push_back(std::move(*step));
  if (!in.eof()) throw std::runtime_error("Cannot read " + file + ": " + std::strerror(errno));
}

std::optional<PathStep> Path::Next() {
  if (file_ == "-") return Read(std::cin);
  if (steps_.empty()) return std::nullopt;
  PathStep step = std::move(steps_.front());
  steps_.pop_front();
  return step;
}

std::optional<PathStep> Path::Read(std::istream& in) {
  for (std::string line; std::getline(in, line);) {
    PathStep step{file_ + ":" + std::to_string(++line_), {}, {}, {}};
    std::istringstream words(line.substr(0, line.find('#')));
    if (!(words >> step.verb)) continue;
    std::string rest;
    std::getline(words >> std::ws, rest);
    rest.erase(rest.find_last_not_of(" \t\r") + 1);

    const auto* verb = std::ranges::find(kVerbs, step.verb, &Verb::name);
    if (verb == kVerbs.end()) {
      std::string message = step.place + ": There is no step \"" + step.verb + "\". These exist:";
      for (const Verb& known : kVerbs) message.append(" ").append(known.name);
      throw UsageError(message + ".");
    }
    if (!Fill(*verb, rest, step))
      throw UsageError(step.place + ": " + step.verb + " takes " + verb->takes + ", not \"" + rest + "\".");
    return step;
  }
  return std::nullopt;
}

}  // namespace game
