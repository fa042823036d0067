#version 330 core

uniform vec3 top, bottom;
in vec2 share;
out vec4 pixel;

void main() {
    pixel = vec4(mix(top, bottom, share.y), 1);
}
