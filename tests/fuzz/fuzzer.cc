// libFuzzer's entry points. $VICINITY_FUZZ_TARGET names the target; without it, this lists them. The last
// argument, if it is a folder, is given the seeds.
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "tests/fuzz/target.h"

namespace {

vicinity::fuzz::Target target;

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  const vicinity::fuzz::Targets targets = vicinity::fuzz::AllTargets();
  const char* chosen = std::getenv("VICINITY_FUZZ_TARGET");
  if (chosen == nullptr || !targets.contains(chosen)) {
    if (chosen != nullptr) std::cerr << "There is no target " << chosen << ". These are the targets:\n";
    for (const auto& [name, listed] : targets) std::cout << name << "\n";
    std::exit(chosen == nullptr ? 0 : 2);
  }
  target = targets.at(chosen);
  const std::filesystem::path corpus = (*argv)[*argc - 1];
  int count = 0;
  for (const std::string& seed : target.seeds()) {
    if (is_directory(corpus))
      std::ofstream(corpus / ("seed-" + std::to_string(++count)), std::ios::binary) << seed;
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  target.run({reinterpret_cast<const char*>(data), size});
  return 0;
}
