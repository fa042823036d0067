// The lighting formula, and the reading of shadow maps that p3d.backend.ShadowMap lays down.

#ifdef SHADOWS
struct Map {
    mat3x4 matrix; // rows
    vec4 window;   // its corner and size in the atlas, in texels
    vec4 reach;    // near, the width of a texel, 1 with perspective
    vec4 depth;    // (x + y * distance) / w is what the atlas holds; z and w: where fading starts and ends
};

layout(std140) uniform Maps {
    Map maps[120];
};

uniform highp sampler2DShadow shadows;

float compared(float x, float y, float depth) {
    return textureLod(shadows, vec3(vec2(x, y) / vec2(textureSize(shadows, 0)), depth), 0.0);
}

// Four bilinear comparisons, each placed between two texels, weigh 4x4 of them by a cubic B-spline.
float hidden(vec2 corner, vec2 at, float depth) {
    vec2 cell = floor(at - 0.5), f = at - 0.5 - cell, g = 1.0 - f, first = g * g * g / 6.0;
    vec2 high = 1.0 / 3.0 - first + f * f * (1.0 - 0.5 * f);
    vec2 a = corner + cell + 0.5 - first / (1.0 - high), b = corner + cell + 1.5 + f * f * f / 6.0 / high;
    return mix(mix(compared(a.x, a.y, depth), compared(b.x, a.y, depth), high.x),
               mix(compared(a.x, b.y, depth), compared(b.x, b.y, depth), high.x), high.y);
}

float dimmed(vec4 range, vec3 normal) {
    float ahead = dot(v_position, view.forward.xyz), left = 1.0, total = 0.0;
    for (int k = int(range.x); k < int(range.y) && left > 0.0; k++) {
        Map map = maps[k];
        bool perspective = map.reach.z > 0.0;
        float width = map.reach.y * (perspective ? dot(vec4(v_position, 1), map.matrix[2]) : 1.0);
        float facing = dot(normal, map.matrix[2].xyz), lift = 0.3 + 1.8 * sqrt(max(1.0 - facing * facing, 0.0));
        vec3 seen = vec4(v_position + normal * (width * lift), 1) * map.matrix;
        float w = perspective ? seen.z : 1.0;
        vec2 at = seen.xy / w, margin = min(at, map.window.zw - at);
        float say = left * clamp((map.depth.w - ahead) / (map.depth.w - map.depth.z), 0.0, 1.0);
        if (say > 0.0 && seen.z >= map.reach.x && min(margin.x, margin.y) >= 2.0) {
            total += say * hidden(map.window.xy, at, max((map.depth.x + map.depth.y * seen.z) / w, 0.0));
            left -= say;
        }
    }
    return total;
}
#endif

vec3 lit(vec3 color, vec3 normal, vec3 to_eye) {
    vec3 scattered = vec3(0), highlights = vec3(0);
#ifdef ONE_LIGHT
    const int count = 1;
#else
    int count = int(view.forward.w);
#endif
    for (int k = 0; k < count; k++) {
        vec4 direction = view.lights[k].direction, light = view.lights[k].color;
        vec3 towards = direction.xyz;
#ifdef LAMPS
        if (light.w > 0.0) {
            towards = view.lights[k].position.xyz - v_position;
            light /= max(dot(towards, towards), 1e-12);
            towards = unit(towards);
            light *= step(direction.w, -dot(towards, direction.xyz));
        }
#endif
        float facing = dot(normal, towards);
        if (facing <= 0.0) continue;
#ifdef SHADOWS
        light *= 1.0 - dimmed(view.lights[k].maps, normal);
#endif
        scattered += light.rgb * facing;
#ifdef HIGHLIGHTS
        // The cosine comes from the gap, which stays exact where a sharp highlight needs it.
        vec3 gap = normal - unit(towards + to_eye);
        highlights += light.rgb * pow(max(1.0 - 0.5 * dot(gap, gap), 1e-30), TERMS.w);
#endif
    }
    return color * (view.ambient.rgb * TERMS.x + scattered * TERMS.y) + highlights * TERMS.z;
}
