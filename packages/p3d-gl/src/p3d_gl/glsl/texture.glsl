// Reading a shape's texture, whose texels are premultiplied.

uniform sampler2D p3d_image;

#ifdef P3D_ATLAS
// The levels of an atlas lie side by side in one image, so that filtering can be held inside a cell.
vec4 p3d_level(vec2 cell, vec2 within, float level) {
    vec2 whole = p3d_draw.cells.zw, size = level == 0.0 ? whole : max(floor(whole * exp2(-level)), 1.0);
    vec2 corner = (2.0 * whole - floor(whole * exp2(1.0 - level))) * p3d_draw.levels.yz * p3d_draw.cells.xy;
    vec2 inside = clamp(within * size, vec2(0.5), size - 0.5);
    return textureLod(p3d_image, (corner + cell * size + inside) / vec2(textureSize(p3d_image, 0)), 0.0);
}

vec4 p3d_premultiplied(vec2 at) {
    vec2 count = p3d_draw.cells.xy, texels = count * p3d_draw.cells.zw;
    vec2 across = dFdx(at) * texels, down = dFdy(at) * texels;
    float detail = clamp(0.5 * log2(max(dot(across, across), dot(down, down)) + 1e-30), 0.0, p3d_draw.levels.x);
    at = clamp(at, p3d_uv_range.xy, p3d_uv_range.zw);
    at = clamp(at - floor(at) * p3d_draw.levels.w, 0.0, 1.0) * count;
    vec2 cell = min(floor(at), count - 1.0);
    float level = floor(detail);
    vec4 found = p3d_level(cell, at - cell, level);
    return detail > level ? mix(found, p3d_level(cell, at - cell, level + 1.0), detail - level) : found;
}
#else
vec4 p3d_premultiplied(vec2 at) {
    return texture(p3d_image, at);
}
#endif

vec4 p3d_texel(vec2 at) {
    vec4 found = p3d_premultiplied(at);
#ifdef P3D_TEXTURE_ALPHA
    found.rgb /= max(found.a, 1.0 / 255.0);
#endif
    return found;
}
