#include "daemon/transfer/area_reader.h"

#include <algorithm>
#include <cstring>
#include <glm/gtc/quaternion.hpp>

#include "common/overlay_name.h"
#include "daemon/areas/area_records.h"
#include "daemon/areas/asset_table.h"
#include "daemon/objects/object_record.h"
#include "daemon/store/keys.h"
#include "daemon/store/overlay_record.h"
#include "proto/convert.h"
#include "proto/convert_asset.h"
#include "proto/convert_object.h"
#include "proto/status_macros.h"

namespace vicinity {
namespace {

// Sends the response and starts the next, once `bytes` of it are enough for one message.
template <typename Response>
absl::Status SendIfFull(Response& response, size_t& bytes,
                        const std::function<absl::Status(const Response&)>& send) {
  constexpr size_t kMessageBytes = 1 << 20;
  if (bytes < kMessageBytes) return absl::OkStatus();
  bytes = 0;
  return send(std::exchange(response, {}));
}

// In no set order.
absl::StatusOr<std::vector<v1::Object>> ObjectsOf(World& world, const std::string& overlay,
                                                  const ItemKey& area) {
  const Page page = world.objects().ReadPage(overlay, {.tiles = {Tile::OfArea(area)}});
  if (!page.failed_tiles.empty()) return page.failed_tiles[0].second;
  std::vector<v1::Object> objects;
  for (const ObjectState& state : page.objects) {
    if (state.body->area == area) objects.push_back(ToObject(state));
  }
  return objects;
}

// Adds up AreaInfo.figures. It keeps the meshes that it has read, up to a limit.
class Measurer {
 public:
  explicit Measurer(const Store& store) : store_(store) {}

  absl::Status Measure(std::span<const v1::Object> objects, const Pose& mark,
                       v1::AreaInfo::Figures& figures) {
    figures.set_objects(objects.size());
    Box bounds;
    for (const v1::Object& object : objects) {
      if (!object.node().has_mesh()) continue;
      VIC_ASSIGN_OR_RETURN(const Mesh* mesh, Find(FromProto(object.node().mesh())));
      const Pose pose = mark.ToWorld(FromProto(object.pose()));
      const auto& [x, y, z, w] = pose.orientation;
      const glm::dmat3 matrix =
          glm::mat3_cast(glm::normalize(glm::dquat(w, x, y, z))) * BasisOf(object.node());
      figures.set_mesh_instances(figures.mesh_instances() + 1);
      figures.set_mirrored_instances(figures.mirrored_instances() + (glm::determinant(matrix) < 0 ? 1 : 0));
      figures.set_triangles(figures.triangles() + mesh->triangles);
      for (const glm::vec3& vertex : mesh->vertices) {
        const glm::dvec3 point = pose.position + matrix * glm::dvec3(vertex);
        bounds = bounds.Union({point, point});
      }
    }
    if (bounds == Box{}) return absl::OkStatus();
    *figures.mutable_min() = ToProto(bounds.min);
    *figures.mutable_max() = ToProto(bounds.max);
    return absl::OkStatus();
  }

 private:
  struct Mesh {
    uint64_t triangles = 0;
    std::vector<glm::vec3> vertices;
  };

  // Valid until the next call. One that the world lacks is empty.
  absl::StatusOr<const Mesh*> Find(const ItemKey& key) {
    constexpr size_t kMostVertices = 1 << 24;
    if (const auto found = meshes_.find(key); found != meshes_.end()) return &found->second;
    if (vertices_ > kMostVertices) {
      meshes_.clear();
      vertices_ = 0;
    }
    VIC_ASSIGN_OR_RETURN(const std::optional<v1::Asset> found, FindAsset(store_, key));
    const v1::Asset asset = found.value_or(v1::Asset());
    std::string data;
    VIC_RETURN_IF_ERROR(ReadAssetData(store_, asset, [&](const std::string& part) {
      data += part;
      return absl::OkStatus();
    }));
    data.resize(asset.size());
    Mesh& mesh = meshes_[key];
    for (const v1::Primitive& primitive : asset.mesh().primitives()) {
      if (primitive.corners() == 3) mesh.triangles += primitive.index_count() / 3;
      const size_t stride = VertexStride(primitive.attributes());
      for (size_t i = 0; i < primitive.vertex_count(); ++i)
        std::memcpy(&mesh.vertices.emplace_back().x, &data[primitive.vertex_offset() + i * stride],
                    sizeof(glm::vec3));
    }
    vertices_ += mesh.vertices.size();
    return &mesh;
  }

  const Store& store_;
  absl::flat_hash_map<ItemKey, Mesh> meshes_;
  size_t vertices_ = 0;
};

absl::StatusOr<std::multimap<ItemKey, std::string>> ModifiedInAll(const Snapshot& snapshot) {
  std::multimap<ItemKey, std::string> modified;
  VIC_ASSIGN_OR_RETURN(const std::vector<std::string> overlays, OverlayNames(snapshot));
  for (const std::string& overlay : overlays) {
    for (const auto& [area, edit] : LoadAreaEdits(snapshot, overlay).value_or(AreaEdits()))
      modified.emplace(area, overlay);
  }
  return modified;
}

v1::AreaInfo InfoOf(const AreaView& view, const PlacedArea& area) {
  const AreaMark& mark = *area.mark;
  v1::AreaInfo info;
  info.mutable_area()->ParseFromString(mark.message);
  ToProto(view.LocalPose(mark), *info.mutable_area()->mutable_pose());
  info.mutable_area()->set_modified(view.edits().contains(mark.key));
  ToProto(area.pose, *info.mutable_pose());
  for (const Attached& attached : view.catalog()->AttachedTo(mark.key))
    *info.add_attachments() = ToProto(mark.key, attached);
  return info;
}

}  // namespace

absl::Status ListAreas(World& world, const v1::ListAreasRequest& request,
                       const std::function<absl::Status(const v1::ListAreasResponse&)>& send) {
  const std::string overlay = request.overlay().empty() ? kBaseOverlay : request.overlay();
  // So that moves count as modifying, unless that means waiting for an import.
  if (const std::unique_lock lock(world.write_mutex(), std::try_to_lock);
      lock && (request.all_overlays() || overlay != kBaseOverlay))
    world.objects().StoreAllMoves().IgnoreError();
  VIC_ASSIGN_OR_RETURN(const std::shared_ptr<const AreaView> view, world.AreasOf(overlay));
  std::span<const AreaMark> marks = view->catalog()->marks();
  if (!request.name().empty()) {
    const PlacedArea* area = view->Find(AreaKey(request.name()));
    if (area == nullptr) return NoSuchArea(request.name());
    marks = {area->mark, 1};
  }
  std::multimap<ItemKey, std::string> modified;
  if (request.all_overlays()) {
    VIC_ASSIGN_OR_RETURN(modified, ModifiedInAll(*world.store().TakeSnapshot()));
  }
  Measurer measurer(world.store());
  v1::ListAreasResponse response;
  size_t bytes = 0;
  for (const AreaMark& mark : marks) {
    const PlacedArea* area = view->Find(mark.key);
    if (area == nullptr) continue;
    v1::AreaInfo& info = *response.add_areas() = InfoOf(*view, *area);
    for (auto [next, end] = modified.equal_range(mark.key); next != end; ++next)
      info.add_modified_in(next->second);
    if (request.measure()) {
      VIC_ASSIGN_OR_RETURN(const std::vector<v1::Object> objects, ObjectsOf(world, overlay, mark.key));
      VIC_RETURN_IF_ERROR(measurer.Measure(objects, area->pose, *info.mutable_figures()));
    }
    bytes += info.ByteSizeLong();
    VIC_RETURN_IF_ERROR(SendIfFull(response, bytes, send));
  }
  return send(response);
}

absl::Status ReadArea(World& world, const v1::ReadAreaRequest& request,
                      const std::function<absl::Status(const v1::ReadAreaResponse&)>& send) {
  const std::string overlay = request.overlay().empty() ? kBaseOverlay : request.overlay();
  VIC_ASSIGN_OR_RETURN(const std::shared_ptr<const AreaView> view, world.AreasOf(overlay));
  if (view->Find(AreaKey(request.name())) == nullptr) return NoSuchArea(request.name());
  VIC_ASSIGN_OR_RETURN(std::vector<v1::Object> objects, ObjectsOf(world, overlay, AreaKey(request.name())));
  std::ranges::sort(objects, {}, &v1::Object::id);
  v1::ReadAreaResponse response;
  size_t bytes = 0;
  for (v1::Object& object : objects) {
    bytes += object.ByteSizeLong();
    *response.add_objects() = std::move(object);
    VIC_RETURN_IF_ERROR(SendIfFull(response, bytes, send));
  }
  return send(response);
}

absl::Status ReadAsset(const Store& store, const v1::ItemKey& key,
                       const std::function<absl::Status(const v1::ReadAssetResponse&)>& send) {
  VIC_ASSIGN_OR_RETURN(const std::optional<v1::Asset> asset, FindAsset(store, FromProto(key)));
  if (!asset) return absl::NotFoundError("There is no " + ItemName(FromProto(key)) + ".");
  v1::ReadAssetResponse response;
  *response.mutable_asset() = *asset;
  VIC_RETURN_IF_ERROR(send(response));
  return ReadAssetData(store, *asset, [&](std::string data) {
    response.set_data(std::move(data));
    return send(response);
  });
}

}  // namespace vicinity
