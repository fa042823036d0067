// A parallelogram, drawn as a strip of four vertices with no buffers: a sky, a sprite or a whole picture.

uniform vec3 to_x, to_y;
out vec2 share;

void main() {
    share = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    gl_Position = vec4(dot(to_x, vec3(share, 1)), dot(to_y, vec3(share, 1)), 0.5, 1);
}
