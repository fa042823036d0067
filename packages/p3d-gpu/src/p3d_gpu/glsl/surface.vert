// Places a vertex. A mesh's attributes are bound by their names in p3d.backend.MESH_ATTRIBUTES.

in vec3 positions, normals;
in vec2 uvs, uvs2;
in vec4 colors;
// Of the face: the bounds of its texture coordinates, and the centre of its billboard.
in vec4 uv_range;
in vec3 pivot;
// Of the instance: see instances.py.
in vec4 row_x, row_y, row_z, tint;
in vec3 rest;

#ifdef P3D_INSTANCES
vec3 p3d_instance_shift() {
    vec3 shift = vec3(row_x.w, row_y.w, row_z.w);
#ifdef P3D_SPREAD
    shift = (shift - p3d_origin) + (rest - p3d_origin_rest);
#endif
    return shift;
}
#endif

#ifndef P3D_MARKS
void main() {
    vec3 position = positions, normal = normals, centre = pivot;
    p3d_color = p3d_tint;
#ifdef P3D_INSTANCES
    vec3 x = row_x.xyz, y = row_y.xyz, z = row_z.xyz, shift = p3d_instance_shift();
    position = position * mat3(x, y, z) + shift;
    centre = centre * mat3(x, y, z) + shift;
    // The cofactor matrix transforms normals under any stretch, even for a shape that is pressed flat.
    vec3 sizes = abs(x) + abs(y) + abs(z);
    float scale = 1.0 / (sizes.x + sizes.y + sizes.z + 1e-30);
    x *= scale, y *= scale, z *= scale;
    normal = normal * mat3(cross(y, z), cross(z, x), cross(x, y));
    p3d_color = tint;
#endif
    position = vec4(position, 1) * p3d_model_matrix;
    normal = normal * p3d_normal_matrix;
#ifdef P3D_BILLBOARD
    centre = vec4(centre, 1) * p3d_model_matrix;
    position = centre + p3d_view.swivel * (position - centre);
    normal = p3d_view.swivel * normal;
#endif
    gl_Position = p3d_view.to_clip * vec4(position, 1);
#if defined(P3D_LAYERED) && !defined(P3D_FRAG_DEPTH)
    gl_Position.z += p3d_depth_layer * dot(p3d_view.layer_step, gl_Position.zw);
#endif
    p3d_position = position;
    p3d_normal = normal;

#ifdef P3D_LIT_PER_FACE
    p3d_color = p3d_shade(p3d_Surface(p3d_color, position, p3d_unit(normal), p3d_material));
#endif
    p3d_color.rgb = P3D_DECODED(p3d_color.rgb);
#if defined(P3D_HAS_COLORS) && defined(P3D_FLAT_VARYINGS)
    p3d_vertex_color = vec4(P3D_DECODED(colors.rgb), colors.a);
#elif defined(P3D_HAS_COLORS)
    p3d_color *= vec4(P3D_DECODED(colors.rgb), colors.a);
#endif
#ifdef P3D_HAS_UVS
    p3d_uv = uvs;
#endif
#ifdef P3D_HAS_UVS2
    p3d_uv2 = uvs2;
#endif
#ifdef P3D_ATLAS
    p3d_uv_range = uv_range;
#endif
}
#endif
