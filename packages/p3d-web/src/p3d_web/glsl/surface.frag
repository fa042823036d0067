out vec4 pixel;

void main() {
    vec4 color = v_color;
    vec3 to_eye = view.ambient.w > 0.0 ? -view.forward.xyz : unit(-v_position);
#ifdef TEXTURE
    color *= texel(v_uv);
#endif
#ifdef CUTOUT
    // A hair under a half, which a half may become as it is interpolated.
    if (color.a < 0.49999) discard;
#endif
#ifdef EDGES
    bool front = dot(v_normal, to_eye) > 0.0;
#ifndef BACKS
    if (!front) discard;
#endif
#else
    bool front = gl_FrontFacing;
#endif
#ifdef LIT
    color.rgb = lit(color.rgb, unit(front ? v_normal : -v_normal), to_eye);
#endif
    color = clamp(color, 0.0, 1.0);

#ifdef FOG
    float fogged = clamp((length(v_position) - view.fog.x) * view.fog.y, 0.0, 1.0);
#ifdef ADD
    color.rgb *= 1.0 - fogged;
#else
    color.rgb = mix(color.rgb, view.fog_color.rgb, fogged);
#endif
#endif

#if defined(BLEND)
    pixel = vec4(color.rgb * color.a, color.a);
#elif defined(ADD)
    pixel = vec4(color.rgb, max(max(color.r, color.g), color.b)) * color.a;
#else
    pixel = vec4(color.rgb, 1);
#endif
}
