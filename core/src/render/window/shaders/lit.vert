#version 100
attribute vec3 position;
attribute vec2 texcoord;
attribute vec4 color0;
attribute vec4 normal;

uniform mat4 Projection;
uniform mat4 SunProjection;
uniform vec3 Eye;
uniform float ShadowLift;
uniform float ShadowFloor;

varying vec4 paint;
varying vec3 facing;
varying vec3 to_eye;
varying vec3 in_shadow_map;
varying vec4 cells_contrast_glow;

void main() {
    gl_Position = Projection * vec4(position, 1.0);
    paint = color0 / 255.0;
    facing = normal.xyz;
    to_eye = Eye - position;
    // Looked up a little off the surface, which would otherwise shade itself in stripes.
    vec4 lifted = vec4(position + normal.xyz * ShadowLift, 1.0);
    in_shadow_map = vec3((SunProjection * lifted).xy * 0.5 + 0.5, lifted.y - ShadowFloor);
    cells_contrast_glow = vec4(texcoord, fract(normal.w), floor(normal.w) / 255.0);
}
