// The sum of the view's lights on a surface.

vec3 p3d_to_eye(vec3 position) {
    return p3d_view.ortho > 0.0 ? -p3d_view.forward : p3d_unit(-position);
}

// The share of a lamp's light that arrives. `to_light` comes in as the whole way there, and leaves one long.
float p3d_falloff(inout vec3 to_light, vec3 beam, float least_cosine) {
    float square = max(dot(to_light, to_light), 1e-30);
    to_light = p3d_unit(to_light);
    return step(least_cosine, -dot(to_light, beam)) / square;
}

void p3d_reflect(p3d_Surface surface, vec3 light, vec3 to_light, vec3 to_eye, inout vec3 diffuse, inout vec3 specular) {
    p3d_Reflectance reflected = p3d_brdf(surface, to_light, to_eye);
    diffuse += light * reflected.diffuse;
#ifdef P3D_HIGHLIGHTS
    specular += light * reflected.specular;
#endif
}

#ifdef P3D_CLUSTERS
// A cluster's lamps shine one by one within its reach and its cone, and elsewhere as one: see lamp_clusters.py.
void p3d_add_clusters(p3d_Surface surface, vec3 to_eye, inout vec3 diffuse, inout vec3 specular) {
    float widening = 1.0;
#ifdef P3D_HIGHLIGHTS
    // A sharp highlight tells lamps apart from farther away.
    widening = pow(max(surface.material.specular * sqrt(surface.material.exponent), 1.0), 1.0 / 3.0);
#endif
    for (int first = 0; first < int(p3d_lamp_count); first += int(p3d_lamps[first].members) + 1) {
        vec3 way = p3d_lamps[first].position - surface.position;
        bool is_near = length(way) < widening * p3d_lamps[first].reach;
        float share = p3d_falloff(way, p3d_lamps[first].direction, p3d_lamps[first].least_cosine);
        if (!is_near && dot(surface.normal, way) > 0.0) {
            p3d_reflect(surface, share * p3d_lamps[first].color, way, to_eye, diffuse, specular);
        }
        for (int k = first + 1; is_near && share > 0.0 && k <= first + int(p3d_lamps[first].members); k++) {
            vec3 to_light = p3d_lamps[k].position - surface.position;
            vec3 light = p3d_lamps[k].color * p3d_falloff(to_light, p3d_lamps[k].direction, p3d_lamps[k].least_cosine);
            if (dot(surface.normal, to_light) > 0.0) p3d_reflect(surface, light, to_light, to_eye, diffuse, specular);
        }
    }
}
#endif

vec3 p3d_shade(p3d_Surface surface) {
#ifndef P3D_LIT
    return surface.color.rgb;
#else
    vec3 diffuse = vec3(0), specular = vec3(0), to_eye = p3d_to_eye(surface.position);
#ifdef P3D_ONE_LIGHT
    const int count = 1;
#else
    int count = int(p3d_view.light_count);
#endif
    for (int k = 0; k < count; k++) {
        vec3 light = p3d_view.lights[k].color, direction = p3d_view.lights[k].direction, to_light = direction;
#ifdef P3D_LAMPS
        if (p3d_view.lights[k].is_lamp > 0.0) {
            to_light = p3d_view.lights[k].position - surface.position;
            light *= p3d_falloff(to_light, direction, p3d_view.lights[k].least_cosine);
        }
#endif
#if defined(P3D_SHADOWS) || defined(P3D_HIGHLIGHTS)
        if (dot(surface.normal, to_light) > 0.0)
#endif
        {
#ifdef P3D_SHADOWS
            int start = int(p3d_view.lights[k].shadow_start), end = int(p3d_view.lights[k].shadow_end);
            light *= 1.0 - p3d_occlusion(start, end, surface.position, surface.normal);
#endif
            p3d_reflect(surface, light, to_light, to_eye, diffuse, specular);
        }
    }
#ifdef P3D_CLUSTERS
    p3d_add_clusters(surface, to_eye, diffuse, specular);
#endif
    return surface.color.rgb * (p3d_view.ambient * surface.material.ambient + diffuse) + specular;
#endif
}
