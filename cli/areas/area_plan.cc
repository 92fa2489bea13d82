#include "cli/areas/area_plan.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <glm/geometric.hpp>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "cli/areas/custom_properties.h"
#include "cli/areas/placement.h"
#include "proto/convert.h"
#include "proto/convert_area.h"
#include "proto/convert_object.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity::cli {
namespace {

constexpr size_t kMaxAreas = 1 << 20;
constexpr size_t kBatchBytes = 512 << 10;
constexpr double kOpenMargin = 100;
constexpr double kCloseFactor = 1.25;
constexpr double kStandInDistance = 1000;

template <typename... Words>
absl::Status Refuse(const AreaPlan::Entry& entry, const Words&... words) {
  return absl::InvalidArgumentError(absl::StrCat(entry.place, "The ", AreaName(entry.area.name()), words...));
}

v1::Extent ExtentMessage(const Extent& extent) {
  v1::Extent message;
  if (extent.box) {
    *message.mutable_half_extents() = ToProto(extent.half);
  } else {
    message.set_radius(extent.half.x);
  }
  return message;
}

// `children` is the radius that holds the triggers of the areas inside it.
void SetTriggers(AreaPlan::Entry& entry, double children) {
  const auto fitted = [&] {
    if (entry.close) return Extent{entry.close->box, entry.close->half / kCloseFactor};
    const double own = entry.content != nullptr ? entry.content->Reach(entry.basis) : 0;
    return Extent{false, glm::dvec3(std::ceil(std::max(own + kOpenMargin, children)))};
  };
  const Extent open = entry.open ? *entry.open : fitted();
  const Extent close =
      entry.close.value_or(Extent{open.box, glm::min(open.half * kCloseFactor, kMaxObjectExtent)});
  *entry.area.mutable_open() = ExtentMessage(open);
  *entry.area.mutable_close() = ExtentMessage(close);
  if (entry.area.has_stand_in() && entry.area.stand_in_distance() == 0)
    entry.area.set_stand_in_distance(std::clamp(2 * close.Reach(), kStandInDistance, kMaxObjectExtent));
}

}  // namespace

absl::Status AreaPlan::Add(const Mark& mark, bool required) {
  return Place(mark, Scaling(mark.scale), {}, required);
}

absl::Status AreaPlan::Attach(const AttachedFile& attached) {
  VIC_ASSIGN_OR_RETURN(attachments_.emplace_back(), ReadAttachment(attached, origin_, assets_));
  return absl::OkStatus();
}

absl::Status AreaPlan::Place(const Mark& mark, const glm::dmat3& basis, Site site, bool required) {
  Entry& entry = entries_.emplace_back(
      Entry{.basis = basis, .open = mark.open, .close = mark.close, .place = mark.place});
  v1::Area& area = entry.area;
  area.set_name(mark.name);
  if (const auto [other, added] = by_name_.emplace(mark.name, entries_.size() - 1); !added) {
    const std::string& place = entries_[other->second].place;
    return Refuse(entry, " comes twice",
                  place.empty() ? "" : ", first at " + place.substr(0, place.size() - 2), ".");
  }
  if (entries_.size() > kMaxAreas)
    return Refuse(entry, " is one more than the ", kMaxAreas, " that an import may have.");
  area.set_parent(mark.parent);
  ToProto(mark.pose, *area.mutable_pose());
  if (mark.scale != glm::dvec3(1)) *area.mutable_scale() = ToProto(mark.scale);
  area.mutable_groups()->Add(mark.groups.begin(), mark.groups.end());
  area.set_properties(mark.properties);
  area.set_origin(origin_);
  area.set_file(PlainText(library_.Locate(mark.file)));
  if (site.source == nullptr) {
    const absl::StatusOr<SceneLibrary::Source*> source = library_.Read(mark.file, mark.scene);
    if (!source.ok()) {
      if (required) return source.status();
      area.set_scene(PlainText(mark.scene));
      area.set_error(PlainText(std::string(source.status().message())));
      return SetStandIn(mark, site, required, entry);
    }
    site.source = *source;
    VIC_RETURN_IF_ERROR(library_.Prepare(*site.source));
    area.set_properties(MergeProperties(site.source->scene.properties, mark.properties));
  }
  area.set_scene(site.source->name);
  entry.content = &site.source->contents[site.content];
  VIC_RETURN_IF_ERROR(CheckNesting(entry));
  if (entry.content->parts.size() > kMaxAreaObjects) {
    return Refuse(entry, " has ", entry.content->parts.size(), " objects, and the limit is ", kMaxAreaObjects,
                  ". Split it into several areas.");
  }
  VIC_RETURN_IF_ERROR(SetStandIn(mark, site, required, entry));
  return PlaceChildren(entry, site);
}

absl::Status AreaPlan::CheckNesting(const Entry& entry) const {
  const auto first = std::ranges::find(chain_, entry.content, &Entry::content);
  if (first == chain_.end()) {
    if (chain_.size() < kMaxAreaDepth) return absl::OkStatus();
    return Refuse(entry, " is nested more than ", kMaxAreaDepth, " deep.");
  }
  const auto link = [](const Entry& each) {
    return absl::StrCat("\"", each.area.name(), "\" (",
                        std::filesystem::path(each.area.file()).filename().string(), ", scene ",
                        each.area.scene(), ")");
  };
  std::string links;
  for (auto each = first; each != chain_.end(); ++each) absl::StrAppend(&links, link(**each), " -> ");
  return Refuse(entry, " makes a circular reference: ", links, link(entry), ".");
}

absl::Status AreaPlan::PlaceChildren(const Entry& entry, const Site& site) {
  chain_.push_back(&entry);
  for (const Content::Child& child : entry.content->children) {
    const Placement placement = Placement::Of(glm::dmat4(entry.basis) * child.transform);
    // At the precision of an object's basis, so that marks of one scale share a stand-in however they are
    // turned.
    const glm::dmat3 basis = glm::mat3(placement.basis);
    Mark mark = child.mark;
    mark.name = ValidName(absl::StrCat(entry.area.name(), "/", mark.name));
    mark.parent = entry.area.name();
    mark.pose = placement.pose;
    mark.scale = Placement{.basis = basis}.scale();
    VIC_RETURN_IF_ERROR(
        Place(mark, basis, child.beneath ? Site{site.source, *child.beneath} : Site(), false));
  }
  chain_.pop_back();
  return absl::OkStatus();
}

absl::Status AreaPlan::SetStandIn(const Mark& mark, const Site& site, bool required, Entry& entry) {
  const auto do_without = [&](absl::string_view cause) {
    warnings_.push_back(absl::StrCat(entry.place, "The ", AreaName(mark.name), " has no stand-in: ", cause));
    return absl::OkStatus();
  };
  std::optional<ItemKey> key = mark.stored_stand_in;
  if (!mark.stand_in.empty() || !mark.stand_in_scene.empty()) {
    const bool simplify = mark.stand_in == kAutoStandIn;
    Site from = site;
    if (!simplify) {
      const auto source =
          library_.Read(mark.stand_in.empty() ? mark.file : mark.stand_in, mark.stand_in_scene);
      if (!source.ok()) return required ? source.status() : do_without(source.status().message());
      from = {*source};
    }
    if (from.source == nullptr) return absl::OkStatus();
    const auto made = library_.StandIn(*from.source, from.content, simplify, entry.basis);
    if (!made.ok()) return Refuse(entry, ": ", made.status().message());
    if (!*made) return do_without("there is no visible mesh to make it of.");
    key = *made;
  }
  if (!key) return absl::OkStatus();
  *entry.area.mutable_stand_in() = ToProto(*key);
  entry.area.set_stand_in_distance(mark.stand_in_distance.value_or(0));
  return absl::OkStatus();
}

absl::StatusOr<std::vector<size_t>> AreaPlan::Depths() const {
  std::vector<size_t> depths;
  std::vector<const Entry*> above;
  for (const Entry& entry : entries_) {
    above = {&entry};
    for (auto parent = by_name_.find(entry.area.parent()); parent != by_name_.end();
         parent = by_name_.find(above.back()->area.parent())) {
      const Entry& next = entries_[parent->second];
      if (auto each = std::ranges::find(above, &next); each != above.end()) {
        std::string links;
        for (; each != above.end(); ++each) absl::StrAppend(&links, "\"", (*each)->area.name(), "\" -> ");
        return Refuse(next, " has a circular chain of parents: ", links, "\"", next.area.name(), "\".");
      }
      above.push_back(&next);
      if (above.size() > kMaxAreaDepth)
        return Refuse(entry, " is nested more than ", kMaxAreaDepth, " deep.");
    }
    depths.push_back(above.size());
  }
  return depths;
}

absl::Status AreaPlan::Finish() {
  VIC_ASSIGN_OR_RETURN(const std::vector<size_t> depths, Depths());
  std::vector<size_t> order(entries_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order,
                    [&](size_t a, size_t b) { return std::pair(depths[b], a) < std::pair(depths[a], b); });
  std::vector<double> children(entries_.size());
  for (const size_t index : order) {
    Entry& entry = entries_[index];
    SetTriggers(entry, children[index]);
    if (const absl::Status valid = ValidateArea(entry.area); !valid.ok())
      return {valid.code(), absl::StrCat(entry.place, valid.message())};
    const auto parent = by_name_.find(entry.area.parent());
    if (parent == by_name_.end()) continue;
    const double reach =
        glm::length(FromProto(entry.area.pose().position())) + FromProto(entry.area.open()).Reach();
    children[parent->second] = std::max(children[parent->second], reach);
  }
  for (const Entry& entry : entries_) {
    if (const auto parent = by_name_.find(entry.area.parent()); parent != by_name_.end())
      CheckReach(entry, entries_[parent->second].area);
  }
  return absl::OkStatus();
}

void AreaPlan::CheckReach(const Entry& entry, const v1::Area& parent) {
  if (FromProto(parent.open()).Gap(FromProto(entry.area.pose().position())) <=
      FromProto(entry.area.open()).Reach())
    return;
  warnings_.push_back(absl::StrCat(
      entry.place, "The trigger of the ", AreaName(entry.area.name()), " lies outside that of its parent, \"",
      parent.name(), "\", so walking up to it will not open it. Move it, or widen the parent's."));
}

absl::Status AreaPlan::Write(const AreaWriter& write) const {
  VIC_RETURN_IF_ERROR(assets_.Write(write));
  v1::ImportAreasRequest request;
  v1::ImportedAreas& batch = *request.mutable_areas();
  size_t bytes = 0;
  const auto added = [&](const google::protobuf::MessageLite& message) {
    bytes += message.ByteSizeLong();
    if (bytes < kBatchBytes) return absl::OkStatus();
    absl::Status written = write(request);
    batch.Clear();
    bytes = 0;
    return written;
  };
  for (const Entry& entry : entries_) {
    VIC_RETURN_IF_ERROR(added(*batch.add_areas() = entry.area));
    if (entry.content == nullptr) continue;
    for (const Content::Part& part : entry.content->parts) {
      const v1::Object& object = *batch.add_objects() =
          entry.content->MakeObject(part, entry.area.name(), entry.basis);
      VIC_RETURN_IF_ERROR(ValidateObject(object));
      VIC_RETURN_IF_ERROR(added(object));
    }
  }
  for (const v1::Attachment& attachment : attachments_)
    VIC_RETURN_IF_ERROR(added(*batch.add_attachments() = attachment));
  return bytes > 0 ? write(request) : absl::OkStatus();
}

}  // namespace vicinity::cli
