// Counts instructions with callgrind, for differences that are smaller than the noise in a time.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace vicinity::bench {

// Runs this program's `scenario` again under callgrind, and returns the count for each call of Counted() that
// it makes there. Empty if valgrind is not installed.
absl::StatusOr<std::vector<double>> CountInstructions(const std::string& scenario);

bool UnderCallgrind();
void Counted(const std::function<void()>& work);

}  // namespace vicinity::bench
