#include "cli/suggestion.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

namespace vicinity::cli {
namespace {

constexpr size_t kMaxLetters = 64;

std::string Letters(const std::string& name) {
  std::string letters = absl::AsciiStrToLower(name.substr(0, kMaxLetters));
  std::erase_if(letters, [](char c) { return c == '_' || c == '-' || c == ' '; });
  return letters;
}

// How many letters must be added, dropped, replaced or swapped with a neighbour.
size_t Distance(const std::string& a, const std::string& b) {
  std::vector cost(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      cost[i][j] = std::min(
          {cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost[a.size()][b.size()];
}

}  // namespace

std::optional<std::string> Suggest(const std::string& typed, const std::vector<std::string>& known) {
  const std::string letters = Letters(typed);
  std::optional<std::string> best;
  size_t least = SIZE_MAX;
  for (const std::string& name : known) {
    const std::string candidate = Letters(name);
    const size_t distance = Distance(letters, candidate);
    const bool part = letters.size() >= 4 &&
                      (absl::StrContains(candidate, letters) || absl::StrContains(letters, candidate));
    if ((part || distance <= candidate.size() / 3) && distance < least) {
      best = name;
      least = distance;
    }
  }
  return best;
}

}  // namespace vicinity::cli
