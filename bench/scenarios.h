// Each has a file of its own, which says what it times. Each fails if the two sides' samples differ.
#pragma once

#include "absl/status/statusor.h"
#include "bench/bench_world.h"
#include "bench/report.h"

namespace vicinity::bench {

absl::StatusOr<Report> RunFill(const BenchWorld& world);
absl::StatusOr<Report> RunFirstGround(const BenchWorld& world);
absl::StatusOr<Report> RunFrame(const BenchWorld& world);
absl::StatusOr<Report> RunEdit(const BenchWorld& world);
absl::StatusOr<Report> RunDisk(const BenchWorld& world);

}  // namespace vicinity::bench
