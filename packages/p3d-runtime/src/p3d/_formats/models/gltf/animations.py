"""A glTF file's animations, as the clips of a skeleton."""

import re
from collections.abc import Iterable
from typing import cast, get_args

import numpy as np

from p3d._formats.models.gltf import accessors
from p3d._formats.models.gltf.document import Document
from p3d._formats.models.gltf.json_object import JsonObject
from p3d._formats.models.gltf.nodes import morph_weights, own_matrices, own_values, parents_of
from p3d._formats.models.imported_mesh import BadModel
from p3d_core._animation.clips import Channel, Interpolation, make_clip
from p3d_core._animation.skeleton import Skeleton
from p3d_core._animation.transforms import ROTATION, SCALE, TRANSLATION, WIDTH, decomposed

_PATHS = {"translation": TRANSLATION, "rotation": ROTATION, "scale": SCALE}
_NODE_POINTER = re.compile(r"/nodes/(\d{1,9})/(translation|rotation|scale|weights)")

# A node, and which of its properties is set.
_Target = tuple[int, str]


def read_skeleton(document: Document) -> tuple[Skeleton, dict[int, int]]:
    """With the column of the first morph weight of each node whose weights some clip sets."""
    nodes, animations = document.all("nodes"), document.all("animations")
    parents, matrices = parents_of(document), own_matrices(document)
    names = _unique(_name(each) or f"animation_{k}" for k, each in enumerate(animations))
    read: list[tuple[str, float, dict[_Target, Channel]]] = []
    for name, animation in zip(names, animations, strict=True):
        try:
            read.append((name, *_channels(document, animation)))
        except BadModel as error:
            document.sidecars.warn(f"is shown without its clip {name[:80]!r}, as {error}")
    targets = sorted({target for _, _, channels in read for target in channels})
    animated = list(dict.fromkeys(node for node, path in targets if path != "weights"))
    values: list[float] = []
    for node in animated:
        # The specification forbids a matrix here, but some exporters write one.
        values += decomposed(matrices[node]).tolist() if "matrix" in nodes[node] else own_values(nodes[node])
    starts = {node: WIDTH * row for row, node in enumerate(animated)}
    weights: dict[int, int] = {}
    for node in [node for node, path in targets if path == "weights"]:
        weights[node] = len(values)
        values += morph_weights(document, nodes[node])

    def placed(target: _Target, channel: Channel) -> Channel:
        node, path = target
        return channel._replace(
            column=weights[node] if path == "weights" else starts[node] + _PATHS[path].start
        )

    clips = [make_clip(name, seconds, [placed(*each) for each in own.items()]) for name, seconds, own in read]
    named = {k: name for k, node in enumerate(nodes) if (name := _name(node))}
    numbers = dict(zip(_unique(named.values()), named, strict=True))
    return Skeleton(
        numbers, parents, matrices, np.array(animated, np.intp), np.array(values), tuple(clips)
    ), weights


def _name(item: JsonObject) -> str:
    name = item.fields.get("name")
    return name if isinstance(name, str) else ""


def _unique(names: Iterable[str]) -> list[str]:
    """Names need not differ in glTF. A second `leg` becomes `leg_1`."""
    given, found = list(names), []
    taken, repeats = set(given), dict[str, int]()
    for name in given:
        own = name
        while name in repeats and own in taken:
            repeats[name] += 1
            own = f"{name}_{repeats[name]}"
        repeats.setdefault(name, 0)
        taken.add(own)
        found.append(own)
    return found


def _channels(document: Document, animation: JsonObject) -> tuple[float, dict[_Target, Channel]]:
    """Its length, and its channels, whose columns are not set yet."""
    samplers, seconds, channels = animation.children("samplers"), 0.0, {}
    for channel in animation.children("channels"):
        if channel.whole("sampler") >= len(samplers):
            raise BadModel(f"{channel.path}.sampler is an index out of range: there are {len(samplers)}")
        sampler = samplers[channel.whole("sampler")]
        times = accessors.floats(document, sampler.whole("input"), 1)[:, 0]
        document.reserve(4 * len(times))
        if not len(times) or (times[1:] < times[:-1]).any():
            raise BadModel(f"the times of {sampler.path} must rise, and there must be one at least")
        # The shortest decimal that gives this float32, so that a clip of 0.7 seconds is not 0.69999999 long.
        seconds = max(seconds, float(str(times[-1])))
        if (target := _target(document, channel.child("target"))) is None:
            continue
        node, path = document.one("nodes", target[0]), target[1]
        width = len(morph_weights(document, node)) if path == "weights" else 4 if path == "rotation" else 3
        if not width:
            continue
        interpolation = sampler.text("interpolation", "LINEAR")
        if interpolation not in get_args(Interpolation):
            raise BadModel(f"{sampler.path} has the unknown interpolation {interpolation[:40]!r}")
        shape = (len(times), 3, width) if interpolation == "CUBICSPLINE" else (len(times), width)
        values = accessors.floats(document, sampler.whole("output"), 1 if path == "weights" else width)
        document.reserve(values.size)
        if values.size != np.prod(shape):
            raise BadModel(f"{sampler.path} has {values.size} numbers, but its times need {np.prod(shape)}")
        kind = cast("Interpolation", interpolation)
        channels[target] = Channel(0, kind, path == "rotation", times, values.reshape(shape))
    return seconds, channels


def _target(document: Document, target: JsonObject) -> _Target | None:
    path = target.text("path")
    if path == "pointer":
        pointer = target.child("extensions", "KHR_animation_pointer").text("pointer", "")
        if found := _NODE_POINTER.fullmatch(pointer):
            return int(found[1]), found[2]
        document.sidecars.warn("is shown without its animation of materials, lights or lenses")
    # The specification leaves a channel with no node to extensions.
    return (target.whole("node"), path) if "node" in target and path in (*_PATHS, "weights") else None
