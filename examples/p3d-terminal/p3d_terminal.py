"""A backend for p3d that draws in a terminal, two pixels to a character."""

import shutil
import sys

import numpy as np
from numpy.typing import NDArray

from p3d import Shading
from p3d.backend import Event, Frame, WindowSpec

api_version = 1
features = {"depth", "sharp_edges"}


class Rasterizer:
    def render(self, frame: Frame) -> NDArray[np.uint8]:
        [view], (width, height) = frame.views, frame.size
        pixels, depth = np.zeros((height, width, 4)), np.ones((height, width))
        if view.background.color is not None:
            pixels[:] = *view.background.color, 255
        x, y = np.meshgrid((np.arange(width) + 0.5) / width, (np.arange(height) + 0.5) / height)
        centres = np.stack([2 * x - 1, 1 - 2 * y, np.ones_like(x)], axis=-1)
        to_clip, suns = view.projection_matrix @ view.view_matrix, [s for s in view.lights if s.kind == "sun"]
        for batch in view.batches:
            mesh, material = batch.mesh, batch.material
            for matrix, tint in zip(batch.matrices(), batch.instances.colors, strict=True):
                # A mirrored instance has its front faces clockwise.
                for face in batch.faces()[:, :: -1 if np.linalg.det(matrix[:, :3]) < 0 else 1]:
                    a, b, c = world = mesh.positions[face] @ matrix[:, :3].T + matrix[:, 3]
                    clip = world @ to_clip[:, :3].T + to_clip[:, 3]
                    side = np.sign(np.linalg.det(clip[:, [0, 1, 3]]).round(12))
                    if side == 0 or (side < 0 and view.rendering.backface_culling and not material.two_sided):
                        continue
                    # With no division by w, a face that reaches behind the eye needs no cutting.
                    weights = centres @ np.linalg.inv(clip[:, [0, 1, 3]])
                    z = weights @ clip[:, 2]
                    seen = (weights >= -1e-12).all(axis=-1) & (z >= -1) & (z < depth)
                    color = tint[:3] * (1 if mesh.colors is None else mesh.colors[face, :3].mean(axis=0))
                    color = color * (batch.texture.bitmap.mean[:3] if batch.texture else 1)
                    if view.rendering.shading != Shading.NO_LIGHTING and not material.glow:
                        normal = side * (cross := np.cross(b - a, c - a)) / np.linalg.norm(cross)
                        light = sum(np.multiply(s.color, max(0, normal @ s.direction)) for s in suns)
                        color = color * (material.ambient * np.array(view.ambient) + material.diffuse * light)
                    pixels[seen], depth[seen] = (*(255 * color).clip(0, 255), 255), z[seen]
        return pixels.round().astype(np.uint8)

    def close(self) -> None: ...


class Terminal:
    closed = vsync = False

    def __init__(self, spec: WindowSpec) -> None:
        columns, lines = shutil.get_terminal_size()
        self.pixel_size = width, height = columns, 2 * max(lines - 1, 1)
        self.size = round(spec.size[1] * width / height), spec.size[1]

    def show_pixels(self, pixels: NDArray[np.uint8]) -> None:
        colors = (pixels[..., :3] * (pixels[..., 3:] / 255)).astype(int)
        cell, rows = "\x1b[38;2;{};{};{};48;2;{};{};{}m▀", np.dstack([colors[::2], colors[1::2]]).tolist()
        text = "".join("".join(cell.format(*pair) for pair in row) + "\x1b[0m\n" for row in rows)
        sys.stdout.buffer.write(f"\x1b[H{text}\x1b[J".encode())
        sys.stdout.flush()

    def poll(self) -> list[Event]:
        return []

    def capture_mouse(self, captured: bool) -> None: ...

    def close(self) -> None: ...


renderer, window = Rasterizer, Terminal
