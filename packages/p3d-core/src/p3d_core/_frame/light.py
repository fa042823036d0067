"""Lights in world space, and the maps that a rasterizer draws their shadows from."""

import math
from dataclasses import dataclass

from p3d_core._frame.batch import Batch
from p3d_core._geometry.arrays import Doubles
from p3d_core._geometry.vec import Vec3
from p3d_core._scene.lights import LightKind, in_linear_light


@dataclass(frozen=True, slots=True, eq=False)
class ShadowMap:
    """A depth map from a light. Draw `casters` into it, both sides, keeping the nearest.

    Rasterizers agree if they read a light's maps as follows, for a point with unit normal n. The map looks along the
    unit vector a, which is `matrix[2, :3]`.

    1. Normal offset: move the point along n by `texel` × (0.3 + 1.8 × sqrt(1 − (n·a)²)), times its distance if
       `perspective`.
    2. Skip the map if the moved point is not 2 texels inside its edges, or is nearer than `near`.
    3. Percentage-closer filtering: of the 4×4 texels whose centres are around it, those that hold something nearer
       hide it. They are weighed by a cubic B-spline, which on a GPU takes four bilinear comparisons.
    4. Cascade blending: the map's weight is 1 less the weights of earlier maps, times a share that falls from 1 to
       0 as the point's depth ahead of the camera goes through `fade`. The light is dimmed by weight × hidden,
       summed over the maps.
    """

    key: str
    """Stays the same while the picture would, so a still one need not be drawn again."""
    size: tuple[int, int]
    """Width and height in texels, each from 8 to 2048."""
    matrix: Doubles
    """float64 (3, 4): from the world to (x × w, y × w, distance). x and y are in texels from the top left, so
    the first texel's centre is (0.5, 0.5). w is the distance if `perspective`, else 1."""
    perspective: bool
    near: float
    far: float
    """The distances that casters are clipped to. An empty texel hides nothing, even beyond `far`."""
    texel: float
    """The width of a texel in the world; if `perspective`, at distance 1."""
    fade: tuple[float, float]
    """The second is the larger. Both are at most 2e30."""
    casters: tuple[Batch, ...]
    """Those that are not opaque cast as cut-outs."""


@dataclass(frozen=True, slots=True)
class Light:
    """A sun, or a lamp that falls off with the square of the distance."""

    kind: LightKind
    """`"sun"`, `"point"` or `"spot"`."""
    color: tuple[float, float, float]
    """Strength × colour / 255."""
    direction: Vec3
    """One long. A sun's points at the sun, and a spot's along its beam."""
    position: Vec3 = Vec3(0.0, 0.0, 0.0)  # noqa: RUF009 (it is immutable)
    """Of a lamp."""
    angle: float = 180
    """A lamp lights only what is at most this many degrees from its direction."""
    shadows: bool = False
    """Shapes that glow or are additive cast none. Without `"tinted_shadows"`, nor does an alpha below a half."""
    shadow_maps: tuple[ShadowMap, ...] = ()
    """Fitted to the view. There are at most six, and none if no shadow can fall in it."""
    strength: float = 1
    """As the program gave it. `color` already includes it."""
    softness: float = 0
    """If above 0, a spot's edge is soft: where the cosine from its direction is m more than `least_cosine`, its
    light is multiplied by min(m / softness, 1)². Only the lamps of glTF files have this or a range."""
    inverse_range: float = 0
    """At a distance d, a lamp's light is multiplied by max(1 − (d × inverse_range)⁴, 0)."""

    @property
    def least_cosine(self) -> float:
        """The cosine of `angle`; or −2 for a light that shines every way, which no rounding falls below."""
        return math.cos(math.radians(self.angle)) if self.angle < 180 else -2.0

    @property
    def linear_color(self) -> tuple[float, float, float]:
        """`color` for a path tracer: the colour is decoded from sRGB before the strength multiplies it."""
        return in_linear_light(self.color, self.strength)
