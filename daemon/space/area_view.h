// The marks of all areas, which are always in memory. Nothing here changes once it is made. Any thread.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_map.h"
#include "daemon/space/area_index.h"
#include "proto/area.h"
#include "proto/object.h"

namespace vicinity {

// A stand-in stays until the viewer is this many times its distance away.
inline constexpr double kStandInHysteresis = 1.1;

// See Area in area.proto.
struct AreaMark {
  ItemKey key;
  std::string name;
  std::optional<ItemKey> parent;
  Pose local;
  Extent open;
  Extent close;
  Box content;
  bool edited = false;  // As in AreaRecord.
  std::vector<std::string> groups;
  std::string error;
  std::optional<ItemKey> stand_in;
  double stand_in_distance = 0;
  std::string message;  // The Area, serialised.
};

struct PlacedArea {
  glm::dvec3 ToLocal(const glm::dvec3& point) const { return pose.ToLocal({.position = point}).position; }

  const AreaMark* mark = nullptr;
  Pose pose;  // In the world.
};

// See Attachment in area.proto.
struct Attached {
  ItemKey asset;
  std::string tag;
  std::string name;
  std::string origin;

  friend bool operator==(const Attached&, const Attached&) = default;
};
using Attachments = std::map<ItemKey, std::vector<Attached>>;

// What a viewer comes near: the extents that open and close an area, or the range of its stand-in.
enum class Reaching : uint8_t { kExtents, kStandIn };

// Areas by key and by place.
class AreaLayout {
 public:
  void Add(const AreaMark& mark, const Pose& pose);

  // Null if there is none.
  const PlacedArea* Find(const ItemKey& key) const;
  const AreaIndex& index(Reaching what) const { return what == Reaching::kExtents ? extents_ : stand_ins_; }

 private:
  absl::node_hash_map<ItemKey, PlacedArea> areas_;
  AreaIndex extents_;
  AreaIndex stand_ins_;
};

// Those of the base.
class AreaCatalog {
 public:
  // One that no chain of parents leads to from the top has no place.
  AreaCatalog(std::vector<AreaMark> marks, Attachments attachments);
  AreaCatalog(const AreaCatalog&) = delete;
  AreaCatalog& operator=(const AreaCatalog&) = delete;

  const std::vector<AreaMark>& marks() const { return marks_; }
  const AreaLayout& layout() const { return layout_; }
  std::span<const AreaMark* const> ChildrenOf(const ItemKey& area) const;

  const Attachments& attachments() const { return attachments_; }
  std::span<const Attached> AttachedTo(const ItemKey& owner) const;

  bool SameRegionAttachments(const AreaCatalog& other) const;

 private:
  const std::vector<AreaMark> marks_;
  const Attachments attachments_;
  absl::flat_hash_map<ItemKey, std::vector<const AreaMark*>> children_;
  AreaLayout layout_;
};

// See AreaEdit in edit.proto.
struct AreaEdit {
  // Whether it moves the mark.
  bool Moves(const AreaMark& mark) const {
    return pose && mark.parent.value_or(AreaKey("")) == AreaKey(parent);
  }

  std::string name;
  std::optional<Pose> pose;
  Pose original;
  std::string parent;
};
using AreaEdits = std::map<ItemKey, AreaEdit>;

// Those of the base through one overlay. Making one costs what the overlay has moved.
class AreaView {
 public:
  AreaView(std::shared_ptr<const AreaCatalog> catalog, AreaEdits edits);

  // It has neither areas nor attachments.
  bool empty() const { return catalog_->marks().empty() && catalog_->attachments().empty(); }
  const std::shared_ptr<const AreaCatalog>& catalog() const { return catalog_; }
  const AreaEdits& edits() const { return edits_; }

  // Both are null if there is none.
  const PlacedArea* Find(const ItemKey& key) const;
  const PlacedArea* ParentOf(const AreaMark& mark) const {
    return mark.parent ? Find(*mark.parent) : nullptr;
  }
  // Relative to its parent.
  const Pose& LocalPose(const AreaMark& mark) const;

  void ForEachNear(Reaching what, const glm::dvec3& point, double margin, AreaIndex::Visit visit) const;

 private:
  void Move(const AreaMark& mark);

  const std::shared_ptr<const AreaCatalog> catalog_;
  const AreaEdits edits_;
  AreaLayout moved_;
};

}  // namespace vicinity
