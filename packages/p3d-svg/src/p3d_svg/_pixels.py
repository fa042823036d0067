"""A frame's SVG document, rasterized by resvg."""

import io

import numpy as np
import resvg_py
from numpy.typing import NDArray
from PIL.PngImagePlugin import PngImageFile

from p3d import P3dError
from p3d.backend import Frame
from p3d_svg._document import document


class SvgRenderer:
    def render(self, frame: Frame) -> NDArray[np.uint8]:
        markup = document(frame, cropped=True)
        try:
            png = resvg_py.svg_to_bytes(
                markup,
                width=frame.size[0],
                height=frame.size[1],
                # Text is drawn as outlines, so it needs no fonts, which are slow to scan.
                skip_system_fonts=True,
                shape_rendering="geometric_precision" if frame.antialias else "crisp_edges",
            )
        except BaseException as error:
            # A Rust panic is no `Exception`, and its class can't be imported.
            if type(error).__name__ != "PanicException":
                raise
            raise P3dError(f"resvg can't draw this picture ({error}): choose another backend") from None
        # Not through `Image.open`, which takes a picture of the largest sizes for a decompression bomb.
        with PngImageFile(io.BytesIO(png)) as image:
            return np.array(image.convert("RGBA"))

    def close(self) -> None:
        """It keeps nothing between frames."""
