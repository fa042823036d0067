// Fills the surface record from the varyings and the material's maps.

#ifdef P3D_NORMAL_MAP
// The tangents are the triangle's own, which derivatives give exactly, made orthogonal to the normal.
vec3 p3d_mapped_normal(vec3 normal) {
    vec2 uv = p3d_normal_uv(), across = dFdx(uv), down = dFdy(uv);
    vec3 right = dFdx(p3d_position), below = dFdy(p3d_position);
    float area = across.x * down.y - across.y * down.x;
    // Dividing by this keeps the squares in p3d_unit within range at any scale.
    float size = dot(abs(right) + abs(below), vec3(1)) * dot(abs(across) + abs(down), vec2(1)) + 1e-36;
    vec3 along_u = (right * down.y - below * across.y) * (sign(area) / size);
    vec3 along_v = (below * across.x - right * down.x) * (sign(area) / size);
    vec3 tangent = p3d_unit(along_u - normal * dot(normal, along_u)), bitangent = cross(normal, tangent);
    if (dot(bitangent, along_v) > 0.0) bitangent = -bitangent;
    vec3 tilt = 2.0 * p3d_normal_texel(uv).rgb - 1.0;
    vec3 mapped = p3d_normal_scale * (tilt.x * tangent + tilt.y * bitangent) + tilt.z * normal;
    return dot(mapped, mapped) > 1e-12 ? normalize(mapped) : normal;
}
#endif

p3d_Surface p3d_surface() {
    p3d_Surface surface;
    surface.color = p3d_color;
    surface.position = p3d_position;
    surface.normal = p3d_unit(p3d_normal);
    surface.material = p3d_material;
#if defined(P3D_HAS_COLORS) && defined(P3D_FLAT_VARYINGS)
    surface.color *= p3d_vertex_color;
#endif
#if defined(P3D_COLOR_MAP) && !defined(P3D_CUSTOM)
    surface.color *= p3d_color_texel(p3d_uv);
#endif

#ifdef P3D_PBR
    surface.mesh_normal = surface.normal;
    surface.emitted = p3d_emitted;
    surface.metallic = p3d_metallic;
    surface.roughness = p3d_roughness;
    surface.occlusion = 1.0;
    surface.transmission = p3d_transmission;
#endif
#ifdef P3D_NORMAL_MAP
    surface.normal = p3d_mapped_normal(surface.normal);
#endif
#ifdef P3D_METAL_ROUGH_MAP
    vec4 finish = p3d_metal_rough_texel(p3d_metal_rough_uv());
    surface.roughness *= finish.g;
    surface.metallic *= finish.b;
#endif
#ifdef P3D_OCCLUSION_MAP
    surface.occlusion = mix(1.0, p3d_occlusion_texel(p3d_occlusion_uv()).r, p3d_occlusion_strength);
#endif
#ifdef P3D_EMISSION_MAP
    surface.emitted *= p3d_emission_texel(p3d_emission_uv()).rgb;
#endif
#ifdef P3D_TRANSMISSION_MAP
    surface.transmission *= p3d_transmission_texel(p3d_transmission_uv()).r;
#endif
    return surface;
}
