in vec3 position;
in vec3 normal;
in vec2 uv;
in vec4 uv_range;
in vec4 color;
in vec4 row_x, row_y, row_z, tint;
in vec3 rest;

void main() {
    vec3 point = position, facing = normal;
    p3d_tint = p3d_draw.tint;
#ifdef P3D_INSTANCES
    vec3 x = row_x.xyz, y = row_y.xyz, z = row_z.xyz, shift = vec3(row_x.w, row_y.w, row_z.w);
#ifdef P3D_SPREAD
    shift = (shift - p3d_draw.origin.xyz) + (rest - p3d_draw.origin_rest.xyz);
#endif
    point = point * mat3(x, y, z) + shift;
    // Cofactors turn normals rightly under any stretch, and even for a shape that is pressed flat.
    vec3 sizes = abs(x) + abs(y) + abs(z);
    float scale = 1.0 / (sizes.x + sizes.y + sizes.z + 1e-30);
    x *= scale, y *= scale, z *= scale;
    facing = facing * mat3(cross(y, z), cross(z, x), cross(x, y));
    p3d_tint = tint;
#endif
    point = vec4(point, 1) * p3d_draw.place;
    facing = facing * p3d_draw.turn;
    gl_Position = p3d_view.to_clip * vec4(point, 1);

#ifdef P3D_SUN_PER_FACE
    p3d_tint.rgb *= p3d_plain_sun(p3d_unit(facing));
#endif
#ifdef P3D_COLORS
    p3d_color = color;
#endif
#ifdef P3D_POSITION
    p3d_position = point;
#endif
#ifdef P3D_NORMAL
    p3d_normal = facing;
#endif
#ifdef P3D_UVS
    p3d_uv = uv;
#endif
#ifdef P3D_ATLAS
    p3d_uv_range = uv_range;
#endif
}
