#pragma once

#include <deque>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "cli/areas/attachment.h"
#include "cli/areas/scene_library.h"

namespace vicinity::cli {

// All that one import brings, read and checked without a daemon.
class AreaPlan {
 public:
  struct Entry {
    v1::Area area;
    const Content* content = nullptr;  // Null if the area has an error.
    glm::dmat3 basis{1};
    std::optional<Extent> open;  // As given.
    std::optional<Extent> close;
    std::string place;
  };

  // `stamps` is as for SceneLibrary.
  AreaPlan(std::string origin, Stamps& stamps)
      : origin_(std::move(origin)), library_(assets_, warnings_, stamps) {}

  // With the areas nested in its scene. One whose source cannot be read gets an error, but the mark's own
  // sources fail the call if they are `required`.
  absl::Status Add(const Mark& mark, bool required);
  absl::Status Attach(const AttachedFile& attached);
  // After the last Add(): gives the triggers their defaults, and checks the whole.
  absl::Status Finish();
  // Warns if no viewer can be inside both triggers. Finish() has done it for the parents that it has.
  void CheckReach(const Entry& entry, const v1::Area& parent);
  absl::Status Write(const AreaWriter& write) const;

  bool Has(const std::string& area) const { return by_name_.contains(area); }
  const std::string& origin() const { return origin_; }
  const std::deque<Entry>& entries() const { return entries_; }
  size_t attachments() const { return attachments_.size(); }
  size_t assets() const { return assets_.size(); }
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  // Where an area's content lies.
  struct Site {
    SceneLibrary::Source* source = nullptr;
    size_t content = 0;
  };

  // `site` is empty unless the content is the nodes beneath the mark.
  absl::Status Place(const Mark& mark, const glm::dmat3& basis, Site site, bool required);
  absl::Status PlaceChildren(const Entry& entry, const Site& site);
  absl::Status CheckNesting(const Entry& entry) const;
  absl::Status SetStandIn(const Mark& mark, const Site& site, bool required, Entry& entry);
  // Of each entry, among these alone.
  absl::StatusOr<std::vector<size_t>> Depths() const;

  std::string origin_;
  AssetSet assets_;
  std::vector<std::string> warnings_;
  SceneLibrary library_;
  std::deque<Entry> entries_;
  absl::flat_hash_map<std::string, size_t> by_name_;
  // The areas whose children are being placed, outermost first.
  std::vector<const Entry*> chain_;
  std::vector<v1::Attachment> attachments_;
};

}  // namespace vicinity::cli
