// Reading a shape's texture, whose texels are premultiplied. The level is chosen here, since drivers each
// round it in their own way.

#ifdef TEXTURE
uniform highp sampler2D image;
uniform vec4 cells;      // columns, rows, the last level, and 1 if it repeats
uniform vec4 levels[14]; // the corner of each in the image, and the size of its cells

#ifdef ATLAS
// The levels of an atlas lie side by side in one image, so that filtering can be held inside a cell.
vec4 in_level(vec2 cell, vec2 within, float level) {
    vec4 place = levels[int(level)];
    vec2 inside = clamp(within * place.zw, vec2(0.5), place.zw - 0.5);
    return textureLod(image, (place.xy + cell * place.zw + inside) / vec2(textureSize(image, 0)), 0.0);
}
#endif

vec4 texel(vec2 at) {
    // What is divided by depth changes evenly across the screen, so these slopes are exact even at the horizon.
    float q = gl_FragCoord.w;
    vec2 texels = cells.xy * levels[0].zw / q;
    vec2 across = (dFdx(at * q) - at * dFdx(q)) * texels, down = (dFdy(at * q) - at * dFdy(q)) * texels;
    float detail = clamp(0.5 * log2(max(dot(across, across), dot(down, down)) + 1e-30), 0.0, cells.z);
#ifdef ATLAS
    at = clamp(at, v_uv_range.xy, v_uv_range.zw);
    at = clamp(at - floor(at) * cells.w, 0.0, 1.0) * cells.xy;
    vec2 cell = min(floor(at), cells.xy - 1.0);
    float level = floor(detail);
    vec4 found = in_level(cell, at - cell, level);
    if (detail > level) found = mix(found, in_level(cell, at - cell, level + 1.0), detail - level);
#else
    vec4 found = textureLod(image, at, detail);
#endif
    return vec4(found.rgb / max(found.a, 1.0 / 255.0), found.a);
}
#endif
