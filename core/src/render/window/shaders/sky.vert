#version 100
attribute vec3 position;
uniform mat4 Unproject;
varying vec3 ray;

void main() {
    // At the far plane, so that it fills only what nothing else has.
    gl_Position = vec4(position.xy, 1.0, 1.0);
    ray = (Unproject * vec4(position.xy, 0.0, 1.0)).xyz;
}
