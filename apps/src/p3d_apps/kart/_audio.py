"""What is sounding. It listens to the race, and nothing in the race depends on it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import p3d
from p3d_apps._music import CLICK
from p3d_apps.kart import _sounds
from p3d_apps.kart._karts import DRIFT_TIERS, TOP_SPEED, Item, Kart
from p3d_apps.kart._menus import Phase
from p3d_apps.kart._race import LAPS, Race

_REACH = 8
"""A little more than from a camera to its own kart."""
_EARSHOT = 36
_CLICK_GAP = 0.06
"""A slider that is dragged ticks no faster."""


class Cue(NamedTuple):
    sound: p3d.Sound
    since: float
    kart: int | None = None
    """The number of the one that it comes from."""


class _Seen(NamedTuple):
    """A kart in the last step. Its timers only run down, until something happens to it."""

    boost: float
    bump: float
    spin: float
    rescue: float
    charge: float
    climb: float
    item: Item | None
    laps: int


@dataclass(slots=True)
class Audio:
    """Keep it in the model, and update it after each step."""

    cues: list[Cue] = field(default_factory=list)
    tune: str = "menus"
    tune_since: float = 0
    _second: int | None = None
    """Of the race, in the last step."""
    _seen: list[_Seen] = field(default_factory=list)

    def click(self, now: float) -> None:
        if not any(cue.sound is CLICK and 0 <= now - cue.since < _CLICK_GAP for cue in self.cues):
            self.cues.append(Cue(CLICK, now))

    def update(self, race: Race, phase: Phase, now: float) -> None:
        # They go a step early, so that none comes within earshot when it is already over.
        self.cues = [cue for cue in self.cues if 0 <= now - cue.since < cue.sound.seconds - 0.02]
        tune = race.course.name if phase in ("race", "paused") else "menus"
        if tune != self.tune or now < self.tune_since or race.time <= 0:
            self.tune, self.tune_since = tune, now
        if race.steps == 0 or len(self._seen) != len(race.karts):
            self._seen = [*map(_seen, race.karts)]
        if phase == "race":
            if race.time <= 1 and math.ceil(race.time) != self._second:
                self.cues.append(Cue(_sounds.GO if race.time > 0 else _sounds.BEEP, now))
            for kart, before in zip(race.karts, self._seen, strict=True):
                for sound in _heard(kart, before, kart.number < race.players):
                    self.cues.append(Cue(sound, now, kart.number))
        self._second, self._seen = math.ceil(race.time), [*map(_seen, race.karts)]

    def speakers(self, race: Race, phase: Phase, volume: float, ears: list[Kart]) -> list[list[p3d.Shape3d]]:
        """For the view of each kart in `ears`. A sound goes to the nearest, so each player hears their own."""
        views: list[list[p3d.Shape3d]] = [[] for _ in ears]
        final = phase == "race" and any(len(kart.lap_times) >= LAPS - 1 for kart in ears)
        # It waits for the start, but is made during the countdown, when a slow frame does no harm.
        tune, since = _sounds.music(self.tune), None if race.time < 0 else self.tune_since
        views[0].append(p3d.speaker(tune, since, volume=0.5 * volume, pitch=1.06 if final else 1, loop=True))
        views[0] += [
            p3d.speaker(cue.sound, cue.since, volume=volume) for cue in self.cues if cue.kart is None
        ]
        if phase == "paused":
            return views
        # Several players together are about as loud as one.
        volume *= (1 if phase == "race" else 0.35) / math.sqrt(len(ears))
        for kart in race.karts:
            gap, view = min((math.hypot(kart.x - e.x, kart.z - e.z), k) for k, e in enumerate(ears))
            if gap < _EARSHOT:
                level = volume * (1 if ears[view] is kart else 0.5 * (1 - gap / _EARSHOT))
                place = kart.x, kart.y, kart.z
                views[view] += [speaker.move(*place) for speaker in self._speakers_of(kart, level)]
        return views

    def _speakers_of(self, kart: Kart, volume: float) -> Iterator[p3d.Shape3d]:
        pace = abs(kart.speed) / TOP_SPEED
        # No two engines are quite in tune, and wheels that are off the ground race.
        revs = (0.85 + 1.6 * pace + 0.25 * kart.airborne) * (1 + 0.023 * kart.number)
        loops = [(_sounds.ENGINE, 0.2 + 0.14 * pace, revs)]
        if kart.on_verge:
            loops.append((_sounds.GRAVEL, min(pace, 0.5), 0.8 + pace))
        elif (kart.drift or kart.spin) and not kart.airborne:
            loops.append((_sounds.SKID, 0.6 * min(pace, 1), 0.9 + 0.12 * min(kart.charge, 2)))
        for sound, level, pitch in loops:
            yield p3d.speaker(
                sound, volume=volume * level, pitch=pitch, loop=True, reach=_REACH, key=kart.number
            )
        for cue in self.cues:
            if cue.kart == kart.number:
                yield p3d.speaker(cue.sound, cue.since, volume=0.75 * volume, reach=_REACH, key=kart.number)


def _seen(kart: Kart) -> _Seen:
    fall = kart.climb if kart.airborne else 0
    return _Seen(
        kart.boost, kart.bump, kart.spin, kart.rescue, kart.charge, fall, kart.item, len(kart.lap_times)
    )


def _heard(kart: Kart, before: _Seen, ours: bool) -> Iterator[p3d.Sound]:
    """What has just happened to it. Some things are told only to a player."""
    if kart.boost > before.boost + 0.1:
        yield _sounds.BOOST
    if kart.bump and not before.bump:
        yield _sounds.BUMP
    if kart.spin > before.spin:
        yield _sounds.SPIN
    if kart.rescue > before.rescue:
        yield _sounds.RESCUE
    elif before.climb < -4 and not kart.airborne:
        yield _sounds.LANDING
    if before.item in _sounds.USED and kart.item is None:
        yield _sounds.USED[before.item]
    if not ours:
        return
    if kart.item and not before.item:
        yield _sounds.BOX
    for tier, sound in zip(DRIFT_TIERS, _sounds.CHARGED, strict=True):
        if before.charge < tier <= kart.charge:
            yield sound
    if (laps := len(kart.lap_times)) > before.laps:
        yield {LAPS: _sounds.FINISH, LAPS - 1: _sounds.FINAL_LAP}.get(laps, _sounds.LAP)
