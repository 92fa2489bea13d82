// An endless plane of water. Each pixel meets it exactly, which no mesh of that size would.

#ifdef VERTEX

out vec3 ray;

void main() {
  ray = RayThrough(ScreenCorner(gl_VertexID));
  gl_Position = vec4(ScreenCorner(gl_VertexID), 0.0, 1.0);
}

#else

uniform float sea_height;

in vec3 ray;
out vec4 pixel;

// Metres of water over the ground.
float DepthAt(vec2 xz) {
  const float kDeep = 100.0;
  if (levels == 0) return kDeep;
  vec2 offset = eye_fraction + xz / spacing;
  if (offset != clamp(offset, vec2(first_sample - eye_sample), vec2(last_sample - eye_sample))) return kDeep;
  Spot spot = Locate(eye_sample, offset, 0);
  float height = HeightAt(spot);
  return spot.slot < 0 || IsHole(height) ? kDeep : max(sea_height - height, 0.0);
}

void main() {
  float ahead = (sea_height - eye.y) / ray.y;
  vec3 position = ray * clamp(ahead, 0.0, 1e7);
  vec2 drift = vec2(0.25, 0.125) * seconds;
  vec2 waves = 0.2 * Noise(position.xz + drift, 16.0).zw + 0.16 * Noise(position.xz - drift, 128.0).zw;
  if (!(ahead > near_plane)) discard;
  gl_FragDepth = mix(depth_floor, 1.0, near_plane / ahead);

  float depth = DepthAt(position.xz);
  vec3 direction = normalize(ray);
  vec3 normal = normalize(vec3(waves.x, 1.0, waves.y));
  vec3 mirrored = reflect(direction, normal);
  float fresnel = 0.02 + 0.6 * pow(1.0 - abs(dot(direction, normal)), 5.0);
  vec3 water = mix(vec3(0.008, 0.055, 0.12), vec3(0.05, 0.26, 0.27), exp(-depth / 7.0));
  vec3 light = mix(water, Sky(vec3(mirrored.x, abs(mirrored.y) + 0.08, mirrored.z)), fresnel);
  light += kSunLight * pow(max(dot(mirrored, sun), 0.0), 300.0);
  float opacity = mix(1.0 - exp(-depth / 1.8), 1.0, fresnel) * smoothstep(0.0, 0.15, depth);
  pixel = vec4(Finish(light, position), opacity);
}

#endif
