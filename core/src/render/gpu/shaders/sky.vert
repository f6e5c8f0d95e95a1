in vec3 position;

void main() {
    // A cube's front face, at the far plane, so that it fills only what nothing else has.
    gl_Position = vec4(position.xy, 1.0, 1.0);
    ray = (Projection * vec4(position.xy, 0.0, 1.0)).xyz;
}
