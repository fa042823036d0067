// The uniforms. layout.py reads their names and offsets from this text, for both Python and JavaScript.
// Positions are relative to the eye, along the world's axes, so that they stay small enough for float32.
// Global names start with p3d_, because a user's shader is appended to this text.

struct p3d_Light {
    vec3 color;
    float is_lamp;
    vec3 direction;     // towards a sun, or along a lamp's beam
    float least_cosine; // of the angle between a lamp's beam and what it lights
    vec3 position;
    float shadow_start; // its range in p3d_shadow_maps
    vec3 linear_color;
    float shadow_end;
    vec2 fading;        // a lamp's softness and inverse range: see p3d.backend.Light
};

// A lamp with no shadow, or a cluster of them: see lamp_clusters.py.
struct p3d_Lamp {
    vec3 color;
    float members;      // how many of the records after a cluster are its lamps. A lamp has its softness here
    vec3 direction;
    float least_cosine;
    vec3 position;
    float reach;        // beyond this a cluster shines as one lamp. A lamp has its inverse range here
};

struct p3d_ShadowMap {
    mat3x4 matrix;
    vec2 corner;        // in the shadow atlas, in texels
    vec2 size;
    float near;
    float texel_width;
    float perspective;
    vec2 depth;         // the atlas holds (x + y * distance) / w
    float fade_start;   // the distances over which the next cascade takes over
    float fade_end;
};

struct p3d_Material {
    float ambient;
    float diffuse;
    float specular;
    float exponent;
};

struct p3d_Map {
    vec2 tiles;         // the columns and rows of an atlas
    vec2 cell_size;
    vec2 level_span;    // see atlas.py
    float last_level;
    float repeats;
};

layout(std140) uniform p3d_View {
    mat4 to_clip;
    vec3 eye;           // in the world
    float ortho;
    vec3 forward;
    float light_count;
    vec3 ambient;
    float fog_start;
    vec3 fog_color;
    float fog_slope;    // 1 / (end - start)
    vec2 layer_step;    // see depth.py
    float layer_slope;
    float depth_shift;  // the part of depth that does not vary with 1 / w
    vec2 size;          // of the viewport, in pixels
    float pixel_scale;  // pixels to a logical one
    float half_height;  // of the view: one unit ahead, or anywhere if there is no perspective
    mat3 swivel;        // turns billboards from the camera that they were built for to this one
    vec3 linear_ambient;
    float exposure;
    vec2 turn;          // the cosine and sine of the panorama's turn
    float strength;     // of the panorama
    float tone_map;
    vec4 irradiance[9]; // see p3d.backend.Panorama
    vec4 reflections[6]; // the centre and the half width of each map in p3d_reflections, in texels
    p3d_Light lights[20];
} p3d_view;

#ifdef P3D_SHADOWS
layout(std140) uniform p3d_Shadows {
    p3d_ShadowMap p3d_shadow_maps[120];
};
#endif

#ifdef P3D_CLUSTERS
// 256 lamps and their 33 clusters fit the 16 KB that a block is sure to have.
layout(std140) uniform p3d_Lamps {
    float p3d_lamp_count;
    p3d_Lamp p3d_lamps[289];
};
#ifdef P3D_PBR
layout(std140) uniform p3d_LinearLamps {
    vec4 p3d_linear_lamps[289];
};
#endif
#endif

// With P3D_DRAW_ARRAY, the header defines these names as parts of one plain array.
#ifndef P3D_DRAW_ARRAY
layout(std140) uniform p3d_Draw {
    mat3x4 p3d_model_matrix; // matrices hold rows, so they multiply from the right
    mat3 p3d_normal_matrix;
    vec4 p3d_tint;
    p3d_Material p3d_material;
    vec3 p3d_origin;         // what P3D_SPREAD instances are measured from
    float p3d_mark_size;
    vec3 p3d_origin_rest;    // what float32 loses of that
    float p3d_depth_layer;
    p3d_Map p3d_color_map;
};

#ifdef P3D_PBR
layout(std140) uniform p3d_PbrMaterial {
    vec3 p3d_emitted;
    float p3d_metallic;
    float p3d_roughness;
    float p3d_transmission;
    float p3d_normal_scale;
    float p3d_occlusion_strength;
#pragma for_each_material_slot
    p3d_Map p3d_${slot}_map;
    vec3 p3d_${slot}_to_u;   // the rows of its uv_matrix
    vec3 p3d_${slot}_to_v;
#pragma end
};
#endif
#endif
