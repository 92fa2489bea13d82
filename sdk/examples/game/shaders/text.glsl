// Flat shapes over the picture, in units from its top left corner.

#ifdef VERTEX

uniform vec2 screen_units;

layout(location = 0) in vec2 corner;
layout(location = 1) in vec4 corner_colour;
out vec4 colour;

void main() {
  colour = corner_colour;
  gl_Position = vec4((corner / screen_units * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}

#else

in vec4 colour;
out vec4 pixel;

void main() { pixel = colour; }

#endif
