// Cascaded shadow maps with percentage-closer filtering (PCF), as p3d.backend.ShadowMap specifies them.

#ifdef P3D_SHADOWS
uniform highp sampler2DShadow p3d_shadow_atlas;

// A cubic B-spline weighs 4x4 texels. Each bilinear read lies between a pair, where it gives both their weight.
float p3d_pcf(vec2 corner, vec2 at, float depth) {
    vec2 cell = floor(at - 0.5), f = at - 0.5 - cell, g = 1.0 - f, second = corner + cell + 0.5;
    vec2 first = g * g * g / 6.0, last = f * f * f / 6.0;
    vec2 low = first + 2.0 / 3.0 - f * f * (1.0 - 0.5 * f), high = 1.0 - low;
    vec2 texel = 1.0 / vec2(textureSize(p3d_shadow_atlas, 0));
    vec2 a = (second - first / low) * texel, b = (second + 1.0 + last / high) * texel;
    return low.y * (low.x * textureLod(p3d_shadow_atlas, vec3(a.x, a.y, depth), 0.0)
                    + high.x * textureLod(p3d_shadow_atlas, vec3(b.x, a.y, depth), 0.0))
        + high.y * (low.x * textureLod(p3d_shadow_atlas, vec3(a.x, b.y, depth), 0.0)
                    + high.x * textureLod(p3d_shadow_atlas, vec3(b.x, b.y, depth), 0.0));
}

// The share of a light that is blocked. The finest map that covers the point decides, and fades into the next.
float p3d_occlusion(int start, int end, vec3 position, vec3 normal) {
    float ahead = dot(position, p3d_view.forward), undecided = 1.0, blocked = 0.0;
    for (int k = start; k < end && undecided > 0.0; k++) {
        p3d_ShadowMap map = p3d_shadow_maps[k];
        bool perspective = map.perspective > 0.0;
        // Normal-offset bias keeps a surface from shadowing itself.
        float texel = map.texel_width * (perspective ? dot(vec4(position, 1), map.matrix[2]) : 1.0);
        float facing = dot(normal, map.matrix[2].xyz), bias = 0.3 + 1.8 * sqrt(max(1.0 - facing * facing, 0.0));
        vec3 seen = vec4(position + normal * (texel * bias), 1) * map.matrix;
        float w = perspective ? seen.z : 1.0;
        vec2 at = seen.xy / w, margin = min(at, map.size - at);
        float weight = undecided * clamp((map.fade_end - ahead) / (map.fade_end - map.fade_start), 0.0, 1.0);
        if (weight > 0.0 && seen.z >= map.near && min(margin.x, margin.y) >= 2.0) {
            // A huge caster makes a sun's map so deep that the rounding of its depths outgrows the normal offset.
            float depth = (map.depth.x + map.depth.y * seen.z) / w + (perspective ? 0.0 : 5e-7);
            blocked += weight * p3d_pcf(map.corner, at, max(depth, 0.0));
            undecided -= weight;
        }
    }
    return blocked;
}
#endif
