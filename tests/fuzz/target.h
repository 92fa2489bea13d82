// Something that reads bytes from outside, for libFuzzer and for replay_test.cc.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace vicinity::fuzz {

struct Target {
  // Valid inputs to start from.
  std::vector<std::string> (*seeds)();
  // Returns whether the input was accepted. No input may crash it, hang it or fail a Require().
  bool (*run)(std::string_view input);
};

using Targets = std::map<std::string, Target>;
Targets AllTargets();
Targets CodecTargets();
Targets DaemonTargets();
Targets FileTargets();
Targets SdkTargets();

// All that a real daemon sends to a viewer in a world with every kind of item, as one StreamResponse.
std::string RecordStream();

// Aborts unless it holds.
void Require(bool holds, const std::string& what);
// Replaces a file in this process's temporary folder, and returns its path.
std::string WriteScratch(const std::string& name, std::string_view content);
std::string ReadWhole(const std::string& path);

}  // namespace vicinity::fuzz
