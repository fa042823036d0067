"""`Slider`."""

import math
from collections.abc import Hashable
from dataclasses import KW_ONLY, dataclass
from decimal import Decimal
from numbers import Integral
from typing import Any, Self

import p3d
from p3d_core.checks import describe, finite, positive, within
from p3d_kits._widgets.control import Control, Look, accent, caption, ink, tile
from p3d_kits._widgets.style import Theme

# The presses of an arrow that cross a slider with no step, and about the most that cross one with a step.
_PRESSES, _MOST_PRESSES = 20, 50


@dataclass(frozen=True, slots=True)
class Slider(Control):
    """A number from `low` to `high`, which starts at `value`, or else at `low`.

    It moves in hundredths of its range or less, or by `step`. With a whole `low` and `step`, its value is an `int`.

    >>> volume = Slider("Volume", 0, 1, value=0.5, format="{:.0%}")
    >>> Slider("Laps", 1, 9, value=3, step=1).value
    3
    """

    text: str
    low: float = 0
    high: float = 1
    value: Any = None
    _: KW_ONLY
    step: float | None = None
    format: str | None = None
    """How the value is shown, as for `str.format`; `""` hides it. By default it has the decimals that it needs."""
    key: Hashable = None
    enabled: bool = True

    def __post_init__(self) -> None:
        Control.__post_init__(self)
        low, high = finite("Slider", "low", self.low), finite("Slider", "high", self.high)
        if not 0 < high - low < math.inf:
            raise ValueError(f"Slider: high must be more than low ({low:g}), got {high:g}")
        step = None if self.step is None else positive("Slider", "step", self.step)
        value = low if self.value is None else within("Slider", "value", self.value, low, high)
        if step and isinstance(self.low, Integral) and isinstance(self.step, Integral):
            low, step, value = int(low), int(step), min(round(value), math.floor(high))
        self._set(low=low, high=high, step=step, value=value)
        try:
            shows_value = self._shown(value) != self.format or self.format == ""
        except (ValueError, IndexError, KeyError, AttributeError, TypeError):
            shows_value = False
        if not shows_value:
            raise ValueError(f"Slider: format must be like '{{:.1f}} m', got {describe(self.format)}")

    @property
    def _decimals(self) -> int:
        if self.step is None:
            return 2 - math.floor(math.log10(self.high - self.low) + 1e-9)
        return max(-int(Decimal(f"{each:.12g}").as_tuple().exponent) for each in (self.step, self.low))

    def _shown(self, value: float) -> str:
        return f"{value:.{max(self._decimals, 0)}f}" if self.format is None else self.format.format(value)

    def _at(self, wanted: float) -> Self:
        """With the nearest value that the player can choose, which has no more decimals than are shown."""
        if self.step is not None:
            most = math.floor((self.high - self.low) / self.step + 1e-9)
            wanted = self.low + self.step * min(max(round((wanted - self.low) / self.step), 0), most)
        elif not self.low < wanted < self.high:
            return self._with(min(max(wanted, self.low), self.high))
        return self._with(min(max(round(wanted, self._decimals) + 0.0, self.low), self.high))

    def _nudged(self, direction: int, fine: bool) -> Self:
        least, span = self.step or 10.0**-self._decimals, self.high - self.low
        count = 1 if fine else max(round(span / least / (_MOST_PRESSES if self.step else _PRESSES)), 1)
        return self._at(self.value + direction * count * least)

    def _clicked(self, look: Look, x: float | None) -> Self:
        if x is None:
            return self
        return self._at(self.low + (self.high - self.low) * min(max(0.5 + x / _travel(look), 0), 1))

    def _beside_text(self, theme: Theme) -> float:
        widest = max(theme.width_of(self._shown(end)) for end in (self.low, self._at(self.high).value))
        return widest + theme.gap + 2 * theme.inset

    def _natural_width(self, theme: Theme) -> float:
        return max(theme.width_of(self.text) + self._beside_text(theme), theme.ems(7))

    def _height(self, theme: Theme, width: float) -> float:
        return theme.height_of(self.text or " ", width - self._beside_text(theme)) + theme.ems(2.1)

    def _shapes(self, look: Look) -> list[p3d.Shape2d]:
        theme, travel, thickness = look.theme, _travel(look), look.theme.ems(0.35)
        filled, color = round(travel * (self.value - self.low) / (self.high - self.low)), accent(self, theme)
        radius = theme.ems(1.1 if look.hovered or look.pressed else 1) / 2
        knob = [
            p3d.circle(color, radius),
            p3d.circle(p3d.white if self.enabled else theme.shade(0.5), radius * 0.66),
        ]
        track = [
            p3d.rectangle(theme.shade(0.34), travel, thickness, corner=thickness),
            p3d.rectangle(color, filled, thickness, corner=thickness).move_x((filled - travel) / 2),
            p3d.group(knob).move_x(filled - travel / 2),
        ]
        number = theme.words(
            theme.shade(0.75) if self.enabled else ink(self, theme), self._shown(self.value), "right"
        )
        y = theme.ems(1.3) / 2
        return [
            *tile(look),
            caption(self, look, look.width - self._beside_text(theme), y),
            number.move(look.width / 2 - theme.inset, y),
            p3d.group(track).move_y(theme.ems(1) - look.height / 2),
        ]


def _travel(look: Look) -> float:
    return max(look.width - 2 * look.theme.inset - look.theme.ems(0.6), 2)
