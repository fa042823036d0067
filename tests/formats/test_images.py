import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms

from p3d._formats.images import decode_image, read_image
from p3d._formats.pillow_image import image_pixels
from p3d_core._errors import AssetError, LimitExceeded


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


def both_ways(data):
    """The pixels of a file, which must be those of its Pillow image too."""
    pixels = decode_image(data, "file")
    with Image.open(io.BytesIO(data)) as image:
        assert np.array_equal(image_pixels(image), pixels)
    return pixels


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "WEBP", "JPEG"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_exif_orientation_comes_upright(kind, orientation):
    a = np.uint8([[0, 50, 100], [150, 200, 250]]).repeat(8, 0).repeat(8, 1)
    stored = [a, a[:, ::-1], a[::-1, ::-1], a[::-1], a.T, a.T[::-1], a.T[::-1, ::-1], a.T[:, ::-1]]
    exif = Image.Exif()
    exif[0x0112] = orientation
    data = encoded(Image.fromarray(stored[orientation - 1]), kind, exif=exif, lossless=True)
    assert np.abs(both_ways(data)[..., 0] - a.astype(int)).max() <= 2


@pytest.mark.parametrize("kind", ["GIF", "PNG", "WEBP"])
def test_an_animation_shows_its_first_frame(kind):
    red, blue = (Image.new("RGB", (3, 1), color) for color in ("red", "blue"))
    data = encoded(red, kind, save_all=True, append_images=[blue], lossless=True)
    assert both_ways(data).tolist() == [[[255, 0, 0, 255]] * 3]


@pytest.mark.parametrize("kind", ["GIF", "PNG"])
def test_a_palette_keeps_its_transparent_entry(kind):
    image = Image.frombytes("P", (3, 1), bytes([0, 1, 0]))
    image.putpalette([255, 0, 0, 0, 255, 0])
    assert both_ways(encoded(image, kind, transparency=1))[0, :, 3].tolist() == [255, 0, 255]


@pytest.mark.parametrize("row", [np.float32([0, 0.2, 1]), np.array([0, 13107, 65535], ">u2")])
def test_deep_tiffs_are_scaled(row):
    assert both_ways(encoded(Image.fromarray(row[None]), "TIFF"))[0, :, 0].tolist() == [0, 51, 255]


def test_sixteen_bit_colour_is_scaled():
    chunks = [
        b"IHDR" + struct.pack(">IIBBBBB", 1, 1, 16, 6, 0, 0, 0),
        b"IDAT" + zlib.compress(struct.pack(">B4H", 0, 0, 21845, 65535, 43690)),
        b"IEND",
    ]
    body = b"".join(struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    assert both_ways(b"\x89PNG\r\n\x1a\n" + body).tolist() == [[[0, 85, 255, 170]]]


def test_a_colour_profile_is_applied_unless_it_is_damaged():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    swapped = swapped.replace("sRGB".encode("utf-16-be"), "sBGR".encode("utf-16-be"))
    image = Image.new("RGBA", (1, 1), (200, 100, 50, 77))
    for profile, red, blue in [(swapped, 50, 200), (srgb, 200, 50), (b"damaged", 200, 50)]:
        assert both_ways(encoded(image, icc_profile=profile)).tolist() == [[[red, 100, blue, 77]]]
