// A vertical gradient, times a texture if there is one.

uniform highp sampler2D image;
uniform vec4 top, bottom; // premultiplied
in vec2 share;
out vec4 pixel;

void main() {
    pixel = mix(top, bottom, share.y);
#ifdef P3D_TEXTURE
    vec4 found = textureLod(image, share, 0.0);
#ifdef P3D_STRAIGHT
    found.rgb *= found.a;
#endif
    pixel *= found;
#endif
}
