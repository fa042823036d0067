// The sum of the view's lights on a surface.

vec3 p3d_to_eye(vec3 position) {
    return p3d_view.ortho > 0.0 ? -p3d_view.forward : p3d_unit(-position);
}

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
            light /= max(dot(to_light, to_light), 1e-12);
            to_light = p3d_unit(to_light);
            light *= step(p3d_view.lights[k].least_cosine, -dot(to_light, direction));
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
            p3d_Reflectance reflected = p3d_brdf(surface, to_light, to_eye);
            diffuse += light * reflected.diffuse;
#ifdef P3D_HIGHLIGHTS
            specular += light * reflected.specular;
#endif
        }
    }
    return surface.color.rgb * (p3d_view.ambient * surface.material.ambient + diffuse) + specular;
#endif
}
