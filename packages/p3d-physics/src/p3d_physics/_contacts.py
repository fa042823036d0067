"""Bodies that met."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple

import p3d
from p3d_physics._body import Body, centre_of_mass
from p3d_physics._engine import ORIGIN, POSITION, SPIN, TURN, VELOCITY, Array, Numbers, Touch
from p3d_physics._poses import to_world, turned


@dataclass(frozen=True, slots=True)
class Contact:
    """Two bodies that began to touch."""

    tags: tuple[Any, Any]
    """In no set order, so ask `"ball" in contact.tags`. A body with no tag gives `None`."""
    point: p3d.Vec3
    """Where they met. For a sensor, it is the position of the smaller of the two."""
    speed: float
    """How fast they were closing there, in metres a second."""

    def other(self, tag: Hashable) -> Any:
        """The tag of what the body with this tag met."""
        if tag not in self.tags:
            raise ValueError(f"Contact.other: {tag!r} is not in this contact, which has the tags {self.tags}")
        return self.tags[self.tags[0] == tag]


class Meeting(NamedTuple):
    """What a `Contact` is worked out from, which most never need to be."""

    bodies: tuple[Body, Body]
    touch: Touch
    motions: Array
    """Of both bodies before the step, and then of both after it."""

    def contact(self) -> Contact:
        (first, second), touch, rows = self.bodies, self.touch, self.motions.tolist()
        if touch.place is None:
            point = p3d.Vec3(*rows[2 + (second._collider.reach < first._collider.reach)][POSITION])
            normal = None
        else:
            # They met at the start of the step, and may be far apart at its end.
            part = ORIGIN if touch.first % 2 else first._collider.solids[touch.solid].pose
            point = to_world(rows[0], to_world(part, touch.place[:3]))
            normal = turned(rows[0][TURN], turned(part[TURN], touch.place[3:]))
        # A carried body has the velocity of a step only once it is over.
        one, two = (_velocity_at(body, rows[k + 2 * body.fixed], point) for k, body in enumerate(self.bodies))
        speed = (one - two).length() if normal is None else max(0.0, (one - two).dot(normal))
        return Contact((first.tag, second.tag), point, speed)


def _velocity_at(body: Body, motion: Numbers, point: p3d.Vec3) -> p3d.Vec3:
    return p3d.Vec3(*motion[SPIN]).cross(point - centre_of_mass(body, motion)) + motion[VELOCITY]
