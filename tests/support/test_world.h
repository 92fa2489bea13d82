#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "proto/grid.h"
#include "tests/support/process.h"

namespace vicinity::test {

// $VICINITY_TEST_DATA, else ../shared/data beside the checkout. Empty if it is not there: skip the test then.
std::optional<std::filesystem::path> TestData();

// The height at level-0 sample (i, j).
using HeightFunction = std::function<float(int64_t i, int64_t j)>;

// Differs at every sample nearby, and is exact in float32.
inline float Ramp(int64_t i, int64_t j) { return static_cast<float>(i) + static_cast<float>(j) / 4; }
// What Import() puts in the layer "control", a uint32.
inline uint32_t Control(int64_t i, int64_t j) { return static_cast<uint32_t>(i * 7919 + j * 104729); }

// Whole regions from the origin on.
Grid GridOf(int columns, int rows, int region_size = 32);

// A temporary folder with room for a world in it. Stops the world's daemon and deletes the folder on
// destruction.
class TestWorld {
 public:
  TestWorld();
  TestWorld(const TestWorld&) = delete;
  TestWorld& operator=(const TestWorld&) = delete;
  ~TestWorld();

  // For a test's other files.
  const std::filesystem::path& scratch() const { return scratch_; }
  // Does not exist at first.
  std::string path() const { return scratch_ / "world"; }

  // Runs `vicinity -w PATH ARGUMENTS...`.
  Outcome Cli(std::vector<std::string> arguments, const std::string& input = "") const;

  // These go through the daemon's services, and start it if need be.
  std::string Address() const;
  absl::Status Import(const Grid& grid, const HeightFunction& height = Ramp) const;
  uint32_t DaemonPid() const;
  // The value of the series that is written exactly so, labels included; NaN if there is none.
  double Metric(const std::string& series) const;

  // Both return once the daemon is gone.
  void StopDaemon() const;
  void KillDaemon() const;

 private:
  std::filesystem::path scratch_;
};

}  // namespace vicinity::test
