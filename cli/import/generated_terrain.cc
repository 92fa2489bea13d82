#include "cli/import/generated_terrain.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <span>

namespace vicinity {
namespace {

// In samples. Primes, so that the octaves' lattices do not line up.
constexpr std::array kWavelengths = {3001, 1409, 673, 317, 149, 71, 31, 13, 5};
constexpr float kMetresPerWavelength = 0.16F;

uint64_t Mix(uint64_t value) {
  value = (value ^ (value >> 30)) * 0xBF58476D1CE4E5B9;
  value = (value ^ (value >> 27)) * 0x94D049BB133111EB;
  return value ^ (value >> 31);
}

float Fade(float t) { return t * t * (3 - 2 * t); }

float Saturate(float value) { return std::min(std::max(value, 0.0F), 1.0F); }

// Gradient noise from about -1 to 1. It works a row at a time, so that only lattice points are hashed and the
// loop over samples vectorises.
class Octave {
 public:
  Octave(int wavelength, uint64_t seed)
      : wavelength_(wavelength), seed_(Mix(Mix(seed) + static_cast<uint64_t>(wavelength))) {}

  int wavelength() const { return wavelength_; }

  // Samples (i, j), (i + 1, j) and so on.
  void Row(int64_t i, int64_t j, std::span<float> noise) const {
    auto [column, offset] = Locate(i + static_cast<int64_t>(seed_ & 0xFFFF));
    const auto [row, row_offset] = Locate(j + static_cast<int64_t>(seed_ >> 48));
    const float step = 1 / static_cast<float>(wavelength_);
    const float v = static_cast<float>(row_offset) * step;
    Line left = Along(column, row, v);
    while (!noise.empty()) {
      const Line right = Along(++column, row, v);
      const int count = std::min(wavelength_ - offset, static_cast<int>(noise.size()));
      for (int k = 0; k < count; ++k) {
        const float u = static_cast<float>(offset + k) * step;
        const float from = left.slope * u + left.value;
        noise[k] = from + (right.slope * (u - 1) + right.value - from) * Fade(u);
      }
      noise = noise.subspan(count);
      left = right;
      offset = 0;
    }
  }

 private:
  struct Place {
    int64_t cell;
    int offset;
  };
  struct Line {
    float value;
    float slope;
  };

  Place Locate(int64_t index) const {
    const int64_t offset = (index % wavelength_ + wavelength_) % wavelength_;
    return {(index - offset) / wavelength_, static_cast<int>(offset)};
  }

  // The noise where a lattice column crosses the row of samples, and its slope along X.
  Line Along(int64_t column, int64_t row, float v) const {
    const auto corner = [&](int64_t z, float distance) {
      const uint64_t hash = Mix(seed_ + static_cast<uint64_t>(column) * 0x9E3779B97F4A7C15 +
                                static_cast<uint64_t>(z) * 0xC2B2AE3D27D4EB4F);
      const auto part = [&](int shift) { return static_cast<float>(hash >> shift & 0xFFFF) / 32768 - 1; };
      return Line{0.3F * part(0) + 1.5F * part(16) * distance, 1.5F * part(32)};
    };
    const Line low = corner(row, v);
    const Line high = corner(row + 1, v - 1);
    return {low.value + (high.value - low.value) * Fade(v), low.slope + (high.slope - low.slope) * Fade(v)};
  }

  int wavelength_;
  uint64_t seed_;
};

// A ridged multifractal: each octave is damped where the one before is low, which leaves valleys smooth and
// peaks rough.
class Mountains {
 public:
  Mountains(uint64_t seed, size_t width) : noise_(width), weight_(width) {
    for (const int wavelength : kWavelengths) octaves_.emplace_back(wavelength, seed);
  }

  void Row(int64_t i, int64_t j, std::span<float> heights) {
    std::ranges::fill(heights, 0.0F);
    std::ranges::fill(weight_, 1.0F);
    for (const Octave& octave : octaves_) {
      octave.Row(i, j, noise_);
      const float amplitude = kMetresPerWavelength * static_cast<float>(octave.wavelength());
      for (size_t k = 0; k < heights.size(); ++k) {
        const float ridge = 1 - std::abs(noise_[k]);
        const float signal = ridge * ridge * weight_[k];
        heights[k] += signal * amplitude;
        weight_[k] = std::min(0.1F + 1.3F * signal, 1.0F);
      }
    }
  }

 private:
  std::vector<Octave> octaves_;
  std::vector<float> noise_;
  std::vector<float> weight_;
};

// Grass below and snow above, with rock where it is steep. `heights` and `next_heights` are neighbouring
// rows, one sample longer than the results.
void Paint(std::span<const float> heights, std::span<const float> next_heights, std::span<uint32_t> control,
           std::span<uint32_t> color) {
  constexpr uint32_t kGrass = 0;
  constexpr uint32_t kRock = 1;
  constexpr uint32_t kSnow = 2;
  // Few shades, as a painted map has: the layers then compress like real ones.
  const auto shade = [](float share) { return static_cast<int>(Saturate(share) * 15); };
  for (size_t k = 0; k < control.size(); ++k) {
    const float dx = heights[k + 1] - heights[k];
    const float dz = next_heights[k] - heights[k];
    const int rock = shade(dx * dx + dz * dz - 0.7F);
    const int snow = shade((heights[k] - 680) / 60);
    const auto channel = [&](int grass_value, int snow_value, int rock_value) {
      const int cover = grass_value * (15 - snow) + snow_value * snow;
      return static_cast<uint32_t>(cover * (15 - rock) + rock_value * 15 * rock) / 225;
    };
    control[k] = (snow > 7 ? kSnow : kGrass) << 27 | kRock << 22 | static_cast<uint32_t>(rock * 17) << 14;
    color[k] =
        channel(84, 240, 122) | channel(120, 243, 114) << 8 | channel(58, 248, 106) << 16 | 0xFFU << 24;
  }
}

}  // namespace

std::vector<LayerSpec> GeneratedLayers() {
  return {
      {kHeightLayer, SampleType::kFloat32}, {"control", SampleType::kUint32}, {"color", SampleType::kRgba8}};
}

RegionFiller GeneratedTerrain(const Grid& grid, uint64_t seed) {
  return [size = grid.region_size, seed](int32_t x, int32_t z, std::span<const std::span<std::byte>> layers) {
    const size_t side = size + 1;
    const size_t row_bytes = side * sizeof(float);
    const int64_t i = int64_t{x} * size;
    const int64_t j = int64_t{z} * size;
    Mountains mountains(seed, side + 1);
    std::vector<float> heights(side + 1);
    std::vector<float> next_heights(side + 1);
    std::vector<uint32_t> control(side);
    std::vector<uint32_t> color(side);
    mountains.Row(i, j, heights);
    for (int row = 0; row <= size; ++row) {
      mountains.Row(i, j + row + 1, next_heights);
      Paint(heights, next_heights, control, color);
      std::memcpy(&layers[0][row * row_bytes], heights.data(), row_bytes);
      std::memcpy(&layers[1][row * row_bytes], control.data(), row_bytes);
      std::memcpy(&layers[2][row * row_bytes], color.data(), row_bytes);
      heights.swap(next_heights);
    }
    return true;
  };
}

}  // namespace vicinity
