// Places a vertex of a point or a line, as p3d.backend.Marks describes them. marks.py packs the texture.

#ifdef P3D_MARKS
uniform highp usampler2D p3d_marks;

struct p3d_End {
    vec3 position;
    vec4 color;
};

p3d_End p3d_end(int number) {
    int width = textureSize(p3d_marks, 0).x;
    uvec4 texel = texelFetch(p3d_marks, ivec2(number % width, number / width), 0);
    vec3 position = uintBitsToFloat(texel.xyz);
#ifdef P3D_INSTANCES
    position = position * mat3(row_x.xyz, row_y.xyz, row_z.xyz) + p3d_instance_shift();
#endif
    vec4 color = vec4((texel.wwww >> uvec4(0, 8, 16, 24)) & 255u) / 255.0;
    return p3d_End(vec4(position, 1) * p3d_model_matrix, color);
}

// Its place in clip space once it is lifted, which must not take it through the near plane.
vec4 p3d_lifted(vec3 position, float factor) {
    float lift = 2.0 * p3d_view.half_height * P3D_LIFT;
    vec3 way = p3d_view.ortho > 0.0 ? lift * p3d_view.forward : min(lift, P3D_MOST_LIFT) * position;
    vec4 clip = p3d_view.to_clip * vec4(position - factor * way, 1);
    return vec4(clip.xy, min(clip.z, 0.999999 * clip.w), clip.w);
}

// Narrows a range of shares of a segment to where a height, which is given at its two ends, is not negative.
void p3d_cut(inout vec2 range, float start, float end) {
    if (start < 0.0) range.x = max(range.x, end < 0.0 ? 2.0 : start / (start - end));
    else if (end < 0.0) range.y = min(range.y, start / (start - end));
}

void main() {
    float radius = 0.5 * max(p3d_mark_size * p3d_view.pixel_scale, 1.0);
    // The second is so that a pixel whose centre lies exactly on a top or left edge is covered.
    vec2 pixel = 2.0 / p3d_view.size, nudge = pixel * vec2(1.0 / 128.0, 1.0 / 256.0);
    vec2 reach = 1.0 + (radius + 1.0) * pixel;
    // Quads are two triangles. Bits 0 to 5 of these say which corners are at the far end, and on the left.
    int corner = gl_VertexID % 6, far = 22 >> corner & 1;
    float side = float(2 * (52 >> corner & 1) - 1);

#ifdef P3D_SEGMENTS
    // A cap, the ribbon and another cap.
    int number = gl_VertexID / 18, station = gl_VertexID / 6 % 3 + far;
    p3d_End a = p3d_end(2 * number), b = p3d_end(2 * number + 1);
    vec4 p = p3d_view.to_clip * vec4(a.position, 1), q = p3d_view.to_clip * vec4(b.position, 1);
    vec2 range = vec2(0, 1);
    p3d_cut(range, p.w - p.z, q.w - q.z);
    for (int k = 0; k < 2; k++) {
        p3d_cut(range, reach[k] * p.w - p[k], reach[k] * q.w - q[k]);
        p3d_cut(range, reach[k] * p.w + p[k], reach[k] * q.w + q[k]);
    }
    vec4 first = mix(p, q, range.x), last = mix(p, q, range.y);
    vec2 along = (last.xy / last.w - first.xy / first.w) / pixel;
    along = dot(along, along) > 1e-12 ? normalize(along) : vec2(1, 0);
    float share = range[station / 2];
    p3d_End end = p3d_End(mix(a.position, b.position, share), mix(a.color, b.color, share));
    vec4 clip = p3d_lifted(end.position, 1.0);
    bool shows = range.x <= range.y;
    p3d_corner = vec2(station == 0 ? -1.0 : station == 3 ? 1.0 : 0.0, side);
    clip.xy += (mat2(along, -along.y, along.x) * p3d_corner * radius * pixel - nudge) * clip.w;
#else
#ifdef P3D_SPRITES
    p3d_End end = p3d_end(gl_VertexID);
#else
    p3d_End end = p3d_end(gl_VertexID / 6);
#endif
    vec4 p = p3d_view.to_clip * vec4(end.position, 1), clip = p3d_lifted(end.position, P3D_POINT_LIFT);
    vec2 centre = clip.xy / clip.w - nudge;
    bool shows = p.z <= p.w && all(lessThan(abs(centre), reach));
#ifdef P3D_SPRITES
    // A driver may drop a sprite whose centre is outside the viewport, so it moves in, and its disc stays.
    vec2 inside = clamp(centre, 0.25 * pixel - 1.0, 1.0 - 0.25 * pixel);
    p3d_corner = (inside - centre) / (radius * pixel);
    clip.xy = inside * clip.w;
    // With a margin, since multisampling would fade the pixels on the sprite's own edge.
    gl_PointSize = 2.0 * radius + step(0.75, radius);
#else
    p3d_corner = vec2(2 * far - 1, side);
    clip.xy = (centre + p3d_corner * radius * pixel) * clip.w;
#endif
#endif

    gl_Position = shows ? clip : vec4(9, 9, 9, 1);
    p3d_position = end.position;
    p3d_normal = -p3d_view.forward;
#ifdef P3D_INSTANCES
    p3d_color = tint;
#else
    p3d_color = p3d_tint;
#endif
#ifdef P3D_FLAT_VARYINGS
    p3d_vertex_color = end.color;
#else
    p3d_color *= end.color;
#endif
}
#endif
