// Everything that has a mesh and a material. With SHADOW, it only writes depth.

uniform vec4 base_colour;
uniform vec3 emission;
uniform mat3 colour_transform;
uniform mat3 emission_transform;
uniform ivec2 uv_sets;      // Of the colour map and the emission map.
uniform vec2 surface;       // Metallic, and roughness.
uniform float alpha_cutoff;
uniform bool unlit;

#ifdef VERTEX

layout(location = 0) in vec3 vertex;
layout(location = 1) in vec3 vertex_normal;
layout(location = 2) in vec2 uv0;
layout(location = 3) in vec2 uv1;
layout(location = 4) in vec4 vertex_colour;
layout(location = 5) in mat4x3 placement;
layout(location = 9) in vec2 lod_and_slot;

centroid out vec3 position;
centroid out vec3 smooth_normal;
centroid out vec4 shade;
out vec4 uvs;
flat out int tint_number;

void main() {
  position = placement * vec4(vertex, 1.0);
  // Cofactors keep normals right under shear and uneven scale.
  vec3 x = placement[0], y = placement[1], z = placement[2];
  smooth_normal = mat3(cross(y, z), cross(z, x), cross(x, y)) * vertex_normal * sign(dot(x, cross(y, z)));
  shade = base_colour * vertex_colour;
  uvs.xy = (colour_transform * vec3(uv_sets.x == 0 ? uv0 : uv1, 1.0)).xy;
  uvs.zw = (emission_transform * vec3(uv_sets.y == 0 ? uv0 : uv1, 1.0)).xy;
  tint_number = int(tint == kTintLod ? lod_and_slot.x : lod_and_slot.y);
  gl_Position = view_projection * vec4(position, 1.0);
  gl_PointSize = 2.0;
}

#else

uniform sampler2D colour_map;
uniform sampler2D emission_map;

centroid in vec3 position;
centroid in vec3 smooth_normal;
centroid in vec4 shade;
in vec4 uvs;
flat in int tint_number;
out vec4 pixel;

void main() {
  vec4 colour = shade * texture(colour_map, uvs.xy);
#ifdef SHADOW
  if (colour.a < alpha_cutoff) discard;
#else
  vec3 glow = emission * texture(emission_map, uvs.zw).rgb;
  vec3 flat_normal = cross(dFdx(position), dFdy(position));
  if (colour.a < alpha_cutoff) discard;
  if (tint != kTintOff) colour.rgb = TintOf(tint_number);

  vec3 normal = gl_FrontFacing ? smooth_normal : -smooth_normal;
  if (normal == vec3(0.0)) normal = flat_normal;
  normal = normal == vec3(0.0) ? sun : normalize(normal);

  float roughness = max(surface.y, 0.15);
  float sharpness = 2.0 / pow(roughness, 4.0) - 1.0;
  float highlight = pow(max(dot(normal, normalize(sun - normalize(position))), 1e-4), sharpness);
  vec3 shine = mix(vec3(0.04), colour.rgb, surface.x) * highlight * (sharpness - 1.0) / 8.0;
  vec3 direct = kSunLight * max(dot(normal, sun), 0.0) * Sunlit(position, normal);
  vec3 light = colour.rgb * (SkyLight(normal) + direct * (1.0 - 0.7 * surface.x)) + shine * direct + glow;
  pixel = vec4(Finish(unlit ? colour.rgb : light, position), colour.a);
#endif
}

#endif
