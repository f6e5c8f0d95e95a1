#version 100
precision lowp float;

void main() {
    gl_FragColor = vec4(0.0);
}
