"""The game around the race: its screens, and what leads from one to the next."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import p3d
from p3d_apps import _music
from p3d_apps.kart import _controls, _menus
from p3d_apps.kart._audio import Audio
from p3d_apps.kart._cameras import Rig
from p3d_apps.kart._controls import KEYS, KeySet
from p3d_apps.kart._courses import COURSES
from p3d_apps.kart._effects import Effects
from p3d_apps.kart._karts import Controls
from p3d_apps.kart._menus import ACTIONS, TRACKS, Menu, Phase
from p3d_apps.kart._race import KARTS, Race, new_race, step

SIZE = (1280, 720)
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
    volume: float = _music.VOLUME
    kart_keys: tuple[tuple[str, ...], ...] = tuple(map(tuple, KEYS))
    """Kept, as is the volume."""
    given_keys: Mapping[int, KeySet] = field(default_factory=dict)
    """By player. They come from the flags, and hold for this run."""
    keys: tuple[KeySet, ...] = KEYS
    """Those in use."""
    phase: Phase = "title"
    age: float = 0
    """Seconds in this phase."""
    by_pointer: bool = False
    """Whether the race was started by a click or a tap, so that there may be no keys to drive with."""
    screen: p3d.Screen = field(default_factory=lambda: p3d.Screen(*SIZE))
    """That which the menus are laid out for."""
    menu: Menu = field(init=False)
    corner: Menu = field(init=False)
    audio: Audio = field(default_factory=Audio)
    quit: bool = False
    race: Race = field(init=False)
    rigs: list[Rig] = field(init=False)
    effects: Effects = field(init=False)
    dots: tuple[tuple[float, float], ...] = ()
    """x and z of each kart, for the map: as they were when the clock last ticked."""


def new_game(players: int | None, track: str, autopilot: bool, seed: int, keys: Mapping[int, KeySet]) -> Game:
    """At the title screen, or with `players` at the countdown."""
    game = Game(players or 1, track, seed, autopilot, given_keys=keys, keys=_controls.keys_in_use(KEYS, keys))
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
    if computer.step == 0:
        # The kept fields have just come from the store.
        game.keys = _controls.keys_in_use(game.kart_keys, game.given_keys)
        _set_volume(game, game.volume)
    if computer.screen != game.screen:
        game.screen, panel = computer.screen, game.menu.panel
        _lay_out(game, panel["Player"] - 1 if game.phase == "controls" else 0)
        game.menu = game.menu.with_focus(panel.focus)
    if game.phase in ("race", "paused") and _controls.pauses(computer):
        _turn_to(game, "paused" if game.phase == "race" else "race")
        game.audio.click(computer.time)
    elif game.phase == "controls":
        _work_the_controls(game, computer)
    elif game.phase == "race":
        if game.by_pointer:
            _work_the_corner(game, computer)
    elif game.phase != "results" or game.age > _DEAF_SECONDS:
        _work_the_menu(game, computer)
    if game.phase != "paused":
        _drive(game, computer)
    game.audio.update(game.race, game.phase, computer.time)
    return game


def _drive(game: Game, computer: p3d.Computer) -> None:
    race, racing = game.race, game.phase == "race"
    driven = range(0 if game.autopilot or game.phase in ("title", "controls") else race.players)
    controls = {
        k: _controls.controls_of(computer, k, game.keys[k], race.players == 1) if racing else Controls()
        for k in driven
    }
    # The tap on Resume is not one for the item.
    touched = game.by_pointer and game.age > 0 and (computer.mouse.down or computer.mouse.click)
    if touched and racing and driven and not game.corner.panel.wants_mouse:
        controls[0] = _controls.pointer_controls(computer)
    tick = int(race.time * 10)
    step(race, controls, computer.dt)
    if int(race.time * 10) != tick or not game.dots:
        game.dots = tuple((kart.x, kart.z) for kart in race.karts)
    game.effects.update(race, computer.dt)
    game.rigs = [rig.after(kart, computer.dt) for rig, kart in zip(game.rigs, race.karts, strict=False)]
    if game.phase == "race" and (end := deadline(race)) is not None and race.time >= end:
        _turn_to(game, "results")


def _turn_to(game: Game, phase: Phase) -> None:
    game.phase, game.age = phase, 0
    _lay_out(game)


def _lay_out(game: Game, player: int = 0) -> None:
    """The page of controls shows the keys of `player`."""
    game.corner = _menus.corner(game.screen, game.phase, game.volume)
    if game.phase == "title":
        game.menu = _menus.title(game.screen, game.players, game.track)
    elif game.phase == "controls":
        game.menu = _menus.controls(game.screen, player, game.keys, game.volume)
    else:
        game.menu = (_menus.results if game.phase == "results" else _menus.pause)(game.screen)


def _begin(game: Game, phase: Phase) -> None:
    _turn_to(game, phase)
    _line_up(game)


def _line_up(game: Game) -> None:
    """A new race: for the players, or to run behind the title."""
    game.dots = ()
    players = game.players if game.phase == "race" else 1
    game.race, game.effects = new_race(COURSES[game.track], players, game.seed), Effects()
    game.rigs = [Rig().after(kart, 0) for kart in game.race.karts[:players]]
    if game.phase == "race":
        game.seed += 1
    else:
        game.race.time = 0


def _step_menu(game: Game, computer: p3d.Computer) -> None:
    before, game.menu = game.menu, game.menu.after(computer)
    if _music.was_used(before.panel, game.menu.panel):
        game.audio.click(computer.time)


def _work_the_menu(game: Game, computer: p3d.Computer) -> None:
    if game.phase != "results":
        _work_the_corner(game, computer)
    _step_menu(game, _controls.for_menus(computer, game.keys))
    panel = game.menu.panel
    if "Players" in panel.changed:
        game.players = panel["Players"]
    if "Track" in panel.changed:
        game.track = TRACKS[panel["Track"]]
        _line_up(game)
    if buttons := panel.clicked - {"Players", "Track"}:
        game.by_pointer = game.players == 1 and p3d.MouseUp() in computer.events
        _choose(game, min(buttons))
    elif _controls.goes_back(computer):
        game.audio.click(computer.time)
        if game.phase == "title":
            game.menu = game.menu.with_focus("Quit")
        else:
            _choose(game, "Resume" if game.phase == "paused" else "Title screen")


def _choose(game: Game, button: str) -> None:
    if button == "Quit":
        game.quit = True
    elif button == "Controls":
        _turn_to(game, "controls")
    elif button == "Resume":
        _turn_to(game, "race")
    elif button == "Title screen":
        _begin(game, "title")
    else:
        names = list(COURSES)
        game.track = names[(names.index(game.track) + (button == "Next track")) % len(names)]
        _begin(game, "race")


def _work_the_corner(game: Game, computer: p3d.Computer) -> None:
    game.corner = game.corner.after(computer, keyboard=False, gamepad=False)
    panel, louder = game.corner.panel, _controls.louder(computer)
    if "Pause" in panel.clicked:
        _turn_to(game, "paused")
        game.audio.click(computer.time)
    elif "Volume" in panel and (panel.changed or louder):
        _set_volume(game, panel["Volume"] + 0.1 * louder)
        game.audio.click(computer.time)
    if not computer.mouse.down:
        game.corner = game.corner.with_focus(None)


def _set_volume(game: Game, volume: float) -> None:
    game.volume = round(min(volume, 1.0), 2) if volume > 0 else 0.0
    if "Volume" in game.corner.panel:
        game.corner = game.corner.with_value("Volume", game.volume)


def _work_the_controls(game: Game, computer: p3d.Computer) -> None:
    _step_menu(game, computer)
    panel, note = game.menu.panel, ""
    player, keys = panel["Player"] - 1, KEYS if panel["Reset keys"] else game.keys
    for action in (k for k, name in enumerate(ACTIONS) if name in panel.changed):
        keys, note = _controls.with_key(keys, player, action, panel[ACTIONS[action]])
    if keys != game.keys or panel["Reset keys"]:
        game.keys, game.kart_keys, game.given_keys = keys, tuple(map(tuple, keys)), {}
    if panel.changed or panel.clicked:
        game.menu = _menus.with_keys(game.menu, keys[player], note)
        _set_volume(game, panel["Volume"])
    if panel["Back"] or (_controls.goes_back(computer) and not panel.wants_keyboard):
        _turn_to(game, "title")
        game.menu = game.menu.with_focus("Controls")
