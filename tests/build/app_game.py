"""The game that test_app.py builds. It uses each kind of file and each part, and prints what it finds as JSON."""

import gc
import importlib.util
import json
import sys
from pathlib import Path

import miniaudio

import p3d
from p3d._sound import device, device_process
from p3d_physics import Body, Physics

if sys.argv[1:] == ["crash"]:
    raise RuntimeError("the dragon is missing")

device._backends = lambda _: [miniaudio.Backend.NULL]
SCENE = [
    p3d.textured_cube("art/blue.png", 1).move_x(-2),
    p3d.load_model("art/ball.stl").move_x(2),
    p3d.sphere("gold", 0.7).material(metallic=1, roughness=0.3),
    p3d.hud(p3d.words(p3d.black, "Héllo → ★").move_y(50)),
]
CAMERA, BEEP = p3d.camera((0, 2, 6), (0, 0, 0)), p3d.sound("art/beep.wav")
found = {"level": Path("level.txt").read_text(), "mixer": False, "f1": False}


def update(computer, model):
    found["f1"] |= "f1" in computer.keyboard.pressed
    if not model["steps"] % 30:
        mixers = [each for each in gc.get_objects() if type(each) is device_process.DeviceProcess]
        found["mixer"] = any(each._ready for each in mixers)
    runs = model["runs"] + (model["steps"] == 0)
    return {"world": model["world"].after(computer.dt), "runs": runs, "steps": model["steps"] + 1}


def view(computer, model):
    return CAMERA, [*SCENE, model["world"].shape(), p3d.speaker(BEEP, loop=True)]


def stop(model):
    return model["steps"] > 60 and found["mixer"] and (found["f1"] or sys.argv[1:] != ["f1"])


if sys.argv[1:2] == ["picture"]:
    p3d.save(sys.argv[2], SCENE, CAMERA, size=(200, 150))
else:
    first = {"world": Physics([Body(p3d.cube("red", 1), (0, 3, -2), tag="crate")]), "runs": 0, "steps": 0}
    last = p3d.run_app3d(
        p3d.game3d(view, update, first, title="Shipped", size=(320, 240), keep=["runs"], stop=stop)
    )
    found |= {"runs": last["runs"], "height": last["world"]["crate"].position.y}
    found["compilers"] = [name for name in ("numba", "llvmlite") if importlib.util.find_spec(name)]
    print(json.dumps(found))
