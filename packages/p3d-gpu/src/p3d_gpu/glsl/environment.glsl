// The light of a panorama, as p3d.backend.Panorama describes it.

#if defined(P3D_PANORAMA_LIGHTS_ALL) || (defined(P3D_PANORAMA) && defined(P3D_PBR))
vec3 p3d_in_panorama(vec3 way) {
    vec2 turn = p3d_view.turn;
    return vec3(turn.x * way.x - turn.y * way.z, way.y, turn.y * way.x + turn.x * way.z);
}

// The irradiance over pi, from spherical harmonics.
vec3 p3d_diffuse_light(vec3 normal) {
    vec3 n = p3d_in_panorama(normal);
    vec4 sum = p3d_view.irradiance[0]
        + p3d_view.irradiance[1] * n.x + p3d_view.irradiance[2] * n.y + p3d_view.irradiance[3] * n.z
        + p3d_view.irradiance[4] * (n.x * n.y) + p3d_view.irradiance[5] * (n.y * n.z)
        + p3d_view.irradiance[6] * (n.x * n.z) + p3d_view.irradiance[7] * (3.0 * n.y * n.y - 1.0)
        + p3d_view.irradiance[8] * (n.x * n.x - n.z * n.z);
    return p3d_view.strength * max(sum.rgb, 0.0);
}
#endif

#if defined(P3D_PANORAMA) && defined(P3D_PBR)
uniform highp sampler2D p3d_reflections;

vec3 p3d_reflection(int level, vec2 at) {
    vec4 map = p3d_view.reflections[level];
    return textureLod(p3d_reflections, (map.xy + map.z * at) / vec2(textureSize(p3d_reflections, 0)), 0.0).rgb;
}

// The prefiltered reflection. A rough surface's lobe leans from the mirror direction to the normal.
vec3 p3d_specular_light(vec3 normal, vec3 to_eye, float roughness) {
    vec3 way = p3d_in_panorama(mix(reflect(-to_eye, normal), normal, roughness * roughness));
    vec2 at = way.xz / max(abs(way.x) + abs(way.y) + abs(way.z), 1e-30);
    if (way.y < 0.0) at = (1.0 - abs(at.yx)) * (2.0 * step(0.0, at) - 1.0);
    float level = min(floor(5.0 * roughness), 4.0);
    vec3 sharper = p3d_reflection(int(level), at), softer = p3d_reflection(int(level) + 1, at);
    return p3d_view.strength * mix(sharper, softer, 5.0 * roughness - level);
}
#endif
