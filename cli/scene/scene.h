// One scene of a file, decoded and checked. The conventions are glTF's: metres, Y up, front faces
// counter-clockwise, texture coordinates from the top left.
#pragma once

#include <cstdint>
#include <glm/mat4x4.hpp>
#include <optional>
#include <string>
#include <vector>

#include "proto/box.h"

namespace vicinity::scene {

struct Image {
  std::string name;
  std::string encoded;  // A PNG or a JPEG file: see image.h.
};

struct Texture {
  size_t image = 0;
  uint32_t uv_set = 0;  // 0 or 1.
  // OpenGL's constants. A filter of 0 is the renderer's choice.
  uint32_t min_filter = 0;
  uint32_t mag_filter = 0;
  uint32_t wrap_u = 0;
  uint32_t wrap_v = 0;
  // Coordinates are scaled, turned and then offset.
  glm::vec2 scale{1};
  float rotation = 0;
  glm::vec2 offset{0};
};

// Metallic-roughness. Colours are linear.
struct Material {
  enum class Alpha : uint8_t { kOpaque, kMask, kBlend };

  std::string name;
  std::string properties;  // As in Node.
  glm::vec4 colour{1};
  float metallic = 1;
  float roughness = 1;
  glm::vec3 emission{0};  // Times its strength.
  float normal_scale = 1;
  float occlusion_strength = 1;
  Alpha alpha = Alpha::kOpaque;
  float alpha_cutoff = 0.5;
  bool double_sided = false;
  bool unlit = false;
  std::optional<Texture> colour_map;
  std::optional<Texture> metallic_roughness_map;
  std::optional<Texture> normal_map;
  std::optional<Texture> occlusion_map;
  std::optional<Texture> emission_map;
};

// What one draw call takes. Strips, fans and loops have become lists, and every vertex is used.
struct Primitive {
  // The value is the number of indices that each takes.
  enum class Shape : uint8_t { kPoints = 1, kLines = 2, kTriangles = 3 };

  Shape shape = Shape::kTriangles;
  std::optional<size_t> material;
  std::vector<uint32_t> indices;
  std::vector<glm::vec3> positions;
  // Each of these is empty, or has one for each position. Triangles always have normals, and
  // the material's textures their coordinates.
  std::vector<glm::vec3> normals;
  std::vector<glm::vec4> tangents;
  std::vector<glm::vec2> uv0;
  std::vector<glm::vec2> uv1;
  std::vector<glm::vec4> colours;
};

struct Mesh {
  uint64_t Triangles() const;
  // Of its vertices under `transform`.
  Box Bounds(const glm::dmat4& transform) const;

  std::string name;
  std::string properties;  // As in Node.
  std::vector<Primitive> primitives;
};

// It shines along its node's -Z.
struct Light {
  enum class Type : uint8_t { kDirectional, kPoint, kSpot };

  Type type = Type::kPoint;
  glm::vec3 colour{1};
  float intensity = 1;  // Lux if it is directional, else candela.
  float range = 0;      // 0 is unlimited.
  // Radians from a spot's axis.
  float inner_angle = 0;
  float outer_angle = 0;
  std::string properties;  // As in Node.
};

// It looks along its node's -Z.
struct Camera {
  bool orthographic = false;
  float vertical_fov = 0;  // Radians.
  float aspect_ratio = 0;  // 0 is the viewport's.
  glm::vec2 half_size{0};  // If it is orthographic.
  float near = 0;
  float far = 0;           // 0 is unlimited.
  std::string properties;  // As in Node.
};

struct Node {
  // Unique in the scene, and made to outlast a new export: the node's name if no other has that, and
  // otherwise
  // such as "House/Door#2".
  std::string id;
  std::string name;
  std::optional<size_t> parent;  // An earlier node.
  glm::dmat4 transform{1};       // To the scene's coordinates.
  std::string properties;        // Its custom properties as JSON with sorted keys, or empty.
  bool hidden = false;           // It or an ancestor is marked invisible.
  std::optional<size_t> mesh;
  std::optional<Light> light;
  std::optional<Camera> camera;
};

struct Figures {
  uint64_t mesh_instances = 0;
  uint64_t mirrored_instances = 0;
  uint64_t triangles = 0;
  Box bounds;
};

// Indices are into these lists, which have only what the nodes use.
struct Scene {
  // With each instance counted, and the scene placed by `transform`.
  Figures Measure(const glm::dmat4& transform = glm::dmat4(1)) const;

  std::string name;
  std::string properties;
  // Each GPU instance is a child of the node that had it, which then has no mesh itself.
  std::vector<Node> nodes;
  std::vector<Mesh> meshes;
  std::vector<Material> materials;
  std::vector<Image> images;
  // What was left out, and why.
  std::vector<std::string> warnings;
  // The files that it was read from, and those of its images that are missing.
  std::vector<std::string> sources;
};

}  // namespace vicinity::scene
