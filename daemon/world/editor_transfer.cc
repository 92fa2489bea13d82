// The part of Editor that exports and imports overlays.
#include "absl/strings/str_cat.h"
#include "common/overlay_name.h"
#include "daemon/areas/area_records.h"
#include "daemon/objects/overlay_objects.h"
#include "daemon/store/keys.h"
#include "daemon/world/edit_records.h"
#include "daemon/world/editor.h"
#include "proto/convert_edit.h"
#include "proto/status_macros.h"

namespace vicinity {

absl::Status Editor::Export(const std::string& name,
                            const std::function<absl::Status(const v1::OverlayPart&)>& send) {
  VIC_ASSIGN_OR_RETURN(const std::shared_ptr<Overlay> overlay, Find(name));
  std::unique_lock between_edits(world_.write_mutex());
  VIC_RETURN_IF_ERROR(world_.objects().StoreMoves(name));
  const std::shared_ptr<const View> view = overlay->view();
  const ObjectTable objects = world_.objects().Table(name);
  between_edits.unlock();
  const Edits& edits = view->edits;
  v1::OverlayPart part;
  if (view->terrain != nullptr) {
    *part.mutable_grid() = view->terrain->terrain().grid();
    VIC_RETURN_IF_ERROR(send(part));
  }
  if (!edits.extent.empty()) {
    *part.mutable_extent() = ToProto(edits.extent);
    VIC_RETURN_IF_ERROR(send(part));
  }
  const auto send_patch = [&](const PatchIndex::Entry& entry) -> absl::Status {
    VIC_ASSIGN_OR_RETURN(const std::string bytes, edits.ReadBytes(entry));
    if (!part.mutable_patch()->ParseFromString(bytes))
      return absl::DataLossError(absl::StrCat("A patch of ", OverlayName(name), " is damaged."));
    return send(part);
  };
  VIC_RETURN_IF_ERROR(edits.patches.ForEach(edits.patches.bounds(), send_patch));
  for (const auto& [area, edit] : view->areas->edits()) {
    *part.mutable_area() = ToProto(edit);
    VIC_RETURN_IF_ERROR(send(part));
  }
  for (const InstanceEdit* edit :
       InstanceView{.base = std::make_shared<const InstanceEdits>(), .own = view->instances.own}.EditsIn(
           MapRect::Everywhere())) {
    *part.mutable_instance() = ToProto(*edit);
    VIC_RETURN_IF_ERROR(send(part));
  }
  return ExportObjects(objects, send);
}

absl::StatusOr<v1::ImportOverlayResponse> Editor::Import(const v1::ImportOverlayStart& start,
                                                         const OverlayContent& content) {
  const Edits empty = {.overlay = start.name(), .extent = content.extent()};
  const auto import = [&](Transaction& transaction) {
    VIC_RETURN_IF_ERROR(CheckTarget(start.name(), start.force()));
    return Replace(start.name(), transaction, [&](Batch& batch) {
      WriteObjectEdits(start.name(), content.objects(), batch);
      for (const v1::AreaEdit& edit : content.areas())
        batch.Put(AreaEditKey(start.name(), edit.name()), edit.SerializeAsString());
      for (const InstanceEdit& edit : content.instances())
        batch.Put(InstanceEditKey(start.name(), edit.id), ToProto(edit).SerializeAsString());
      return PutDrafts(empty, content.patches(), batch);
    });
  };
  VIC_RETURN_IF_ERROR(Once(start.attempt(), import));
  v1::ImportOverlayResponse response;
  if (const std::shared_ptr<const StoredTerrain> base = world_.terrain()) {
    const Edits drafts = {.patches = PatchIndex().With(content.patches()), .extent = content.extent()};
    response.set_moved(content.grid() && !SamePlaces(*content.grid(), base->grid()));
    response.set_hidden(drafts.SomeHidden(base->format()));
  }
  return response;
}

}  // namespace vicinity
