// The records of areas and attachments. See "Areas" in docs/disk-format.md. Any thread.
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "daemon/space/area_view.h"
#include "daemon/store/store.h"
#include "vicinity/store/records.pb.h"

namespace vicinity {

// A damaged mark reads as one with an error, so that it can be replaced.
absl::StatusOr<std::shared_ptr<const AreaCatalog>> LoadCatalog(const Snapshot& snapshot);
absl::StatusOr<AreaEdits> LoadAreaEdits(const Snapshot& snapshot, const std::string& overlay);

// Empty if there is none, or it is damaged.
absl::StatusOr<std::optional<store::AreaRecord>> ReadAreaRecord(const Store& store, const std::string& name);

// `area` is valid.
AreaMark ToMark(const v1::Area& area);

// It is checked.
absl::StatusOr<AreaEdit> FromProto(const v1::AreaEdit& message);
v1::AreaEdit ToProto(const AreaEdit& edit);
v1::Attachment ToProto(const ItemKey& owner, const Attached& attached);

absl::Status NoSuchArea(const std::string& name);

}  // namespace vicinity
