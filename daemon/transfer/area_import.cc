#include "daemon/transfer/area_import.h"

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "common/overlay_name.h"
#include "daemon/objects/object_record.h"
#include "daemon/store/keys.h"
#include "proto/convert.h"
#include "proto/convert_area.h"
#include "proto/convert_asset.h"
#include "proto/convert_object.h"
#include "proto/status_macros.h"

namespace vicinity {
namespace {

bool Changes(const v1::ImportAreasResponse::Counts& counts) {
  return counts.added() + counts.replaced() + counts.removed() > 0;
}

}  // namespace

absl::StatusOr<std::unique_ptr<AreaImport>> AreaImport::Start(World& world,
                                                              const v1::ImportAreasStart& start) {
  VIC_RETURN_IF_ERROR(CheckProtocolVersion(start.protocol_version(), kProtocolVersion));
  VIC_ASSIGN_OR_RETURN(std::unique_lock<std::timed_mutex> lock, world.LockForImport());
  return std::unique_ptr<AreaImport>(new AreaImport(world, std::move(lock), start));
}

absl::Status AreaImport::Add(v1::ImportAreasRequest request) {
  if (request.has_part()) return assets_.AddPart(std::move(*request.mutable_part()));
  if (request.has_asset()) return assets_.AddAsset(std::move(*request.mutable_asset()));
  if (!request.has_areas())
    return RefuseImport("Only `part`, `asset`, `areas` and `commit` may follow `start`.");
  v1::ImportedAreas& areas = *request.mutable_areas();
  for (v1::Area& area : *areas.mutable_areas()) VIC_RETURN_IF_ERROR(AddArea(std::move(area)));
  for (v1::Object& object : *areas.mutable_objects()) VIC_RETURN_IF_ERROR(AddObject(std::move(object)));
  attachments_.insert(attachments_.end(), areas.attachments().begin(), areas.attachments().end());
  return absl::OkStatus();
}

absl::Status AreaImport::AddArea(v1::Area area) {
  VIC_RETURN_IF_ERROR(ValidateArea(area));
  ToProto(FromProto(area.pose()).Normalised(), *area.mutable_pose());
  area.clear_min();
  area.clear_max();
  area.clear_modified();
  area.clear_attachments();
  const std::string name = area.name();
  return content_.areas.try_emplace(name, std::move(area)).second
             ? absl::OkStatus()
             : RefuseImport("The ", AreaName(name), " comes twice.");
}

absl::Status AreaImport::AddObject(v1::Object object) {
  object.clear_transient();
  VIC_RETURN_IF_ERROR(ValidateObject(object));
  Normalise(object);
  if (object.has_node()) object.mutable_node()->set_imported(true);
  const auto found = content_.areas.find(object.area());
  if (found == content_.areas.end() || !found->second.error().empty())
    return RefuseImport("The ", ObjectName(object.id()),
                        " is of no area that has come before it without an error.");
  v1::Area& area = found->second;
  const size_t count = ++counts_[area.name()];
  if (count > kMaxAreaObjects)
    return RefuseImport("The ", AreaName(area.name()), " has more than ", kMaxAreaObjects,
                        " objects, which is the limit. Split it into several.");
  const ObjectBody body = {.radius = object.radius(), .half_extents = FromProto(object.half_extents())};
  const Box bounds = body.BoundsAt(FromProto(object.pose()))
                         .Union(count == 1 ? Box{} : Box{FromProto(area.min()), FromProto(area.max())});
  *area.mutable_min() = ToProto(bounds.min);
  *area.mutable_max() = ToProto(bounds.max);
  const ItemKey key = ObjectKey(object.id());
  const auto [place, added] = content_.objects.try_emplace(key, std::move(object));
  if (added) return absl::OkStatus();
  return RefuseImport("The ", ObjectName(place->second.id()), " comes twice: in ",
                      AreaName(place->second.area()), " and in ", AreaName(area.name()), ".");
}

absl::Status AreaImport::CheckAssets() {
  absl::flat_hash_set<ItemKey> meshes;
  const auto need_mesh = [&](const v1::ItemKey& key, const std::string& user) -> absl::Status {
    if (!meshes.insert(FromProto(key)).second) return absl::OkStatus();
    VIC_ASSIGN_OR_RETURN(const v1::Asset asset, assets_.Need(key, user));
    return asset.has_mesh() ? absl::OkStatus()
                            : RefuseImport("The ", user, " names an asset that is not a mesh.");
  };
  for (const auto& [name, area] : content_.areas) {
    if (area.has_stand_in()) VIC_RETURN_IF_ERROR(need_mesh(area.stand_in(), AreaName(name)));
  }
  for (const auto& [key, object] : content_.objects) {
    if (object.node().has_mesh())
      VIC_RETURN_IF_ERROR(need_mesh(object.node().mesh(), ObjectName(object.id())));
  }
  for (v1::Attachment& attachment : attachments_) {
    VIC_ASSIGN_OR_RETURN(const v1::Asset asset, assets_.Need(attachment.asset(), "attachment"));
    const ItemKey owner = FromProto(attachment.owner());
    const bool fits =
        owner.kind == ItemKind::kRegion
            ? FromProto(asset.region()) == owner
            : (owner.kind == ItemKind::kArea || owner.kind == ItemKind::kObject) && !asset.has_region();
    if (!fits || asset.tag() == kRenderTag)
      return RefuseImport("The asset \"", asset.name(),
                          "\" must be a file, and be attached to an area, an object or its own region.");
    attachment.set_tag(asset.tag());
    attachment.set_name(asset.name());
    if (!content_.attachments.try_emplace(AttachmentKey(owner, asset.tag(), asset.name()), attachment).second)
      return RefuseImport("The asset \"", asset.name(), "\" is attached to one ", KindName(owner.kind),
                          " twice with the tag \"", asset.tag(), "\".");
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::ImportAreasResponse> AreaImport::Commit(const std::function<bool()>& cancelled) {
  const std::lock_guard writing(world_.write_mutex());
  ObjectStore& objects = world_.objects();
  const uint64_t stamp = objects.NewStamp();
  VIC_RETURN_IF_ERROR(objects.StoreAllMoves());
  VIC_RETURN_IF_ERROR(CheckAssets());
  VIC_ASSIGN_OR_RETURN(const std::shared_ptr<const AreaView> base, world_.AreasOf(kBaseOverlay));
  Transaction transaction = {.areas = kBaseOverlay};
  v1::ImportAreasResponse response;
  VIC_RETURN_IF_ERROR(MergeAreas(content_, world_.store(), *base->catalog(), objects.Table(kBaseOverlay),
                                 stamp, transaction.batch, response));
  VIC_ASSIGN_OR_RETURN(const AssetIntake::Added added, assets_.PutRecords(transaction.batch));
  response.set_new_assets(added.count);
  response.set_new_asset_bytes(added.bytes);
  if (content_.start.dry_run()) return response;
  if (cancelled()) return absl::CancelledError("The import was cancelled, so no area has changed.");
  VIC_RETURN_IF_ERROR(assets_.StoreData());
  // A forced import also makes the world forget that what matches it was edited.
  if (!Changes(response.areas()) && !Changes(response.objects()) && !Changes(response.attachments()) &&
      response.new_assets() == 0 && !content_.start.force())
    return response;
  VIC_RETURN_IF_ERROR(world_.Commit(std::move(transaction)));
  if (Changes(response.objects())) objects.Replaced(kBaseOverlay, stamp, /*continues=*/true);
  return response;
}

}  // namespace vicinity
