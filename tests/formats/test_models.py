import pytest

import p3d
from p3d._formats.models import load


@pytest.mark.parametrize("suffix", load.READERS)
@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"<html>Not found</html>", "web page"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
    ],
)
def test_a_failed_download_is_explained(tmp_path, suffix, data, cause):
    (tmp_path / f"model{suffix}").write_bytes(data)
    with pytest.raises(p3d.AssetError, match=rf"model\{suffix}: .*{cause}"):
        p3d.load_model(tmp_path / f"model{suffix}")


def test_a_path_that_is_no_model_is_explained(tmp_path):
    (tmp_path / "model.fbx").write_bytes(b"Kaydara FBX Binary")
    for name, cause in [
        ("missing.ply", "no such file"),
        ("", "folder"),
        ("model.fbx", r"\.obj, .*\.glb files"),
    ]:
        with pytest.raises(p3d.AssetError, match=cause):
            p3d.load_model(tmp_path / name)
    with pytest.raises(TypeError, match="load_model: path"):
        p3d.load_model(p3d.red)


def test_a_file_past_the_limit_is_refused(tmp_path, monkeypatch):
    size = (tmp_path / "model.obj").write_bytes(b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    monkeypatch.setattr(load, "MAX_MODEL_BYTES", size - 1)
    with pytest.raises(p3d.LimitExceeded, match="limit"):
        p3d.load_model(tmp_path / "model.obj")


def test_a_sheet_shows_from_behind_and_a_closed_shape_keeps_one_side(tmp_path):
    corners = "v 0 0 0\nv 0 1 0\nv 1 0 0\nv 0 0 1\n"
    (tmp_path / "sheet.obj").write_text(corners + "f 1 2 3")
    (tmp_path / "closed.obj").write_text(corners + "f 1 2 3\nf 1 4 2\nf 1 3 4\nf 2 4 3")
    picture = p3d.render(p3d.load_model(tmp_path / "sheet.obj"), size=(16, 16), backend="software")
    assert picture.getextrema()[0][0] < 200
    assert not any(face.material.two_sided for face in p3d.load_model(tmp_path / "closed.obj").polygons())
