"""The game around the race: its screens, and what leads from one to the next."""

from dataclasses import dataclass, field
from typing import Literal

import p3d
from p3d_apps.kart import _controls
from p3d_apps.kart._cameras import Rig
from p3d_apps.kart._controls import KEYS, KeySet, Press
from p3d_apps.kart._courses import COURSES
from p3d_apps.kart._effects import Effects
from p3d_apps.kart._karts import Controls
from p3d_apps.kart._race import KARTS, Race, new_race, step

Phase = Literal["title", "race", "paused", "results"]

MENUS: dict[Phase, tuple[str, ...]] = {
    "title": ("Race", "Players", "Track", "Keys", "Quit"),
    "paused": ("Go on", "Start again", "Title screen"),
    "results": ("Race again", "Next track", "Title screen"),
}
GRACE = 45
"""Seconds left to the others, once a player or every computer driver has finished."""
_LAP_OF_HONOUR = 3
_DEAF_SECONDS = 0.7
"""The results ignore keys at first, as somebody may still be driving."""


@dataclass(slots=True)
class Game:
    """Changed in place."""

    players: int
    track: str
    seed: int
    """Of the next race."""
    autopilot: bool = False
    keys: tuple[KeySet, ...] = KEYS
    phase: Phase = "title"
    age: float = 0
    """Seconds in this phase."""
    row: int = 0
    editing: int = 0
    """The player whose keys the menu offers to change."""
    draft: tuple[str, ...] | None = None
    """That player's new keys so far, while they are asked for."""
    notice: str = ""
    tilted: frozenset[str] = frozenset()
    quit: bool = False
    race: Race = field(init=False)
    rigs: list[Rig] = field(init=False)
    effects: Effects = field(init=False)
    dots: tuple[tuple[float, float], ...] = ()
    """x and z of each kart, for the map: as they were when the clock last ticked."""


def new_game(
    players: int | None, track: str, autopilot: bool, seed: int, keys: tuple[KeySet, ...] = KEYS
) -> Game:
    """At the title screen, or with `players` at the countdown."""
    game = Game(players or 1, track, seed, autopilot, keys)
    _begin(game, "race" if players else "title")
    return game


def deadline(race: Race) -> float | None:
    """The time at which the race ends, once that is known."""
    ours = [kart.finish for kart in race.karts[: race.players] if kart.finish is not None]
    theirs = [kart.finish for kart in race.karts[race.players :] if kart.finish is not None]
    ends = [each + GRACE for each in ours]
    if len(ours) == race.players:
        ends.append(max(ours) + _LAP_OF_HONOUR)
    if len(theirs) == KARTS - race.players:
        ends.append(max(theirs) + GRACE)
    return min(ends, default=None)


def update(computer: p3d.Computer, game: Game) -> Game:
    game.age += computer.dt
    if game.draft is not None:
        _ask_for_keys(game, game.draft, computer)
    elif game.phase in ("race", "paused") and _controls.pauses(computer):
        _turn_to(game, "paused" if game.phase == "race" else "race")
    elif game.phase != "race" and (game.phase != "results" or game.age > _DEAF_SECONDS):
        _work_the_menu(game, _controls.press_of(computer, game.keys, game.tilted))
    game.tilted = _controls.tilts(computer)
    if game.phase != "paused":
        _drive(game, computer)
    return game


def _drive(game: Game, computer: p3d.Computer) -> None:
    race = game.race
    driven = range(0 if game.autopilot or game.phase == "title" else race.players)
    controls = {
        k: _controls.controls_of(computer, k, game.keys[k]) if game.phase == "race" else Controls()
        for k in driven
    }
    tick = int(race.time * 10)
    step(race, controls, computer.dt)
    if int(race.time * 10) != tick or not game.dots:
        game.dots = tuple((kart.x, kart.z) for kart in race.karts)
    game.effects.update(race, computer.dt)
    game.rigs = [rig.after(kart, computer.dt) for rig, kart in zip(game.rigs, race.karts, strict=False)]
    if game.phase == "race" and (end := deadline(race)) is not None and race.time >= end:
        _turn_to(game, "results")


def _turn_to(game: Game, phase: Phase) -> None:
    game.phase, game.age, game.row, game.notice = phase, 0, 0, ""


def _begin(game: Game, phase: Phase) -> None:
    """A new race: for the players, or to run behind the title."""
    _turn_to(game, phase)
    game.dots = ()
    players = game.players if phase == "race" else 1
    game.race, game.effects = new_race(COURSES[game.track], players, game.seed), Effects()
    game.rigs = [Rig().after(kart, 0) for kart in game.race.karts[:players]]
    if phase == "race":
        game.seed += 1
    else:
        game.race.time = 0


def _work_the_menu(game: Game, press: Press) -> None:
    menu = MENUS[game.phase]
    game.row = (game.row + press.down) % len(menu)
    row, entry = game.row, menu[game.row]
    if entry == "Players":
        game.players = (game.players - 1 + press.right) % len(KEYS) + 1
    elif entry == "Keys":
        game.editing = (game.editing + press.right) % len(KEYS)
    elif entry == "Track" and press.right:
        _change_track(game, press.right)
        _begin(game, "title")
        game.row = row
    if press.choose:
        _choose(game, entry)
    elif press.back and game.phase == "title":
        game.row = menu.index("Quit")
    elif press.back:
        _choose(game, "Go on" if game.phase == "paused" else "Title screen")


def _choose(game: Game, entry: str) -> None:
    if entry == "Quit":
        game.quit = True
    elif entry == "Keys":
        game.draft = ()
    elif entry == "Go on":
        _turn_to(game, "race")
    elif entry == "Title screen":
        _begin(game, "title")
    else:
        _change_track(game, entry == "Next track")
        _begin(game, "race")


def _change_track(game: Game, by: int) -> None:
    names = list(COURSES)
    game.track = names[(names.index(game.track) + by) % len(names)]


def _ask_for_keys(game: Game, draft: tuple[str, ...], computer: p3d.Computer) -> None:
    """The old keys stay until all six new ones are given."""
    if _controls.pauses(computer) or any("b" in pad.pressed for pad in computer.gamepads):
        game.draft, game.notice = None, ""
    elif computer.keyboard.pressed:
        before, after = game.keys[: game.editing], game.keys[game.editing + 1 :]
        draft = (*draft, min(computer.keyboard.pressed))
        game.notice = _controls.clash([*before, draft, *after], game.editing, len(draft) - 1) or ""
        if game.notice:
            return
        game.draft = draft
        if len(draft) == len(KeySet._fields):
            game.keys, game.draft = (*before, KeySet(*draft), *after), None
