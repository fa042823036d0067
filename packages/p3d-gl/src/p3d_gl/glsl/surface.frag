out vec4 p3d_pixel;

#ifdef P3D_CUSTOM
vec4 p3d_custom(vec2 uv, vec3 position, vec3 normal, vec3 eye, vec4 color);
#endif

void main() {
    vec4 color = p3d_tint;
    vec3 normal = vec3(0);
    vec2 uv = vec2(0);
#ifdef P3D_COLORS
    color *= p3d_color;
#endif
#ifdef P3D_UVS
    uv = p3d_uv;
#endif
#ifdef P3D_NORMAL
    normal = p3d_unit(p3d_normal);
#ifdef P3D_BACKS
    normal = gl_FrontFacing ? normal : -normal;
#endif
#endif

#ifdef P3D_CUSTOM
    color = p3d_custom(uv, p3d_position + p3d_view.eye.xyz, normal, p3d_view.eye.xyz, color);
#else
#ifdef P3D_TEXTURE
    color *= p3d_texel(uv);
#endif
    color.rgb = p3d_lit(color.rgb, normal);
#endif
#ifdef P3D_CUTOUT
    if (color.a < 0.5) discard;
#endif

#if defined(P3D_FOG) || defined(P3D_BLEND) || defined(P3D_ADD)
    color = clamp(color, 0.0, 1.0);
#endif
#ifdef P3D_FOG
    float fogged = clamp((length(p3d_position) - p3d_view.fog.x) * p3d_view.fog.y, 0.0, 1.0);
#ifdef P3D_ADD
    color.rgb *= 1.0 - fogged;
#else
    color.rgb = mix(color.rgb, p3d_view.fog_color.rgb, fogged);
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
