"""Sparks, dust and smoke: many small things that fly and die."""

import bisect
import functools
import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

import p3d
from p3d_kits._values import Point, levels, number, vector


class Particles:
    """A fixed pool of particles. Keep it in the model, and change it in place. A full pool overwrites its oldest.

    `gravity` is acceleration along Y, `drag` the share of speed lost in a second, and `size` runs from birth to
    death. Each is a billboard of `texture`, by default a soft dot; or else the shape `sprite`.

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
        self._capacity = _whole("Particles", "capacity", capacity, 1)
        if lifetime != math.inf and number("Particles", "lifetime", lifetime) <= 0:
            raise ValueError(f"Particles: lifetime must be above 0, got {lifetime}")
        if not 0 <= number("Particles", "drag", drag) <= 1:
            raise ValueError(f"Particles: drag must be from 0 to 1, got {drag}")
        if np.shape(size) != (2,) or min(number("Particles", "size", each) for each in size) < 0:
            raise ValueError(
                f"Particles: size must be two sizes of 0 or more, at birth and at death, got {size!r}"
            )
        if sprite is not None and not isinstance(sprite, p3d.Shape3d):
            raise TypeError(
                f"Particles: sprite must be a 3D shape, got {sprite!r}: for an image, use texture"
            )
        gravity = number("Particles", "gravity", gravity)
        self._lifetime, self._size, self._gravity, self._drag = lifetime, tuple(size), gravity, drag
        # A sprite keeps its own colours until it is given one.
        self._color, self._tinted = levels("Particles", color), sprite is None or color is not p3d.white
        if sprite is None:
            sprite = p3d.billboard(_dot() if texture is None else texture, 1, 1)
        self._sprite = sprite.material(additive=True) if additive else sprite
        self._random = np.random.PCG64(_whole("Particles", "seed", seed, 0))
        self._places, self._speeds = np.zeros((2, 3, capacity))
        self._births, self._scratch = np.zeros((2, capacity))
        self._colors = np.zeros((capacity, 3), np.uint8)
        # All live equally long, so the living are one run of the ring, from the oldest to the newest.
        self._clock, self._oldest, self._alive = 0.0, 0, 0

    @property
    def capacity(self) -> int:
        """The most that can be alive."""
        return self._capacity

    @property
    def alive(self) -> int:
        """How many are."""
        return self._alive

    @property
    def positions(self) -> NDArray[np.float64]:
        """A new array (alive, 3), with the oldest first."""
        return np.concatenate([self._places[:, run].T for run in self._runs()])

    def emit(self, position: Point, velocity: Point = (0, 0, 0), color: Any = None) -> None:
        """Add one."""
        self._add("emit", position, np.array([vector("emit", "velocity", velocity)]), color)

    def burst(self, position: Point, count: int, speed: float, color: Any = None) -> None:
        """Add `count`, flying off at `speed` in all directions."""
        count, ways = min(_whole("burst", "count", count, 0), self._capacity), np.empty((0, 3))
        speed = number("burst", "speed", speed)
        while len(ways) < count:
            # Raw bits, sums and square roots are the same on every machine and in every numpy; sines are not.
            x, y, z = (self._random.random_raw((3, 2 * count + 4)) >> 11) * 2.0**-52 - 1
            length = np.sqrt(x * x + y * y + z * z)
            inside = (length <= 1) & (length > 1e-3)
            ways = np.concatenate([ways, np.column_stack([x, y, z])[inside] / length[inside, None]])
        self._add("burst", position, ways[:count] * speed, color)

    def update(self, dt: float) -> None:
        """Let `dt` seconds pass. The paths are exact, so they do not depend on the frame rate."""
        dt = number("update", "dt", dt, 0)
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
        births = np.concatenate([self._births[run] for run in self._runs()])
        colors = np.concatenate([self._colors[run] for run in self._runs()])
        sizes = self._size[0] + (self._clock - births) * ((self._size[1] - self._size[0]) / self._lifetime)
        return p3d.instances(
            self._sprite, self.positions, scales=sizes, colors=colors if self._tinted else None
        )

    def _runs(self) -> tuple[slice, slice]:
        end = self._oldest + self._alive
        return slice(self._oldest, min(end, self._capacity)), slice(0, max(end - self._capacity, 0))

    def _add(self, function: str, position: Point, speeds: NDArray[np.float64], color: Any) -> None:
        place, paint = (
            vector(function, "position", position),
            self._color if color is None else levels(function, color),
        )
        total = self._alive + len(speeds)
        slots = (self._oldest + np.arange(self._alive, total)) % self._capacity
        self._places[:, slots], self._speeds[:, slots] = np.reshape(place, (3, 1)), speeds.T
        self._births[slots], self._colors[slots] = self._clock, paint
        self._alive, self._tinted = min(total, self._capacity), self._tinted or color is not None
        self._oldest = (self._oldest + total - self._alive) % self._capacity


def _whole(function: str, name: str, value: Any, least: int) -> int:
    try:
        whole = operator.index(value)
    except TypeError:
        raise TypeError(f"{function}: {name} must be a whole number, got {value!r}") from None
    if whole < least:
        raise ValueError(f"{function}: {name} must be {least} or more, got {whole}")
    return whole


@functools.cache
def _dot() -> Any:
    across = np.linspace(-1, 1, 32)
    alpha = (1 - across**2 - across[:, None] ** 2).clip(0) ** 2
    return p3d.texture(np.dstack([np.full((32, 32, 3), 255), alpha * 255]).astype(np.uint8), smooth=True)
