import struct
import subprocess
import sys

import numpy as np
import pytest

import p3d
from support.damage import assert_damage_is_survived

BOX = np.array(
    [(0, 0, 0), (1, 0, 0), (1, 2, 0), (0, 2, 0), (0, 0, 3), (1, 0, 3), (1, 2, 3), (0, 2, 3)], float
)
QUADS = [[0, 3, 2, 1], [4, 5, 6, 7], [0, 1, 5, 4], [2, 3, 7, 6], [1, 2, 6, 5], [0, 4, 7, 3]]
TRIANGLES = BOX[[corners for a, b, c, d in QUADS for corners in ((a, b, c), (a, c, d))]]


def text(triangles=TRIANGLES):
    facet = "  facet normal 0 0 0\n    outer loop\n" + "      vertex {:e} {:e} {:e}\n" * 3
    facets = "".join(facet.format(*corners.ravel()) + "    endloop\n  endfacet\n" for corners in triangles)
    return f"solid box\n{facets}endsolid box\n".encode()


def binary(triangles=TRIANGLES, header=b"", count=12, words=(0,) * 12):
    facets = (
        struct.pack("<12fH", 0, 0, 0, *t.ravel(), word) for t, word in zip(triangles, words, strict=True)
    )
    return header.ljust(80) + struct.pack("<I", count) + b"".join(facets)


@pytest.fixture
def load(tmp_path):
    def load(data, **keywords):
        (tmp_path / "part.STL").write_bytes(data)
        return p3d.load_model(tmp_path / "part.STL", **keywords)

    return load


TEXT, BINARY = text(), binary()
SOUND = {
    "text": TEXT,
    "CRLF and BOM": b"\xef\xbb\xbf" + TEXT.replace(b"\n", b"\r\n"),
    "CR": TEXT.replace(b"\n", b"\r"),
    "UTF-16": TEXT.decode().encode("utf-16"),
    "capitals and tabs": TEXT.upper().replace(b" ", b"\t"),
    "blank lines": b"\n" + TEXT.replace(b"\n", b" \n\n"),
    "no name or last line end": TEXT.replace(b" box", b"").rstrip(),
    "a name of keywords": TEXT.replace(b"box", b"vertex facet pi\xe8ce"),
    "end as a word": TEXT.replace(b"end", b"end "),
    "long exponents": TEXT.replace(b"e+00", b"e+000"),
    "unknown normals": TEXT.replace(b"normal 0 0 0", b"normal -1.#IND00 nan 1.#QNAN"),
    "several solids": text(TRIANGLES[:5]) + text(TRIANGLES[:0]) + text(TRIANGLES[5:]),
    "padded text": TEXT + bytes(100),
    "binary": BINARY,
    "solid header": binary(header=b"solid box\nfacet normal"),
    "solid header and a line end": binary(header=b"solid box") + b"\r\n",
    "padded binary": BINARY + bytes(100),
    "a note at the end": BINARY + b"Exported by a slicer".ljust(100, b"."),
    "no count": binary(count=0),
    "no count and a line end": binary(count=0) + b"\n",
}


@pytest.mark.parametrize("kind", SOUND)
def test_a_box_is_the_same_however_it_was_written(load, kind):
    assert np.array_equal(load(SOUND[kind]).triangles(), TRIANGLES)


@pytest.mark.parametrize(
    ("header", "words", "expected"),
    [
        (b"", (0, 0x2020), [(1, 2, 3), (1, 2, 3)]),
        (b"VisCAM", (0x8000 | 31 << 10, 0x8000 | 31), [(255, 0, 0), (0, 0, 255)]),
        (b"COLOR=\0\xff\0\xff", (31, 0x8000), [(255, 0, 0), (0, 255, 0)]),
        (b"COLOR=\0\xff\0\xff", (0, 0), [(0, 255, 0), (0, 255, 0)]),
    ],
)
def test_colours_are_read_in_both_conventions(load, header, words, expected):
    polygons = load(binary(header=header, words=words * 6), color=(1, 2, 3)).polygons()
    assert [tuple(map(round, polygon.color)) for polygon in polygons] == expected * 6


def test_a_large_part_is_smooth_round_its_walls_and_flat_on_its_ends(load):
    # Enough sides for the normals to be worked out in several pieces.
    turns = np.arange(1001) % 1000 * (2 * np.pi / 1000)
    rim = np.stack([np.cos(turns), np.sin(turns), 0 * turns], axis=1)
    a, b, up = rim[:-1], rim[1:], np.array([0, 0, 1])
    sides = [(a, b, b + up), (a, b + up, a + up), (b, a, 0 * a), (a + up, b + up, 0 * a + up)]
    triangles = np.concatenate([np.stack(side, axis=1) for side in sides])
    polygons = load(binary(triangles, count=4000, words=[0] * 4000)).polygons()
    normals = np.array([polygon.normals for polygon in polygons])
    assert np.allclose(normals[:2000], triangles[:2000] * (1, 1, 0), atol=1e-4)
    assert np.allclose(normals[2000:3000], -up)
    assert np.allclose(normals[3000:], up)


CORNER = b"vertex 0.000000e+00 2.000000e+00 0.000000e+00\n"
DAMAGED = [
    (b"\xff\xfe\n\0", "empty"),
    (BINARY[:50], "header of 84 bytes"),
    (BINARY[:-1], "truncated.*claims 12 triangles.*room for 11"),
    (binary(header=b"solid box")[:-50], "room for 11"),
    (binary(count=7), "claims 7 triangles, but it holds 12"),
    (binary(count=8) + b"\n", "claims 8 triangles, but it holds 12"),
    (binary(count=0)[:84], "no faces"),
    (binary(np.where(TRIANGLES == 3, np.nan, TRIANGLES)), "triangle 3 has NaN"),
    (text([]), "no faces"),
    (TEXT.removesuffix(b"endsolid box\n"), "line 85: .*truncated"),
    (TEXT.replace(CORNER, b"", 1), "line 2: .*exactly 3 vertices"),
    (TEXT.replace(CORNER, b"vertex 0 2\n", 1), "line 5: .*3 numbers"),
    (TEXT.replace(CORNER, b"vertex 0 2,5 0\n", 1), "line 5: .*decimal comma"),
    (TEXT.replace(CORNER, b"vertex 0 1e39 0\n", 1), "line 5: .*too large"),
    (TEXT.replace(CORNER, b"corner 0 2 0\n", 1), "line 5: .*no line of an STL file"),
]


@pytest.mark.parametrize(("data", "cause"), DAMAGED, ids=[cause for _, cause in DAMAGED])
def test_a_damaged_file_is_refused_with_its_name_and_the_cause(load, data, cause):
    with pytest.raises(p3d.AssetError, match=rf"part\.STL: .*{cause}"):
        load(data)


@pytest.mark.parametrize("kind", ["text", "UTF-16", "solid header"])
def test_random_damage_gives_a_finite_model_or_an_asset_error(load, kind):
    assert_damage_is_survived(load, SOUND[kind], seed=len(kind), rounds=120)


CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
import p3d
for path in sys.argv[1:]:
    try:
        p3d.load_model(path)
    except p3d.AssetError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on a process's memory")
def test_a_claim_of_two_billion_is_refused_within_2_gb(tmp_path, monkeypatch):
    claims = {"huge.stl": binary(count=2_000_000_000)}
    for form, point in [("ascii", b"0 0 0\n"), ("binary_little_endian", bytes(12))]:
        for vertices, faces in [(2_000_000_000, 1), (3, 2_000_000_000)]:
            header = (
                f"ply\nformat {form} 1.0\nelement vertex {vertices}\n"
                "property float x\nproperty float y\nproperty float z\n"
                f"element face {faces}\nproperty list uchar int vertex_indices\nend_header\n"
            )
            claims[f"{form}{faces}.ply"] = header.encode() + point * 4
    for name, data in claims.items():
        (tmp_path / name).write_bytes(data)
    # Each of its threads reserves memory, and there is one for each core.
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    command = [sys.executable, "-c", CAPPED, *claims]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60, check=True)
    assert done.stdout.count("claims 2000000000 ") == len(claims)
