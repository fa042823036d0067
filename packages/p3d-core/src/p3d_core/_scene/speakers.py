"""Speakers, and how the cameras hear them. They are shapes, so they move with their group."""

import math
from collections.abc import Hashable, Iterator, Sequence
from os import PathLike
from typing import NamedTuple

from p3d_core import _hooks, checks
from p3d_core._geometry.affine import IDENTITY
from p3d_core._geometry.camera import camera_axes
from p3d_core._geometry.vec import Vec3
from p3d_core._scene.appearance import PLAIN
from p3d_core._scene.nodes import Setting
from p3d_core._scene.shape3d import Shape3d, assemble
from p3d_core._scene.view import View
from p3d_core._scene.walk import walk
from p3d_core._sound.sound import Sound, to_sound
from p3d_core._sound.voice import MAX_PITCH

_LOUDEST = 1e6
# A sum that should come to 0 may end just below it.
_ROUNDING = 1e-6


class SpeakerNode(Setting):
    __slots__ = ("key", "loop", "pitch", "reach", "since", "sound", "volume")
    name = "speaker"
    takes_tint = True
    sound: Sound
    since: float | None
    volume: float
    pitch: float
    loop: bool
    reach: float | None
    key: Hashable


class Heard(NamedTuple):
    node: SpeakerNode
    distance: float
    left: float
    right: float


Identity = tuple[Sound, float | None, Hashable, int]
"""What a voice is known by: `src`, `since`, `key`, and its order among equals."""


def speaker(
    src: Sound | str | PathLike[str],
    since: float | None = 0,
    *,
    volume: float = 1,
    pitch: float = 1,
    loop: bool = False,
    reach: float | None = None,
    key: Hashable = None,
) -> Shape3d:
    """A shape that draws nothing, and sounds from the time `since` for as long as it is in the scene.

    `since=None` is silent. `volume` scales the amplitude, and `pitch` the playback rate. With a `reach`, the camera
    hears it from its place: panned, at full volume within `reach`, and as `reach` / distance beyond. Changes glide.
    `key` tells apart speakers with the same `src` and `since`, in a list that changes.

    >>> coin = speaker(p3d.tone(880, 0.15, wave="square"), since=2.5)
    >>> engine = speaker(p3d.tone(70, 1, wave="saw"), loop=True, pitch=1.4, reach=5).move(3, 0, -8)
    """
    node = SpeakerNode()
    node.sound, node.loop = to_sound("speaker", src), checks.flag("speaker", "loop", loop)
    if isinstance(since, bool):
        raise TypeError(f"speaker: since must be a time, such as computer.time, or None, got {since}")
    never = since is None or math.isinf(checks.number("speaker", "since", since))
    node.since = None if never else checks.finite("speaker", "since", since)
    node.volume, node.pitch = _level("volume", volume, _LOUDEST), _level("pitch", pitch, MAX_PITCH)
    node.reach = None if reach is None else checks.positive("speaker", "reach", reach)
    try:
        hash(key)
    except TypeError:
        raise TypeError(
            f"speaker: key must be hashable, such as a number or a string, got {checks.describe(key)}"
        ) from None
    node.key = key
    _hooks.sound_made()
    return assemble(node, IDENTITY, PLAIN)


def heard_in(views: Sequence[View]) -> dict[Identity, Heard]:
    """Each speaker once, as the nearest camera that has it in its view hears it."""
    found: dict[Identity, Heard] = {}
    for view in views:
        equals: dict[Hashable, int] = {}
        eye, right = view.camera.eye, camera_axes(view.camera)[0]
        for node, place in _speakers(view):
            known_by = node.sound, node.since, node.key
            order = equals[known_by] = equals.get(known_by, -1) + 1
            heard, identity = _heard(node, place, eye, right), (*known_by, order)
            if found.setdefault(identity, heard).distance > heard.distance:
                found[identity] = heard
    return found


def _speakers(view: View) -> Iterator[tuple[SpeakerNode, Sequence[float]]]:
    for leaf in walk(view.shapes, settings=True):
        if isinstance(leaf.node, SpeakerNode):
            for place in [leaf.m[3::4]] if leaf.copies is None else leaf.matrices()[:, :, 3].tolist():
                yield leaf.node, place


def _heard(node: SpeakerNode, place: Sequence[float], eye: Vec3, right: Vec3) -> Heard:
    if node.reach is None:
        return Heard(node, 0.0, node.volume, node.volume)
    x, y, z = place[0] - eye.x, place[1] - eye.y, place[2] - eye.z
    distance, (a, b, c) = math.hypot(x, y, z), right
    if not math.isfinite(distance):
        return Heard(node, math.inf, 0.0, 0.0)
    level = node.volume * node.reach / max(distance, node.reach)
    # The nearer ear has the full level. The power in the other falls to nothing at the side.
    pan = (a * x + b * y + c * z) / distance if distance else 0.0
    farther = level * math.sqrt(max(1 - abs(pan), 0))
    return Heard(node, distance, farther, level) if pan > 0 else Heard(node, distance, level, farther)


def _level(name: str, value: object, most: float) -> float:
    number = checks.finite("speaker", name, value)
    return min(max(number, 0.0), most) if number > -_ROUNDING else checks.within("speaker", name, number, 0)
