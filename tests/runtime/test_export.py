"""Files that a backend writes itself, and backends that smooth their own edges."""

import pytest

import p3d
from p3d._cli.main import main
from support.plugins import painting

CUBE, GREY = p3d.cube(p3d.red, 1), (9, 9, 9, 255)


def writing(contents, suffixes=(".svg",), **parts):
    """A backend whose files hold `contents`. `asked` lists the arguments of each call."""
    asked = []

    def export(frame, suffix, digits=2):
        asked.append((frame, suffix, digits))
        if isinstance(contents, Exception):
            raise contents
        return contents

    return painting(GREY, suffixes=suffixes, export=export, asked=asked, **parts)


@pytest.mark.parametrize("antialias", [True, False])
def test_the_backend_is_handed_the_whole_frame_at_its_own_size(site, tmp_path, antialias):
    writer = site.install("pen", writing(b"<a/>"))
    views = [p3d.View(p3d.camera((0, 0, 3), (0, 0, 0)), area, [CUBE]) for area in p3d.split(2)]
    p3d.save(tmp_path / "x.SVG", views, size=(40, 30), antialias=antialias, digits=5)
    [(frame, suffix, digits)] = writer.asked
    assert (frame.size, frame.scale, len(frame.views), frame.antialias) == ((40, 30), 1, 2, antialias)
    assert (suffix, digits, writer.made) == (".svg", 5, [])
    assert (tmp_path / "x.SVG").read_bytes() == b"<a/>"


@pytest.mark.parametrize(
    ("variable", "name", "expected"),
    [("", None, b"high"), ("pixels", None, b"high"), ("low", None, b"low"), ("high", "low", b"low")],
)
def test_the_suffix_chooses_the_backend(site, tmp_path, monkeypatch, variable, name, expected):
    site.install("pixels", painting(GREY, priority=30))
    site.install("broken", "raise ImportError('no')")
    site.install("page", writing(b"page", {".html"}, priority=9))
    site.install("low", writing(b"low"))
    site.install("high", writing(b"high", priority=2))
    monkeypatch.setenv("P3D_BACKEND", variable)
    p3d.save(tmp_path / "x.svg", CUBE, backend=name)
    p3d.save(tmp_path / "x.html", CUBE)
    assert ((tmp_path / "x.svg").read_bytes(), (tmp_path / "x.html").read_bytes()) == (expected, b"page")


@pytest.mark.parametrize("name", [None, "svg", "pixels"])
def test_a_missing_package_is_named_by_its_path(site, tmp_path, name):
    site.install("pixels", painting(GREY, priority=30))
    with pytest.raises(p3d.BackendUnavailable, match=r'pip install "\.\[svg\]"'):
        p3d.save(tmp_path / "x.svg", CUBE, backend=name)


@pytest.mark.parametrize(
    ("file", "keywords", "error", "message"),
    [
        ("x.svg", {"backend": "pixels"}, ValueError, r"'pixels' can't write \.svg"),
        ("x.svg", {"backend": 3}, TypeError, "backend must be a name"),
        ("x.svg", {"digit": 3}, TypeError, r"no option 'digit' \(its options: digits\)"),
        ("x.svg", {"at": -1}, ValueError, "at"),
        (
            "x.sgv",
            {},
            ValueError,
            r"one of \.png, \.jpg, \.jpeg, \.webp, \.glb, \.stl, \.eps, \.html, \.svg$",
        ),
        ("no/x.svg", {}, ValueError, "does not exist"),
    ],
)
def test_a_mistake_is_told_before_any_drawing(site, tmp_path, file, keywords, error, message):
    site.install("pixels", painting(GREY, priority=30))
    writer = site.install("pen", writing(b"", {".svg", ".eps"}))
    with pytest.raises(error, match=message):
        p3d.save(tmp_path / file, CUBE, **keywords)
    assert writer.asked == []


@pytest.mark.parametrize(
    ("backend", "error", "message"),
    [
        (writing(p3d.LimitExceeded("too many")), p3d.LimitExceeded, "too many"),
        (writing("text"), p3d.BackendUnavailable, "export must return bytes"),
        (writing(b"", ".svg"), p3d.BackendUnavailable, "suffixes must be a set"),
        (painting(GREY, suffixes={".svg"}), p3d.BackendUnavailable, "no function export"),
        ("raise ImportError('no ink')", p3d.BackendUnavailable, "no ink"),
    ],
)
def test_a_failure_is_told_and_leaves_the_old_file(site, tmp_path, backend, error, message):
    site.install("svg", backend)
    (tmp_path / "x.svg").write_text("old")
    with pytest.raises(error, match=message):
        p3d.save(tmp_path / "x.svg", CUBE)
    assert {path.name for path in tmp_path.iterdir()} == {"site", "x.svg"}
    assert (tmp_path / "x.svg").read_text() == "old"


def test_the_command_passes_its_size_and_options(site, tmp_path):
    writer = site.install("pen", writing(b"<a/>"))
    model = tmp_path / "one.ply"
    header = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
    faces = "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
    model.write_text(f"{header}{faces}0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n")
    assert main(["render", str(model), "-o", str(tmp_path / "x.svg"), "--size", "8x6", "-O", "digits=1"]) == 0
    assert [(frame.size, digits) for frame, _, digits in writer.asked] == [((8, 6), 1)]
    assert (tmp_path / "x.svg").read_bytes() == b"<a/>"


@pytest.mark.parametrize(
    ("features", "asked", "expected"),
    [
        ({"antialias"}, True, ((8, 6), True)),
        ({"antialias", "compose"}, True, ((8, 6), True)),
        ({"antialias"}, False, ((8, 6), False)),
        (set(), True, ((24, 18), False)),
    ],
)
def test_edges_are_smoothed_by_the_backend_or_the_core_but_not_both(site, features, asked, expected):
    backend = site.install("own", painting(GREY, features=features))
    assert p3d.render(CUBE, size=(8, 6), backend="own", antialias=asked).size == (8, 6)
    assert [(frame.size, frame.antialias) for frame in backend.made[0].frames] == [expected]
