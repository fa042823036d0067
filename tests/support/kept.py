"""A game that keeps its fields, and a look into its store that uses none of p3d's code."""

import json
import os
from pathlib import Path

import p3d
from support.scripted import CAMERA


def game(model, changes=None, last=3, **keywords):
    """`changes` maps a step to the fields that it sets, or to a function of the model. It stops after `last`."""
    steps = []

    def update(computer, model):
        steps.append(computer.step)
        change = (changes or {}).get(computer.step, {})
        return (change(model) or model) if callable(change) else {**model, **change} if change else model

    keywords = {"title": "Test", "keep": list(model) if isinstance(model, dict) else [], **keywords}
    return p3d.game3d(lambda *_: (CAMERA, []), update, model, stop=lambda _: steps[-1:] == [last], **keywords)


def files(pattern="*.json"):
    return sorted(Path(os.environ["P3D_KEEP_DIR"]).glob(pattern))


def store():
    [path] = [path for path in files() if path.name.count(".") == 1]
    return path


def stored(path=None):
    return json.loads((path or store()).read_text())["values"]
