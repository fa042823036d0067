// From the vertex stage to the fragment stage. What is flat comes from a triangle's last corner.

flat P3D_VARYING vec4 p3d_tint;
#ifdef P3D_COLORS
P3D_VARYING vec4 p3d_color;
#endif
#ifdef P3D_POSITION
P3D_VARYING vec3 p3d_position;
#endif
#if defined(P3D_NORMAL) && defined(P3D_FACETED)
flat P3D_VARYING vec3 p3d_normal;
#elif defined(P3D_NORMAL)
P3D_VARYING vec3 p3d_normal;
#endif
#ifdef P3D_UVS
P3D_VARYING vec2 p3d_uv;
#endif
#ifdef P3D_ATLAS
flat P3D_VARYING vec4 p3d_uv_range;
#endif
