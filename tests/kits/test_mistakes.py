"""A wrong argument is named where it is given, not steps later."""

from math import inf, nan

import pytest

import p3d
from p3d_kits import (
    Block,
    Box,
    BoxWorld,
    Character,
    Chase,
    Follow,
    Laps,
    Panel,
    Particles,
    Slider,
    Tile,
    TileMap,
    Track,
    Voxels,
    back_to_front,
    cockpit_camera,
    crosshair,
    drop_shadow,
    first_person_camera,
    heading,
    isometric_camera,
    orbit_camera,
    top_down_camera,
)

HERE, EMPTY = (0, 0, 0), BoxWorld([])
TRACK, MAP = Track([(0, 0, 0), (9, 0, 0), (0, 0, 9)]), TileMap("a", {"a": Tile()})
VOXELS, RAY = Voxels([Block("red")]), p3d.Ray(HERE, (1, 0, 0))


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: Character("123"), "position must be three numbers"),
        (lambda: Character(HERE, yaw=nan), "yaw must be a finite"),
        (lambda: Character(HERE, gravity=20), "gravity must be 0 or less"),
        (lambda: Character(HERE, jump_height=-1), "jump_height"),
        (lambda: Character(HERE).moved(EMPTY, -1), "dt must be 0 or more"),
        (lambda: Character(HERE).moved(EMPTY, 1, forward=nan), "forward"),
        (lambda: Character(HERE).moved([Box(HERE, HERE)], 1), "world must be a BoxWorld"),
        (lambda: Chase().camera([]), "world must be a BoxWorld"),
        (lambda: Chase(lag=-1), "Chase: lag"),
        (lambda: Follow().after(HERE, nan), "dt must be a finite"),
        (lambda: cockpit_camera(HERE, HERE), "forward must be a direction"),
        (lambda: Particles(1, gravity=(0, -9, 0)), "gravity must be a number"),
        (lambda: Particles(1, size=(1, nan)), "size must be a finite"),
        (lambda: Particles(1, lifetime="1"), "lifetime must be a number"),
        (lambda: Particles(1).burst(HERE, 1.5, 1), "Particles.burst: count must be a whole"),
        (lambda: Particles(1, texture=3), "Particles: texture must be"),
        (lambda: Particles(1, size=((1, 2), 3)), "Particles: size must be a number"),
        (lambda: heading("n"), "heading: yaw"),
        (lambda: first_person_camera(HERE, nan), "first_person_camera: yaw"),
        (lambda: orbit_camera(HERE, 0, 0, 0), "orbit_camera: distance must be more than 0"),
        (lambda: top_down_camera(HERE, None), "top_down_camera: height"),
        (lambda: isometric_camera(HERE, "9"), "isometric_camera: height"),
        (lambda: back_to_front([HERE], None), "back_to_front: camera"),
        (lambda: Follow(offset=3), "Follow: offset"),
        (lambda: Character(HERE).steered(EMPTY, None), "Character.steered: computer"),
        (lambda: Character(HERE).turned(nan, 0), "Character.turned: right"),
        (lambda: crosshair("blurple"), "crosshair: .*blurple"),
        (lambda: Box(HERE, HERE, "blurple"), "Box: .*blurple"),
        (lambda: EMPTY.cast((HERE, HERE)), "BoxWorld.cast: ray"),
        (lambda: VOXELS.cast(RAY, nan), "Voxels.cast: within"),
        (lambda: VOXELS[1, 2], "Voxels: a cell must be three"),
        (lambda: VOXELS[inf, 0, 0], "Voxels: a cell must be finite"),
        (lambda: VOXELS.fill(HERE, (1, 1, 1), Block("red")), "Voxels.fill: block must be a whole"),
        (lambda: Voxels([Block("red")], floor=0.5), "Voxels: floor"),
        (lambda: Block("red", alpha="1"), "Block: alpha"),
        (lambda: Track([HERE, (1, 2), HERE]), "Track: points"),
        (lambda: TRACK.at(nan), "Track.at: distance"),
        (lambda: TRACK.point(0, "left"), "Track.point: offset"),
        (lambda: TRACK.locate((1, 2)), "Track.locate: position"),
        (lambda: TRACK.shape("red", end=inf), "Track.shape: end"),
        (lambda: Laps(TRACK), "Laps: length must be a number"),
        (lambda: Laps(9).after(TRACK.locate(HERE)), "Laps.after: distance"),
        (lambda: MAP.path((0, 0), None), "TileMap.path: goal"),
        (lambda: p3d.group3d([MAP]), r"a TileMap: call its shape\(\)"),
        (lambda: p3d.group3d([EMPTY]), r"a BoxWorld: call its shape\(\)"),
        (lambda: p3d.hud(Panel([])), r"a Panel: draw it with p3d.hud\(panel.shape"),
        (lambda: p3d.hud(Slider("Volume")), "a Slider: put it in a Panel"),
        (lambda: Panel([Slider]), "got the class Slider in it"),
        (lambda: Slider("Volume", format=".0%"), "format must be like"),
        (lambda: MAP.top(3), "TileMap.top: cell"),
        (lambda: TileMap("a", [Tile()]), "TileMap: legend"),
        (lambda: drop_shadow(HERE, 1, alpha=2), "drop_shadow: alpha must be from 0 to 1"),
    ],
)
def test_a_mistake_is_named(call, words):
    with pytest.raises((TypeError, ValueError), match=words):
        call()


def test_the_kits_take_fractions_and_alphas():
    glass = (1.0, 0.6, 0.0, 0.4)
    sparks = Particles(1, color=glass, sprite=p3d.cube("red", 1))
    sparks.emit((0, 0, 0))
    land = Voxels([Block(glass)], shade=False, occlusion=False)
    land[0, 0, 0] = 1
    tiles = TileMap("a", {"a": Tile(0, glass)})
    boxes = BoxWorld([Box((0, 0, 0), (1, 1, 1), glass)])
    for shape in (sparks.shape(), land.shape(), tiles.shape(), boxes.shape()):
        face = shape.polygons()[0]
        assert (*face.color, face.alpha) == pytest.approx((255, 153, 0, 0.4), abs=0.01)
