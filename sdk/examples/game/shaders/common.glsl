// What all programs share: the frame's constants, the sky, light and fog. Positions are relative to the eye.

layout(std140) uniform Frame {  // FrameBlock in frame.h
  mat4 view_projection;
  mat4 to_shadow[2];
  vec3 eye;  // X and Z are wrapped.
  float seconds;
  vec3 sun;
  float fog_distance;
  vec3 ray_right;
  float fog_floor;
  vec3 ray_up;
  float near_plane;
  vec3 ray_forward;
  float depth_floor;
  int tint;
  int shadow_count;
};

const int kTintOff = 0, kTintLod = 1;
const vec3 kSunLight = vec3(2.3, 2.0, 1.58);

// Corner `index` of one triangle that covers the screen.
vec2 ScreenCorner(int index) { return vec2(index & 1, index >> 1) * 4.0 - 1.0; }

// The ray through a point of the screen, scaled to go one metre deep.
vec3 RayThrough(vec2 screen) { return ray_forward + screen.x * ray_right + screen.y * ray_up; }

#ifdef FRAGMENT

uniform sampler2D noise;  // Four unrelated channels that tile.
uniform sampler2DArrayShadow shadow_maps;

// `metres` must divide kWrapMetres of frame.h.
vec4 Noise(vec2 xz, float metres) { return texture(noise, (eye.xz + xz) / metres) - 0.5; }

// Neighbouring numbers get hues that are far apart.
vec3 TintOf(int number) {
  vec3 hue = abs(fract(float(number) * 0.381966 + vec3(0.0, 2.0, 1.0) / 3.0) * 6.0 - 3.0) - 1.0;
  return 0.02 + 0.4 * clamp(hue, 0.0, 1.0);
}

vec3 Sky(vec3 direction) {
  float low = exp(-4.5 * max(direction.y, 0.0));
  float glow = max(dot(direction, sun), 0.0);
  vec3 colour = mix(vec3(0.075, 0.25, 0.68), vec3(0.58, 0.77, 0.98), low);
  return colour + vec3(0.34, 0.29, 0.12) * (pow(glow, 5.0) * (0.3 + low) + pow(glow, 80.0));
}

// The share of the sun that reaches a point. `normal` lifts the point clear of its own surface.
float Sunlit(vec3 position, vec3 normal) {
  float texel = 1.0 / float(textureSize(shadow_maps, 0).x);
  for (int map = 0; map < shadow_count; ++map) {
    float texel_metres = texel / length(transpose(mat3(to_shadow[map]))[0]);
    vec3 at = (to_shadow[map] * vec4(position + (normal * 1.5 + sun) * texel_metres, 1.0)).xyz;
    float edge = 2.0 * max(abs(at.x - 0.5), abs(at.y - 0.5));
    if (edge > 0.98 || at.z > 1.0) continue;
    float lit = 0.0;
    for (int tap = 0; tap < 4; ++tap)
      lit += texture(shadow_maps, vec4(at.xy + (vec2(tap & 1, tap >> 1) - 0.5) * texel, map, at.z));
    return mix(lit / 4.0, 1.0, map + 1 == shadow_count ? smoothstep(0.8, 0.98, edge) : 0.0);
  }
  return 1.0;
}

// From the sky above, and bounced from the ground below.
vec3 SkyLight(vec3 normal) { return mix(vec3(0.20, 0.18, 0.14), vec3(0.29, 0.39, 0.57), 0.5 + 0.5 * normal.y); }

// Maps light to the range of the screen. The framebuffer encodes the result as sRGB.
vec3 Expose(vec3 light) { return 1.0 - exp(-light * (1.0 + 0.45 * light)); }

// The same behind fog, which has the colour of the sky and thins with height.
vec3 Finish(vec3 light, vec3 position) {
  float height = max(eye.y + 0.5 * position.y - fog_floor, 0.0);
  float thickness = length(position) / fog_distance * exp(-4.0 * height / fog_distance);
  vec3 fog = 1.0 - exp(-thickness * vec3(0.8, 0.95, 1.2));
  return Expose(mix(light, Sky(normalize(position)), fog));
}

#endif
