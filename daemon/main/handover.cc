#include "daemon/main/handover.h"

#include <chrono>
#include <thread>

#include "absl/strings/str_cat.h"
#include "common/channel.h"
#include "common/daemon_use.h"
#include "common/file_set.h"
#include "common/launcher.h"
#include "proto/status_macros.h"
#include "proto/text.h"
#include "vicinity/v1/inspect.grpc.pb.h"

namespace vicinity {
namespace {

using Clock = std::chrono::steady_clock;

constexpr auto kPatience = std::chrono::seconds(30);
// A game that has just closed may still count as a client.
constexpr auto kLeavingTime = std::chrono::seconds(1);

// True if the daemon at `address` serves that pack. False if it is going, or may yet.
absl::StatusOr<bool> ServesOrGivesWay(const std::string& address, const std::filesystem::path& pack,
                                      const std::string& pack_id, bool may_wait) {
  v1::Inspect::Stub stub(OpenChannel(address, /*any_size=*/true));
  const auto call = [&](auto method, auto& response) {
    grpc::ClientContext context;
    context.set_deadline(std::chrono::system_clock::now() + kPatience);
    return (stub.*method)(&context, {}, &response).ok();
  };
  v1::GetStatusResponse status;
  if (!call(&v1::Inspect::Stub::GetStatus, status)) return false;
  const bool unused = IsUnused(status);
  // If the pack has moved, the world has to learn where to.
  if (status.pack_id() == pack_id && (!unused || status.pack() == PlainText(pack.string()))) return true;
  if (unused) {
    v1::StopResponse ignored;
    call(&v1::Inspect::Stub::Stop, ignored);
    return false;
  }
  if (status.on_demand() && may_wait) return false;
  return absl::FailedPreconditionError(
      absl::StrCat(status.world(), " is being served ",
                   status.pack().empty() ? "without a pack" : "on another pack, or another version of it",
                   status.on_demand() ? ". Close the games and commands that use it first."
                                      : ". Start its daemon again with this one (--base)."));
}

}  // namespace

absl::StatusOr<std::unique_ptr<World>> TakeWorld(const std::filesystem::path& folder,
                                                 const std::filesystem::path& pack, bool on_demand) {
  std::string pack_id;
  if (!pack.empty()) {
    // Also so that a mistyped pack makes no world.
    VIC_ASSIGN_OR_RETURN(const FileSet files, FileSet::Read(pack, FileSet::Kind::kPack));
    pack_id = files.Id();
  }
  const Clock::time_point start = Clock::now();
  while (true) {
    absl::StatusOr<std::unique_ptr<World>> world = World::Open(folder, pack);
    if (!absl::IsAlreadyExists(world.status())) return world;
    // Another daemon may be in the middle of creating the world, or may go before it has served anyone.
    VIC_ASSIGN_OR_RETURN(const std::optional<std::string> other, AwaitDaemon(folder));
    if (other && !on_demand) return world;
    if (other) {
      VIC_ASSIGN_OR_RETURN(
          const bool serves,
          pack.empty() ? true : ServesOrGivesWay(*other, pack, pack_id, Clock::now() < start + kLeavingTime));
      if (serves) return nullptr;
    }
    if (Clock::now() > start + kPatience) return world;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

}  // namespace vicinity
