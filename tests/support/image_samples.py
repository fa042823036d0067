"""Image files of many kinds, for comparing decoders."""

import struct

import numpy as np
from PIL import Image

from p3d._formats.magick_decoder import _srgb_profile


def write_image_samples(folder):
    y, x = np.mgrid[:37, :53]
    noise = np.random.default_rng(1).integers(0, 40, (37, 53))
    rgba = Image.fromarray(
        np.dstack([4 * x, 5 * y + noise, 255 - 3 * x - noise, 2 * x + 3 * y]).astype(np.uint8)
    )
    rgb, turned = rgba.convert("RGB"), Image.Exif()
    turned[0x0112] = 6
    # A colour space with red and blue swapped.
    wide = _srgb_profile().replace(b"rXYZ", b"____").replace(b"bXYZ", b"rXYZ").replace(b"____", b"bXYZ")
    samples = {
        "alpha.png": (rgba, {}),
        "grey.png": (rgba.convert("LA"), {}),
        "bits.png": (rgb.convert("1"), {}),
        "palette.png": (rgb.quantize(16), {"transparency": 3}),
        "deep.png": (Image.fromarray((1000 * x + y).astype(np.uint16)), {}),
        "profile.png": (rgba, {"icc_profile": wide}),
        "turned.png": (rgba, {"exif": turned}),
        "plain.jpg": (rgb, {}),
        "progressive.jpg": (rgb, {"progressive": True, "subsampling": 0}),
        "grey.jpg": (rgb.convert("L"), {}),
        "print.jpg": (rgb.convert("CMYK"), {}),
        "turned.jpg": (rgb, {"exif": turned}),
        "profile.jpg": (rgb, {"icc_profile": wide}),
        "lossy.webp": (rgba, {}),
        "lossless.webp": (rgba, {"lossless": True}),
        "moving.webp": (rgb, {"save_all": True, "append_images": [rgb.rotate(90)]}),
        "holes.gif": (rgb.quantize(16), {"transparency": 3}),
        "moving.gif": (rgb, {"save_all": True, "append_images": [rgb.rotate(90)]}),
        "plain.bmp": (rgb, {}),
        "palette.bmp": (rgb.quantize(16), {}),
        "alpha.tga": (rgba, {"compression": "tga_rle"}),
        "plain.tiff": (rgb, {}),
    }
    for name, (image, settings) in samples.items():
        image.save(folder / name, **settings)
    for name in ("alpha.png", "plain.jpg", "lossy.webp", "holes.gif", "plain.bmp"):
        (folder / f"cut-{name}").write_bytes((data := (folder / name).read_bytes())[: len(data) * 2 // 3])
    (folder / "empty.png").write_bytes(b"")
    (folder / "page.png").write_text("<!doctype html><html><body>Not found</body></html>")
    huge = bytearray((folder / "plain.jpg").read_bytes())
    struct.pack_into(">HH", huge, huge.index(b"\xff\xc0") + 5, 9000, 9000)
    (folder / "huge.jpg").write_bytes(huge)
