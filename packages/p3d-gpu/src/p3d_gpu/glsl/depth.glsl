// A fragment's depth, and the tests of depth peeling, which peeling.py describes. Larger depths are nearer.

float p3d_depth() {
#ifdef P3D_FRAG_DEPTH
    // Without clip control, the driver's own depth is rounded on its way through -1 to 1. But 1 / w is not.
    float depth = p3d_view.to_clip[3].z * gl_FragCoord.w + p3d_view.depth_shift;
#ifdef P3D_LAYERED
    float slope = max(abs(dFdx(depth)), abs(dFdy(depth)));
    depth += p3d_depth_layer * (p3d_view.layer_step.x * depth + p3d_view.layer_slope * slope);
#endif
    return depth;
#else
    return gl_FragCoord.z;
#endif
}

#if defined(P3D_PEEL) || defined(P3D_SLAB)
uniform highp sampler2D p3d_nearer_peel, p3d_own_peel, p3d_farther_peel;

// A single texel stands in for the peel before the first, and for that after the last.
float p3d_peel_depth(highp sampler2D peel) {
    return texelFetch(peel, min(ivec2(gl_FragCoord.xy), textureSize(peel, 0) - 1), 0).r;
}
#endif

void p3d_peel_test(float depth, float alpha) {
#if defined(P3D_PEEL)
    if (alpha <= 0.0 || depth >= p3d_peel_depth(p3d_nearer_peel)) discard;
#elif defined(P3D_SLAB)
    float own = p3d_peel_depth(p3d_own_peel);
    if (2.0 * depth >= p3d_peel_depth(p3d_nearer_peel) + own) discard;
    if (2.0 * depth < p3d_peel_depth(p3d_farther_peel) + own) discard;
#endif
}
