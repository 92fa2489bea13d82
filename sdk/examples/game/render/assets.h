#pragma once

#include <map>
#include <span>
#include <utility>
#include <vector>

#include "render/gl.h"
#include "vicinity/vicinity.hpp"

namespace game {

// A mesh, or a merged batch.
struct Geometry {
  Buffer buffer;  // Vertices and indices, as the SDK gave them.
  std::vector<vic_primitive> primitives;
};

struct Material {
  vic_material values;
  Sampler colour_sampler;
  Sampler emission_sampler;
};

// The GPU's copies of the resident meshes, materials, textures and merged batches.
class Assets {
 public:
  Assets();

  void Apply(const vicinity::Client& client, std::span<const vicinity::Event> events);

  // Null if there is none.
  const Geometry* FindMesh(const vicinity::Id& id) const;
  const Geometry* FindMerged(uint32_t batch_slot) const;
  // From -1 to 1.
  const Geometry& box() const { return box_; }
  // An all-zero id gives the default: plain and white.
  const Material& MaterialOf(const vicinity::Id& id) const;
  const Texture& TextureOf(const vicinity::Id& id) const;

 private:
  void Load(const vicinity::Id& id, const vicinity::Asset& asset);

  Geometry box_;
  std::map<vicinity::Id, Geometry> meshes_;
  std::map<vicinity::Id, Material> materials_;
  std::map<vicinity::Id, Texture> textures_;
  std::map<uint32_t, Geometry> merged_;
};

}  // namespace game
