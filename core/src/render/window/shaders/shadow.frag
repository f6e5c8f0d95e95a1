#version 100
precision highp float;
varying float height;

// Alpha says that a caster is here, and the colours add up to its height, 16 metres each. Unlike packed depth this
// survives filtering, so one lookup gives a soft edge; four would halve a software renderer's frame rate.
void main() {
    gl_FragColor = vec4(clamp(height / 16.0 - vec3(0.0, 1.0, 2.0), 0.0, 1.0), 1.0);
}
