#ifndef SHADOW
out vec4 pixel;
#endif

#ifdef MAPPED
uniform sampler2D BaseMap;
uniform sampler2D MetalMap;
uniform sampler2D NormalMap;
uniform sampler2D OcclusionMap;
uniform sampler2D EmissionMap;

// The coordinates in a map, from the two rows of its transform.
vec2 at(vec4 across, vec4 down) {
#ifdef SECOND_SET
    vec3 point = vec3(across.w > 0.0 ? second_at : first_at, 1.0);
#else
    vec3 point = vec3(first_at, 1.0);
#endif
    return vec2(dot(across.xyz, point), dot(down.xyz, point));
}

#define At(map) at(Surface[3 + 2 * map], Surface[4 + 2 * map])
#endif

#ifdef PATTERN
// What the pattern leaves of this pixel's colour. Averaging over the pixel keeps far squares from flickering.
float pattern() {
    vec2 width = fwidth(first_at) + 0.001;
    vec2 wave = abs(fract(0.5 * first_at - 0.25 * width) - 0.5) - abs(fract(0.5 * first_at + 0.25 * width) - 0.5);
    return 1.0 - contrast * (0.5 - 2.0 * wave.x * wave.y / (width.x * width.y));
}
#endif

#ifdef LIT
uniform sampler2DShadow ShadowMap;

// 1 in the sun and 0 in a shadow, for a surface with this normal in the sun's view.
float sunshine(vec3 normal, float depth) {
#ifdef SUNLIT
    return 1.0;
#endif
#ifdef FINE
    vec4 cascade = depth < CascadeEnds.y ? (depth < CascadeEnds.x ? Cascade(0) : Cascade(1))
                                         : (depth < CascadeEnds.z ? Cascade(2) : Cascade(3));
    const float LIFT = 2.2;
#else
    vec4 cascade = depth < CascadeEnds.x ? Cascade(0) : Cascade(1);
    const float LIFT = 1.3;
#endif
    // Looked up a little off the surface, which would otherwise shade itself in stripes.
    vec3 point = in_sun_view + normal * (cascade.w * LIFT);
    point.xy = (cascade.xy + point.xy * cascade.z) * ShadowTexel;
#ifdef FINE
    vec3 aside = vec3(ShadowTexel * 0.5, 0.0), across = vec3(aside.x, -aside.y, 0.0);
    float lit = 0.25 * (texture(ShadowMap, point + aside) + texture(ShadowMap, point - aside)
        + texture(ShadowMap, point + across) + texture(ShadowMap, point - across));
#else
    float lit = texture(ShadowMap, point);
#endif
    return depth < CascadeEnds.w ? lit : 1.0;
}
#endif

#ifdef LIT_IN_PIXELS
struct Spot {
    vec3 normal;
    vec3 view;
    vec3 diffuse;
    vec3 specular;
    float roughness;
};

// The share of the light from one direction that goes to the eye: glTF's model, times pi.
vec3 reflected(Spot spot, vec3 towards) {
    float squarely = max(dot(spot.normal, towards), 0.0);
#ifdef MATTE
    return spot.diffuse * squarely;
#else
    vec3 halfway = normalize(towards + spot.view);
    float mirrored = max(dot(spot.normal, halfway), 0.0), seen = abs(dot(spot.normal, spot.view)) + 0.0001;
    float alpha = spot.roughness * spot.roughness, spread = mirrored * mirrored * (alpha * alpha - 1.0) + 1.0;
    float unmasked = 0.5 / mix(2.0 * squarely * seen, squarely + seen, alpha);
    float grazing = 1.0 - max(dot(halfway, towards), 0.0), squared = grazing * grazing;
    vec3 fresnel = mix(spot.specular, vec3(1.0), squared * squared * grazing);
    return (spot.diffuse + fresnel * (alpha * alpha / (spread * spread) * unmasked)) * squarely;
#endif
}

#ifdef LAMPS
// lamps.rs says what the texels hold.
vec3 lamplight(Spot spot) {
    vec2 tile = floor(gl_FragCoord.xy * TilesPerPixel);
    ivec2 span = ivec2(fetch(Texels, int(tile.y * TilesAcross + tile.x)).xy);
    vec3 light = vec3(0.0);
    for (int lamp = span.x; lamp < span.y; lamp += 3) {
        vec4 place = fetch(Texels, lamp);
        vec3 way = place.xyz - Eye + to_eye;
        float squared = dot(way, way), share = squared * place.w;
        if (share < 1.0) {
            vec3 towards = way * inversesqrt(squared + 1e-9);
            float cone = clamp(dot(fetch(Texels, lamp + 2), vec4(-towards, 1.0)), 0.0, 1.0);
            float strength = (1.0 - share * share) * cone * cone / max(squared, 0.04);
            light += fetch(Texels, lamp + 1).rgb * reflected(spot, towards) * strength;
        }
    }
    return light;
}
#endif

// The normal of the triangle or between its vertices, on the side that is seen.
vec3 plain_normal() {
#ifdef NORMALS
    return facing * (inversesqrt(dot(facing, facing) + 1e-12) * (gl_FrontFacing ? 1.0 : -1.0));
#else
    return normalize(cross(dFdx(to_eye), dFdy(to_eye)));
#endif
}

#ifdef NORMAL_MAP
vec3 mapped_normal(vec3 normal) {
    float side = gl_FrontFacing ? 1.0 : -1.0;
    vec2 point = At(2);
#ifdef TANGENTS
    vec3 right = normalize(tangent_side.xyz - normal * dot(normal, tangent_side.xyz)) * side;
    vec3 up = cross(normal, right) * tangent_side.w * side;
#else
    // The ways in which the coordinates grow on the surface. An image's rows run downwards, and its green upwards.
    vec3 x = cross(dFdy(to_eye), normal), y = cross(normal, dFdx(to_eye));
    vec3 right = x * dFdx(point.x) + y * dFdy(point.x), up = x * dFdx(point.y) + y * dFdy(point.y);
    right *= -side * inversesqrt(dot(right, right) + 1e-30);
    up *= side * inversesqrt(dot(up, up) + 1e-30);
#endif
    vec3 tilt = texture(NormalMap, point).xyz * 2.0 - 1.0;
    return normalize((right * tilt.x + up * tilt.y) * NormalScale + normal * tilt.z);
}
#endif

vec3 lit_color(vec3 base, float depth) {
    vec3 normal = plain_normal();
    float sun = sunshine(vec4(normal, 0.0) * SunRows, depth);
#ifdef MATTE
    Spot spot = Spot(normal, vec3(0.0), base, vec3(0.0), 1.0);
    return in_shade.rgb + from_sun * sun + lamplight(spot) * (1.0 - glow_opacity.x);
#else
#ifdef NORMAL_MAP
    normal = mapped_normal(normal);
#endif
    vec2 finish = vec2(Roughness, Metallic);
#ifdef METAL_MAP
    finish *= texture(MetalMap, At(1)).gb;
#endif
    finish = clamp(finish, vec2(0.08, 0.0), vec2(1.0));
    Spot spot = Spot(normal, normalize(to_eye), base * (1.0 - finish.y), mix(vec3(0.04), base, finish.y), finish.x);

    // What is smooth mirrors a sky that is brighter than the ground; what is rough, the light from all around.
    vec3 mirror = reflect(-spot.view, normal);
    float smoothness = 1.0 - spot.roughness, grazing = 1.0 - abs(dot(normal, spot.view));
    float sky = clamp(mirror.y / (2.0 * spot.roughness), -1.0, 1.0) * smoothness * 0.7;
    vec3 fresnel = mix(spot.specular, vec3(1.0), grazing * grazing * grazing * grazing * smoothness * smoothness);
    vec3 light = spot.diffuse * 0.96 * ambient(normal) + fresnel * ambient(mix(normal, mirror, smoothness)) * (1.0 + sky);
#ifdef OCCLUSION_MAP
    light *= mix(1.0, texture(OcclusionMap, At(3)).r, OcclusionStrength);
#endif
    light += Sunlight * reflected(spot, TowardsSun) * sun;
#ifdef LAMPS
    light += lamplight(spot);
#endif
    vec3 emission = Emission;
#ifdef EMISSION_MAP
    emission *= texture(EmissionMap, At(4)).rgb;
#endif
    return mix(light, base, glow_opacity.x) + emission;
#endif
}
#endif

void main() {
    float depth = 1.0 / gl_FragCoord.w;
#if defined(MATTE) && !defined(LAMPS)
    vec4 shown = vec4(in_shade.rgb + from_sun * sunshine(sun_view_normal, depth), in_shade.a);
#else
    vec4 base = own_color;
#ifdef BASE_MAP
    base *= texture(BaseMap, At(0));
#endif
#ifdef LIT
    vec4 shown = vec4(to_srgb(lit_color(base.rgb, depth)), glow_opacity.y);
#else
    vec4 shown = vec4(to_srgb(base.rgb), glow_opacity.y);
#endif
#ifdef MASKED
    if (base.a < Cutoff) discard;
#endif
#ifdef OWN_ALPHA
    shown.a *= base.a;
#endif
#endif
#ifdef PATTERN
    shown.rgb *= pattern();
#endif
#ifndef SHADOW
    pixel = vec4(mix(shown.rgb, Horizon, smoothstep(0.05, 1.0, depth * FogPerMetre)), shown.a);
#endif
}
