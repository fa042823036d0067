// An equirectangular panorama behind a view.

uniform highp sampler2D image;
uniform mat3 rays;  // from a place in the viewport to the panorama's own direction
uniform float gain; // strength times exposure
uniform float tone_map;
in vec2 share;
out vec4 pixel;

void main() {
    const float pi = 3.14159265;
    vec3 way = rays * vec3(share, 1);
    float level = length(way.xz);
    vec2 at = vec2(level > 0.0 ? 0.5 + atan(way.x, -way.z) / (2.0 * pi) : 0.5, atan(level, way.y) / pi);
    pixel = vec4(p3d_displayed(gain * textureLod(image, at, 0.0).rgb, tone_map), 1);
}
