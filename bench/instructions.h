// Counts instructions with callgrind, for differences that are smaller than the noise in a time.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace vicinity::bench {

// Runs this program's `scenario` again under callgrind, and returns the count for each call of Counted() that
// it makes there. Empty if valgrind is not installed.
absl::StatusOr<std::vector<double>> CountInstructions(const std::string& scenario);

// Gives `use` a program to start in place of vicinityd, and returns what that daemon ran in its whole life,
// which must be over when `use` returns. NaN if valgrind is not installed.
absl::StatusOr<double> CountDaemonInstructions(
    const std::function<absl::Status(const std::filesystem::path&)>& use);

bool UnderCallgrind();
void Counted(const std::function<void()>& work);

}  // namespace vicinity::bench
