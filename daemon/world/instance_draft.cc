#include "daemon/world/instance_draft.h"

#include <cstring>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "common/overlay_name.h"
#include "daemon/store/keys.h"
#include "proto/batch.h"
#include "proto/convert.h"
#include "proto/status_macros.h"
#include "proto/text.h"

namespace vicinity {
namespace {

constexpr double kSearchMetres = 1;
// Past this, the places of an edit are told as one.
constexpr size_t kMostPlaces = 256;

}  // namespace

bool InstanceDraft::Concerns(const v1::Change& change) {
  return change.has_put_instances() || change.has_remove_instance() || change.has_restore_instance();
}

absl::Status InstanceDraft::Make(const v1::Change& change) {
  if (change.has_put_instances()) return Put(change.put_instances());
  if (change.has_remove_instance()) return Remove(change.remove_instance());
  const InstanceEdit* edit = Current(change.restore_instance());
  if (edit != nullptr && (edit->id & kScatteredBit) != 0)
    Set({edit->id, v1::InstanceEdit::STATE_RESTORED, edit->pose});
  return absl::OkStatus();
}

absl::Status InstanceDraft::Put(const v1::PutInstances& put) {
  VIC_RETURN_IF_ERROR(view_.instances.population->error());
  if (!view_.instances.population->FindModel(put.model()))
    return absl::NotFoundError(absl::StrCat("There is no model \"", PlainText(put.model(), 255),
                                            "\". Add a [[model]] of that name to the recipe, and apply it."));
  if (put.instances().size() % sizeof(PackedInstance) != 0)
    return absl::InvalidArgumentError("Instances have 40 bytes each.");
  for (size_t offset = 0; offset < put.instances().size(); offset += sizeof(PackedInstance)) {
    PackedInstance packed;
    std::memcpy(&packed, &put.instances()[offset], sizeof(packed));
    const glm::dvec3 position =
        FromProto(put.origin()) + glm::dvec3(packed.position[0], packed.position[1], packed.position[2]);
    InstanceEdit edit = {packed.id,
                         v1::InstanceEdit::STATE_PLACED,
                         {position, packed.orientation},
                         packed.scale,
                         put.on_ground(),
                         put.model()};
    VIC_RETURN_IF_ERROR(Validate(edit));
    edit.pose = edit.pose.Normalised();
    Set(std::move(edit));
  }
  return absl::OkStatus();
}

absl::Status InstanceDraft::Remove(const v1::RemoveInstance& remove) {
  const uint64_t id = remove.id();
  const InstanceEdit* edit = Current(id);
  if (edit != nullptr && edit->state == v1::InstanceEdit::STATE_REMOVED)
    return absl::NotFoundError(absl::StrCat("The ", InstanceName(id), " has been removed already."));
  if ((id & kScatteredBit) == 0) {
    if (edit == nullptr) return absl::NotFoundError(absl::StrCat("There is no ", InstanceName(id), "."));
    Set({id, v1::InstanceEdit::STATE_REMOVED, edit->pose});
    return absl::OkStatus();
  }
  const glm::dvec3 near = FromProto(remove.position());
  VIC_ASSIGN_OR_RETURN(const std::optional<glm::dvec3> position, Locate(id, near));
  if (!position)
    return absl::NotFoundError(absl::StrFormat("There is no %s within a metre of x %.2f, z %.2f.",
                                               InstanceName(id), near.x, near.z));
  Set({id, v1::InstanceEdit::STATE_REMOVED, {*position}});
  return absl::OkStatus();
}

absl::StatusOr<std::optional<glm::dvec3>> InstanceDraft::Locate(uint64_t id, const glm::dvec3& near) {
  if (!IsFinite(near)) return std::nullopt;
  const MapRect around = MapRect::Around(OnMap(near), kSearchMetres);
  std::vector<Instance> instances;
  for (const Population::Rule& rule : view_.instances.population->rules()) {
    if (rule.site->bounds().Overlaps(around)) rule.placer->Place(around, ground_, instances);
  }
  VIC_RETURN_IF_ERROR(ground_.status());
  const auto found = std::ranges::find(instances, id, &Instance::id);
  if (found == instances.end()) return std::nullopt;
  // Its height follows the ground, and is no part of the record.
  return glm::dvec3(found->position.x, 0, found->position.z);
}

void InstanceDraft::Fold(const InstanceEdits& edits) {
  edits.ForEach(MapRect::Everywhere(), [&](const InstanceEdit& edit) { Set(edit); });
}

bool InstanceDraft::in_base() const { return view_.edits.overlay == kBaseOverlay; }

const InstanceEdit* InstanceDraft::Current(uint64_t id) const {
  const auto changed = changes_.find(id);
  const InstanceEdit* own = changed == changes_.end() ? stored().Find(id)
                            : changed->second         ? &*changed->second
                                                      : nullptr;
  return own != nullptr ? own : Beneath(id);
}

const InstanceEdit* InstanceDraft::Beneath(uint64_t id) const {
  return in_base() ? nullptr : view_.instances.base->Find(id);
}

void InstanceDraft::Set(InstanceEdit edit) {
  const uint64_t id = edit.id;
  const auto without_edits =
      (id & kScatteredBit) != 0 ? v1::InstanceEdit::STATE_RESTORED : v1::InstanceEdit::STATE_REMOVED;
  if (edit.state != without_edits || Beneath(id) != nullptr) {
    changes_[id] = std::move(edit);
  } else if (stored().Find(id) != nullptr) {
    changes_[id].reset();
  } else {
    changes_.erase(id);
  }
}

uint64_t InstanceDraft::Finish(Transaction& transaction) const {
  if (changes_.empty()) return 0;
  Transaction::Instances& result =
      transaction.instances.emplace(view_.edits.overlay, stored().With(changes_));
  const auto note = [&](const InstanceEdit* edit) {
    if (edit == nullptr) return;
    const MapRect place = MapRect::Around(OnMap(edit->pose.position), 1e-3);
    if (result.places.size() < kMostPlaces) result.places.emplace_back();
    result.places.back() = result.places.back().Union(place);
  };
  for (const auto& [id, edit] : changes_) {
    transaction.batch.Set(InstanceEditKey(result.overlay, id),
                          edit ? std::optional(ToProto(*edit).SerializeAsString()) : std::nullopt);
    note(view_.instances.FindEdit(id));
    note(edit ? &*edit : nullptr);
  }
  // A new layout may have taken a lot away from where its building was removed.
  const auto is_old = [&](const auto& change) {
    return (change.first & kScatteredBit) != 0 &&
           (in_base() || view_.instances.FindEdit(change.first) != nullptr);
  };
  if (std::ranges::any_of(changes_, is_old)) {
    for (const Population::Rule& rule : view_.instances.population->rules()) {
      if (rule.site->placement().has_district()) result.places.push_back(rule.site->bounds());
    }
  }
  return changes_.size();
}

}  // namespace vicinity
