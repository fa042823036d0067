"""Crowds of translucent or additive billboards, which are blended as rectangles after a view's triangles."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from p3d.backend import Batch, FrameView, Instances
from p3d_cpu.records import address
from p3d_cpu.uploads import checked
from p3d_software._binning import Bins
from p3d_software._draws import DrawTable
from p3d_software._kernels import layout
from p3d_software._kernels.billboards.layout import BillboardDraw, BillboardPass, Rectangle
from p3d_software._passes import Buffer
from p3d_software._stages import BILLBOARDS, load

Fields = dict[str, Any]

# A batch with fewer is as quick as triangles. Past the other two limits, triangles keep the memory bounded.
_FEWEST, _MOST, _MOST_ITEMS = 64, 1 << 22, 1 << 26
_ANYWHERE = np.eye(3, 4)[None]


def _is_rectangles(batch: Batch, view: FrameView) -> bool:
    """Whether it is many unlit images that stand upright before the view's camera."""
    if not batch.billboard or len(batch.instances.colors) < _FEWEST or not batch.instances.aligned:
        return False
    if batch.texture is None or batch.mesh.uvs is None or batch.material.metallic is not None:
        return False
    with np.errstate(all="ignore"):
        axes = view.view_matrix[:3, :3] @ batch.transform[:, :3] @ batch.instances.aligned.axes[:, :2]
        is_upright = np.abs(axes - np.eye(3, 2) * axes) <= 1e-9 * axes.diagonal()
    return batch.material.glow > 0 and bool(is_upright.all())


def _chosen(view: FrameView) -> list[Batch]:
    """Added light needs no order. Translucent batches do, and must lie under all of it."""
    added = [batch for batch in view.batches if batch.blend == "add"]
    chosen = [batch for batch in added if _is_rectangles(batch, view)]
    if view.is_sorted and len(chosen) == len(added):
        blended = [batch for batch in view.batches if batch.blend == "blend"]
        if all(_is_rectangles(batch, view) for batch in blended):
            return blended + chosen
    return chosen


class Billboards:
    def __init__(self, threads: int) -> None:
        self._rectangles, self._bins = Buffer(), Bins(threads)
        self._kept: list[NDArray[Any]] = []

    def binned(
        self, view: FrameView, camera: Fields, table: Callable[[Sequence[Batch]], DrawTable]
    ) -> tuple[DrawTable, Fields]:
        """The table of what is left to draw as triangles, and the fields of a `layout.View` that draw the rest.

        `camera` has the view's size and projection. The result is valid until the next call.
        """
        batches = _chosen(view) if any(batch.billboard for batch in view.batches) else []
        if not 0 < sum([len(batch.instances.colors) for batch in batches]) <= _MOST:
            return table(view.batches), {}
        blend, set_up = load(BILLBOARDS).values()
        # One instance stands for each batch, so that the matrices of all are never made.
        looks = [replace(each, instances=Instances(_ANYWHERE, each.instances.colors[:1])) for each in batches]
        draws, rest = table(looks).records, table([each for each in view.batches if each not in batches])
        self._kept = []
        if not (at := self._sorted_into_tiles(self._records(batches, camera), draws, camera, set_up)):
            return table(view.batches), {}
        return rest, {"billboards": at, "blend_billboards": blend.address}

    def _records(self, batches: list[Batch], camera: Fields) -> NDArray[Any]:
        to_view, records, first = np.reshape(camera["matrix"], (3, 4)), [], 0
        for batch in batches:
            assert batch.instances.aligned
            axes, scales, places = batch.instances.aligned
            tints = checked("instance colors", batch.instances.colors, np.float32, -1, 4)
            places = checked("places", places, np.float64, 3, len(tints))
            scales = checked("scales", scales, np.float64, 1 if len(scales) == 1 else 3, len(tints))
            with np.errstate(all="ignore"):
                matrix = to_view[:, :3] @ batch.transform + to_view * (0, 0, 0, 1)
                width, height, _ = np.abs((matrix[:, :3] @ axes).diagonal()).tolist()
            record = BillboardDraw.pack(
                matrix=matrix.ravel().tolist(),
                half_width=width / 2,
                half_height=height / 2,
                places=address(places),
                widths=address(scales[0]),
                heights=address(scales[1 % len(scales)]),
                tints=address(tints),
                first=first,
                end=first + len(tints),
            )
            records.append(record)
            first += len(tints)
            self._kept += [tints, places, scales]
        return np.frombuffer(b"".join(records), BillboardDraw.dtype())

    def _sorted_into_tiles(
        self, records: NDArray[Any], draws: NDArray[Any], camera: Fields, set_up: Callable[[int], None]
    ) -> int:
        """The address of a `BillboardPass`, or 0 if the billboards cover too many tiles."""
        across, down = -(-camera["width"] // layout.TILE), -(-camera["height"] // layout.TILE)
        total = records["end"].item(-1)
        jobs, _ = self._bins.jobs(0, total, across * down)
        record = BillboardPass.pack(
            batches=address(records),
            draws=address(draws),
            jobs=address(jobs),
            rectangles=self._rectangles.of(Rectangle.size * total),
            job_count=len(jobs),
        )
        self._kept += [records, draws]
        fields = camera | {"tiles_across": across, "tile_count": across * down}
        found = self._bins.fill(jobs, set_up, fields, "billboards", record, _MOST_ITEMS)
        return found[1] if found else 0
