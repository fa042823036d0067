"""Sparks, dust and smoke: many small things that fly and die."""

import bisect
import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

import p3d
from p3d_core.checks import finite, whole, within
from p3d_kits._values import Point, levels, positive_limit, rgba, vector


class Particles:
    """A fixed pool of particles. Keep it in the model, and change it in place. A full pool overwrites its oldest.

    `gravity` is acceleration along Y, `drag` the share of speed lost in a second, and `size` runs from birth to
    death. Each is a billboard of `texture`, by default a soft dot; or else the shape `sprite`, which keeps
    its own colours unless the pool or the particle is given one.

    >>> def update(computer, sparks):
    ...     sparks.burst((0, 0, 0), 10, speed=3)
    ...     sparks.update(computer.dt)
    ...     return sparks
    >>> def view(computer, sparks):
    ...     return p3d.camera((0, 1, 6), (0, 0, 0)), [p3d.background(p3d.black), sparks.shape()]
    >>> app = p3d.game3d(view, update, Particles(2000, color="orange", gravity=-4))
    >>> p3d.simulate(app, 30).alive
    300
    """

    def __init__(
        self,
        capacity: int,
        *,
        texture: Any = None,
        color: Any = p3d.white,
        lifetime: float = 1,
        size: Sequence[float] = (0.2, 0),
        gravity: float = 0,
        drag: float = 0,
        additive: bool = True,
        seed: int = 1,
        sprite: p3d.Shape3d | None = None,
    ) -> None:
        self._capacity = whole("Particles", "capacity", capacity, 1)
        lifetime = positive_limit("Particles", "lifetime", lifetime)
        drag = within("Particles", "drag", drag, 0, 1)
        try:
            first, last = size
        except (TypeError, ValueError):
            raise TypeError(
                f"Particles: size must be two sizes, at birth and at death, got {size!r}"
            ) from None
        size = within("Particles", "size", first, 0), within("Particles", "size", last, 0)
        if sprite is not None and not isinstance(sprite, p3d.Shape3d):
            raise TypeError(
                f"Particles: sprite must be a 3D shape, got {sprite!r}: for an image, use texture"
            )
        gravity = finite("Particles", "gravity", gravity)
        self._lifetime, self._size, self._gravity, self._drag = lifetime, size, gravity, drag
        self._color = levels("Particles", color)
        # White is the default, so it leaves a sprite its own colours.
        self._paints_all = sprite is None or self._color != p3d.white
        if sprite is None:
            try:
                sprite = p3d.billboard(_dot() if texture is None else texture, 1, 1)
            except (TypeError, ValueError) as error:
                raise type(error)(str(error).replace("billboard: src", "Particles: texture", 1)) from None
        self._sprite = sprite.material(additive=True) if additive else sprite
        self._random = np.random.PCG64(whole("Particles", "seed", seed, 0))
        self._places, self._speeds = np.zeros((2, 3, capacity))
        self._births, self._scratch = np.zeros((2, capacity))
        self._colors = np.zeros((capacity, 4), np.uint8)
        # How many of the sprite's channels each particle replaces: none, RGB or RGBA.
        self._channels = np.zeros(capacity, np.uint8)
        # All live equally long, so the live ones are one run of the ring buffer, from the oldest to the newest.
        self._clock, self._oldest, self._alive = 0.0, 0, 0

    @property
    def capacity(self) -> int:
        """The most that can be alive."""
        return self._capacity

    @property
    def alive(self) -> int:
        """How many are alive."""
        return self._alive

    @property
    def positions(self) -> NDArray[np.float64]:
        """Where the living are: a new array (alive, 3), with the oldest first."""
        return self._living(self._places.T)

    def emit(self, position: Point, velocity: Point = (0, 0, 0), color: Any = None) -> None:
        """Add one, in `color` or else the pool's."""
        self._add(
            "Particles.emit", position, np.array([vector("Particles.emit", "velocity", velocity)]), color
        )

    def burst(self, position: Point, count: int, speed: float, color: Any = None) -> None:
        """Add `count`, flying off at `speed` in all directions."""
        count, ways = min(whole("Particles.burst", "count", count, 0), self._capacity), np.empty((0, 3))
        speed = finite("Particles.burst", "speed", speed)
        while len(ways) < count:
            # Raw bits, sums and square roots are the same on every machine and in every numpy; sines are not.
            x, y, z = (self._random.random_raw((3, 2 * count + 4)) >> 11) * 2.0**-52 - 1
            length = np.sqrt(x * x + y * y + z * z)
            inside = (length <= 1) & (length > 1e-3)
            ways = np.concatenate([ways, np.column_stack([x, y, z])[inside] / length[inside, None]])
        self._add("Particles.burst", position, ways[:count] * speed, color)

    def update(self, dt: float) -> None:
        """Let `dt` seconds pass. The paths are exact, so they do not depend on the frame rate."""
        dt = within("Particles.update", "dt", dt, 0)
        self._clock += dt
        # The small term lets sixty steps of 1/60 end a life of one second.
        last = self._clock - self._lifetime * (1 - 1e-9)
        dead = bisect.bisect_right(
            range(self._alive), last, key=lambda k: self._births[(self._oldest + k) % self._capacity]
        )
        self._oldest, self._alive = (self._oldest + dead) % self._capacity, self._alive - dead
        kept, coast, fall = 1.0, dt, dt * dt / 2
        if self._drag > 1e-6:
            rate = -math.log(max(1 - self._drag, 1e-300))
            kept, coast = math.exp(-rate * dt), -math.expm1(-rate * dt) / rate
            fall = (dt - coast) / rate
        for run in self._runs():
            for axis in range(3):
                places, speeds = self._places[axis, run], self._speeds[axis, run]
                places += np.multiply(speeds, coast, out=self._scratch[run])
                if kept != 1:
                    speeds *= kept
                if axis == 1 and self._gravity:
                    places += self._gravity * fall
                    speeds += self._gravity * coast

    def clear(self) -> None:
        """Remove them all."""
        self._alive = 0

    def shape(self) -> p3d.Shape3d:
        """The living, as they are now."""
        if not self._alive:
            return p3d.group3d([])
        births, colors = self._living(self._births), self._living(self._colors)
        sizes = self._size[0] + (self._clock - births) * ((self._size[1] - self._size[0]) / self._lifetime)
        places, channels = self.positions, self._living(self._channels)

        def copies(count: int, rows: slice | NDArray[np.bool_]) -> p3d.Shape3d:
            # Stored by column, since numpy is slow over many short rows.
            tints = np.asfortranarray(colors[rows, :count]) if count else None
            return p3d.instances(self._sprite, places[rows], scales=sizes[rows], colors=tints)

        if (channels == channels[0]).all():
            return copies(channels[0], slice(None))
        return p3d.group3d([copies(count, channels == count) for count in (0, 3, 4) if count in channels])

    def _living(self, column: NDArray[Any]) -> NDArray[Any]:
        return np.concatenate([column[run] for run in self._runs()])

    def _runs(self) -> tuple[slice, slice]:
        end = self._oldest + self._alive
        return slice(self._oldest, min(end, self._capacity)), slice(0, max(end - self._capacity, 0))

    def _add(self, function: str, position: Point, speeds: NDArray[np.float64], color: Any) -> None:
        place = vector(function, "position", position)
        paint = self._color if color is None else levels(function, color)
        total = self._alive + len(speeds)
        slots = (self._oldest + np.arange(self._alive, total)) % self._capacity
        self._places[:, slots], self._speeds[:, slots] = np.reshape(place, (3, 1)), speeds.T
        self._births[slots], self._colors[slots] = self._clock, rgba(paint)
        self._channels[slots] = len(paint) if self._paints_all or color is not None else 0
        self._alive = min(total, self._capacity)
        self._oldest = (self._oldest + total - self._alive) % self._capacity


@functools.cache
def _dot() -> Any:
    across = np.linspace(-1, 1, 32)
    alpha = (1 - across**2 - across[:, None] ** 2).clip(0) ** 2
    return p3d.texture(np.dstack([np.full((32, 32, 3), 255), alpha * 255]).astype(np.uint8), smooth=True)
