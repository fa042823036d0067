// The surface record, and the Blinn-Phong BRDF.

struct p3d_Surface {
    vec4 color; // with straight alpha
    vec3 position;
    vec3 normal;
    p3d_Material material;
};

struct p3d_Reflectance {
    float diffuse;
    float specular;
};

// Like normalize, but safe for a zero vector.
vec3 p3d_unit(vec3 v) {
    return v * inversesqrt(max(dot(v, v), 1e-36));
}

// The shares of one light that reach the eye, cosine term included. Only the diffuse one takes the surface's colour.
p3d_Reflectance p3d_brdf(p3d_Surface surface, vec3 to_light, vec3 to_eye) {
    // n.h is found from the difference of the vectors, which stays precise in a sharp highlight.
    vec3 gap = surface.normal - p3d_unit(to_light + to_eye);
    float highlight = pow(max(1.0 - 0.5 * dot(gap, gap), 1e-30), surface.material.exponent);
    float lambert = max(dot(surface.normal, to_light), 0.0);
    return p3d_Reflectance(lambert * surface.material.diffuse, highlight * surface.material.specular);
}
