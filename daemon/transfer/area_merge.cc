#include "daemon/transfer/area_merge.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "common/overlay_name.h"
#include "daemon/areas/area_records.h"
#include "daemon/objects/object_links.h"
#include "daemon/objects/object_record.h"
#include "daemon/store/keys.h"
#include "proto/convert.h"
#include "proto/convert_object.h"
#include "proto/status_macros.h"

namespace vicinity {
namespace {

using Counts = v1::ImportAreasResponse::Counts;

void Count(Counts& counts, bool existed, bool same) {
  same      ? counts.set_unchanged(counts.unchanged() + 1)
  : existed ? counts.set_replaced(counts.replaced() + 1)
            : counts.set_added(counts.added() + 1);
}

struct Merge {
  absl::Status Run() {
    VIC_RETURN_IF_ERROR(ChooseRemovals());
    VIC_RETURN_IF_ERROR(CheckParents());
    VIC_ASSIGN_OR_RETURN(summary, base.Summary());
    for (const auto& [name, area] : content.areas) VIC_RETURN_IF_ERROR(PutMark(area));
    for (const auto& [key, object] : content.objects) VIC_RETURN_IF_ERROR(PutObject(key, object));
    for (const auto& [name, area] : content.areas) {
      if (area.error().empty() && catalog.layout().Find(AreaKey(name)) != nullptr)
        VIC_RETURN_IF_ERROR(RemoveObjects(name));
    }
    for (const std::string& name : removed) VIC_RETURN_IF_ERROR(RemoveMark(name));
    if (!conflicts.empty() && !force) {
      return absl::FailedPreconditionError(absl::StrCat(
          content.start.removed_areas().empty() ? "The import would overwrite" : "The removal would lose",
          " a committed edit to ", *conflicts.begin(),
          conflicts.size() == 1 ? "" : absl::StrCat(", and to ", conflicts.size() - 1, " more"),
          ". Nothing was changed. To go ahead, force it (--force)."));
    }
    VIC_RETURN_IF_ERROR(links.Run());
    batch.Put(ObjectSummaryKey(kBaseOverlay), summary.SerializeAsString());
    return MergeAttachments();
  }

  bool Replaces(const std::string& origin) const {
    return std::ranges::count(content.start.origins(), origin) > 0;
  }

  absl::Status ChooseRemovals() {
    std::vector<const AreaMark*> marks;
    for (const std::string& name : content.start.removed_areas()) {
      const PlacedArea* area = catalog.layout().Find(AreaKey(name));
      if (area == nullptr) return NoSuchArea(name);
      marks.push_back(area->mark);
    }
    for (size_t i = 0; i < marks.size(); ++i) {
      if (!content.areas.contains(marks[i]->name)) removed.insert(marks[i]->name);
      std::ranges::copy(catalog.ChildrenOf(marks[i]->key), std::back_inserter(marks));
    }
    for (const AreaMark& mark : catalog.marks()) {
      if (content.areas.contains(mark.name) || removed.contains(mark.name)) continue;
      v1::Area area;
      area.ParseFromString(mark.message);
      if (Replaces(area.origin()) && !InsideFailure(mark)) {
        removed.insert(mark.name);
      } else {
        parents[mark.name] = area.parent();
      }
    }
    for (const auto& [name, area] : content.areas) parents[name] = area.parent();
    return absl::OkStatus();
  }

  // Whether the nearest area around it that has come again has an error, and so could not list it.
  bool InsideFailure(const AreaMark& mark) const {
    const AreaLayout& layout = catalog.layout();
    for (const PlacedArea* above = layout.Find(mark.key); above != nullptr && above->mark->parent;) {
      above = layout.Find(*above->mark->parent);
      if (const auto again = content.areas.find(above->mark->name); again != content.areas.end())
        return !again->second.error().empty();
    }
    return false;
  }

  absl::Status CheckParents() const {
    for (const auto& [name, first_parent] : parents) {
      std::vector<std::string_view> chain = {name};
      for (const std::string* parent = &first_parent; !parent->empty();) {
        const auto next = parents.find(*parent);
        if (next == parents.end()) {
          return absl::FailedPreconditionError(
              absl::StrCat("The ", AreaName(chain.back()), " is inside ", AreaName(*parent),
                           removed.contains(*parent)
                               ? ", which would be removed. Remove it first, or give it another parent."
                               : ", which does not exist."));
        }
        const auto again = std::ranges::find(chain, *parent);
        if (again != chain.end()) {
          std::string circle;
          for (const std::string_view each : std::span(again, chain.end()))
            circle.append(each).append(" -> ");
          return absl::InvalidArgumentError(
              absl::StrCat("The parents of ", AreaName(*parent), " are circular: ", circle, *parent, "."));
        }
        chain.emplace_back(*parent);
        if (chain.size() > kMaxAreaDepth)
          return absl::InvalidArgumentError(absl::StrCat("The ", AreaName(name), " is nested more than ",
                                                         kMaxAreaDepth, " deep, which is the limit."));
        parent = &next->second;
      }
    }
    return absl::OkStatus();
  }

  absl::Status PutMark(const v1::Area& area) {
    VIC_ASSIGN_OR_RETURN(const std::optional<store::AreaRecord> before, ReadAreaRecord(store, area.name()));
    store::AreaRecord record;
    *record.mutable_area() = area;
    record.set_edited(before && before->edited() && !force);
    if (before && !area.error().empty() && !area.has_stand_in() && before->area().has_stand_in()) {
      *record.mutable_area()->mutable_stand_in() = before->area().stand_in();
      record.mutable_area()->set_stand_in_distance(before->area().stand_in_distance());
    }
    if (before && before->has_imported() && !force) {
      const Pose pose = FromProto(area.pose());
      if (pose == FromProto(before->imported()) && area.parent() == before->area().parent()) {
        *record.mutable_imported() = before->imported();
        *record.mutable_area()->mutable_pose() = before->area().pose();
        Keep();
      } else if (pose != FromProto(before->area().pose())) {
        conflicts.insert(AreaName(area.name()));
      }
    }
    std::string bytes = record.SerializeAsString();
    const bool same = before && before->SerializeAsString() == bytes;
    Count(*response.mutable_areas(), before.has_value(), same);
    if (!same) batch.Put(AreaRecordKey(area.name()), std::move(bytes));
    return absl::OkStatus();
  }

  absl::Status RemoveMark(const std::string& name) {
    VIC_ASSIGN_OR_RETURN(const std::optional<store::AreaRecord> before, ReadAreaRecord(store, name));
    if (before && before->has_imported()) conflicts.insert(AreaName(name));
    batch.Delete(AreaRecordKey(name));
    response.mutable_areas()->set_removed(response.areas().removed() + 1);
    return RemoveObjects(name);
  }

  absl::Status PutObject(const ItemKey& key, const v1::Object& object) {
    VIC_ASSIGN_OR_RETURN(const StoredObject before,
                         summary_was_empty ? StoredObject{} : base.GetForReplacing(key));
    // That an edit removed it counts only for as long as its area has been there.
    const bool edited = before.entry && before.entry->edited() &&
                        (before.object || catalog.layout().Find(AreaKey(object.area())) != nullptr);
    const uint64_t hash = StoredHash(object);
    const bool same = before.hash() == hash;
    // One that a committed edit has taken into an area that is being removed comes back.
    const bool stranded = before.object && removed.contains(before.object->area());
    if (edited && !force && !stranded && before.entry->original() == hash) {
      Count(*response.mutable_objects(), true, true);
      if (!same) Keep();
      return absl::OkStatus();
    }
    if (!edited && !force && before.object && !before.object->id().empty() && !stranded &&
        !content.areas.contains(before.object->area())) {
      return absl::FailedPreconditionError(absl::StrCat(
          "The ", ObjectName(object.id()), " of ", AreaName(object.area()),
          " has the id of another object. Nothing was changed. Rename one, or force the import (--force)."));
    }
    Count(*response.mutable_objects(), before.object.has_value(), same);
    if (same && !edited) return absl::OkStatus();
    if (edited && !same) conflicts.insert(ObjectName(object.id()));
    const bool enclosed = before.object && before.object->area() != object.area();
    if (enclosed || !object.dependencies().empty() ||
        (before.object && !before.object->dependencies().empty()))
      links.Put(key, object);
    if (enclosed) links.Enclose(key);
    store::ObjectEntry entry;
    if (before.entry) entry.set_stamp(stamp);
    Rewrite(key, before, {entry, object});
    return absl::OkStatus();
  }

  // Those that have not come again. What a committed edit has touched stays for as long as its area does.
  absl::Status RemoveObjects(const std::string& area) {
    return base.ForEachIn(Tile::OfArea(AreaKey(area)),
                          [&](const ItemKey& key, const v1::Object& object) -> absl::Status {
                            if (object.area() != area || content.objects.contains(key))
                              return absl::OkStatus();
                            VIC_ASSIGN_OR_RETURN(const StoredObject before, base.Get(key));
                            if (before.entry && before.entry->edited()) {
                              if (!force && !removed.contains(area)) {
                                Keep();
                                return absl::OkStatus();
                              }
                              conflicts.insert(ObjectName(object.id()));
                            }
                            links.Remove(key, object.id());
                            Rewrite(key, before, {});
                            response.mutable_objects()->set_removed(response.objects().removed() + 1);
                            return absl::OkStatus();
                          });
  }

  absl::Status MergeAttachments() {
    std::set<std::string> unwanted;
    for (const v1::Attachment& each : content.start.removed_attachments()) {
      const ItemKey owner = FromProto(each.owner());
      const auto is_it = [&](const Attached& attached) {
        return attached.tag == each.tag() && attached.name == each.name();
      };
      if (std::ranges::none_of(catalog.AttachedTo(owner), is_it)) {
        return absl::NotFoundError(absl::StrCat("That ", KindName(owner.kind), " has no attachment \"",
                                                each.name(), "\" with the tag \"", each.tag(), "\"."));
      }
      unwanted.insert(AttachmentKey(owner, each.tag(), each.name()));
    }
    std::set<ItemKey> gone;
    for (const std::string& name : removed) gone.insert(AreaKey(name));
    Counts& counts = *response.mutable_attachments();
    std::map<std::string, std::string> before;
    for (const auto& [owner, list] : catalog.attachments()) {
      for (const Attached& attached : list) {
        const std::string key = AttachmentKey(owner, attached.tag, attached.name);
        if (content.attachments.contains(key)) {
          before[key] = ToProto(owner, attached).SerializeAsString();
        } else if (unwanted.contains(key) || Replaces(attached.origin) || gone.contains(owner)) {
          batch.Delete(key);
          counts.set_removed(counts.removed() + 1);
        }
      }
    }
    for (const auto& [key, attachment] : content.attachments) {
      std::string bytes = attachment.SerializeAsString();
      const auto old = before.find(key);
      Count(counts, old != before.end(), old != before.end() && old->second == bytes);
      batch.Put(key, std::move(bytes));
    }
    return absl::OkStatus();
  }

  void Keep() { response.set_kept_edits(response.kept_edits() + 1); }

  void Rewrite(const ItemKey& key, const StoredObject& before, StoredObject after) {
    RewriteObject(kBaseOverlay, key, before, std::move(after), summary,
                  [&](std::string name, std::optional<std::string> value) {
                    batch.Set(std::move(name), std::move(value));
                  });
  }

  const ImportedContent& content;
  const Store& store;
  const AreaCatalog& catalog;
  const ObjectTable& base;
  const uint64_t stamp;
  Batch& batch;
  v1::ImportAreasResponse& response;

  const bool force = content.start.force();
  const bool summary_was_empty = !base.HasObjects();
  store::ObjectSummary summary;
  LinkCheck links{base};
  std::set<std::string> removed;
  std::map<std::string, std::string> parents;  // Of all that there will be.
  std::set<std::string> conflicts;
};

}  // namespace

absl::Status MergeAreas(const ImportedContent& content, const Store& store, const AreaCatalog& catalog,
                        const ObjectTable& base, uint64_t stamp, Batch& batch,
                        v1::ImportAreasResponse& response) {
  return Merge{content, store, catalog, base, stamp, batch, response}.Run();
}

}  // namespace vicinity
