out vec4 pixel;

void main() {
    float height = normalize(ray).y;
    // Below the horizon the haze clears more slowly, so that a floor's foggy edge blends in.
    float haze = (1.0 - height) * (1.0 - height) * (1.0 - height);
    float clear = height > 0.0 ? 1.0 - haze * haze * haze : smoothstep(0.0, 0.8, -height);
    pixel = vec4(mix(Horizon, Zenith, clear), 1.0);
}
