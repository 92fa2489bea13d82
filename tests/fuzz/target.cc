#include "tests/fuzz/target.h"

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <sstream>

#include "tests/support/test_world.h"

namespace vicinity::fuzz {

Targets AllTargets() {
  Targets targets = CodecTargets();
  targets.merge(DaemonTargets());
  targets.merge(FileTargets());
  targets.merge(SdkTargets());
  return targets;
}

void Require(bool holds, const std::string& what) {
  if (holds) return;
  std::cerr << "Broken: " << what << "\n";
  std::abort();
}

std::string WriteScratch(const std::string& name, std::string_view content) {
  static const test::TestWorld folder;
  std::string path = folder.scratch() / name;
  Require(static_cast<bool>(std::ofstream(path, std::ios::binary) << content), "cannot write " + path);
  return path;
}

std::string ReadWhole(const std::string& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

}  // namespace vicinity::fuzz
