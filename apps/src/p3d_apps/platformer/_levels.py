"""The levels. Each teaches one idea. A jump is 1.9 high, and clears a gap of 5."""

from p3d_apps.platformer import _themes
from p3d_apps.platformer._parts import (
    Beetle,
    Bridge,
    Crate,
    Hint,
    Island,
    Level,
    Platform,
    Point,
    Ramp,
    Seesaw,
)


def _row(start: Point, end: Point, count: int, arch: float = 0) -> list[Point]:
    """Places in a line, or along a jump of the height `arch`."""
    (x, y, z), (to_x, to_y, to_z) = start, end
    shares = (k / (count - 1) for k in range(count))
    return [
        (x + (to_x - x) * t, y + (to_y - y) * t + 4 * arch * t * (1 - t), z + (to_z - z) * t) for t in shares
    ]


_JUMPING = Level(
    "First Steps",
    _themes.MORNING,
    par=25,
    start=(0, 0, 2),
    gate=(-1, 7, -93.5),
    islands=(
        Island((0, 0, 0), (12, 14)),
        Island((0, 2, -18), (9, 8), wooded=(-1,)),
        Island((0, 2, -26.5), (5, 4.6)),
        Island((3.5, 3, -33), (4.6, 4.4)),
        Island((4, 3, -43), (12, 11)),
        Island((-6.5, 3.6, -43), (4, 4)),
        Island((4, 7.5, -52.5), (9, 8), cliff=5.5),
        Island((4, 5, -70), (10, 8), wooded=(1,)),
        Island((3, 5.6, -78), (3.8, 3.8)),
        Island((-1, 6.4, -83.5), (3.8, 3.8)),
        Island((-1, 7, -92), (10, 9)),
    ),
    ramps=(Ramp((0, 0, -7), (0, 2, -14)), Ramp((4, 7.5, -56.5), (4, 5, -66))),
    springs=((4, 3, -46.6),),
    beetles=(Beetle((0, 3, -43.5), (8, 3, -43.5)), Beetle((7.5, 5, -70), (0.5, 5, -70))),
    flags=((6, 3, -39), (6, 7.5, -52.5)),
    cogs=(
        *_row((0, 0, -2), (0, 0, -6), 3),
        *_row((0, 0.7, -9.5), (0, 1.7, -13), 2),
        *_row((0, 2.6, -21.8), (0, 2.6, -25), 3, arch=1),
        (3.5, 3, -33),
        *_row((-6.5, 3.6, -42), (-6.5, 3.6, -44), 2),
        *_row((4, 5.5, -46.8), (4, 7.5, -47.2), 2),
        *_row((4, 7, -58.5), (4, 5.4, -64.5), 3),
        (3, 5.6, -78),
        (-1, 6.4, -83.5),
    ),
    hints=(
        Hint((0, 0, 2), "Run with {move}. Gather cogs on your way to the gate.", 7),
        Hint((0, 2, -16), "Jump with {jump}. Hold it to jump higher."),
        Hint((3.5, 3, -32), "Your shadow shows where you will land.", 2.5),
        Hint((4, 3, -42.5), "Beetles bite. Land on top of them!"),
        Hint((4, 7.5, -53), "Look around with {look}."),
    ),
)
_PLATFORMS = Level(
    "Drifting Decks",
    _themes.NOON,
    par=48,
    start=(0, 0, 2),
    gate=(5, 9, -90),
    islands=(
        Island((0, 0, 0), (10, 10)),
        Island((0, 0, -21.5), (8, 7), wooded=(-1,)),
        Island((12, 0, -38.5), (9, 7)),
        Island((12, 6, -49.5), (8, 7), wooded=()),
        Island((21, 6, -59), (4, 4)),
        Island((12, 6, -68.5), (9, 7), wooded=(1,)),
        Island((5, 9, -88.5), (10, 9)),
    ),
    platforms=(
        Platform((0, 0, -16), (0, 0, -7)),
        Platform((6, 0, -27.5), (0, 0, -27.5), period=5),
        Platform((6, 0, -32.3), (12, 0, -32.3), period=5),
        Platform((12, 0, -44), (12, 6, -44)),
        Platform((12, 6, -59), (12, 6, -59), size=(2.8, 10.6), spin=36),
        Platform((12, 6, -74), (5, 9, -82)),
    ),
    beetles=(Beetle((9, 0, -39.3), (15, 0, -39.3)), Beetle((15, 6, -69.3), (9, 6, -69.3), speed=3)),
    flags=((2.2, 0, -20.5), (14.5, 0, -36.3), (14.2, 6, -48.5), (14.5, 6, -66.3)),
    cogs=(
        *_row((0, 0, -9), (0, 0, -15), 3),
        *_row((2, 0, -27.5), (5, 0, -27.5), 2),
        *_row((7, 0, -32.3), (10, 0, -32.3), 2),
        *_row((12, 2, -44), (12, 5.5, -44), 3),
        (12, 6, -59),
        (16.2, 6, -59),
        *_row((21, 6, -58), (21, 6, -60), 2),
        *_row((10.25, 6.75, -76), (6.75, 8.25, -80), 3),
    ),
    hints=(
        Hint((0, 0, -1), "Wait for the deck, and ride it across.", 6),
        Hint((0, 0, -21.5), "If you fall, you come back at the last flag.", 3.5),
        Hint((12, 6, -50), "This one turns. It is safest in the middle."),
    ),
)
_CRATES = Level(
    "Heavy Lifting",
    _themes.EVENING,
    par=35,
    start=(0, 0, 3),
    gate=(2.5, 5.5, -72.5),
    islands=(
        Island((0, 0, -1), (12, 14), wooded=()),
        Island((0, 2.7, -14), (12, 12), cliff=4),
        Island((2, 2.7, -36), (14, 14), wooded=(1,)),
        Island((-8.5, 5.4, -36), (7, 8), cliff=4),
        Island((2.5, 2.7, -56), (9, 8)),
        Island((2.5, 5.5, -71), (10, 8)),
    ),
    ramps=(Ramp((2.5, 2.7, -60), (2.5, 5.5, -67)),),
    crates=(
        Crate((0, 0, -2)),
        Crate((-3, 2.7, -12.5)),
        Crate((6, 2.7, -34)),
        Crate((-7, 5.4, -37), drop=2.7),
    ),
    bridges=(
        Bridge((2, 2.7, -24.5), (3.4, 8.6), plates=((-3, 2.7, -17),)),
        Bridge((2.5, 2.7, -47.5), (3.4, 8.6), plates=((6, 2.7, -39.5), (-3.6, 2.7, -37))),
    ),
    springs=((-3.3, 2.7, -33.2),),
    beetles=(Beetle((-0.5, 2.7, -55), (5.5, 2.7, -55)), Beetle((5.5, 2.7, -57.5), (-0.5, 2.7, -57.5))),
    flags=((2.5, 2.7, -10.5), (4.2, 2.7, -30.5), (5.5, 2.7, -53)),
    cogs=(
        (-4, 0, -4),
        (4, 0, -4),
        (0, 2.2, -7),
        *_row((2, 2.7, -21.5), (2, 2.7, -27.5), 3),
        (-3.3, 6, -33),
        *_row((-10.5, 5.4, -33.5), (-10.5, 5.4, -38.5), 3),
        *_row((2.5, 2.7, -44.5), (2.5, 2.7, -50.5), 3),
        *_row((2.5, 3.3, -61.5), (2.5, 4.9, -65.5), 3),
    ),
    hints=(
        Hint((0, 0, -1), "Too high? Push the crate to the cliff, and climb on.", 6),
        Hint((-1, 2.7, -15), "The bridge stays up while something stands on the plate.", 5.5),
        Hint((2, 2.7, -34), "Two plates need two crates. A crate that falls off comes back.", 5),
    ),
)
_SEESAWS = Level(
    "Tipping Point",
    _themes.NIGHT,
    par=30,
    start=(0, 0, 2),
    gate=(-4, 7, -90),
    islands=(
        Island((0, 0, 0), (10, 10)),
        Island((0, 0, -19.5), (8, 7), wooded=()),
        Island((3, 0, -41.5), (10, 8)),
        Island((3, 2.4, -62.2), (8, 7), cliff=3, wooded=(1,)),
        Island((-4, 2.4, -80), (6, 6)),
        Island((-4, 7, -88), (11, 10), cliff=5.5),
    ),
    seesaws=(
        Seesaw((0, 0, -10.5), (3, 10), limit=12, mass=1200),
        Seesaw((0, 0, -26.6), (7, 4.2), limit=24, mass=700),
        Seesaw((3, 0, -33), (7, 4.2), limit=24, mass=700),
        Seesaw((3, 0, -52), (3, 12), limit=16, mass=2200),
    ),
    platforms=(Platform((3, 2.4, -67.8), (-4, 2.4, -75), period=5),),
    springs=((-4, 2.4, -81),),
    beetles=(
        Beetle((-0.5, 0, -41), (6.5, 0, -41), speed=3),
        Beetle((6.5, 0, -43), (-0.5, 0, -43), speed=3),
        Beetle((-7.5, 7, -87), (-0.5, 7, -87), speed=3.4),
    ),
    flags=((2.2, 0, -18.5), (5.8, 0, -38.8), (5.2, 2.4, -61.2)),
    cogs=(
        *_row((0, 0, -8), (0, 0, -13), 3),
        *_row((-2.4, -0.3, -26.6), (2.4, -0.3, -26.6), 3),
        *_row((0.6, -0.3, -33), (5.4, -0.3, -33), 3),
        *_row((3, -0.7, -49), (3, 0.9, -55), 3),
        *_row((1.25, 2.4, -69.6), (-2.25, 2.4, -73.2), 3),
        *_row((-4, 5, -81.2), (-4, 7, -81.6), 2),
    ),
    hints=(
        Hint((0, 0, -1), "A see-saw tips under your weight. Keep moving, and jump off its end.", 6),
        Hint((0, 0, -20), "These tip sideways. Keep near the axle.", 3.5),
        Hint((3, 0, -46), "Stand on this end until the other is up. Then run for it!"),
    ),
)

LEVELS = (_JUMPING, _PLATFORMS, _CRATES, _SEESAWS)
