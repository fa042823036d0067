// Between linear light and a display's levels.

#ifdef P3D_PBR
vec3 p3d_to_linear(vec3 levels) {
    return mix(levels / 12.92, pow((max(levels, 0.0) + 0.055) / 1.055, vec3(2.4)), step(0.04045, levels));
}

vec3 p3d_to_srgb(vec3 light) {
    light = clamp(light, 0.0, 1.0);
    return mix(12.92 * light, 1.055 * pow(max(light, 1e-4), vec3(1.0 / 2.4)) - 0.055, step(0.0031308, light));
}

// The Khronos PBR Neutral curve.
vec3 p3d_pbr_neutral(vec3 light) {
    const float start = 0.76, desaturation = 0.15;
    float least = min(min(min(light.r, light.g), light.b), 0.08);
    vec3 color = light - (least - 6.25 * least * least);
    float peak = max(max(max(color.r, color.g), color.b), start);
    float new_peak = 1.0 - (1.0 - start) * (1.0 - start) / (peak + 1.0 - 2.0 * start);
    return mix(vec3(new_peak), color * (new_peak / peak), 1.0 / (desaturation * (peak - new_peak) + 1.0));
}

vec3 p3d_displayed(vec3 exposed, float tone_map) {
    // The curve would turn a light that has overflowed into NaN.
    exposed = min(exposed, 1e12);
    return p3d_to_srgb(tone_map > 0.0 ? p3d_pbr_neutral(exposed) : exposed);
}

// Between a surface's own colours and the display's, which differ only if it is physically based.
#define P3D_ENCODED(color) p3d_to_srgb(color)
#define P3D_DECODED(color) p3d_to_linear(color)
#else
#define P3D_ENCODED(color) (color)
#define P3D_DECODED(color) (color)
#endif
