"""OpenEXR images, decoded to linear radiance."""

import io
from typing import Any

import numpy as np

from p3d._formats.decoders import decoder
from p3d_core._errors import MAX_MODEL_BYTES, MAX_TEXTURE_PIXELS, AssetError, LimitExceeded
from p3d_core._geometry.arrays import Array, Floats

EXR_SIGNATURE = b"v/1\x01"
# x and y of red, green, blue and white in Rec. 709, whose primaries sRGB shares.
_REC_709 = (0.64, 0.33, 0.3, 0.6, 0.15, 0.06, 0.3127, 0.329)


def decode_exr(data: bytes, name: str) -> Floats:
    """float32 (height, width, 3), finite and not negative, with the top row first. `name` is for messages."""

    def failure(cause: str) -> AssetError:
        return AssetError(f"can't load the image {name}: {cause}")

    library = decoder("OpenEXR", "EXR", failure)
    try:
        for_size = library.File(io.BytesIO(data), header_only=True)
        _check_size([part.header for part in for_size.parts], name)
        if any("deep" in str(part.header.get("type")) for part in for_size.parts):
            raise failure("it is a deep image: flatten it")
        file = library.File(io.BytesIO(data), separate_channels=True)
        if not 0 < len(file.parts) == len(for_size.parts):
            raise failure("it is damaged or cut short")
        found = next(((part, names) for part in file.parts if (names := _color_names(part.channels))), None)
        if found is None:
            raise failure("it has no channels R, G and B: save it as RGB")
        part, names = found
        pixels = np.stack([part.channels[each].pixels for each in names], axis=-1).astype(np.float32)
        # A sun may overflow half floats.
        brightest = float(np.max(pixels, where=np.isfinite(pixels), initial=1))
        np.nan_to_num(pixels, copy=False, posinf=brightest, neginf=0)
        if (primaries := part.header.get("chromaticities")) is not None:
            with np.errstate(all="ignore"):
                pixels = np.nan_to_num(pixels @ _to_rec_709(primaries).T.astype(np.float32))
    except (RuntimeError, ValueError, OSError) as error:
        raise failure(f"it is damaged or cut short ({error})") from error
    return np.maximum(pixels, 0, out=pixels)


def _check_size(headers: list[dict[str, Any]], name: str) -> None:
    """The library unpacks every channel of every part."""
    total = 0
    for header in headers:
        (left, top), (right, bottom) = (map(int, corner) for corner in header["dataWindow"])
        pixels = (right - left + 1) * (bottom - top + 1)
        total += 4 * pixels * len(header["channels"])
        if pixels > MAX_TEXTURE_PIXELS or total > MAX_MODEL_BYTES:
            limit = f"{MAX_TEXTURE_PIXELS:,} pixels (8,192²), or {MAX_MODEL_BYTES / 2**30:g} GiB unpacked"
            raise LimitExceeded(f"the image {name} is past the limit of {limit}: make it smaller")


def _color_names(channels: dict[str, Any]) -> list[str]:
    """Red, green and blue: the image's own, or its gray, or those of a render's main layer."""
    layers = [name[:-1] for name in channels if name == "R" or name.endswith(".R")]
    for layer in sorted(layers, key=lambda layer: (layer != "", "Combined" not in layer)):
        if all(layer + each in channels for each in "RGB"):
            return [layer + each for each in "RGB"]
    return ["Y"] * 3 if "Y" in channels and "RY" not in channels else []


def _to_rec_709(chromaticities: Any) -> Array:
    """(3, 3), from these primaries. White stays white."""
    matrix: Array = np.linalg.solve(_to_xyz(_REC_709), _to_xyz(chromaticities))
    matrix /= matrix.sum(axis=1, keepdims=True)
    return matrix


def _to_xyz(chromaticities: Any) -> Array:
    x, y = np.reshape(chromaticities, (4, 2)).astype(float).T
    columns = np.array([x, y, 1 - x - y])
    result: Array = columns[:, :3] * np.linalg.solve(columns[:, :3], columns[:, 3])
    return result
