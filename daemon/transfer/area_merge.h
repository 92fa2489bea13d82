#pragma once

#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "daemon/objects/object_table.h"
#include "daemon/space/area_view.h"
#include "daemon/store/store.h"
#include "vicinity/v1/edit.pb.h"

namespace vicinity {

// What an import of areas has brought, each part checked by itself.
struct ImportedContent {
  v1::ImportAreasStart start;
  std::map<std::string, v1::Area> areas;
  std::map<ItemKey, v1::Object> objects;
  std::map<std::string, v1::Attachment> attachments;  // By their records' keys.
};

// Adds to the batch what makes the base's marks, objects and attachments match, and counts that in
// `response`. `stamp` is the import's. The write mutex is held.
absl::Status MergeAreas(const ImportedContent& content, const Store& store, const AreaCatalog& catalog,
                        const ObjectTable& base, uint64_t stamp, Batch& batch,
                        v1::ImportAreasResponse& response);

}  // namespace vicinity
