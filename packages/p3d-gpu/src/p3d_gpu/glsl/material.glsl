// Fills the surface record from the varyings and the material's maps.

p3d_Surface p3d_surface() {
    p3d_Surface surface = p3d_Surface(p3d_color, p3d_position, p3d_unit(p3d_normal), p3d_material);
#if defined(P3D_HAS_COLORS) && defined(P3D_FLAT_VARYINGS)
    surface.color *= p3d_vertex_color;
#endif
#if defined(P3D_COLOR_MAP) && !defined(P3D_CUSTOM)
    surface.color *= p3d_color_texel(p3d_uv);
#endif
    return surface;
}
