// Finds the ground at any place: the region map gives a slot, and the slot is a layer of `heights`.
// Places are counted in level-0 samples, as integers, so they are exact however far out they lie.

layout(std140) uniform Ground {  // GroundBlock in terrain_textures.cc
  ivec4 map_first[32];
  ivec2 first_sample;
  ivec2 last_sample;
  ivec2 eye_sample;
  vec2 eye_fraction;
  vec2 spacing;
  vec2 height_range;
  int levels;
  int region_shift;
  int map_side;
  int has_colours;
};

uniform usampler2DArray region_map;
uniform sampler2DArray heights;

// A place in the finest resident region.
struct Spot {
  int slot;  // -1 if no region is resident there.
  int level;
  ivec2 cell;
  vec2 fraction;
};

Spot Locate(ivec2 base, vec2 offset, int finest) {
  ivec2 inside = clamp(base + ivec2(floor(offset)), first_sample, last_sample - 1);
  int slot = -1;
  int level = finest;
  for (; level < levels; ++level) {
    ivec2 place = (inside >> (region_shift + level)) - map_first[level].xy;
    if (any(greaterThanEqual(uvec2(place), uvec2(map_side)))) continue;
    slot = int(texelFetch(region_map, ivec3(place, level), 0).r) - 1;
    if (slot >= 0) break;
  }
  // At the terrain's edge, a coarse level's cell is short.
  ivec2 cell = inside >> level;
  ivec2 low = max(cell << level, first_sample);
  ivec2 high = min((cell + 1) << level, last_sample);
  vec2 fraction = clamp((vec2(base - low) + offset) / vec2(high - low), 0.0, 1.0);
  return Spot(slot, level, cell & ((1 << region_shift) - 1), fraction);
}

float SampleOf(Spot spot, ivec2 offset) { return texelFetch(heights, ivec3(spot.cell + offset, spot.slot), 0).r; }

// The heights of the triangle that a spot is in: along the diagonal, and at the corner between.
vec3 TriangleAt(Spot spot) {
  ivec2 corner = spot.fraction.x >= spot.fraction.y ? ivec2(1, 0) : ivec2(0, 1);
  return vec3(SampleOf(spot, ivec2(0)), SampleOf(spot, corner), SampleOf(spot, ivec2(1)));
}

// The surface of vic_query_ground(). NaN in a hole.
float HeightAt(Spot spot) {
  float high = max(spot.fraction.x, spot.fraction.y);
  float low = min(spot.fraction.x, spot.fraction.y);
  vec3 weights = vec3(1.0 - high, high - low, low);
  return dot(mix(vec3(0.0), TriangleAt(spot), greaterThan(weights, vec3(0.0))), weights);
}

// Some drivers compile isnan() away.
bool IsHole(float height) { return (floatBitsToUint(height) & 0x7FFFFFFFu) > 0x7F800000u; }
