import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from p3d._errors import AssetError, LimitExceeded
from p3d._files.images import decode_image, read_image
from p3d._scene.pixels import image_pixels


def encoded(image, kind="PNG", **options):
    stream = io.BytesIO()
    image.save(stream, kind, **options)
    return stream.getvalue()


def test_files_as_people_save_them_decode_alike(shared_data):
    files = [file for file in (shared_data / "textures").iterdir() if file.suffix != ".md"]
    assert len(files) > 10
    for file in files:
        quarters = read_image(str(file))[[16, 16, 48, 48], [16, 48, 48, 16]].astype(int)
        expected = [(255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0)]
        if file.name.startswith("grey"):
            expected = [[0], [85], [170], [255]]
        assert np.abs(quarters[:, :3] - expected).max() <= (3 if file.suffix == ".jpg" else 0), file.name
        assert quarters[:, 3].min() == (254 if "trns" in file.name else 255), file.name


def test_exif_turns_a_photo_upright():
    exif = Image.Exif()
    exif[0x0112] = 6
    data = encoded(Image.fromarray(np.uint8([[10, 20]])), exif=exif)
    assert decode_image(data, "photo")[..., 0].tolist() == [[10], [20]]


def test_sixteen_bits_are_scaled_and_keep_their_transparent_level():
    data = encoded(Image.fromarray(np.uint16([[0, 21845, 65535]])), transparency=0)
    assert decode_image(data, "deep").tolist() == [[[0, 0, 0, 0], [85, 85, 85, 255], [255] * 4]]


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "PA", "RGB", "RGBA", "CMYK", "YCbCr", "HSV", "F"])
def test_white_is_white_in_every_mode(mode):
    assert image_pixels(Image.new("RGB", (1, 1), "white").convert(mode)).tolist() == [[[255] * 4]]


@pytest.mark.parametrize("side", [8193, 10_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header_alone(side):
    data = encoded(Image.new("L", (1, 1)))
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    with pytest.raises(LimitExceeded, match=r"huge\.png.*8,192"):
        decode_image(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:], "huge.png")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"hello", "not an image"),
        (b"<!DOCTYPE html><p>", "web page"),
        (encoded(Image.linear_gradient("L"))[:100], "cut short"),
    ],
    ids=["empty", "text", "html", "cut"],
)
def test_a_broken_file_is_named_with_its_cause(tmp_path, data, cause):
    (tmp_path / "bad.png").write_bytes(data)
    with pytest.raises(AssetError, match=rf"bad\.png: it .*{cause}"):
        read_image(str(tmp_path / "bad.png"))


def test_a_misspelt_name_gets_a_suggestion(tmp_path):
    (tmp_path / "brick.png").touch()
    with pytest.raises(AssetError, match=r"no such file: did you mean 'brick\.png'"):
        read_image(str(tmp_path / "brik.png"))
