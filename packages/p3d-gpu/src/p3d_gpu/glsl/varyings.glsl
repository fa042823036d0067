// What the vertex stage hands to the fragment stage. A flat value comes from a triangle's last corner.

#ifdef P3D_FLAT_VARYINGS
#define P3D_FLAT flat
#define P3D_LEAST_ALPHA 0.5
#else
#define P3D_FLAT
#define P3D_LEAST_ALPHA 0.49999 // an alpha of a half may come out a little less when it is interpolated
#endif

// The linker drops these two from a variant that does not read them.
P3D_VARYING vec3 p3d_position;
#ifdef P3D_FACETED
P3D_FLAT
#endif
P3D_VARYING vec3 p3d_normal;
P3D_FLAT P3D_VARYING vec4 p3d_color;
#if defined(P3D_HAS_COLORS) && defined(P3D_FLAT_VARYINGS)
P3D_VARYING vec4 p3d_vertex_color;
#endif
#ifdef P3D_HAS_UVS
P3D_VARYING vec2 p3d_uv;
#endif
#ifdef P3D_HAS_UVS2
P3D_VARYING vec2 p3d_uv2;
#endif
#ifdef P3D_ATLAS
P3D_FLAT P3D_VARYING vec4 p3d_uv_range;
#endif
#ifdef P3D_MARKS
// From the middle of a point or cap, in radii.
P3D_VARYING vec2 p3d_corner;
#endif
