#include "bench/cached_world.h"

#include <fstream>
#include <iostream>

#include "absl/strings/str_cat.h"
#include "bench/child.h"
#include "bench/daemon_process.h"
#include "common/world_folder.h"
#include "proto/status_macros.h"

namespace vicinity::bench {

absl::StatusOr<CachedWorld> OpenCachedWorld(const Workspace& workspace, const std::string& name,
                                            const std::string& fingerprint,
                                            const std::function<absl::Status(const std::string&)>& build) {
  const std::filesystem::path root = workspace.cache / name;
  const std::filesystem::path manifest = root / "complete";
  CachedWorld world;
  world.path = root / "world";
  VIC_ASSIGN_OR_RETURN(world.lock, ReserveFolder(root));
  VIC_RETURN_IF_ERROR(DaemonProcess::Stop(world.path));
  const std::string wanted = absl::StrCat(kFormatVersion, "-", fingerprint);
  std::string found;
  std::ifstream(manifest) >> found;
  if (found != wanted || workspace.rebuild ||
      InspectFolder(world.path).value_or(FolderState::kVacant) != FolderState::kWorld) {
    std::cerr << "Building " << world.path.string() << ", once.\n";
    for (const std::filesystem::path& path : {manifest, world.path}) VIC_RETURN_IF_ERROR(Remove(path));
    VIC_ASSIGN_OR_RETURN(const auto daemon, DaemonProcess::Start(world.path));
    VIC_RETURN_IF_ERROR(build(daemon->address()));
    VIC_RETURN_IF_ERROR(DaemonProcess::Stop(world.path));
    VIC_RETURN_IF_ERROR(os::WriteFileDurably(manifest, wanted + "\n"));
  }
  VIC_RETURN_IF_ERROR(ReadThrough(world.path).status());
  return world;
}

absl::StatusOr<CachedWorld> OpenGeneratedWorld(const Workspace& workspace, const std::string& regions) {
  return OpenCachedWorld(workspace, "generated-" + regions, "1", [&](const std::string& address) {
    return RunChild({os::FindProgram("vicinity"), "--address", address, "generate", "--regions", regions,
                     "--region-size", "128"})
        .status();
  });
}

}  // namespace vicinity::bench
