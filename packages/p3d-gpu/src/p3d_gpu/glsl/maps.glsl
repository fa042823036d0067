// Sampling a material's maps. Textures hold premultiplied alpha, and p3d_SLOT_texel returns straight alpha.

float p3d_mip_level(p3d_Map map, vec2 uv) {
    vec2 texels = map.tiles * map.cell_size;
#ifdef P3D_EXACT_MIP_LEVEL
    // What is divided by depth is linear across the screen, so these derivatives are exact even at the horizon.
    float q = gl_FragCoord.w;
    texels /= q;
    vec2 across = (dFdx(uv * q) - uv * dFdx(q)) * texels, down = (dFdy(uv * q) - uv * dFdy(q)) * texels;
#else
    vec2 across = dFdx(uv) * texels, down = dFdy(uv) * texels;
#endif
    return clamp(0.5 * log2(max(dot(across, across), dot(down, down)) + 1e-30), 0.0, map.last_level);
}

#ifdef P3D_ATLAS
// A bilinear read that stays inside one cell. atlas.py lays the levels out.
vec4 p3d_sample_cell(highp sampler2D image, p3d_Map map, vec2 cell, vec2 within, float level) {
    vec2 size = level == 0.0 ? map.cell_size : max(floor(map.cell_size * exp2(-level)), 1.0);
    vec2 corner = (2.0 * map.level_span - floor(map.level_span * exp2(1.0 - level))) * map.tiles;
    vec2 inside = clamp(within * size, vec2(0.5), size - 0.5);
    return textureLod(image, (corner + cell * size + inside) / vec2(textureSize(image, 0)), 0.0);
}

// Trilinear filtering, inside the triangle's own cell.
vec4 p3d_sample_atlas(highp sampler2D image, p3d_Map map, vec2 uv) {
    float detail = p3d_mip_level(map, uv), level = floor(detail);
    uv = clamp(uv, p3d_uv_range.xy, p3d_uv_range.zw);
    uv = clamp(uv - floor(uv) * map.repeats, 0.0, 1.0) * map.tiles;
    vec2 cell = min(floor(uv), map.tiles - 1.0);
    vec4 texel = p3d_sample_cell(image, map, cell, uv - cell, level);
    if (detail > level) texel = mix(texel, p3d_sample_cell(image, map, cell, uv - cell, level + 1.0), detail - level);
    return texel;
}
#endif

// A user's shader may read the colour's texture where there is none.
#ifdef P3D_CUSTOM
#define P3D_READS_COLOR
#endif

#pragma for_each_slot
#if defined(P3D_${SLOT}_MAP) || defined(P3D_READS_${SLOT})
uniform highp sampler2D p3d_${slot}_image;

vec4 p3d_${slot}_texel(vec2 uv) {
#if defined(P3D_${SLOT}_ATLAS)
    vec4 texel = p3d_sample_atlas(p3d_${slot}_image, p3d_${slot}_map, uv);
#elif defined(P3D_EXACT_MIP_LEVEL)
    vec4 texel = textureLod(p3d_${slot}_image, uv, p3d_mip_level(p3d_${slot}_map, uv));
#else
    vec4 texel = texture(p3d_${slot}_image, uv);
#endif
#ifdef P3D_${SLOT}_ALPHA
    texel.rgb /= max(texel.a, 1.0 / 255.0);
#endif
#ifdef P3D_${SLOT}_ENCODED
    texel.rgb = p3d_to_linear(texel.rgb);
#endif
    return texel;
}
#endif
#pragma end

#pragma for_each_material_slot
#ifdef P3D_${SLOT}_MAP
vec2 p3d_${slot}_uv() {
#ifdef P3D_${SLOT}_UVS2
    vec3 uv = vec3(p3d_uv2, 1);
#else
    vec3 uv = vec3(p3d_uv, 1);
#endif
    return vec2(dot(p3d_${slot}_to_u, uv), dot(p3d_${slot}_to_v, uv));
}
#endif
#pragma end
