// An overlay's edits to objects, as a whole.
#pragma once

#include <functional>
#include <map>

#include "daemon/objects/object_draft.h"

namespace vicinity {

using ObjectEdits = std::map<ItemKey, v1::ObjectEdit>;

// Makes them in a draft of the base. Unless `force`, Aborted if the base has changed any of those
// objects, to something else, since the overlay first edited it, or has lost the area of one. Those last are
// left out.
absl::Status FoldObjects(const ObjectTable& overlay, const AreaView& areas, bool force, ObjectDraft& base);

// In key order, until `send` fails.
absl::Status ExportObjects(const ObjectTable& overlay,
                           const std::function<absl::Status(const v1::OverlayPart&)>& send);
// Checks one that comes from outside.
absl::Status AddObjectEdit(v1::ObjectEdit edit, ObjectEdits& edits);
// For an overlay that has no records by then.
void WriteObjectEdits(const std::string& overlay, const ObjectEdits& edits, Batch& batch);

}  // namespace vicinity
