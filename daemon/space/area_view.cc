#include "daemon/space/area_view.h"

#include <algorithm>

namespace vicinity {

void AreaLayout::Add(const AreaMark& mark, const Pose& pose) {
  const PlacedArea& area = areas_[mark.key] = {&mark, pose};
  extents_.Add(area, mark.close.Reach());
  if (mark.stand_in) stand_ins_.Add(area, mark.stand_in_distance * kStandInHysteresis);
}

const PlacedArea* AreaLayout::Find(const ItemKey& key) const {
  const auto found = areas_.find(key);
  return found == areas_.end() ? nullptr : &found->second;
}

AreaCatalog::AreaCatalog(std::vector<AreaMark> marks, Attachments attachments)
    : marks_(std::move(marks)), attachments_(std::move(attachments)) {
  std::vector<std::pair<const AreaMark*, Pose>> waiting;
  for (const AreaMark& mark : marks_) {
    if (mark.parent) {
      children_[*mark.parent].push_back(&mark);
    } else {
      waiting.emplace_back(&mark, mark.local);
    }
  }
  while (!waiting.empty()) {
    const auto [mark, pose] = waiting.back();
    waiting.pop_back();
    layout_.Add(*mark, pose);
    for (const AreaMark* child : ChildrenOf(mark->key))
      waiting.emplace_back(child, pose.ToWorld(child->local));
  }
}

std::span<const AreaMark* const> AreaCatalog::ChildrenOf(const ItemKey& area) const {
  const auto found = children_.find(area);
  return found == children_.end() ? std::span<const AreaMark* const>() : found->second;
}

std::span<const Attached> AreaCatalog::AttachedTo(const ItemKey& owner) const {
  const auto found = attachments_.find(owner);
  return found == attachments_.end() ? std::span<const Attached>() : found->second;
}

bool AreaCatalog::SameRegionAttachments(const AreaCatalog& other) const {
  // Regions are the first kind.
  const ItemKey end = {.kind = ItemKind::kArea};
  return std::equal(attachments_.begin(), attachments_.lower_bound(end), other.attachments_.begin(),
                    other.attachments_.lower_bound(end));
}

AreaView::AreaView(std::shared_ptr<const AreaCatalog> catalog, AreaEdits edits)
    : catalog_(std::move(catalog)), edits_(std::move(edits)) {
  for (const auto& [key, edit] : edits_) {
    const PlacedArea* area = edit.pose ? Find(key) : nullptr;
    if (area == nullptr) continue;
    // One inside another that has moved goes with that.
    const PlacedArea* above = ParentOf(*area->mark);
    while (above != nullptr && &LocalPose(*above->mark) == &above->mark->local)
      above = ParentOf(*above->mark);
    if (above == nullptr) Move(*area->mark);
  }
}

void AreaView::Move(const AreaMark& mark) {
  const PlacedArea* parent = ParentOf(mark);
  moved_.Add(mark, parent != nullptr ? parent->pose.ToWorld(LocalPose(mark)) : LocalPose(mark));
  for (const AreaMark* child : catalog_->ChildrenOf(mark.key)) Move(*child);
}

const PlacedArea* AreaView::Find(const ItemKey& key) const {
  const PlacedArea* moved = moved_.Find(key);
  return moved != nullptr ? moved : catalog_->layout().Find(key);
}

const Pose& AreaView::LocalPose(const AreaMark& mark) const {
  const auto edit = edits_.find(mark.key);
  return edit != edits_.end() && edit->second.Moves(mark) ? *edit->second.pose : mark.local;
}

void AreaView::ForEachNear(Reaching what, const glm::dvec3& point, double margin,
                           AreaIndex::Visit visit) const {
  catalog_->layout().index(what).ForEachNear(point, margin, [&](const PlacedArea& area) {
    if (moved_.Find(area.mark->key) == nullptr) visit(area);
  });
  moved_.index(what).ForEachNear(point, margin, visit);
}

}  // namespace vicinity
