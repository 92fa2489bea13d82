#include "bench/instructions.h"

#include <valgrind/callgrind.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <optional>

#include "absl/strings/str_cat.h"
#include "bench/child.h"
#include "common/os.h"
#include "proto/status_macros.h"

namespace vicinity::bench {
namespace {

namespace fs = std::filesystem;

std::optional<double> ReadDump(const fs::path& file) {
  std::ifstream dump(file);
  for (std::string line; std::getline(dump, line);) {
    if (line.starts_with("totals: ")) return std::stod(line.substr(line.find(' ')));
  }
  return std::nullopt;
}

template <typename Work>
auto InNewFolder(const Work& work) -> decltype(work("")) {
  std::error_code ignored;
  std::string folder = fs::temp_directory_path(ignored) / "vicinity-callgrind-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr)
    return absl::InternalError(absl::StrCat("Cannot create ", folder, "."));
  auto result = work(folder);
  fs::remove_all(folder, ignored);
  return result;
}

absl::Status NoCounts() { return absl::InternalError("Callgrind left no counts."); }

}  // namespace

absl::StatusOr<std::vector<double>> CountInstructions(const std::string& scenario) {
  const fs::path valgrind = os::FindProgram("valgrind");
  if (valgrind.empty()) return std::vector<double>();
  return InNewFolder([&](const std::string& folder) -> absl::StatusOr<std::vector<double>> {
    VIC_RETURN_IF_ERROR(RunChild({valgrind, "--quiet", "--tool=callgrind", "--collect-atstart=no",
                                  absl::StrCat("--callgrind-out-file=", folder, "/counts"),
                                  os::FindProgram("vicinity_bench"), scenario})
                            .status());
    std::vector<double> counts;
    // Callgrind numbers its dumps from 1.
    while (const auto count = ReadDump(absl::StrCat(folder, "/counts.", counts.size() + 1)))
      counts.push_back(*count);
    if (counts.empty()) return NoCounts();
    return counts;
  });
}

absl::StatusOr<double> CountDaemonInstructions(const std::function<absl::Status(const fs::path&)>& use) {
  if (os::FindProgram("valgrind").empty()) return NAN;
  return InNewFolder([&](const std::string& folder) -> absl::StatusOr<double> {
    const fs::path program = folder + "/vicinityd";
    std::error_code ignored;
    fs::create_symlink(os::FindProgram("vicinityd"), folder + "/real", ignored);
    VIC_RETURN_IF_ERROR(os::WriteFileDurably(program,
                                             R"(#!/bin/sh
exec valgrind --log-file="$0.log" --tool=callgrind --callgrind-out-file="$0.%p" "${0%/*}/real" "$@"
)"));
    fs::permissions(program, fs::perms::owner_all, ignored);
    VIC_RETURN_IF_ERROR(use(program));
    // It forks as it starts, and the child takes its parent's count along.
    double most = 0;
    for (const fs::directory_entry& file : fs::directory_iterator(folder, ignored))
      most = std::max(most, file.is_symlink() ? 0 : ReadDump(file).value_or(0));
    if (most == 0) return NoCounts();
    return most;
  });
}

bool UnderCallgrind() { return RUNNING_ON_VALGRIND != 0; }

void Counted(const std::function<void()>& work) {
  CALLGRIND_TOGGLE_COLLECT;
  work();
  CALLGRIND_TOGGLE_COLLECT;
  CALLGRIND_DUMP_STATS;
}

}  // namespace vicinity::bench
