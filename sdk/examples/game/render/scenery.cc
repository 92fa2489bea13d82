#include "render/scenery.h"

#include <stb_perlin.h>

#include <algorithm>
#include <vector>

namespace game {
namespace {

constexpr int kNoiseSide = 256;

// Repeats from 0 to 1. The channels that bend normals keep more of their fine grain.
uint8_t NoiseAt(float u, float v, int channel) {
  float sum = 0.5F;
  float weight = channel < 2 ? 0.42F : 0.26F;
  for (int period = 4; period <= kNoiseSide / 2; period *= 2) {
    const auto scale = static_cast<float>(period);
    const float shift = 0.37F + 7.3F * channel + 0.618F * scale;  // Or the octaves' lattices would line up.
    sum += weight * stb_perlin_noise3(u * scale + shift, v * scale - shift, shift, period, period, 0);
    weight *= channel == 0 ? 0.55F : channel == 1 ? 0.8F : 1;
  }
  return static_cast<uint8_t>(255 * std::clamp(sum, 0.0F, 1.0F));
}

}  // namespace

Scenery::Scenery() {
  std::vector<uint8_t> texels;
  for (int y = 0; y < kNoiseSide; ++y) {
    for (int x = 0; x < kNoiseSide; ++x) {
      for (int channel = 0; channel < 4; ++channel)
        texels.push_back(NoiseAt((x + 0.5F) / kNoiseSide, (y + 0.5F) / kNoiseSide, channel));
    }
  }
  Bind(Unit::kNoise, GL_TEXTURE_2D, noise_);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, kNoiseSide, kNoiseSide, 0, GL_RGBA, GL_UNSIGNED_BYTE,
               texels.data());
  glGenerateMipmap(GL_TEXTURE_2D);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
}

void Scenery::DrawSky(Figures& figures) const {
  sky_.Use();
  glDepthRange(0, 0);
  FillScreen(figures);
  glDepthRange(0, 1);
}

void Scenery::DrawSea(double height, Figures& figures) const {
  sea_.Use();
  glUniform1f(sea_.Uniform("sea_height"), static_cast<float>(height));
  FillScreen(figures);
}

void Scenery::FillScreen(Figures& figures) const {
  glDisable(GL_CULL_FACE);
  glBindVertexArray(no_vertices_.id());
  glDrawArrays(GL_TRIANGLES, 0, 3);
  ++figures.draw_calls;
  ++figures.triangles;
}

}  // namespace game
