"""Which bodies and joints a world has. Worlds share one roster until something is added or removed."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple

import numpy as np

import p3d
from p3d_core import checks
from p3d_core.shape_parts import Crowd
from p3d_physics._arguments import check_tag
from p3d_physics._body import Body
from p3d_physics._engine import GROUND, Array, Collider, JointSpec
from p3d_physics._poses import matrices


class Link(NamedTuple):
    """A joint that is in a world."""

    tag: Hashable
    spec: JointSpec
    torque: float


@dataclass(frozen=True, eq=False)
class Roster:
    bodies: Mapping[int, Body] = field(default_factory=dict)
    """By slot, in the order in which they came. The slot of a removed body is used again."""
    links: Mapping[int, Link] = field(default_factory=dict)
    """By number."""
    scenery: p3d.Shape3d | None = None
    """The fixed bodies with no tag, which can never change."""

    def with_bodies(self, function: str, bodies: Sequence[Body]) -> tuple["Roster", dict[int, Body]]:
        """And the new ones by slot."""
        self.check_unused(function, [body.tag for body in bodies])
        new = dict(zip((slot for slot in count() if slot not in self.bodies), bodies, strict=False))
        roster = replace(self, bodies={**self.bodies, **new})
        if any(map(_is_scenery, bodies)):
            still = filter(_is_scenery, roster.bodies.values())
            scenery = p3d.cached3d(body.shape.rotate(body.rotation).move(body.position) for body in still)
            roster = replace(roster, scenery=scenery)
        return roster, new

    def check_unused(self, function: str, tags: Sequence[Hashable]) -> None:
        seen = set()
        for tag in tags:
            if tag in seen or tag in self.slots or tag in self.numbers:
                raise ValueError(
                    f"{function}: the tag {tag!r} is used twice, and each must be different: "
                    f"number them, as in tag=({tag!r}, 2)"
                )
            if tag is not None:
                seen.add(tag)

    def slot(self, function: str, tag: Hashable) -> int:
        if check_tag(function, tag) in self.slots:
            return self.slots[tag]
        raise _unknown(function, "body", tag, self.slots, "a joint" * (tag in self.numbers))

    def hinge(self, function: str, tag: Hashable) -> int:
        hinges = {
            name: number for name, number in self.numbers.items() if self.links[number].spec.kind == "hinge"
        }
        if check_tag(function, tag) in hinges:
            return hinges[tag]
        other = "a body" if tag in self.slots else "another kind of joint" * (tag in self.numbers)
        raise _unknown(function, "hinge", tag, hinges, other)

    @cached_property
    def slots(self) -> dict[Hashable, int]:
        return {body.tag: slot for slot, body in self.bodies.items() if body.tag is not None}

    @cached_property
    def numbers(self) -> dict[Hashable, int]:
        return {link.tag: number for number, link in self.links.items() if link.tag is not None}

    @cached_property
    def jointed(self) -> tuple[int, ...]:
        """The moving bodies that have a joint."""
        slots = {slot for link in self.links.values() for slot in link.spec.slots} - {GROUND}
        return tuple(sorted(slot for slot in slots if not self.bodies[slot].fixed))

    @cached_property
    def meshes(self) -> list[Collider]:
        return list(
            {body._collider: None for body in self.bodies.values() if body._collider.mesh is not None}
        )

    @cached_property
    def moving(self) -> tuple[Array, Array]:
        """The slots of the bodies that are not fixed, and their thicknesses."""
        found = {slot: body._collider.thickness for slot, body in self.bodies.items() if not body.fixed}
        return np.fromiter(found, np.intp), np.fromiter(found.values(), np.float32)

    @cached_property
    def plates(self) -> frozenset[int]:
        """The slots of the flat moving bodies, if there is a mesh. They can sink through its edges however slowly."""
        colliders = {
            slot: body._collider for slot, body in self.bodies.items() if self.meshes and not body.fixed
        }
        return frozenset(
            slot for slot, each in colliders.items() if each.core and each.thickness < each.reach / 4
        )

    @cached_property
    def solid(self) -> tuple[Array, Array]:
        """The slots of the bodies that are no sensors, and how far each reaches."""
        found = {slot: body._collider.reach for slot, body in self.bodies.items() if not body.sensor}
        return np.fromiter(found, np.intp), np.fromiter(found.values(), np.float64)

    @cached_property
    def _crowd(self) -> tuple[Array, Crowd]:
        found = {slot: body.shape for slot, body in self.bodies.items() if not _is_scenery(body)}
        return np.fromiter(found, np.intp), Crowd(list(found.values()))

    def shape(self, motions: Array) -> p3d.Shape3d:
        slots, crowd = self._crowd
        shapes = crowd.placed(matrices(motions.take(slots, axis=0)))
        return p3d.group3d(shapes if self.scenery is None else [self.scenery, *shapes])

    def __deepcopy__(self, memo: object) -> "Roster":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Roster, tuple(getattr(self, each.name) for each in fields(self))


class UnknownTag(KeyError):
    """A `KeyError` whose message is shown as a sentence, without quotes around it."""

    __str__ = Exception.__str__


def _unknown(function: str, kind: str, tag: Hashable, known: Mapping[Hashable, int], other: str) -> KeyError:
    words = [each for each in known if isinstance(each, str)]
    hint = f": it is the tag of {other}" if other else isinstance(tag, str) and checks.suggestion(tag, words)
    return UnknownTag(f"{function}: no {kind} has the tag {tag!r}{hint or ''}")


def _is_scenery(body: Body) -> bool:
    return body.fixed and body.tag is None
