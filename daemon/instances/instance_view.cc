#include "daemon/instances/instance_view.h"

#include <algorithm>

namespace vicinity {

const InstanceEdit* InstanceView::FindEdit(uint64_t id) const {
  const InstanceEdit* edit = own->Find(id);
  return edit != nullptr ? edit : base->Find(id);
}

std::vector<const InstanceEdit*> InstanceView::EditsIn(const MapRect& rect) const {
  std::vector<const InstanceEdit*> edits;
  own->ForEach(rect, [&](const InstanceEdit& edit) { edits.push_back(&edit); });
  base->ForEach(rect, [&](const InstanceEdit& edit) {
    if (own->Find(edit.id) == nullptr) edits.push_back(&edit);
  });
  std::ranges::sort(edits, {}, &InstanceEdit::id);
  return edits;
}

void InstanceView::Place(const Population::Rule& rule, const MapRect& tile, Ground& ground,
                         std::vector<Instance>& instances) const {
  const auto before = std::ssize(instances);
  rule.placer->Place(tile, ground, instances);
  if (own->size() + base->size() == 0) return;
  const auto removed = [&](const Instance& instance) {
    const InstanceEdit* edit = FindEdit(instance.id);
    return edit != nullptr && edit->state == v1::InstanceEdit::STATE_REMOVED;
  };
  instances.erase(std::remove_if(instances.begin() + before, instances.end(), removed), instances.end());
}

std::optional<Instance> InstanceView::Put(const InstanceEdit& edit, Ground& ground) const {
  const std::optional<uint32_t> model =
      edit.state == v1::InstanceEdit::STATE_PLACED ? population->FindModel(edit.model) : std::nullopt;
  if (!model) return std::nullopt;
  const std::optional<Surface> surface = edit.on_ground ? ground.At(OnMap(edit.pose.position)) : Surface();
  if (!surface) return std::nullopt;
  return Instance{edit.id, edit.pose.position + glm::dvec3(0, surface->height, 0), edit.pose.orientation,
                  edit.scale, *model};
}

}  // namespace vicinity
