// What both stages read. Places are measured from the eye, along the world's axes, so that they stay small.
// Global names start with p3d_, because a user's shader shares the text.

struct p3d_Light {
    vec4 color;     // w: 1 for a lamp
    vec4 direction; // w: the cosine of a lamp's angle
    vec4 position;
    vec4 maps;      // the first shadow map, and one past the last
};

layout(std140) uniform p3d_View {
    mat4 to_clip;
    vec4 eye;       // in the world; w: 1 with no perspective
    vec4 forward;   // w: the number of lights
    vec4 ambient;
    vec4 fog_color;
    vec4 fog;       // start, 1 / (end - start)
    p3d_Light lights[20];
} p3d_view;

layout(std140) uniform p3d_Draw {
    mat3x4 place;   // rows, so it multiplies from the right
    mat3 turn;      // the same for normals
    vec4 tint;
    vec4 material;  // ambient, diffuse, specular, exponent
    vec4 cells;     // an atlas's columns and rows, and the size of a cell
    vec4 levels;    // its last level, the axis along which its levels lie, and 1 if it repeats
    vec4 origin;    // what P3D_SPREAD instances are measured from, and what float32 loses of it
    vec4 origin_rest;
} p3d_draw;

// Safe for any length, even none.
vec3 p3d_unit(vec3 v) {
    return v * inversesqrt(max(dot(v, v), 1e-36));
}

// The whole lighting formula, where there is one sun and no shadow or highlight.
vec3 p3d_plain_sun(vec3 normal) {
    float facing = max(dot(normal, p3d_view.lights[0].direction.xyz), 0.0) * p3d_draw.material.y;
    return p3d_view.ambient.rgb * p3d_draw.material.x + p3d_view.lights[0].color.rgb * facing;
}
