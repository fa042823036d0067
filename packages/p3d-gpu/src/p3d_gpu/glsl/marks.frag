// Rounds a point, or the cap of a line. The sides of a line are true edges, which multisampling smooths.

#ifdef P3D_MARKS
void p3d_round_mark() {
#ifdef P3D_SEGMENTS
    if (p3d_corner.x != 0.0 && dot(p3d_corner, p3d_corner) > 1.0) discard;
#else
    vec2 offset = p3d_corner;
    float size = max(p3d_mark_size * p3d_view.pixel_scale, 1.0);
#ifdef P3D_SPRITES
    offset += (gl_PointCoord - 0.5) * vec2(2, -2) * (1.0 + step(1.5, size) / size);
#endif
    // The least point is a square, which covers one pixel wherever it lies.
    if (dot(offset, offset) > max(1.0, 2.1 / (size * size)) || max(abs(offset.x), abs(offset.y)) > 1.1) discard;
#endif
}
#endif
