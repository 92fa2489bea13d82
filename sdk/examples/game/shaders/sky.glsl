// The sky, with the sun and thin clouds, wherever nothing else has been drawn.

#ifdef VERTEX

out vec3 ray;

void main() {
  ray = RayThrough(ScreenCorner(gl_VertexID));
  gl_Position = vec4(ScreenCorner(gl_VertexID), 0.0, 1.0);
}

#else

in vec3 ray;
out vec4 pixel;

void main() {
  vec3 direction = normalize(ray);
  vec2 overhead = direction.xz / (max(direction.y, 0.0) + 0.12);
  float cover = texture(noise, overhead * vec2(0.06, 0.1)).x + 0.25 * texture(noise, overhead * 0.4).y;
  float cloud = smoothstep(0.59, 0.88, cover) * smoothstep(0.0, 0.18, direction.y);
  vec3 light = mix(Sky(direction), vec3(1.5, 1.45, 1.42), 0.85 * cloud);
  light += 8.0 * kSunLight * smoothstep(0.9998, 0.99992, dot(direction, sun));
  pixel = vec4(Expose(light), 1.0);
}

#endif
