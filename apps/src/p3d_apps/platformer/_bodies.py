"""A level as a physics world. Its bodies are plain boxes, and the view draws finer models in their places."""

import functools

import p3d
from p3d_apps.platformer._parts import CRATE, DECK, Bridge, Level, Point, Size, eased
from p3d_kits import Box, BoxWorld
from p3d_physics import Body, Hinge, Physics, Walker

GRAVITY, HERO_MASS = -26, 70


def slab(size: Size, thickness: float = DECK) -> p3d.Shape3d:
    """A box whose top is at the origin."""
    return p3d.box(p3d.white, size[0], thickness, size[1]).move_y(-thickness / 2)


def crate_at(place: Point, height: float = 0) -> p3d.Vec3:
    """The middle of a crate that is `height` above a place."""
    return p3d.Vec3(0, CRATE / 2 + height, 0) + place


def bridge_at(bridge: Bridge, raised: float) -> p3d.Vec3:
    return p3d.Vec3(0, 5 * (eased(raised) - 1), 0) + bridge.at


@functools.cache
def cliffs_of(level: Level) -> BoxWorld:
    """What the camera keeps clear of. It would be restless if it dodged crates and trees too."""
    return BoxWorld(
        Box((x - width / 2, y - cliff - 0.5, z - depth / 2), (x + width / 2, y, z + depth / 2))
        for (x, y, z), (width, depth), cliff, _ in level.islands
    )


@functools.cache
def world_of(level: Level) -> Physics:
    tree = [p3d.cylinder(p3d.white, 0.25, 2).move_y(1), p3d.sphere(p3d.white, 1).move_y(2.8)]
    things: list[object] = [
        [Body(slab(island.size, island.cliff + 0.5), island.at, fixed=True) for island in level.islands],
        [Body(ramp.laid(slab(ramp.size)), fixed=True) for ramp in level.ramps],
        [Body(p3d.group3d(tree), at, fixed=True) for island in level.islands for at in island.trees],
        Walker(level.start, tag="hero", height=1.45, radius=0.36, mass=HERO_MASS),
    ]
    for k, platform in enumerate(level.platforms):
        things.append(Body(slab(platform.size), platform.start, fixed=True, tag=("platform", k)))
    for k, bridge in enumerate(level.bridges):
        things.append(Body(slab(bridge.size), bridge_at(bridge, 0), fixed=True, tag=("bridge", k)))
    for k, (place, _) in enumerate(level.crates):
        things.append(Body(p3d.cube(p3d.white, CRATE), crate_at(place), mass=45, tag=("crate", k)))
    for k, seesaw in enumerate(level.seesaws):
        # The hinge is above the plank's centre of mass, so an empty one swings level again.
        things += [
            Body(slab(seesaw.size), seesaw.at, mass=seesaw.mass, drag=1.2, tag=("seesaw", k)),
            Hinge(
                ("seesaw", k),
                at=p3d.Vec3(0, 0.1, 0) + seesaw.at,
                axis=seesaw.axis,
                limits=(-seesaw.limit, seesaw.limit),
            ),
        ]
    # One step, so that the hero is standing in the first frame.
    return Physics(things, gravity=GRAVITY).after(1 / 60)
