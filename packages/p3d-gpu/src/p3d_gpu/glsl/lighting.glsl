// The sum of the view's lights on a surface.

vec3 p3d_to_eye(vec3 position) {
    return p3d_view.ortho > 0.0 ? -p3d_view.forward : p3d_unit(-position);
}

// The share of a lamp's light that arrives. `to_light` comes in as the whole way there, and leaves one long.
float p3d_falloff(inout vec3 to_light, vec3 beam, float least_cosine, vec2 fading) {
    float square = max(dot(to_light, to_light), 1e-30);
    to_light = p3d_unit(to_light);
    float margin = -dot(to_light, beam) - least_cosine, far = min(square * fading.y * fading.y, 1.0);
    float edge = fading.x > 0.0 ? clamp(margin / fading.x, 0.0, 1.0) : step(0.0, margin);
    return edge * edge * (1.0 - far * far) / square;
}

void p3d_reflect(p3d_Surface surface, vec3 light, vec3 to_light, vec3 to_eye, inout vec3 diffuse, inout vec3 specular) {
    p3d_Reflectance reflected = p3d_brdf(surface, to_light, to_eye);
    diffuse += light * reflected.diffuse;
#ifdef P3D_HIGHLIGHTS
    specular += light * reflected.specular;
#endif
}

#ifdef P3D_PBR
#define P3D_LIGHT_COLOR(k) p3d_view.lights[k].linear_color
#define P3D_LAMP_COLOR(k) p3d_linear_lamps[k].rgb
#define P3D_MESH_NORMAL surface.mesh_normal
#else
#define P3D_LIGHT_COLOR(k) p3d_view.lights[k].color
#define P3D_LAMP_COLOR(k) p3d_lamps[k].color
#define P3D_MESH_NORMAL surface.normal
#endif

#ifdef P3D_CLUSTERS
// A cluster's lamps shine one by one within its reach and its cone, and elsewhere as one: see lamp_clusters.py.
void p3d_add_clusters(p3d_Surface surface, vec3 to_eye, inout vec3 diffuse, inout vec3 specular) {
    float widening = 1.0;
    // A sharp highlight tells lamps apart from farther away.
#if defined(P3D_PBR)
    widening = max(0.7 / (surface.roughness * surface.roughness + 1e-3), 1.5);
#elif defined(P3D_HIGHLIGHTS)
    widening = pow(max(surface.material.specular * sqrt(surface.material.exponent), 1.0), 1.0 / 3.0);
#endif
    for (int first = 0; first < int(p3d_lamp_count); first += int(p3d_lamps[first].members) + 1) {
        vec3 way = p3d_lamps[first].position - surface.position;
        bool is_near = length(way) < widening * p3d_lamps[first].reach;
        float share = p3d_falloff(way, p3d_lamps[first].direction, p3d_lamps[first].least_cosine, vec2(0));
        if (!is_near && dot(surface.normal, way) > 0.0) {
            p3d_reflect(surface, share * P3D_LAMP_COLOR(first), way, to_eye, diffuse, specular);
        }
        for (int k = first + 1; is_near && share > 0.0 && k <= first + int(p3d_lamps[first].members); k++) {
            vec3 to_light = p3d_lamps[k].position - surface.position;
            vec2 fading = vec2(p3d_lamps[k].members, p3d_lamps[k].reach);
            vec3 light = P3D_LAMP_COLOR(k);
            light *= p3d_falloff(to_light, p3d_lamps[k].direction, p3d_lamps[k].least_cosine, fading);
            if (dot(surface.normal, to_light) > 0.0) p3d_reflect(surface, light, to_light, to_eye, diffuse, specular);
        }
    }
}
#endif

#ifdef P3D_LIT
void p3d_add_lights(p3d_Surface surface, vec3 to_eye, inout vec3 diffuse, inout vec3 specular) {
#ifdef P3D_ONE_LIGHT
    const int count = 1;
#else
    int count = int(p3d_view.light_count);
#endif
    for (int k = 0; k < count; k++) {
        vec3 light = P3D_LIGHT_COLOR(k), direction = p3d_view.lights[k].direction, to_light = direction;
#ifdef P3D_LAMPS
        if (p3d_view.lights[k].is_lamp > 0.0) {
            to_light = p3d_view.lights[k].position - surface.position;
            light *= p3d_falloff(to_light, direction, p3d_view.lights[k].least_cosine, p3d_view.lights[k].fading);
        }
#endif
#if defined(P3D_SHADOWS) || defined(P3D_HIGHLIGHTS)
        if (dot(surface.normal, to_light) > 0.0)
#endif
        {
#ifdef P3D_SHADOWS
            int start = int(p3d_view.lights[k].shadow_start), end = int(p3d_view.lights[k].shadow_end);
            light *= 1.0 - p3d_occlusion(start, end, surface.position, P3D_MESH_NORMAL);
#endif
            p3d_reflect(surface, light, to_light, to_eye, diffuse, specular);
        }
    }
#ifdef P3D_CLUSTERS
    p3d_add_clusters(surface, to_eye, diffuse, specular);
#endif
}
#endif

// The colour on the display, with straight alpha.
#if !defined(P3D_LIT)
vec4 p3d_shade(p3d_Surface surface) {
#ifdef P3D_PBR
    surface.color.rgb = min(surface.color.rgb + surface.emitted, 1.0);
#endif
    return vec4(P3D_ENCODED(surface.color.rgb), surface.color.a);
}
#elif defined(P3D_PBR)
vec4 p3d_shade(p3d_Surface surface) {
    vec3 diffuse = vec3(0), specular = vec3(0), to_eye = p3d_to_eye(surface.position);
    p3d_add_lights(surface, to_eye, diffuse, specular);
    vec3 scattered = p3d_view.linear_ambient, mirrored = p3d_view.linear_ambient;
#ifdef P3D_PANORAMA
    scattered += p3d_diffuse_light(surface.normal);
    mirrored += p3d_specular_light(surface.normal, to_eye, surface.roughness);
#endif
    float n_v = dot(surface.normal, to_eye);
    diffuse += surface.occlusion * P3D_DIFFUSE_SHARE * scattered;
    specular += surface.occlusion * p3d_specular_albedo(surface, n_v) * mirrored;
    vec3 body = surface.color.rgb * (1.0 - surface.metallic);
    float passed = surface.transmission * dot(body, vec3(1.0 / 3.0)) * (1.0 - 0.5 * surface.roughness);
    // Dimming the channels alike keeps the hue of tinted glass.
    body *= 1.0 - passed / max(max(body.r, body.g), max(body.b, 1e-6));
    vec3 light = body * diffuse + specular + surface.emitted;
    vec3 shown = p3d_displayed(p3d_view.exposure * light, p3d_view.tone_map);
#ifdef P3D_TRANSMISSION
    // Thin glass covers what it does not let through, and at least enough to show its reflections.
    passed *= (1.0 - P3D_DIELECTRIC_F0) * (1.0 - p3d_schlick(n_v));
    float coverage = max(max(1.0 - passed, shown.r), max(shown.g, shown.b));
    return vec4(shown / coverage, coverage * surface.color.a);
#else
    return vec4(shown, surface.color.a);
#endif
}
#else
vec4 p3d_shade(p3d_Surface surface) {
    vec3 diffuse = vec3(0), specular = vec3(0), ambient = p3d_view.ambient;
    p3d_add_lights(surface, p3d_to_eye(surface.position), diffuse, specular);
#ifdef P3D_PANORAMA_LIGHTS_ALL
    ambient += pow(p3d_diffuse_light(surface.normal) + 1e-30, vec3(1.0 / 2.2));
#endif
    return vec4(surface.color.rgb * (ambient * surface.material.ambient + diffuse) + specular, surface.color.a);
}
#endif
