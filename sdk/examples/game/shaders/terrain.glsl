// One instance is one patch of terrain_patches.h.

const int kPatchCells = 16;

#ifdef VERTEX

layout(location = 0) in ivec2 patch_start;
layout(location = 1) in ivec3 patch_shape;  // Its step, its coarser sides, and its finest level.

flat out ivec3 start_and_level;
centroid out vec2 offset;
centroid out vec3 position;

// A vertex in a hole still holds up the ground around it, so it takes the height of the nearest rim.
float RimHeight(Spot spot) {
  for (int tap = 0; tap < 56; ++tap) {
    float angle = float(tap) * 0.785398;
    ivec2 cell = spot.cell + (ivec2(round(vec2(cos(angle), sin(angle)))) << (tap / 8));
    float height = SampleOf(spot, clamp(cell, 0, 1 << region_shift) - spot.cell);
    if (!IsHole(height)) return height;
  }
  return height_range.x;
}

void main() {
  ivec2 grid = ivec2(gl_VertexID % (kPatchCells + 1), gl_VertexID / (kPatchCells + 1));

  // No cracks: beside a coarser patch, the vertices that it lacks fold onto those that it has.
  int sides = int(grid.x == 0) | int(grid.x == kPatchCells) << 1 | int(grid.y == 0) << 2 |
              int(grid.y == kPatchCells) << 3;
  if ((sides & patch_shape.y) != 0) grid &= ~1;

  // From here on all depends on the place alone, so two patches get the same bits for a vertex that they share,
  // whichever levels are resident on either side.
  ivec2 place = clamp(patch_start + grid * patch_shape.x, first_sample, last_sample);
  Spot spot = Locate(place, vec2(0.0), 0);
  float height = spot.slot < 0 ? height_range.x : HeightAt(spot);
  if (IsHole(height)) height = RimHeight(spot);
  vec2 xz = (vec2(place - eye_sample) - eye_fraction) * spacing;

  start_and_level = ivec3(patch_start, patch_shape.z);
  offset = vec2(place - patch_start);
  position = vec3(xz.x, height - eye.y, xz.y);
  gl_Position = view_projection * vec4(position, 1.0);
  // Streets lie centimetres above the true ground, so a coarse patch gives way to them by a share of its depth.
  gl_Position.z *= 0.997;
}

#else

uniform sampler2DArray colours;

flat in ivec3 start_and_level;
centroid in vec2 offset;
centroid in vec3 position;
out vec4 pixel;

vec3 Coordinates(Spot spot, vec2 texel) {
  return vec3((texel + 0.5) / float((1 << region_shift) + 1), spot.slot);
}

// The rise over one cell along X and Z, smoothed. NaN in or beside a hole.
vec2 SmoothRise(Spot spot) {
  vec2 at = vec2(spot.cell) + spot.fraction;
  vec2 low = max(at - 0.5, 0.0);
  vec2 high = min(at + 0.5, float(1 << region_shift));
  vec2 before = vec2(textureLod(heights, Coordinates(spot, vec2(low.x, at.y)), 0.0).r,
                     textureLod(heights, Coordinates(spot, vec2(at.x, low.y)), 0.0).r);
  vec2 after = vec2(textureLod(heights, Coordinates(spot, vec2(high.x, at.y)), 0.0).r,
                    textureLod(heights, Coordinates(spot, vec2(at.x, high.y)), 0.0).r);
  return (after - before) / (high - low);
}

// For a terrain that has no colours.
vec3 Paint(float height, float steepness, float patches) {
  float up = (height - height_range.x) / max(height_range.y - height_range.x, 1200.0) + 0.15 * patches;
  vec3 colour = mix(vec3(0.105, 0.175, 0.04), vec3(0.04, 0.09, 0.03), smoothstep(0.03, 0.25, up));
  colour = mix(colour, vec3(0.17, 0.15, 0.08), smoothstep(0.5, 0.72, up));
  colour = mix(colour, vec3(0.8, 0.83, 0.88), smoothstep(0.82, 0.88, up));
  return mix(colour, vec3(0.17, 0.155, 0.14), smoothstep(0.17, 0.3, steepness + 0.1 * patches));
}

void main() {
  // Height takes part, so that the grain is not drawn out on cliffs.
  vec2 across = position.xz + vec2(0.5, 0.3) * (position.y + eye.y);
  vec4 broad = Noise(position.xz, 1024.0);
  vec4 middle = Noise(across, 128.0);
  vec4 fine = Noise(across, 8.0) * 0.6 + Noise(across, 1.0).wzyx;

  Spot spot = Locate(start_and_level.xy, offset, start_and_level.z);
  if (spot.slot < 0) discard;
  vec2 rise = SmoothRise(spot);
  // Holes are cut for each pixel, so they keep their size however coarse the patch is.
  if (IsHole(rise.x + rise.y)) {
    vec3 corners = TriangleAt(spot);
    rise = corners.yz - corners.xy;
    if (IsHole(rise.x + rise.y)) discard;
    if (spot.fraction.x < spot.fraction.y) rise = rise.yx;
  }
  vec2 slope = rise / (spacing * float(1 << spot.level));
  vec3 normal = normalize(vec3(-slope.x, 1.0, -slope.y));
  float steepness = 1.0 - normal.y;

  vec3 colour = has_colours != 0
                    ? textureLod(colours, Coordinates(spot, vec2(spot.cell) + spot.fraction), 0.0).rgb
                    : Paint(position.y + eye.y, steepness, broad.x + 0.5 * middle.x);
  colour *= 1.0 + 0.35 * broad.y + 0.3 * middle.y + 0.7 * fine.y;
  float green = smoothstep(0.0, 0.3, 1.0 - max(colour.r, colour.b) / (colour.g + 1e-4));
  colour.r *= 1.0 + green * (0.9 * broad.z + 0.5 * middle.x);
  if (tint != kTintOff) colour = TintOf(tint == kTintLod ? spot.level : spot.slot);

  vec2 bumps = (middle.zw + fine.zw) * (0.2 + 2.5 * min(steepness, 0.4));
  vec3 bumpy = normalize(normal + vec3(bumps.x, 0.0, bumps.y));
  vec3 light = SkyLight(bumpy) + kSunLight * max(dot(bumpy, sun), 0.0) * Sunlit(position, normal);
  pixel = vec4(Finish(colour * light, position), 1.0);
}

#endif
