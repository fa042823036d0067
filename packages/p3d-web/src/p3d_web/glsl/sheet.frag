precision highp float;

uniform highp sampler2D image;
uniform vec4 top, bottom; // premultiplied
in vec2 share;
out vec4 pixel;

void main() {
    pixel = mix(top, bottom, share.y);
#ifdef TEXTURE
    vec4 found = textureLod(image, share, 0.0);
#ifdef STRAIGHT
    found.rgb *= found.a;
#endif
    pixel *= found;
#endif
}
