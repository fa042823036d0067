// The lighting formula, and the reading of shadow maps that p3d.backend.ShadowMap lays down.

#ifdef P3D_SHADOWS
struct p3d_Map {
    mat3x4 matrix; // rows
    vec4 window;   // its corner and size in the atlas, in texels
    vec4 reach;    // near, the width of a texel, 1 with perspective
    vec4 depth;    // (x + y * distance) / w is what the atlas holds; z and w: where fading starts and ends
};

layout(std140) uniform p3d_Maps {
    p3d_Map p3d_maps[120];
};

uniform sampler2DShadow p3d_shadows;

// A cubic B-spline weighs 4x4 texels. Each bilinear read lies between a pair, where it gives both their weight.
float p3d_hidden(vec2 corner, vec2 at, float depth) {
    vec2 cell = floor(at - 0.5), f = at - 0.5 - cell, g = 1.0 - f, second = corner + cell + 0.5;
    vec2 first = g * g * g / 6.0, last = f * f * f / 6.0;
    vec2 low = first + 2.0 / 3.0 - f * f * (1.0 - 0.5 * f), high = 1.0 - low;
    vec2 texel = 1.0 / vec2(textureSize(p3d_shadows, 0));
    vec2 a = (second - first / low) * texel, b = (second + 1.0 + last / high) * texel;
    return low.y * (low.x * textureLod(p3d_shadows, vec3(a.x, a.y, depth), 0.0)
                    + high.x * textureLod(p3d_shadows, vec3(b.x, a.y, depth), 0.0))
        + high.y * (low.x * textureLod(p3d_shadows, vec3(a.x, b.y, depth), 0.0)
                    + high.x * textureLod(p3d_shadows, vec3(b.x, b.y, depth), 0.0));
}

float p3d_shadow(int first, int end, vec3 normal) {
    float ahead = dot(p3d_position, p3d_view.forward.xyz), left = 1.0, dimmed = 0.0;
    for (int k = first; k < end && left > 0.0; k++) {
        mat3x4 matrix = p3d_maps[k].matrix;
        vec4 window = p3d_maps[k].window, reach = p3d_maps[k].reach, depth = p3d_maps[k].depth;
        bool perspective = reach.z > 0.0;
        float texel = reach.y * (perspective ? dot(vec4(p3d_position, 1), matrix[2]) : 1.0);
        float facing = dot(normal, matrix[2].xyz), lift = 0.3 + 1.8 * sqrt(max(1.0 - facing * facing, 0.0));
        vec3 seen = vec4(p3d_position + normal * (texel * lift), 1) * matrix;
        float w = perspective ? seen.z : 1.0;
        vec2 at = seen.xy / w, margin = min(at, window.zw - at);
        float say = left * clamp((depth.w - ahead) / (depth.w - depth.z), 0.0, 1.0);
        if (say > 0.0 && seen.z >= reach.x && min(margin.x, margin.y) >= 2.0) {
            dimmed += say * p3d_hidden(window.xy, at, max((depth.x + depth.y * seen.z) / w, 0.0));
            left -= say;
        }
    }
    return dimmed;
}
#endif

#if defined(P3D_LIGHTS)
vec3 p3d_lit(vec3 color, vec3 normal) {
    vec4 material = p3d_draw.material;
    vec3 scattered = vec3(0), highlights = vec3(0);
    vec3 to_eye = p3d_view.eye.w > 0.0 ? -p3d_view.forward.xyz : p3d_unit(-p3d_position);
#ifdef P3D_ONE_LIGHT
    const int count = 1;
#else
    int count = int(p3d_view.forward.w);
#endif
    for (int k = 0; k < count; k++) {
        vec4 direction = p3d_view.lights[k].direction, light = p3d_view.lights[k].color;
        vec3 towards = direction.xyz;
        if (light.w > 0.0) {
            towards = p3d_view.lights[k].position.xyz - p3d_position;
            light /= max(dot(towards, towards), 1e-12);
            towards = p3d_unit(towards);
            light *= step(direction.w, -dot(towards, direction.xyz));
        }
        float facing = dot(normal, towards);
        if (facing > 0.0) {
#ifdef P3D_SHADOWS
            vec4 maps = p3d_view.lights[k].maps;
            light *= 1.0 - p3d_shadow(int(maps.x), int(maps.y), normal);
#endif
            scattered += light.rgb * facing;
#ifdef P3D_HIGHLIGHTS
            // The cosine comes from the gap, which stays exact where a sharp highlight needs it.
            vec3 gap = normal - p3d_unit(towards + to_eye);
            highlights += light.rgb * pow(max(1.0 - 0.5 * dot(gap, gap), 1e-30), material.w);
#endif
        }
    }
    return color * (p3d_view.ambient.rgb * material.x + scattered * material.y) + highlights * material.z;
}
#elif defined(P3D_SUN)
vec3 p3d_lit(vec3 color, vec3 normal) {
    return color * p3d_plain_sun(normal);
}
#else
vec3 p3d_lit(vec3 color, vec3 normal) {
    return color;
}
#endif
