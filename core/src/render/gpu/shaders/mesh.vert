in vec3 position;
#ifdef NORMALS
in vec3 normal;
#endif
#ifdef TANGENTS
in vec4 tangent;
#endif
#ifdef FIRST_SET
in vec2 first_set;
#endif
#ifdef SECOND_SET
in vec2 second_set;
#endif
#ifdef COLORS
in vec4 color;
#endif
#ifdef SKINNED
in vec4 joints;
in vec4 weights;
#endif
#ifdef SHAPE
in vec4 across;
in vec3 along;
#endif
#ifdef MORPHED
uniform sampler2D Morphs;
#endif

// The fields of an `Instance`.
in vec4 row_x;
in vec4 row_y;
in vec4 row_z;
in vec4 paint;
in vec4 finish;
in vec4 cells;
in vec4 size;

// A vector of the model times such a matrix gives the vector in the world.
mat3x4 placement() {
    mat3x4 rows = mat3x4(row_x, row_y, row_z);
#ifdef SKINNED
    mat3x4 skin = mat3x4(0.0);
    for (int influence = 0; influence < 4; influence++) {
        int first = int(finish.z) + 3 * int(joints[influence]);
        skin += mat3x4(fetch(Texels, first), fetch(Texels, first + 1), fetch(Texels, first + 2)) * weights[influence];
    }
    rows = mat4(skin) * rows;
#endif
    return rows;
}

void main() {
    vec3 point = position;
#ifdef NORMALS
    vec3 outwards = normal;
#else
    vec3 outwards = vec3(0.0);
#endif
#ifdef FIRST_SET
    vec2 surface = first_set;
#else
    vec2 surface = vec2(0.0);
#endif
#ifdef SHAPE
    point = position * size.xyz + vec3(0.0, across.w * size.w, 0.0);
    // What is squashed flat keeps a finite normal.
    outwards *= clamp(1.0 / size.xyz, -1e6, 1e6);
    surface = vec2(dot(across.xyz, size.xyz), dot(along, size.xyz) + across.w * size.w) + finish.zw;
#endif
#ifdef MORPHED
    for (int next = int(finish.w); ; next++) {
        vec2 target = fetch(Texels, next).xy;
        if (target.y == 0.0) break;
        int first = 2 * (int(target.x) + gl_VertexID);
        point += fetch(Morphs, first).xyz * target.y;
        outwards += fetch(Morphs, first + 1).xyz * target.y;
    }
#endif
    mat3x4 rows = placement();
    vec4 in_world = vec4(vec4(point, 1.0) * rows, 1.0);
    gl_Position = Projection * in_world;
    gl_PointSize = 1.0;

#if defined(MAPPED) || defined(PATTERN)
    surface = surface * cells.x - vec2(0.0, cells.z);
    // Stripes stay inside one row of the chessboard.
    first_at = cells.y > 0.0 ? vec2(surface.x + surface.y, 0.5) : vec2(surface.x, surface.y * cells.w);
#endif
#ifdef SECOND_SET
    second_at = second_set;
#endif
#ifdef PATTERN
    contrast = finish.y;
#endif
#if !defined(MATTE) || defined(LAMPS)
    own_color = BaseColor * vec4(paint.rgb, 1.0);
#ifdef COLORS
    own_color *= color;
#endif
    glow_opacity = vec2(finish.x, paint.a);
#endif

#ifdef LIT
    // The cofactors turn a normal as the inverse's transpose does, and exist for a flat matrix too.
    vec3 x = rows[0].xyz, y = rows[1].xyz, z = rows[2].xyz;
    outwards = outwards * mat3(cross(y, z), cross(z, x), cross(x, y)) * (dot(x, cross(y, z)) < 0.0 ? -1.0 : 1.0);
    outwards /= max(length(outwards), 1e-30);
    in_sun_view = in_world * SunRows;
#ifdef LIT_IN_PIXELS
    to_eye = Eye - in_world.xyz;
    facing = outwards;
#else
    sun_view_normal = vec4(outwards, 0.0) * SunRows;
#endif
#ifdef TANGENTS
    tangent_side = vec4(vec4(tangent.xyz, 0.0) * rows, dot(x, cross(y, z)) < 0.0 ? -tangent.w : tangent.w);
#endif
#endif

#ifdef MATTE
    float sun = max(dot(outwards, TowardsSun), 0.0);
    in_shade = vec4(paint.rgb * mix(ambient(outwards), vec3(1.0), finish.x), paint.a);
    from_sun = paint.rgb * Sunlight * sun * (1.0 - finish.x);
#ifdef CURVED
    // On a large flat face, one corner's highlight would be smeared over half of it.
    float mirrored = dot(outwards, normalize(TowardsSun + normalize(Eye - in_world.xyz)));
    from_sun += Sunlight * smoothstep(0.93, 1.03, mirrored) * sun * 0.25;
#endif
#ifndef LAMPS
    from_sun = to_srgb(in_shade.rgb + from_sun) - to_srgb(in_shade.rgb);
    in_shade.rgb = to_srgb(in_shade.rgb);
#endif
#endif
}
