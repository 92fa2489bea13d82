#include <cmath>
#include <glm/geometric.hpp>
#include <numeric>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "cli/scene/draco_mesh.h"
#include "cli/scene/reading.h"
#include "proto/status_macros.h"

namespace vicinity::scene {
namespace {

constexpr uint64_t kMaxCorners = 150'000'000;

// The attributes that a mesh's primitives may share, by the paths of their accessors.
using Shared = std::map<std::string, Values>;

// glTF's values.
enum Mode : uint8_t { kPoints, kLines, kLineLoop, kLineStrip, kTriangles, kTriangleStrip, kTriangleFan };

Primitive::Shape ShapeOf(Mode mode) {
  if (mode == kPoints) return Primitive::Shape::kPoints;
  return mode < kTriangles ? Primitive::Shape::kLines : Primitive::Shape::kTriangles;
}

std::vector<uint32_t> ToList(Mode mode, std::vector<uint32_t> run) {
  if (mode == kPoints || mode == kLines || mode == kTriangles) {
    run.resize(run.size() - run.size() % static_cast<size_t>(ShapeOf(mode)));
    return run;
  }
  if (mode == kLineLoop && run.size() > 1) run.push_back(run.front());
  std::vector<uint32_t> list;
  for (size_t i = 0; i + static_cast<size_t>(ShapeOf(mode)) <= run.size(); ++i) {
    if (mode == kTriangleStrip) {
      list.insert(list.end(), {run[i], run[i + 1 + i % 2], run[i + 2 - i % 2]});
    } else if (mode == kTriangleFan) {
      list.insert(list.end(), {run[i + 1], run[i + 2], run[0]});
    } else {
      list.insert(list.end(), {run[i], run[i + 1]});
    }
  }
  return list;
}

glm::vec3 Unit(const glm::dvec3& vector) {
  const double length = glm::length(vector);
  return length > 0 ? vector / length : glm::dvec3(0, 1, 0);
}

// What glTF asks for where there are no normals. Each triangle gets corners of its own.
void ShadeFlat(Primitive& primitive) {
  const auto unshare = [&](auto& values) {
    if (values.empty()) return;
    const auto shared = std::exchange(values, {});
    for (const uint32_t index : primitive.indices) values.push_back(shared[index]);
  };
  unshare(primitive.positions);
  unshare(primitive.uv0);
  unshare(primitive.uv1);
  unshare(primitive.colours);
  primitive.tangents.clear();
  std::iota(primitive.indices.begin(), primitive.indices.end(), 0U);
  for (size_t i = 0; i < primitive.positions.size(); i += 3) {
    const glm::dvec3 first = primitive.positions[i];
    const glm::dvec3 normal = glm::cross(glm::dvec3(primitive.positions[i + 1]) - first,
                                         glm::dvec3(primitive.positions[i + 2]) - first);
    primitive.normals.insert(primitive.normals.end(), 3, Unit(normal));
  }
}

class PrimitiveReader {
 public:
  PrimitiveReader(Reading& reading, const Field& mesh, Field source, Shared& shared)
      : reading_(reading), mesh_(mesh), source_(std::move(source)), shared_(shared) {}

  absl::StatusOr<Primitive> Read() {
    if (const Field draco = source_.Extension("KHR_draco_mesh_compression")) {
      VIC_ASSIGN_OR_RETURN(draco_, ReadDracoMesh(reading_.buffers, draco));
      for (auto& [name, values] : draco_.attributes) {
        if (const Field accessor = attributes_[name].In(reading_.List("accessors")))
          Normalise(accessor, values);
      }
    }
    VIC_ASSIGN_OR_RETURN(const Values* positions, ValuesOf("POSITION"));
    vertices_ = positions->count();
    Primitive primitive;
    VIC_RETURN_IF_ERROR(ReadIndices(primitive));
    Renumber(primitive.indices);
    VIC_RETURN_IF_ERROR(ReadAttribute("POSITION", primitive.positions));
    VIC_RETURN_IF_ERROR(ReadAttribute("NORMAL", primitive.normals));
    VIC_RETURN_IF_ERROR(ReadAttribute("TANGENT", primitive.tangents));
    VIC_RETURN_IF_ERROR(ReadAttribute("TEXCOORD_0", primitive.uv0));
    VIC_RETURN_IF_ERROR(ReadAttribute("TEXCOORD_1", primitive.uv1));
    VIC_RETURN_IF_ERROR(ReadAttribute("COLOR_0", primitive.colours));
    for (const std::string& name : attributes_.Keys()) {
      const bool of_skin = name.starts_with("JOINTS_") || name.starts_with("WEIGHTS_");
      if (!of_skin && std::ranges::count(known_, name) == 0)
        reading_.LeaveOut("Vertex attributes " + name, mesh_.Label("mesh"));
    }
    if (source_["targets"].size() > 0) reading_.LeaveOut("Shape keys", mesh_.Label("mesh"));

    // Quantising leaves them a little off. The others keep their bits, so that an export reads back the same.
    for (glm::vec3& normal : primitive.normals) {
      if (std::abs(glm::length(normal) - 1) > 1e-6) normal = Unit(normal);
    }
    if (primitive.shape == Primitive::Shape::kTriangles && primitive.normals.empty()) ShadeFlat(primitive);
    if (const Field material = source_["material"].In(reading_.List("materials"))) {
      VIC_ASSIGN_OR_RETURN(primitive.material, AddMaterial(reading_, material));
      AddMissingUvs(reading_.scene.materials[*primitive.material], primitive);
    }
    VIC_RETURN_IF_ERROR(source_.status());
    return primitive;
  }

 private:
  absl::StatusOr<const Values*> ValuesOf(const std::string& name) {
    if (draco_.attributes.contains(name)) return &draco_.attributes[name];
    const Field accessor = attributes_[name].In(reading_.List("accessors"));
    VIC_RETURN_IF_ERROR(accessor.status());
    if (!shared_.contains(accessor.path())) {
      VIC_ASSIGN_OR_RETURN(Values values, ReadAccessor(reading_.buffers, accessor));
      shared_[accessor.path()] = std::move(values);
    }
    return &shared_[accessor.path()];
  }

  // Counts only the vertices that are used, in the order of their first use.
  void Renumber(std::vector<uint32_t>& indices) {
    absl::flat_hash_map<uint32_t, uint32_t> numbers;
    for (uint32_t& index : indices) {
      const auto [number, added] = numbers.try_emplace(index, used_.size());
      if (added) used_.push_back(index);
      index = number->second;
    }
  }

  template <int Size>
  absl::Status ReadAttribute(const std::string& name, std::vector<glm::vec<Size, float>>& vectors) {
    known_.push_back(name);
    const Field field = attributes_[name];
    if (!field) return absl::OkStatus();
    VIC_ASSIGN_OR_RETURN(const Values* values, ValuesOf(name));
    // A colour need not have alpha, and converters leave a third coordinate in UV maps.
    if (values->width != Size && (values->width != 3 || name == "TANGENT"))
      return field.Fail(absl::StrCat("must be a VEC", Size));
    if (values->count() != vertices_)
      return field.Fail(absl::StrCat("has ", values->count(), " elements for ", vertices_, " positions"));
    vectors.assign(used_.size(), glm::vec<Size, float>(1));
    for (size_t i = 0; i < used_.size(); ++i) {
      for (int part = 0; part < std::min(Size, values->width); ++part) {
        const double number = values->numbers[size_t{used_[i]} * values->width + part];
        const bool finite = std::abs(number) <= std::numeric_limits<float>::max();
        // Exporters write other attributes so for faces without area, where it does no harm.
        if (!finite && name == "POSITION") return field.Fail("has a number that is not finite");
        vectors[i][part] = finite ? static_cast<float>(number) : 0;
      }
    }
    return absl::OkStatus();
  }

  void AddMissingUvs(const Material& material, Primitive& primitive) {
    for (const std::optional<Texture>& map :
         {material.colour_map, material.metallic_roughness_map, material.normal_map, material.occlusion_map,
          material.emission_map}) {
      std::vector<glm::vec2>& uvs = map && map->uv_set == 1 ? primitive.uv1 : primitive.uv0;
      if (!map || uvs.size() == primitive.positions.size()) continue;
      uvs.assign(primitive.positions.size(), glm::vec2(0));
      reading_.LeaveOut("UV maps that a texture needs and the file lacks", mesh_.Label("mesh"));
    }
  }

  absl::Status ReadIndices(Primitive& primitive) {
    const uint64_t code =
        draco_.indices.count() > 0 ? uint64_t{kTriangles} : source_["mode"].Count(kTriangles);
    if (code > kTriangleFan) return source_["mode"].Fail("must be from 0 to 6");
    Values values = std::move(draco_.indices);
    const Field accessor = source_["indices"].In(reading_.List("accessors"));
    if (values.count() == 0 && accessor) {
      VIC_ASSIGN_OR_RETURN(values, ReadAccessor(reading_.buffers, accessor));
    } else if (values.count() == 0) {
      values.numbers.resize(vertices_);
      std::iota(values.numbers.begin(), values.numbers.end(), 0);
    }
    if (values.width != 1) return source_["indices"].Fail("must be a SCALAR");
    std::vector<uint32_t> run;
    for (const double index : values.numbers) {
      if (!(index >= 0 && index < static_cast<double>(vertices_)))
        return source_["indices"].Fail(absl::StrCat("names vertex ", index, " of ", vertices_));
      run.push_back(static_cast<uint32_t>(index));
    }
    primitive.shape = ShapeOf(static_cast<Mode>(code));
    primitive.indices = ToList(static_cast<Mode>(code), std::move(run));
    reading_.corners += primitive.indices.size();
    if (reading_.corners > kMaxCorners)
      return source_.Fail(
          absl::StrCat("brings the scene's meshes to over ", kMaxCorners / 3, " triangles. Split the scene"));
    return absl::OkStatus();
  }

  Reading& reading_;
  const Field& mesh_;
  const Field source_;
  Shared& shared_;
  const Field attributes_ = source_["attributes"];
  DracoMesh draco_;
  size_t vertices_ = 0;
  std::vector<uint32_t> used_;
  std::vector<std::string> known_;
};

}  // namespace

absl::StatusOr<size_t> AddMesh(Reading& reading, const Field& mesh) {
  std::optional<size_t>& place = reading.places[mesh.path()];
  if (place) return *place;
  Mesh result = {.name = mesh["name"].Text(), .properties = mesh["extras"].Json()};
  Shared shared;
  const Field primitives = mesh["primitives"];
  for (size_t i = 0; i < primitives.size(); ++i) {
    if (!primitives.At(i)["attributes"]["POSITION"]) {
      reading.LeaveOut("Primitives without positions", mesh.Label("mesh"));
      continue;
    }
    absl::StatusOr<Primitive> primitive = PrimitiveReader(reading, mesh, primitives.At(i), shared).Read();
    if (!primitive.ok()) {
      if (result.name.empty()) return primitive.status();
      return absl::Status(primitive.status().code(),
                          absl::StrCat("In ", mesh.Label("mesh"), ", ", primitive.status().message()));
    }
    if (!primitive->indices.empty()) result.primitives.push_back(*std::move(primitive));
  }
  reading.scene.meshes.push_back(std::move(result));
  place = reading.scene.meshes.size() - 1;
  return *place;
}

}  // namespace vicinity::scene
