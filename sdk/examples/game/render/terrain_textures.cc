#include "render/terrain_textures.h"

#include <algorithm>
#include <array>
#include <bit>
#include <stdexcept>

namespace game {
namespace {

using vicinity::Kind;

constexpr size_t kMaxArrayBytes = size_t{1} << 30;
// Leaves room in the shaders' 32 bits for the coarsest region and for an eye outside the terrain.
constexpr int kMaxSample = 1 << 28;

// The block Ground of ground.glsl, in std140.
struct GroundBlock {
  std::array<glm::ivec4, VIC_MAX_LEVELS> map_first;
  glm::ivec2 first_sample;
  glm::ivec2 last_sample;
  glm::ivec2 eye_sample;
  glm::vec2 eye_fraction;
  glm::vec2 spacing;
  glm::vec2 height_range;
  int32_t levels;
  int32_t region_shift;
  int32_t map_side;
  int32_t has_colours;
};

std::optional<vic_layer> LayerOf(const vicinity::Terrain& terrain, const char* name, uint32_t type) {
  const vic_layer* layer = terrain.FindLayer(name);
  if (layer == nullptr || layer->type != type) return std::nullopt;
  return *layer;
}

glm::ivec2 SampleAt(const vicinity::Terrain& terrain, const vicinity::Vec3& position) {
  const vicinity::Sample sample = terrain.SampleAt(position.x, position.z);
  if (std::max(std::abs(sample.x), std::abs(sample.z)) > kMaxSample) {
    throw std::runtime_error(
        "The terrain reaches more than 2^28 samples from its origin. Import it with an --origin nearer to "
        "it.");
  }
  return {sample.x, sample.z};
}

}  // namespace

void TerrainTextures::Apply(const vicinity::Client& client, std::span<const vicinity::Event> events) {
  // The client answers as of the end of the poll, so the arrays first take the shape that it has by then.
  for (const vicinity::Event& event : events) {
    if (event.type == VIC_EVENT_TERRAIN) SetTerrain(client.terrain());
    if (event.Is(VIC_EVENT_POOL, Kind::kRegion)) {
      slot_count_ = event.slot_count;
      slots_.resize(std::max<size_t>(slots_.size(), slot_count_));
    }
  }
  if (grid_.levels == 0) return;
  if (slot_count_ > layers_) {
    if (const uint32_t layers = std::min(slot_count_, slot_limit()); layers > layers_)
      Allocate(client, layers);
  }

  for (const vicinity::Event& event : events) {
    if (!event.IsLoad(Kind::kRegion) && !event.IsUpdate(Kind::kRegion)) continue;
    const vicinity::Region region = client.Region(event);
    if (!region) continue;
    slots_[event.slot()] = {event.item, {region.min_height, region.max_height}};
    UploadRows(region, event.slot(), event.first_row, event.row_count);
  }
}

void TerrainTextures::SetTerrain(const std::optional<vicinity::Terrain>& terrain) {
  grid_ = {};
  map_ = {};
  layers_ = 0;
  if (!terrain) return;
  height_layer_ = LayerOf(*terrain, "height", VIC_SAMPLE_FLOAT32);
  colour_layer_ = LayerOf(*terrain, "color", VIC_SAMPLE_RGBA8);
  grid_ = {.origin = {terrain->origin_x, terrain->origin_z},
           .spacing = {terrain->spacing_x, terrain->spacing_z},
           .first = SampleAt(*terrain, terrain->min),
           .last = SampleAt(*terrain, terrain->max),
           .height_range = {terrain->min.y, terrain->max.y},
           .region_shift = std::countr_zero(terrain->region_size),
           .levels = static_cast<int>(terrain->levels)};
}

uint32_t TerrainTextures::slot_limit() const {
  GLint layers = 0;
  glGetIntegerv(GL_MAX_ARRAY_TEXTURE_LAYERS, &layers);
  const size_t side = (size_t{1} << grid_.region_shift) + 1;
  return static_cast<uint32_t>(std::min<size_t>(layers, kMaxArrayBytes / (4 * side * side)));
}

void TerrainTextures::Allocate(const vicinity::Client& client, uint32_t layers) {
  layers_ = layers;
  const int side = (1 << grid_.region_shift) + 1;
  const auto depth = static_cast<GLsizei>(layers);
  Bind(Unit::kHeights, GL_TEXTURE_2D_ARRAY, heights_);
  glTexImage3D(GL_TEXTURE_2D_ARRAY, 0, GL_R32F, side, side, depth, 0, GL_RED, GL_FLOAT, nullptr);
  SetFilter(GL_TEXTURE_2D_ARRAY, GL_LINEAR);
  Bind(Unit::kColours, GL_TEXTURE_2D_ARRAY, colours_);
  glTexImage3D(GL_TEXTURE_2D_ARRAY, 0, GL_SRGB8_ALPHA8, side, side, colour_layer_ ? depth : 1, 0, GL_RGBA,
               GL_UNSIGNED_BYTE, nullptr);
  SetFilter(GL_TEXTURE_2D_ARRAY, GL_LINEAR);
  if (glGetError() == GL_OUT_OF_MEMORY)
    throw std::runtime_error("The GPU has no memory for the terrain. Lower --distance.");

  // Resident regions keep their slots, but a new array starts empty.
  for (uint32_t slot = 0; slot < slots_.size(); ++slot) {
    if (const vicinity::Region region = client.Region(slots_[slot].item))
      UploadRows(region, slot, 0, region.side);
  }
  map_ = {};
}

void TerrainTextures::UploadRows(const vicinity::Region& region, uint32_t slot, uint32_t first_row,
                                 uint32_t row_count) {
  if (slot >= layers_) return;
  const auto upload = [&](const vic_layer& layer, GLenum format, GLenum type) {
    glPixelStorei(GL_UNPACK_ROW_LENGTH, static_cast<GLint>(layer.row_pitch / layer.sample_bytes));
    glTexSubImage3D(GL_TEXTURE_2D_ARRAY, 0, 0, first_row, slot, region.side, row_count, 1, format, type,
                    region.samples(layer).data() + first_row * layer.row_pitch);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
  };
  Bind(Unit::kHeights, GL_TEXTURE_2D_ARRAY, heights_);
  if (height_layer_) upload(*height_layer_, GL_RED, GL_FLOAT);
  Bind(Unit::kColours, GL_TEXTURE_2D_ARRAY, colours_);
  if (colour_layer_) upload(*colour_layer_, GL_RGBA, GL_UNSIGNED_BYTE);
}

void TerrainTextures::Prepare(const vicinity::Viewer& viewer, const glm::dvec3& eye) {
  if (grid_.levels > 0 && viewer.Refresh(map_)) {
    // Until the pool has shrunk to slot_limit(), coarser ground stands in for slots that have no layer.
    std::ranges::replace_if(map_.cells, [&](uint32_t cell) { return cell > layers_; }, 0);
    Bind(Unit::kRegionMap, GL_TEXTURE_2D_ARRAY, map_texture_);
    glTexImage3D(GL_TEXTURE_2D_ARRAY, 0, GL_R32UI, map_.info.side, map_.info.side, map_.info.levels, 0,
                 GL_RED_INTEGER, GL_UNSIGNED_INT, map_.cells.data());
    SetFilter(GL_TEXTURE_2D_ARRAY, GL_NEAREST);
  }

  const glm::dvec2 sample = (glm::dvec2(eye.x, eye.z) - grid_.origin) / grid_.spacing;
  const glm::dvec2 whole = glm::clamp(glm::floor(sample), glm::dvec2(grid_.first), glm::dvec2(grid_.last));
  GroundBlock block = {.map_first = {},
                       .first_sample = grid_.first,
                       .last_sample = grid_.last,
                       .eye_sample = whole,
                       .eye_fraction = sample - whole,
                       .spacing = grid_.spacing,
                       .height_range = grid_.height_range,
                       .levels = static_cast<int32_t>(map_.info.levels),
                       .region_shift = grid_.region_shift,
                       .map_side = static_cast<int32_t>(map_.info.side),
                       .has_colours = colour_layer_ ? 1 : 0};
  for (int level = 0; level < block.levels; ++level)
    block.map_first[level] = {map_.info.first_x[level], map_.info.first_z[level], 0, 0};
  Upload(Block::kGround, block_, &block, sizeof(block));
}

std::optional<TerrainTextures::Resident> TerrainTextures::Find(glm::ivec2 sample, int level) const {
  sample = glm::clamp(sample, grid_.first, grid_.last - 1);
  const auto side = static_cast<int>(map_.info.side);
  for (; level < static_cast<int>(map_.info.levels); ++level) {
    const int x = (sample.x >> (grid_.region_shift + level)) - map_.info.first_x[level];
    const int z = (sample.y >> (grid_.region_shift + level)) - map_.info.first_z[level];
    if (x < 0 || z < 0 || x >= side || z >= side) continue;
    if (const uint32_t cell = map_.cells[(level * side + z) * side + x]; cell != 0)
      return Resident{level, slots_[cell - 1].height_range};
  }
  return std::nullopt;
}

}  // namespace game
