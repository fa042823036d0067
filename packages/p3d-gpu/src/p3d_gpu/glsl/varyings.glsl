// What the vertex stage hands to the fragment stage. A flat value comes from a triangle's last corner.

#ifdef P3D_FLAT_VARYINGS
#define P3D_FLAT flat
#else
#define P3D_FLAT
#endif

#if defined(P3D_CUSTOM) || defined(P3D_EDGES) || defined(P3D_LIT) && !defined(P3D_LIT_PER_FACE)
#define P3D_NEEDS_NORMAL
#ifdef P3D_FACETED
P3D_FLAT
#endif
P3D_VARYING vec3 p3d_normal;
#endif

#if defined(P3D_CUSTOM) || defined(P3D_EDGES) || defined(P3D_FOG)
#define P3D_NEEDS_POSITION
#elif defined(P3D_LAMPS) || defined(P3D_SHADOWS) || defined(P3D_HIGHLIGHTS)
#define P3D_NEEDS_POSITION
#endif
#ifdef P3D_NEEDS_POSITION
P3D_VARYING vec3 p3d_position;
#endif

P3D_FLAT P3D_VARYING vec4 p3d_color;
#if defined(P3D_HAS_COLORS) && defined(P3D_FLAT_VARYINGS)
P3D_VARYING vec4 p3d_vertex_color;
#endif
#ifdef P3D_HAS_UVS
P3D_VARYING vec2 p3d_uv;
#endif
#ifdef P3D_ATLAS
P3D_FLAT P3D_VARYING vec4 p3d_uv_range;
#endif
