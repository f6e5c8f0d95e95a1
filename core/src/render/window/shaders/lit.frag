#ifdef GL_OES_standard_derivatives
#extension GL_OES_standard_derivatives : enable
#endif
precision highp float;

uniform sampler2D ShadowMap;
uniform vec3 Sun;
uniform vec3 Horizon;
uniform float FogDistance;

varying vec4 in_shade;
varying vec3 cells_contrast;
#ifdef FINE
varying vec4 facing_sheen;
varying vec3 to_eye;
#endif

#ifdef SUNLIT
const vec3 from_sun = vec3(0.0);

float sunshine() {
    return 1.0;
}
#else
varying vec3 from_sun;
varying vec3 in_shadow_map;

// 1 in the sun and 0 under a caster, fading out at the map's edge. shadow.frag says what the map holds.
float sunshine() {
    vec4 caster = texture2D(ShadowMap, in_shadow_map.xy);
    float overhead = dot(caster.rgb, vec3(16.0)) - caster.a * (max(in_shadow_map.z, 0.0) + 0.08);
    vec2 off_centre = abs(in_shadow_map.xy - 0.5);
    float edge = max(off_centre.x, off_centre.y) * 12.5 - 5.25;
    return clamp(max(1.0 - min(overhead * 8.0, caster.a), edge), 0.0, 1.0);
}
#endif

// How much of the pattern this pixel covers.
vec2 footprint(vec2 cells) {
#ifdef GL_OES_standard_derivatives
    return fwidth(cells) + 0.00001;
#else
    return vec2(0.002);
#endif
}

#ifdef TEXTURED
uniform sampler2D Texture;
uniform vec2 TextureSize;

// textures.rs says how the smaller copies lie beside the image.
vec4 texel(vec2 at) {
    vec2 covered = footprint(at) * TextureSize;
    float last = floor(log2(min(TextureSize.x, TextureSize.y) + 0.5));
    float level = clamp(floor(0.5 * log2(covered.x * covered.y) + 0.25), 0.0, last);
    vec2 size = floor((TextureSize + 0.5) / exp2(level));
    float top = TextureSize.y - floor((TextureSize.y + 0.5) / exp2(level - 1.0));
    vec2 corner = level < 0.5 ? vec2(0.0) : vec2(TextureSize.x, top);
    vec2 whole = vec2(floor(TextureSize.x * 1.5), TextureSize.y);
    return texture2D(Texture, (corner + clamp(fract(at) * size, vec2(0.5), size - 0.5)) / whole);
}
#endif

// The share of this pixel that lies on dark squares; averaging keeps far squares from flickering.
float darkness(vec2 cells) {
    vec2 width = footprint(cells) + 0.001;
    vec2 wave = abs(fract(0.5 * cells - 0.25 * width) - 0.5) - abs(fract(0.5 * cells + 0.25 * width) - 0.5);
    return 0.5 - 2.0 * wave.x * wave.y / (width.x * width.y);
}

void main() {
    float sun = sunshine();
#ifdef TEXTURED
    vec4 image = texel(cells_contrast.xy);
    if (image.a < 0.5) discard;
    vec3 color = (in_shade.rgb + from_sun * sun) * image.rgb;
#else
    vec3 color = (in_shade.rgb + from_sun * sun) * (1.0 - cells_contrast.z * darkness(cells_contrast.xy));
#endif
#ifdef FINE
    float mirrored = dot(normalize(facing_sheen.xyz), normalize(Sun + normalize(to_eye)));
    color += smoothstep(0.96, 1.02, mirrored) * facing_sheen.w * sun;
#endif
    gl_FragColor = vec4(mix(color, Horizon, smoothstep(0.05, 1.0, 1.0 / (gl_FragCoord.w * FogDistance))), in_shade.a);
}
