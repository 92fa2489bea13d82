#pragma once

#include <filesystem>

#include "absl/strings/str_cat.h"
#include "tests/cli/cli_test.h"

namespace vicinity::test {

inline constexpr char kRecipe[] = "[terrain]\nfile = \"map.asc\"\n";

// An ESRI ASCII grid, `side` samples square, that is 10 m high but for `peak` at its first sample.
inline std::string Map(int peak, int side = 2) {
  std::string text =
      absl::StrCat("ncols ", side, "\nnrows ", side, "\nxllcorner 0\nyllcorner 0\ncellsize 1\n", peak);
  for (int i = 1; i < side * side; ++i) text += i % side == 0 ? "\n10" : " 10";
  return text + "\n";
}

// Begins with kRecipe in level/island.toml, Map(20) beside it, and no world.
class ApplyTest : public CliTest {
 protected:
  ApplyTest() {
    Save("level/island.toml", kRecipe);
    Save("level/map.asc", Map(20));
  }

  // By write-then-rename, so that nobody can see half of it. Makes the folder if need be.
  void Save(const std::string& name, const std::string& content) const {
    std::filesystem::create_directories(std::filesystem::path(Path(name)).parent_path());
    std::filesystem::rename(Write("saving", content), Path(name));
  }

  std::string recipe() const { return Path("level/island.toml"); }

  // Why the terrain was imported, or "nothing".
  static std::string ReasonIn(const Json& outcome) {
    const Json& reason = outcome.at("tables").at("terrain").at("reason");
    EXPECT_EQ(outcome.at("changed"), !reason.is_null());
    return reason.is_null() ? "nothing" : reason.get<std::string>();
  }
  std::string Apply(Arguments options = {}) const {
    options.insert(options.begin(), {"apply", recipe()});
    return ReasonIn(Run(options));
  }

  Json Peak() const { return Run({"info"}).at("terrain").at("max"); }

  // Sets the first sample of the base, as a committed edit.
  void EditBase(int height) const {
    const Outcome probe = world_.Cli({"probe", "--overlay", "base"}, absl::StrCat("edit 0 0 ", height, "\n"));
    EXPECT_THAT(probe.out, HasSubstr(R"("reply":"edit","ok":true)")) << probe.err;
  }

  // The start of a command line for `vicinity` that runs `script`, once, at the moment when it starts a
  // daemon. For a new world, that is after the sources have been checked and before they are stored.
  Arguments InterruptedBy(const std::string& script) const {
    const std::string daemon =
        Write("daemon.sh", absl::StrCat("#!/bin/sh\ncd '", Path(""), "'\nif mkdir interrupted 2>&-; then ",
                                        script, "; fi\nexec '", Program("vicinityd"), "' \"$@\"\n"));
    std::filesystem::permissions(daemon, std::filesystem::perms::owner_all);
    return {"env", "VICINITY_DAEMON=" + daemon, Program("vicinity")};
  }
};

}  // namespace vicinity::test
