// The surface record, and two BRDFs: the metallic-roughness model of glTF 2.0, and Blinn-Phong.

struct p3d_Surface {
    vec4 color; // with straight alpha, and in linear light if it is physically based
    vec3 position;
    vec3 normal;
    p3d_Material material;
#ifdef P3D_PBR
    vec3 mesh_normal; // before the normal map
    vec3 emitted;
    float metallic, roughness, occlusion, transmission;
#endif
};

struct p3d_Reflectance {
    float diffuse;
    vec3 specular;
};

// Like normalize, but safe for a zero vector.
vec3 p3d_unit(vec3 v) {
    return v * inversesqrt(max(dot(v, v), 1e-36));
}

#ifdef P3D_PBR
vec3 p3d_normal_reflectance(p3d_Surface surface) {
    return mix(vec3(P3D_DIELECTRIC_F0), surface.color.rgb, surface.metallic);
}

float p3d_schlick(float cosine) {
    float rest = 1.0 - clamp(cosine, 0.0, 1.0), square = rest * rest;
    return square * square * rest;
}

// The share of a uniform sky that the specular layer reflects, by Karis's split sum.
vec3 p3d_specular_albedo(p3d_Surface surface, float n_v) {
    float grazing = 1.0 - clamp(n_v, 0.0, 1.0), roughness = surface.roughness;
    vec2 sums = max(P3D_SPECULAR_FIT, 0.0);
    return p3d_normal_reflectance(surface) * sums.x + sums.y;
}

// GGX, Smith's masking and Schlick's Fresnel term, times pi and the cosine. The diffuse share lacks its colour.
p3d_Reflectance p3d_brdf(p3d_Surface surface, vec3 to_light, vec3 to_eye) {
    vec2 cosines = clamp(vec2(dot(surface.normal, to_light), dot(surface.normal, to_eye)), 0.0, 1.0);
    vec3 halfway = p3d_unit(to_light + to_eye), across = cross(surface.normal, halfway);
    float v_h = max(dot(to_eye, halfway), 1e-6), n_h = min((cosines.x + cosines.y) / (2.0 * v_h), 1.0);
    // The cross product stays precise in a sharp highlight, where 1 - n.h^2 does not.
    float sine2 = cosines.y > 0.0 ? dot(across, across) : 1.0 - n_h * n_h;
    float alpha = max(surface.roughness, P3D_MIN_LIGHT_ROUGHNESS);
    alpha *= alpha;
    float alpha2 = alpha * alpha, root = alpha / mix(sine2, 1.0, alpha2), schlick = p3d_schlick(v_h);
    vec2 smith = cosines + sqrt(alpha2 + (1.0 - alpha2) * cosines * cosines);
    vec3 fresnel = mix(p3d_normal_reflectance(surface), vec3(1), schlick);
    float diffuse = (1.0 - P3D_DIELECTRIC_F0) * (1.0 - schlick);
    return p3d_Reflectance(cosines.x * diffuse, fresnel * (cosines.x * root * root / (smith.x * smith.y)));
}
#else
// The shares of one light that reach the eye, cosine term included. Only the diffuse one takes the surface's colour.
p3d_Reflectance p3d_brdf(p3d_Surface surface, vec3 to_light, vec3 to_eye) {
    // n.h is found from the difference of the vectors, which stays precise in a sharp highlight.
    vec3 gap = surface.normal - p3d_unit(to_light + to_eye);
    float highlight = pow(max(1.0 - 0.5 * dot(gap, gap), 1e-30), surface.material.exponent);
    float lambert = max(dot(surface.normal, to_light), 0.0);
    return p3d_Reflectance(lambert * surface.material.diffuse, vec3(highlight * surface.material.specular));
}
#endif
