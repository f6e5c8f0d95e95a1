#version 100
attribute vec3 position;
uniform mat4 Unproject;
uniform vec3 Eye;
varying vec3 ray;

void main() {
    // At the far plane, so that it fills only what nothing else has.
    gl_Position = vec4(position.xy, 1.0, 1.0);
    vec4 far = Unproject * gl_Position;
    ray = far.xyz / far.w - Eye;
}
