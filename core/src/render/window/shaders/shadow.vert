#version 100
attribute vec3 position;
uniform mat4 Projection;
uniform float ShadowFloor;
varying float height;

void main() {
    gl_Position = Projection * vec4(position, 1.0);
    height = position.y - ShadowFloor;
}
