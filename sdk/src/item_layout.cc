#include "sdk/src/item_layout.h"

#include <algorithm>
#include <cstring>
#include <glm/matrix.hpp>

#include "proto/batch.h"
#include "proto/convert.h"
#include "proto/convert_area.h"
#include "proto/convert_asset.h"
#include "proto/convert_object.h"
#include "proto/text.h"
#include "sdk/src/api_support.h"

namespace vicinity::sdk {
namespace {

using Memory = std::pmr::memory_resource;

static_assert(sizeof(vic_node) <= kNodeBytes && sizeof(vic_light) <= kNodePartBytes &&
              sizeof(vic_camera) <= kNodePartBytes);

// Hands out a piece from its start on.
class Bump {
 public:
  explicit Bump(std::byte* piece) : next_(piece) {}

  template <typename T>
  T* Take(size_t count) {
    return reinterpret_cast<T*>(
        std::exchange(next_, next_ + count * sizeof(T)));  // NOLINT(bugprone-sizeof-expression)
  }
  const char* Text(const std::string& text) { return Copy(text, text.size() + 1); }
  const char* Bytes(const std::string& bytes) {
    next_ += -reinterpret_cast<uintptr_t>(next_) % 16;
    return Copy(bytes, bytes.size());
  }

 private:
  const char* Copy(const std::string& text, size_t size) {
    return static_cast<char*>(std::memcpy(Take<char>(size), text.c_str(), size));
  }

  std::byte* next_;
};

vic_id IdOf(const v1::ItemKey& key) { return {key.high(), key.low()}; }
vic_vec3 ToVec3(const glm::dvec3& vector) { return {vector.x, vector.y, vector.z}; }

template <typename T>
T* NewArray(size_t count, Memory& memory) {
  return count == 0 ? nullptr : std::pmr::polymorphic_allocator<>(&memory).allocate_object<T>(count);
}

const char* NewText(const std::string& text, Memory& memory) {
  return text.empty() ? ""
                      : static_cast<char*>(std::memcpy(NewArray<char>(text.size() + 1, memory), text.c_str(),
                                                       text.size() + 1));
}

// The structs come first, as the text has no alignment.
const vic_node* LayOutNode(const v1::Node& message, Bump& bump) {
  auto* const node = bump.Take<vic_node>(1);
  auto* const light = message.has_light() ? bump.Take<vic_light>(1) : nullptr;
  auto* const camera = message.has_camera() ? bump.Take<vic_camera>(1) : nullptr;
  const glm::dmat3 basis = BasisOf(message);
  *node = {.size = sizeof(vic_node),
           .hidden = message.hidden() ? 1U : 0U,
           .name = bump.Text(message.name()),
           .parent = bump.Text(message.parent()),
           .properties = bump.Text(message.properties()),
           .mirrored = glm::determinant(basis) < 0 ? 1U : 0U,
           .mesh = IdOf(message.mesh()),
           .light = light,
           .camera = camera};
  for (int i = 0; i < 9; ++i) node->basis[i] = static_cast<float>(basis[i / 3][i % 3]);
  if (const v1::Light& from = message.light(); light != nullptr) {
    *light = {sizeof(vic_light),
              static_cast<uint32_t>(from.type()),
              {from.color().r(), from.color().g(), from.color().b()},
              from.intensity(),
              from.range(),
              from.inner_angle(),
              from.outer_angle(),
              0,
              bump.Text(from.properties())};
  }
  if (const v1::Camera& from = message.camera(); camera != nullptr) {
    *camera = {sizeof(vic_camera),          from.orthographic() ? 1U : 0U,
               from.vertical_fov(),         from.aspect_ratio(),
               from.half_width(),           from.half_height(),
               from.near_plane(),           from.far_plane(),
               bump.Text(from.properties())};
  }
  return node;
}

// Fills a piece of ObjectBytes(): the lists, the node, the text, and then the two runs of bytes.
vic_object LayOutObject(const v1::Object& message, Bump bump) {
  const char** const tags = bump.Take<const char*>(message.tags_size());
  const char** const dependencies = bump.Take<const char*>(message.dependencies_size());
  auto* const attachments = bump.Take<vic_id>(message.attachments_size());
  const vic_node* const node = message.has_node() ? LayOutNode(message.node(), bump) : nullptr;
  const auto text = [&](const std::string& name) { return bump.Text(name); };
  std::ranges::transform(message.tags(), tags, text);
  std::ranges::transform(message.dependencies(), dependencies, text);
  std::ranges::transform(message.attachments(), attachments, IdOf);
  const char* const area = message.area().empty() ? "" : bump.Text(message.area());
  return {.size = sizeof(vic_object),
          .id = bump.Text(message.id()),
          .type = bump.Text(message.type()),
          .radius = message.radius(),
          .half_extents = ToVec3(FromProto(message.half_extents())),
          .tags = tags,
          .dependencies = dependencies,
          .tag_count = static_cast<uint32_t>(message.tags_size()),
          .dependency_count = static_cast<uint32_t>(message.dependencies_size()),
          .persistent = bump.Bytes(message.persistent()),
          .transient = bump.Bytes(message.transient()),
          .persistent_size = static_cast<uint32_t>(message.persistent().size()),
          .transient_size = static_cast<uint32_t>(message.transient().size()),
          .attachment_count = static_cast<uint32_t>(message.attachments_size()),
          .attachments = attachments,
          .area = area,
          .node = node};
}

vic_area LayOutResident(const v1::Area& message, std::span<const ItemKey> dependencies, Memory& memory) {
  vic_area area = LayOut(message, memory);
  auto* const objects = NewArray<vic_id>(dependencies.size(), memory);
  for (const ItemKey& key : dependencies) {
    if (key.kind == ItemKind::kObject) objects[area.object_count++] = {key.high, key.low};
  }
  area.objects = objects;
  auto* const attachments = NewArray<vic_id>(message.attachments_size(), memory);
  std::ranges::transform(message.attachments(), attachments, IdOf);
  area.attachments = attachments;
  area.attachment_count = message.attachments_size();
  return area;
}

vic_primitive ToPrimitive(const v1::Primitive& from) {
  const auto at = [&](VertexAttribute attribute) { return AttributeOffset(from.attributes(), attribute); };
  return {from.corners(),
          VertexStride(from.attributes()),
          IdOf(from.material()),
          from.vertex_offset(),
          from.index_offset(),
          from.vertex_count(),
          from.index_count(),
          from.index_bytes(),
          at(kNormal),
          at(kTangent),
          at(kUv0),
          at(kUv1),
          at(kColor)};
}

void SetFloats(const v1::Vec3& from, float* to) {
  for (int axis = 0; axis < 3; ++axis) to[axis] = static_cast<float>(FromProto(from)[axis]);
}

vic_run LayOutRun(const v1::Batch::Run& message, Memory& memory) {
  auto* const lods = NewArray<vic_lod>(message.lods_size(), memory);
  std::ranges::transform(message.lods(), lods,
                         [](const v1::Lod& lod) { return vic_lod{IdOf(lod.mesh()), lod.distance()}; });
  vic_run run = {NewText(message.model(), memory), lods, static_cast<uint32_t>(message.lods_size()),
                 message.first(), message.count()};
  SetFloats(message.min(), run.min);
  SetFloats(message.max(), run.max);
  return run;
}

vic_batch LayOutBatch(const v1::Batch& message, const std::byte* piece, Memory& memory) {
  static_assert(sizeof(vic_instance) == sizeof(PackedInstance));
  auto* const runs = NewArray<vic_run>(message.runs_size(), memory);
  std::ranges::transform(message.runs(), runs,
                         [&](const v1::Batch::Run& run) { return LayOutRun(run, memory); });
  auto* const primitives = NewArray<vic_primitive>(message.primitives_size(), memory);
  std::ranges::transform(message.primitives(), primitives, ToPrimitive);
  vic_batch batch = {.size = sizeof(vic_batch),
                     .area = NewText(message.area(), memory),
                     .mesh = IdOf(message.mesh()),
                     .position = ToVec3(FromProto(message.origin())),
                     .orientation = {0, 0, 0, 1},
                     .lod = message.lod(),
                     .data = piece,
                     .data_size = message.size(),
                     .instances = reinterpret_cast<const vic_instance*>(piece),
                     .runs = runs,
                     .primitives = primitives,
                     .run_count = static_cast<uint32_t>(message.runs_size()),
                     .primitive_count = static_cast<uint32_t>(message.primitives_size())};
  for (const v1::Batch::Run& run : message.runs()) batch.instance_count += run.count();
  SetFloats(message.min(), batch.min);
  SetFloats(message.max(), batch.max);
  return batch;
}

vic_texture_use ToUse(const v1::TextureUse& from) {
  return {IdOf(from.texture()),
          from.uv_set(),
          from.min_filter(),
          from.mag_filter(),
          from.wrap_u(),
          from.wrap_v(),
          {from.scale_u(), from.scale_v()},
          from.rotation(),
          {from.offset_u(), from.offset_v()}};
}

vic_material ToMaterial(const v1::Material& from) {
  return {sizeof(vic_material),
          static_cast<uint32_t>(from.alpha()),
          from.double_sided() ? 1U : 0U,
          from.unlit() ? 1U : 0U,
          {from.color().r(), from.color().g(), from.color().b(), from.color().a()},
          {from.emission().r(), from.emission().g(), from.emission().b()},
          from.metallic(),
          from.roughness(),
          from.normal_scale(),
          from.occlusion_strength(),
          from.alpha_cutoff(),
          ToUse(from.color_map()),
          ToUse(from.metallic_roughness_map()),
          ToUse(from.normal_map()),
          ToUse(from.occlusion_map()),
          ToUse(from.emission_map())};
}

vic_asset LayOutAsset(const v1::Asset& message, const std::byte* piece, Memory& memory) {
  vic_asset asset = {.size = sizeof(vic_asset),
                     .name = NewText(message.name(), memory),
                     .tag = NewText(message.tag(), memory),
                     .properties = NewText(message.properties(), memory),
                     .data = piece,
                     .data_size = message.size()};
  if (const v1::Mesh& mesh = message.mesh(); message.has_mesh()) {
    asset.type = VIC_ASSET_MESH;
    auto* const primitives = NewArray<vic_primitive>(mesh.primitives_size(), memory);
    std::ranges::transform(mesh.primitives(), primitives, ToPrimitive);
    asset.primitives = primitives;
    asset.primitive_count = mesh.primitives_size();
    asset.min = ToVec3(FromProto(mesh.min()));
    asset.max = ToVec3(FromProto(mesh.max()));
  } else if (message.has_material()) {
    asset.type = VIC_ASSET_MATERIAL;
    asset.material =
        std::pmr::polymorphic_allocator<>(&memory).new_object<vic_material>(ToMaterial(message.material()));
  } else if (const v1::Texture& texture = message.texture(); message.has_texture()) {
    asset.type = VIC_ASSET_TEXTURE;
    asset.width = texture.width();
    asset.height = texture.height();
    asset.levels = texture.levels();
    asset.srgb = texture.srgb() ? 1 : 0;
  } else if (message.has_region()) {
    const RegionId id = RegionId::FromKey(FromProto(message.region()));
    asset.has_region = 1;
    asset.region = {id.level, id.x, id.z};
  }
  return asset;
}

bool IsUtf8(std::string text) {
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' ' || letter == 0x7F; }, ' ');
  return PlainText(text) == text;
}

}  // namespace

vic_area LayOut(const v1::Area& area, Memory& memory) {
  const char** const groups = NewArray<const char*>(area.groups_size(), memory);
  std::ranges::transform(area.groups(), groups,
                         [&](const std::string& group) { return NewText(group, memory); });
  const Extent open = FromProto(area.open());
  return {.size = sizeof(vic_area),
          .modified = area.modified() ? 1U : 0U,
          .name = NewText(area.name(), memory),
          .parent = NewText(area.parent(), memory),
          .file = NewText(area.file(), memory),
          .scene = NewText(area.scene(), memory),
          .properties = NewText(area.properties(), memory),
          .error = NewText(area.error(), memory),
          .box = open.box ? 1U : 0U,
          .open = ToVec3(open.half),
          .close = ToVec3(FromProto(area.close()).half),
          .stand_in_distance = area.has_stand_in() ? area.stand_in_distance() : 0,
          .groups = groups,
          .group_count = static_cast<uint32_t>(area.groups_size())};
}

bool LayOut(const std::string& header, ItemData& data, absl::FunctionRef<std::byte*()> take_piece) {
  if (data.key.kind == ItemKind::kObject) {
    v1::Object object;
    if (!object.ParseFromString(header) || ObjectBytes(object) != data.bytes ||
        object.node().basis_size() > 9)
      return false;
    data.object = LayOutObject(object, Bump(take_piece()));
    data.object.revision = object.revision() != 0 ? object.revision() : data.revision;
    data.name = data.object.id;
    return true;
  }
  Details& details = *data.details;
  Memory& memory = details.memory;
  auto& fields = details.fields;
  if (data.key.kind == ItemKind::kArea) {
    v1::Area area;
    if (!area.ParseFromString(header)) return false;
    data.name = fields.emplace<vic_area>(LayOutResident(area, data.dependencies, memory)).name;
  } else if (data.key.kind == ItemKind::kBatch) {
    v1::Batch batch;
    if (!batch.ParseFromString(header)) return false;
    const bool stand_in = !batch.area().empty();
    if (!stand_in && (!IsWellFormed(batch) || PaddedBytes(batch.size()) != data.bytes)) return false;
    if (!stand_in) details.data.emplace(take_piece(), batch.size());
    data.name = fields.emplace<vic_batch>(LayOutBatch(batch, data.piece, memory)).area;
  } else {
    v1::Asset asset;
    if (!asset.ParseFromString(header) || !ValidateAsset(asset).ok() || AssetBytes(asset) != data.bytes)
      return false;
    details.data.emplace(take_piece(), asset.size());
    data.name = fields.emplace<vic_asset>(LayOutAsset(asset, data.piece, memory)).name;
  }
  return true;
}

absl::Status ReadNode(const vic_node& given, v1::Node& node) {
  const auto unsized = [] {
    return absl::InvalidArgumentError("The `size` of a vic_node, its light or its camera is not set.");
  };
  bool utf8 = true;
  const auto text = [&](const char* chars) {
    std::string copy = chars != nullptr ? chars : "";
    utf8 = utf8 && IsUtf8(copy);
    return copy;
  };
  if (!Sized(&given)) return unsized();
  const vic_node from = ReadSized(given, {});
  node.set_name(text(from.name));
  node.set_parent(text(from.parent));
  node.set_properties(text(from.properties));
  node.set_hidden(from.hidden != 0);
  if (std::ranges::count(from.basis, 0.0F) < 9)
    node.mutable_basis()->Add(std::begin(from.basis), std::end(from.basis));
  if ((from.mesh.high | from.mesh.low) != 0)
    *node.mutable_mesh() = ToProto(ToKey(from.mesh, ItemKind::kAsset));
  if (from.light != nullptr) {
    if (!Sized(from.light)) return unsized();
    const vic_light own = ReadSized(*from.light, {});
    v1::Light& light = *node.mutable_light();
    light.set_type(static_cast<v1::Light::Type>(std::min<uint32_t>(own.type, 255)));
    light.mutable_color()->set_r(own.color[0]);
    light.mutable_color()->set_g(own.color[1]);
    light.mutable_color()->set_b(own.color[2]);
    light.set_intensity(own.intensity);
    light.set_range(own.range);
    light.set_inner_angle(own.inner_angle);
    light.set_outer_angle(own.outer_angle);
    light.set_properties(text(own.properties));
  }
  if (from.camera != nullptr) {
    if (!Sized(from.camera)) return unsized();
    const vic_camera own = ReadSized(*from.camera, {});
    v1::Camera& camera = *node.mutable_camera();
    camera.set_orthographic(own.orthographic != 0);
    camera.set_vertical_fov(own.vertical_fov);
    camera.set_aspect_ratio(own.aspect_ratio);
    camera.set_half_width(own.half_width);
    camera.set_half_height(own.half_height);
    camera.set_near_plane(own.near_plane);
    camera.set_far_plane(own.far_plane);
    camera.set_properties(text(own.properties));
  }
  return utf8 ? absl::OkStatus() : absl::InvalidArgumentError("The text of a vic_node is not UTF-8.");
}

}  // namespace vicinity::sdk
