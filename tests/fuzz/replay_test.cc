// Keeps the targets working between runs of scripts/fuzz.
#include <gtest/gtest.h>

#include <random>

#include "tests/fuzz/target.h"

namespace vicinity::fuzz {
namespace {

class Fuzz : public testing::TestWithParam<std::string> {};

TEST_P(Fuzz, TakesItsSeedsAndSurvivesDamageToThem) {
  const Target target = AllTargets().at(GetParam());
  const std::vector<std::string> seeds = target.seeds();
  for (size_t i = 0; i < seeds.size(); ++i) EXPECT_TRUE(target.run(seeds[i])) << "seed " << i;

  std::mt19937 random(1);
  int refused = 0;
  for (size_t round = 0; round < 200; ++round) {
    std::string input = seeds[round % seeds.size()];
    const size_t at = random() % input.size();
    if (round % 5 == 0) {
      input.erase(at, 1 + random() % 16);
    } else {
      input[at] = static_cast<char>(random());
    }
    refused += target.run(input) ? 0 : 1;
  }
  EXPECT_GT(refused, 0);
}

std::vector<std::string> Names() {
  std::vector<std::string> names;
  for (const auto& [name, target] : AllTargets()) names.push_back(name);
  return names;
}

INSTANTIATE_TEST_SUITE_P(Each, Fuzz, testing::ValuesIn(Names()), [](const auto& each) { return each.param; });

}  // namespace
}  // namespace vicinity::fuzz
