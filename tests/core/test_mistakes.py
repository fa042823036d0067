from dataclasses import replace

import numpy as np
import pytest

import p3d

CUBE = p3d.cube("red", 1)
POINTS = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
MISTAKES = {
    r"cube: color.*colour comes first": (TypeError, lambda: p3d.cube(1, p3d.red)),
    r"cube: color 'gren'.*did you mean 'green'": (ValueError, lambda: p3d.cube("gren", 1)),
    r"cube: color.*got 1: the colour comes first, as in cube\(p3d.red": (TypeError, lambda: p3d.cube(1)),
    r"box: color.*colour comes first": (TypeError, lambda: p3d.box(1, 2, 3)),
    r"circle: color.*colour comes first": (TypeError, lambda: p3d.circle(10)),
    r"words: color 'Score: 3'.*colour comes first": (ValueError, lambda: p3d.words("Score: 3")),
    r"words: text.*write words\(color, text\)$": (TypeError, lambda: p3d.words("red")),
    r"cone: height.*write cone\(color, radius, height\)": (TypeError, lambda: p3d.cone("red", 1)),
    r"cube: size.*use box": (TypeError, lambda: p3d.cube("red", (1, 2, 3))),
    r"fog: color can't be translucent": (ValueError, lambda: p3d.fog((9, 9, 9, 0.5), 1, 2)),
    r"move takes 3 numbers.*got 1 argument:": (TypeError, lambda: CUBE.move(1)),
    r"move takes 3 numbers.*got 2 arguments": (TypeError, lambda: CUBE.move(1.0, 2.0)),
    r"move takes 3 numbers.*got 4 arguments": (TypeError, lambda: CUBE.move(1.0, 2.0, 3.0, 4.0)),
    r"move takes 3 .*got 2": (TypeError, lambda: CUBE.move(p3d.Vec3(1, 2, 3), z=1)),
    r"move takes 2 numbers": (TypeError, lambda: p3d.circle("red", 1).move(1)),
    r"move: the point must be 3 numbers": (ValueError, lambda: CUBE.move((1, 2))),
    r"rotate takes 3 numbers.*rotate\(y=": (TypeError, lambda: CUBE.rotate(45)),
    r"rotate_about: axis must point": (ValueError, lambda: CUBE.rotate_about((0, 0, 0), 1)),
    r"transform: .*got 2×3": (ValueError, lambda: CUBE.transform(np.ones((2, 3)))),
    r"transform: .*transpose": (ValueError, lambda: CUBE.transform(np.eye(4) + np.eye(4, k=-3))),
    r"tint: a HUD": (TypeError, lambda: p3d.hud([]).tint("red")),
    r"hud: got a string.*p3d.words": (TypeError, lambda: p3d.hud("Hi")),
    r"cube: size must be 0 or more": (ValueError, lambda: p3d.cube("red", -1)),
    r"box: height must be a number, got '2'": (TypeError, lambda: p3d.box("red", 1, "2", 1)),
    r"sphere: segments must be from 3": (ValueError, lambda: p3d.sphere("red", 1, segments=2)),
    r"rgb: g must be from 0 to 255, got 256": (ValueError, lambda: p3d.rgb(0, 256, 0)),
    r"rgb: r is too large": (ValueError, lambda: p3d.rgb(10**400, 0, 0)),
    r"move: y must be a number, got None": (TypeError, lambda: CUBE.move(0, None, 0)),
    r"rotate: x must be a number": (TypeError, lambda: CUBE.rotate(p3d.Vec3(1, 2, 3), 0, 0)),
    r"scale takes one factor or three": (TypeError, lambda: CUBE.scale(1, 2)),
    r"fade: alpha must be from 0 to 1": (ValueError, lambda: CUBE.fade(128)),
    r"point_at: direction": (ValueError, lambda: CUBE.point_at((0, 0, 0))),
    r"material: .*did you mean 'specular'": (TypeError, lambda: CUBE.material(speculer=1)),
    r"material: .*no field 'function'": (TypeError, lambda: CUBE.material(function=1)),
    r"'roughness_map': use metal_rough_map": (TypeError, lambda: CUBE.material(roughness_map="a.png")),
    r"'color_map': use a textured shape": (TypeError, lambda: CUBE.material(color_map="a.png")),
    r"'opacity': use shape.fade": (TypeError, lambda: CUBE.material(opacity=0.5)),
    r"src must be p3d.sky\(\).*function sky: call it": (TypeError, lambda: p3d.environment(p3d.sky)),
    r"environment: .*function studio: call it": (TypeError, lambda: p3d.environment(p3d.studio)),
    r"group3d: .*a Sky: wrap it in p3d.environment": (TypeError, lambda: p3d.group3d([CUBE, p3d.sky()])),
    r"background: .*a Sky: wrap it in p3d.environment": (TypeError, lambda: p3d.background(p3d.sky())),
    r"group3d: .*a Sound: wrap it in p3d.speaker": (TypeError, lambda: p3d.group3d([p3d.tone(440, 1)])),
    r"sky: sun_direction must point": (ValueError, lambda: replace(p3d.sky(), sun_direction=(0, 0, 0))),
    r"'Panel': write `from p3d_kits import Panel`": (AttributeError, lambda: p3d.Panel),
    r"'play': write p3d.speaker": (AttributeError, lambda: p3d.play),
    r"Material: roughness": (ValueError, lambda: p3d.Material(roughness=1.5)),
    r"move3d: the last argument": (TypeError, lambda: p3d.move3d(CUBE, 1, 2, 3)),
    r"group3d: .*p3d.hud": (TypeError, lambda: p3d.group3d([p3d.circle("red", 1)])),
    r"group3d: .*return missing": (TypeError, lambda: p3d.group3d([CUBE, None])),
    r"group3d: .*axes: call it": (TypeError, lambda: p3d.group3d(p3d.axes)),
    r"hud: shapes must be 2D shapes, got a 3D shape": (TypeError, lambda: p3d.hud(CUBE)),
    r"polygon3d needs at least 3": (ValueError, lambda: p3d.polygon3d("red", POINTS[:2])),
    r"polygon3d: each point must be 3": (ValueError, lambda: p3d.polygon3d("red", [(0, 0), (1, 0), (0, 1)])),
    r"smooth_polygon3d: .*\(point, normal\)": (TypeError, lambda: p3d.smooth_polygon3d("red", POINTS)),
    r"mesh: faces has the index 3": (ValueError, lambda: p3d.mesh("red", POINTS, [(1, 2, 3)])),
    r"mesh: faces has the index -1": (ValueError, lambda: p3d.mesh("red", POINTS, [(-1, 0, 1)])),
    r"mesh: .*needs uvs": (ValueError, lambda: p3d.mesh("red", POINTS, [(0, 1, 2)], texture="a.png")),
    r"instances: positions .*\(N, 3\)": (ValueError, lambda: p3d.instances(CUBE, np.zeros((3, 5)))),
    r"instances: scales needs one row": (ValueError, lambda: p3d.instances(CUBE, POINTS, scales=[1])),
    r"texture: src must be a uint8": (TypeError, lambda: p3d.texture(np.zeros((2, 2)))),
    r"textured_cube: src must be a path": (TypeError, lambda: p3d.textured_cube(p3d.red, 1)),
    r"embedded_texture: .*not base64": (ValueError, lambda: p3d.embedded_texture("a", "a.png")),
    r"camera: eye and target": (ValueError, lambda: p3d.camera((1, 1, 1), (1, 1, 1))),
    r"camera: fov": (ValueError, lambda: p3d.camera((0, 0, 1), (0, 0, 0), fov=180)),
    r"camera: near": (ValueError, lambda: p3d.camera((0, 0, 1), (0, 0, 0), near=0)),
    r"View: camera": (TypeError, lambda: p3d.View(p3d.whole, p3d.fit_camera(CUBE), CUBE)),
    r"fractions of it": (ValueError, lambda: p3d.Area(0, 0, 400, 300)),
    r"split: n must be from 1 to 4": (ValueError, lambda: p3d.split(5)),
    r"Rendering: shading": (TypeError, lambda: p3d.Rendering("flat")),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_mistake_is_named(message):
    error, make = MISTAKES[message]
    with pytest.raises(error, match=message):
        make()
