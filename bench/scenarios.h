// Each has a file of its own, which says what it times. Each fails if its outputs are wrong.
#pragma once

#include "absl/status/statusor.h"
#include "bench/bench_world.h"
#include "bench/report.h"

namespace vicinity::bench {

absl::StatusOr<Report> RunFill(const BenchWorld& world);
absl::StatusOr<Report> RunFirstGround(const BenchWorld& world);
absl::StatusOr<Report> RunFrame(const BenchWorld& world);
absl::StatusOr<Report> RunPager(const BenchWorld& world);
absl::StatusOr<Report> RunMemory(const BenchWorld& world);
absl::StatusOr<Report> RunEdit(const BenchWorld& world);
absl::StatusOr<Report> RunDisk(const BenchWorld& world);

// These do without the 700 world.
absl::StatusOr<Report> RunAreas(const Workspace& workspace);
absl::StatusOr<Report> RunArrays(const Workspace& workspace);
absl::StatusOr<Report> RunColdStart(const Workspace& workspace);
absl::StatusOr<Report> RunCrowd(const Workspace& workspace);
absl::StatusOr<Report> RunCull(const Workspace& workspace);
absl::StatusOr<Report> RunFootprint(const Workspace& workspace);
absl::StatusOr<Report> RunGrowth(const Workspace& workspace);
absl::StatusOr<Report> RunIdle(const Workspace& workspace);
absl::StatusOr<Report> RunInterest(const Workspace& workspace);
absl::StatusOr<Report> RunPaging(const Workspace& workspace);
absl::StatusOr<Report> RunRay(const Workspace& workspace);

}  // namespace vicinity::bench
