#version 330 core
// One triangle that covers the viewport.

out vec2 share;

void main() {
    share = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0;
    gl_Position = vec4(share * 2.0 - 1.0, 0.5, 1);
}
