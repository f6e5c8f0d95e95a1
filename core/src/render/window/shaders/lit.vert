attribute vec3 position;
attribute vec2 texcoord;
attribute vec4 color0;
attribute vec4 normal;

uniform mat4 Projection;
uniform mat4 SunProjection;
uniform vec3 Eye;
uniform vec3 Sun;
uniform float ShadowLift;
uniform float ShadowFloor;

// The light is worked out here, because a software renderer pays for each step and each varying in every pixel.
varying vec4 in_shade;
#ifdef SUNLIT
vec3 from_sun;
#else
varying vec3 from_sun;
varying vec3 in_shadow_map;
#endif
varying vec3 cells_contrast;
#ifdef FINE
varying vec4 facing_sheen;
varying vec3 to_eye;
#endif

const vec3 SUNLIGHT = vec3(0.46, 0.42, 0.34);
const vec3 FROM_ABOVE = vec3(0.60, 0.64, 0.72);
const vec3 FROM_BELOW = vec3(0.64, 0.60, 0.56);

void main() {
    vec3 facing = normalize(normal.xyz);
    vec4 paint = color0 / 255.0;
    float glow = mod(floor(normal.w), 256.0) / 255.0;
    float sun = max(dot(facing, Sun), 0.0);
    in_shade = vec4(paint.rgb * mix(mix(FROM_BELOW, FROM_ABOVE, facing.y * 0.5 + 0.5), vec3(1.0), glow), paint.a);
    from_sun = paint.rgb * SUNLIGHT * sun * (1.0 - glow);
#ifdef FINE
    facing_sheen = vec4(facing, sun * 0.3);
    to_eye = Eye - position;
#else
    // On a large flat face, one corner's highlight would be smeared over half of it.
    float is_curved = step(256.0, normal.w);
    float mirrored = dot(facing, normalize(Sun + normalize(Eye - position)));
    from_sun += smoothstep(0.93, 1.03, mirrored) * sun * 0.25 * is_curved;
#endif
#ifdef BEHIND
    // Along its ray, so that it stays on its pixel.
    gl_Position = Projection * vec4(position + (position - Eye) * 0.002, 1.0);
#else
    gl_Position = Projection * vec4(position, 1.0);
#endif
#ifdef SUNLIT
    in_shade.rgb += from_sun;
#else
    // Looked up a little off the surface, which would otherwise shade itself in stripes.
    vec4 lifted = vec4(position + facing * ShadowLift, 1.0);
    in_shadow_map = vec3((SunProjection * lifted).xy * 0.5 + 0.5, lifted.y - ShadowFloor);
#endif
    cells_contrast = vec3(texcoord, fract(normal.w));
}
