#include "daemon/world/mount.h"

#include "absl/strings/str_cat.h"
#include "common/overlay_name.h"
#include "daemon/store/keys.h"
#include "proto/status_macros.h"

namespace vicinity {

absl::Status MountBase(Store& store, const std::filesystem::path& folder, const std::filesystem::path& pack) {
  VIC_ASSIGN_OR_RETURN(const std::optional<std::string> last, store.GetRecord(MountKey()));
  if (pack.empty()) {
    const absl::Status mounted = last ? store.Mount(*last) : absl::OkStatus();
    if (mounted.ok()) return absl::OkStatus();
    return absl::FailedPreconditionError(absl::StrCat(folder.string(), " keeps the saves for a pack. ",
                                                      mounted.message(),
                                                      " If that has moved, name it as the base (--base)."));
  }
  VIC_RETURN_IF_ERROR(
      store.TakeSnapshot()->Scan(OverlayPrefix(kBaseOverlay), [&](std::string_view key, std::string_view) {
        if (!IsPackKey(key)) return absl::OkStatus();
        return absl::FailedPreconditionError(absl::StrCat(
            folder.string(),
            " has a base of its own, which the pack would hide. Keep the saves in a new or empty folder."));
      }));
  VIC_RETURN_IF_ERROR(store.Mount(pack));
  if (last == pack.string()) return absl::OkStatus();
  Batch batch;
  batch.Put(MountKey(), pack.string());
  // On a full disk the game still plays.
  store.Write(batch, Store::Durability::kDurable).IgnoreError();
  return absl::OkStatus();
}

}  // namespace vicinity
