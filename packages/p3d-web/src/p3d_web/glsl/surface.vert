in vec3 position, normal, pivot, rest;
in vec2 uv;
in vec4 uv_range, color, row_x, row_y, row_z, tint;

void main() {
    mat3 copy = mat3(1);
    vec3 shift = vec3(0), facing = normal;
    v_color = TINT;
#ifdef INSTANCES
    vec3 x = row_x.xyz, y = row_y.xyz, z = row_z.xyz;
    copy = mat3(x, y, z);
    shift = vec3(row_x.w, row_y.w, row_z.w);
#ifdef SPREAD
    shift = (shift - ORIGIN) + (rest - ORIGIN_REST);
#endif
    // Cofactors turn normals rightly under any stretch, and even for a shape that is pressed flat.
    vec3 sizes = abs(x) + abs(y) + abs(z);
    float scale = 1.0 / (sizes.x + sizes.y + sizes.z + 1e-30);
    x *= scale, y *= scale, z *= scale;
    facing = facing * mat3(cross(y, z), cross(z, x), cross(x, y));
    v_color = tint;
#endif
    v_position = vec4(position * copy + shift, 1) * PLACE;
    v_normal = facing * TURN;
#ifdef BILLBOARD
    vec3 centre = vec4(pivot * copy + shift, 1) * PLACE;
    v_position = centre + view.swivel * (v_position - centre);
    v_normal = view.swivel * v_normal;
#endif
    gl_Position = view.to_clip * vec4(v_position, 1);
#ifdef COLORS
    v_color *= color;
#endif
#ifdef TEXTURE
    v_uv = uv;
#endif
#ifdef ATLAS
    v_uv_range = uv_range;
#endif
}
