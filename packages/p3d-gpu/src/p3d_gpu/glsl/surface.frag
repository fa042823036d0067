// Lights the surface, adds fog, and writes premultiplied colour.

out vec4 p3d_pixel;

#ifdef P3D_CUSTOM
vec4 p3d_custom(vec2 uv, vec3 position, vec3 normal, vec3 eye, vec4 color);
#endif

void p3d_alpha_test(float alpha) {
#ifdef P3D_CUTOUT
    if (alpha < P3D_LEAST_ALPHA) discard;
#endif
}

void main() {
    p3d_Surface surface = p3d_surface();
#ifdef P3D_EDGES
    // Lines have no winding, so the normal says which side is seen.
    bool front = dot(p3d_normal, p3d_to_eye(surface.position)) > 0.0;
#else
    bool front = gl_FrontFacing;
#endif
#if defined(P3D_BACKS)
    surface.normal = front ? surface.normal : -surface.normal;
#elif defined(P3D_EDGES)
    if (!front) discard;
#endif

#ifdef P3D_CUSTOM
    vec2 uv = vec2(0);
#ifdef P3D_HAS_UVS
    uv = p3d_uv;
#endif
    vec4 color = p3d_custom(uv, surface.position + p3d_view.eye, surface.normal, p3d_view.eye, surface.color);
    p3d_alpha_test(color.a);
#else
    vec4 color = surface.color;
    p3d_alpha_test(color.a);
#ifndef P3D_LIT_PER_FACE
    color.rgb = p3d_shade(surface);
#endif
#endif

#if defined(P3D_FOG) || defined(P3D_BLEND) || defined(P3D_ADD)
    color = clamp(color, 0.0, 1.0);
#endif
#ifdef P3D_FOG
    float fogged = clamp((length(surface.position) - p3d_view.fog_start) * p3d_view.fog_slope, 0.0, 1.0);
#ifdef P3D_ADD
    color.rgb *= 1.0 - fogged;
#else
    color.rgb = mix(color.rgb, p3d_view.fog_color, fogged);
#endif
#endif

#if defined(P3D_BLEND)
    p3d_pixel = vec4(color.rgb * color.a, color.a);
#elif defined(P3D_ADD)
    p3d_pixel = vec4(color.rgb, max(max(color.r, color.g), color.b)) * color.a;
#else
    p3d_pixel = vec4(color.rgb, 1);
#endif
}
