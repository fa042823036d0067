// What both stages read. Places are measured from the eye, along the world's axes, so that they stay small.

precision highp float;
precision highp int;

struct Light {
    vec4 color;     // w: 1 for a lamp
    vec4 direction; // w: the cosine of a lamp's angle
    vec4 position;
    vec4 maps;      // the first shadow map, and one past the last
};

layout(std140) uniform View {
    mat4 to_clip;
    vec4 forward;   // w: the number of lights
    vec4 ambient;   // w: 1 with no perspective
    vec4 fog_color;
    vec4 fog;       // start, 1 / (end - start)
    mat3 swivel;    // from the camera that billboards were turned for, to this one
    Light lights[20];
} view;

// One call sets all of these.
uniform vec4 draw[10];
#define PLACE mat3x4(draw[0], draw[1], draw[2])
#define TURN mat3(draw[3].xyz, draw[4].xyz, draw[5].xyz)
#define TINT draw[6]
#define TERMS draw[7]       // ambient, diffuse, specular, exponent
#define ORIGIN draw[8].xyz  // what SPREAD instances are measured from, and what float32 loses of it
#define ORIGIN_REST draw[9].xyz

// None is flat, since Direct3D and Metal take a flat value from another corner, at a great cost.
VARYING vec4 v_color;
VARYING vec3 v_position;
VARYING vec3 v_normal;
#ifdef TEXTURE
VARYING vec2 v_uv;
#endif
#ifdef ATLAS
VARYING vec4 v_uv_range;
#endif

// Safe for any length, even none.
vec3 unit(vec3 v) {
    return v * inversesqrt(max(dot(v, v), 1e-36));
}
