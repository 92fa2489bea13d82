#pragma once

#include <string>
#include <vector>

#include "bench/child.h"
#include "bench/measure.h"
#include "proto/status_macros.h"

namespace vicinity::bench {

// Proportional set sizes, in millions of bytes.
struct PeakMemory {
  double together = 0;
  double daemon = 0;  // At that moment.
  std::string output;
};

// Runs a game to its end. `daemon` is the process id of its daemon, or 0.
inline absl::StatusOr<PeakMemory> MeasurePeak(const std::vector<std::string>& game, uint32_t daemon,
                                              const std::string& input = "") {
  PeakMemory peak;
  GiveUpSharedCode();
  VIC_ASSIGN_OR_RETURN(peak.output, RunChild(game, input, [&](uint32_t pid) {
                         const double of_daemon = ProportionalMegabytes(daemon);
                         const double together = of_daemon + ProportionalMegabytes(pid);
                         if (together > peak.together) peak = {together, of_daemon};
                       }));
  return peak;
}

}  // namespace vicinity::bench
