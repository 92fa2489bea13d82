// A fixture that drives the real `vicinity` and reads its JSON.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "tests/support/test_world.h"

namespace vicinity::test {

using Json = nlohmann::json;
using Arguments = std::vector<std::string>;
using ::testing::HasSubstr;

// What a probe printed.
struct Transcript {
  std::vector<Json> lines;
  std::vector<Json> replies;

  std::vector<Json> Events(const std::string& name) const;
  // The ids of the regions that were resident when reply number `reply` came, sorted.
  std::vector<std::string> ResidentAt(size_t reply) const;
};

struct Sample {
  int64_t column = 0;
  int64_t row = 0;
};

class CliTest : public ::testing::Test {
 protected:
  // Expects success, and returns the one object that the command prints with --json.
  Json Run(Arguments arguments) const;
  // Expects that exit status, no output, and `message` among the errors.
  void ExpectFailure(const Arguments& arguments, int status, const std::string& message) const;
  // Expects a clean exit.
  Transcript Probe(const std::string& script) const;

  // The level-0 heights that a probe finds at those samples; NaN for a hole.
  std::vector<float> HeightsAt(const std::vector<Sample>& samples) const;
  // The same for every sample of a small terrain, row by row.
  std::vector<float> AllHeights() const;

  // A path in the scratch folder.
  std::string Path(const std::string& name) const { return world_.scratch() / name; }
  // Writes a file there, and returns its path.
  std::string Write(const std::string& name, const std::string& content) const;

  TestWorld world_;
};

std::string ReadFile(const std::string& path);

// Matches the same floats, with NaN for NaN.
::testing::Matcher<const std::vector<float>&> AreHeights(const std::vector<float>& expected);

}  // namespace vicinity::test
