// Turns a picture whose first row is its top the right way up, over black.

uniform sampler2D picture;
uniform bool straight;
uniform vec2 size;
in vec2 share;
out vec4 pixel;

void main() {
    vec4 found = texelFetch(picture, ivec2(vec2(share.x, 1.0 - share.y) * size), 0);
    pixel = vec4(found.rgb * (straight ? found.a : 1.0), 1);
}
