precision highp float;
precision highp int;
precision highp sampler2D;
precision highp sampler2DShadow;

// passes.rs fills these. They are arrays of vectors, because miniquad cannot send arrays of matrices to a browser.
uniform vec4 Frame[20];
uniform vec4 Surface[13];

#define Projection mat4(Frame[0], Frame[1], Frame[2], Frame[3])
#define SunRows mat3x4(Frame[4], Frame[5], Frame[6])
#define Cascade(number) Frame[7 + number]
#define CascadeEnds Frame[11]
#define ShadowTexel Frame[12].xy
#define TilesPerPixel Frame[12].zw
#define Eye Frame[13].xyz
#define FogPerMetre Frame[13].w
#define TowardsSun Frame[14].xyz
#define TilesAcross Frame[14].w
#define Sunlight Frame[15].rgb
#define FromAbove Frame[16].rgb
#define FromBelow Frame[17].rgb
// These two are in sRGB. All other colours are linear.
#define Horizon Frame[18].rgb
#define Zenith Frame[19].rgb

#define BaseColor Surface[0]
#define Metallic Surface[1].x
#define Roughness Surface[1].y
#define NormalScale Surface[1].z
#define OcclusionStrength Surface[1].w
#define Emission Surface[2].rgb
#define Cutoff Surface[2].w

// Joints, morph weights and lamps.
uniform sampler2D Texels;

vec4 fetch(sampler2D from, int number) {
    return texelFetch(from, ivec2(number & 2047, number >> 11), 0);
}

vec3 ambient(vec3 facing) {
    return mix(FromBelow, FromAbove, facing.y * 0.5 + 0.5);
}

vec3 to_srgb(vec3 light) {
    // What is too bright to show keeps its hue and pales, where clipping would turn orange into yellow.
    float peak = max(max(light.r, light.g), max(light.b, 1.0));
    light = mix(vec3(1.0), light / peak, 1.0 / (0.75 + 0.25 * peak));
    return mix(light * 12.92, 1.055 * pow(max(light, 0.003), vec3(1.0 / 2.4)) - 0.055, step(0.0031308, light));
}

#if defined(BASE_MAP) || defined(METAL_MAP) || defined(NORMAL_MAP) || defined(OCCLUSION_MAP) || defined(EMISSION_MAP)
#define MAPPED
#endif
#if !defined(SHADOW) && !defined(UNLIT) && !defined(SKY)
#define LIT
#endif
#if defined(LIT) && (!defined(MATTE) || defined(LAMPS))
#define LIT_IN_PIXELS
#endif

// A software renderer pays for each of these in every pixel.
#if defined(MAPPED) || defined(PATTERN)
VARYING vec2 first_at;
#endif
#ifdef SECOND_SET
VARYING vec2 second_at;
#endif
#ifdef PATTERN
flat VARYING float contrast;
#endif
#ifdef MATTE
// Its colour in the shade and its opacity, and what the sun adds. They are in sRGB unless lamps add more.
VARYING vec4 in_shade;
VARYING vec3 from_sun;
#endif
#if !defined(MATTE) || defined(LAMPS)
VARYING vec4 own_color;
flat VARYING vec2 glow_opacity;
#endif
#ifdef LIT
VARYING vec3 in_sun_view;
#endif
#if defined(LIT) && !defined(LIT_IN_PIXELS)
VARYING vec3 sun_view_normal;
#endif
#ifdef LIT_IN_PIXELS
VARYING vec3 to_eye;
VARYING vec3 facing;
#endif
#ifdef TANGENTS
VARYING vec4 tangent_side;
#endif
#ifdef SKY
VARYING vec3 ray;
#endif
