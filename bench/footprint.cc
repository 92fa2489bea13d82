// footprint: `vicinity probe` crosses a generated world of 112 x 100 regions of 128 cells from corner to
// corner, at distance 4 with all levels, and settles every 32 m. The figure is the peak of its proportional
// set size, with that of a new daemon added. The ratio is to the aim of 170 MB.

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "bench/cached_world.h"
#include "bench/daemon_process.h"
#include "bench/peak_memory.h"

namespace vicinity::bench {

absl::StatusOr<Report> RunFootprint(const Workspace& workspace) {
  VIC_ASSIGN_OR_RETURN(const CachedWorld world, OpenGeneratedWorld(workspace, "112x100"));
  std::string script = "set distance 4\n";
  for (int metres = 0; metres < 100 * 128; metres += 32)
    absl::StrAppend(&script, "at ", metres * 1.12, " 0 ", metres, "\nsettle\n");
  script += "height 0 0\n";
  Samples together_mb;
  Samples daemon_mb;
  for (int run = 0; run < 5; ++run) {
    VIC_ASSIGN_OR_RETURN(const auto daemon, DaemonProcess::Start(world.path));
    VIC_ASSIGN_OR_RETURN(const PeakMemory peak,
                         MeasurePeak({os::FindProgram("vicinity"), "--address", daemon->address(), "probe"},
                                     daemon->pid(), script));
    for (const char* fault : {R"("ok":false)", R"("over_budget":true)", R"("height":null)"}) {
      if (absl::StrContains(peak.output, fault))
        return absl::InternalError(absl::StrCat("The probe said ", fault));
    }
    together_mb.Add(peak.together);
    daemon_mb.Add(peak.daemon);
  }
  return Report{"MB",
                together_mb.Median(),
                170,
                {{"worst", "worst run", together_mb.Max(), "MB"},
                 {"daemon", "the daemon alone", daemon_mb.Median(), "MB"}},
                "the aim"};
}

}  // namespace vicinity::bench
