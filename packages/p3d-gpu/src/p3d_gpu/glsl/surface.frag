// Lights the surface, adds fog, and writes premultiplied colour.

out vec4 p3d_pixel;

#ifdef P3D_CUSTOM
vec4 p3d_custom(vec2 uv, vec3 position, vec3 normal, vec3 eye, vec4 color);

// A user's shader sees only the display's levels, whatever the material is.
p3d_Surface p3d_own_surface;

vec4 p3d_custom_texel(vec2 uv) {
    vec4 texel = p3d_color_texel(uv);
    return vec4(P3D_ENCODED(texel.rgb), texel.a);
}

vec3 p3d_custom_lit(vec3 color, vec3 normal) {
    p3d_Surface surface = p3d_own_surface;
    surface.color = vec4(P3D_DECODED(color), 1);
    surface.normal = normalize(normal);
    return p3d_shade(surface).rgb;
}
#endif

// The hashed alpha test of p3d.backend.Sampler, which keeps a shrunken cut-out from vanishing.
float p3d_least_alpha() {
#if defined(P3D_CUTOUT) && defined(P3D_HASHED_ALPHA)
    p3d_Map map = p3d_color_map;
    float detail = p3d_mip_level(map, p3d_uv);
    vec2 size = map.tiles * max(floor(map.cell_size * exp2(-floor(detail))), 1.0);
    vec2 texel = clamp(floor((p3d_uv - floor(p3d_uv) * map.repeats) * size), vec2(0), size - 1.0);
    float noise = fract(0.5 + dot(texel, vec2(0.7548777, 0.5698403)));
    return P3D_LEAST_ALPHA + 0.99 * (noise - 0.5) * min(detail, 1.0);
#else
    return P3D_LEAST_ALPHA;
#endif
}

void main() {
    // These take derivatives, so they come before anything is discarded.
    float depth = p3d_depth(), least_alpha = p3d_least_alpha();
    p3d_Surface surface = p3d_surface();
#ifdef P3D_EDGES
    // Lines have no winding, so the normal says which side is seen.
    bool front = dot(p3d_normal, p3d_to_eye(surface.position)) > 0.0;
#else
    bool front = gl_FrontFacing;
#endif
#if defined(P3D_BACKS)
    surface.normal = front ? surface.normal : -surface.normal;
#ifdef P3D_PBR
    surface.mesh_normal = front ? surface.mesh_normal : -surface.mesh_normal;
#endif
#elif defined(P3D_EDGES)
    if (!front) discard;
#endif

#ifdef P3D_CUSTOM
    vec2 uv = vec2(0);
#ifdef P3D_HAS_UVS
    uv = p3d_uv;
#endif
    p3d_own_surface = surface;
    vec4 color = vec4(P3D_ENCODED(surface.color.rgb), surface.color.a);
    color = p3d_custom(uv, surface.position + p3d_view.eye, surface.normal, p3d_view.eye, color);
#else
    vec4 color = surface.color;
#endif
#ifdef P3D_CUTOUT
    if (color.a < least_alpha) discard;
#endif
#ifdef P3D_MARKS
    p3d_round_mark();
#endif
    p3d_peel_test(depth, color.a);
#if defined(P3D_FRAG_DEPTH) || defined(P3D_PEEL)
    gl_FragDepth = depth;
#endif
#if !defined(P3D_CUSTOM) && !defined(P3D_LIT_PER_FACE)
    color = p3d_shade(surface);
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
