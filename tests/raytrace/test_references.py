"""The path tracer finds the light that Mitsuba does."""

import json

import numpy as np
import pytest

import p3d
from p3d_raytrace import radiance
from support.tracing import NIGHT, srgb


def shape_of(thing):
    glow = max(thing.get("emission", [0]))
    color = np.divide(thing["emission"], glow) if glow else thing.get("albedo", thing.get("mirror", [1] * 3))
    shape = p3d.group3d([p3d.polygon3d(tuple(srgb(color).clip(0, 255)), face) for face in thing["faces"]])
    return shape.material(glow=glow, shiny=float("mirror" in thing), glassy=thing.get("ior"))


def blocks(image):
    return image.reshape(8, 12, 8, 12, 3).mean(axis=(1, 3))


@pytest.mark.parametrize(
    ("name", "rms", "worst"), [("cornell", 0.012, 0.07), ("cornell_specular", 0.035, 0.18)]
)
def test_a_cornell_box_is_within_the_tolerances_of_its_reference(shared_data, name, rms, worst):
    scene = json.loads((shared_data / "radiance" / f"{name}.json").read_text("utf-8"))
    wanted, lens = np.load(shared_data / "radiance" / f"{name}.npy"), scene["camera"]
    camera = p3d.camera(lens["eye"], lens["target"], up=lens["up"], fov=lens["vertical_fov"])
    shapes = [NIGHT, [shape_of(thing) for thing in scene["objects"]]]
    found = radiance(shapes, camera, size=(96, 96), samples=256, bounces=scene["max_bounces"])
    errors = np.abs(blocks(found) - blocks(wanted)) / (blocks(wanted) + 0.02)
    assert blocks(found).mean(axis=(0, 1)) == pytest.approx(blocks(wanted).mean(axis=(0, 1)), rel=0.01)
    assert np.sqrt((errors**2).mean()) < rms
    assert errors.max() < worst
