// Makes model.glsl write only depth.
#define SHADOW
