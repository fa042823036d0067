import json
import re
import warnings

import numpy as np
import pytest

import p3d
from support.frames import area_vectors, drawn, view_of, volume

# The answers give causes, not wording.
WORDING = {
    "face with fewer than 3 vertices": "fewer than 3 vertices",
    "vertex with fewer than 3 numbers": "fewer than 3 numbers",
    "index out of range": "out of range",
    "invalid JSON": "JSON",
    "glTF version 1.0": r"1\.0",
    "header claims 2000000000 vertices": "2,?000,?000,?000",
    "header claims 2000000000 triangles": "2,?000,?000,?000",
}


def check(path, answer):
    if answer.get("error") == "no faces" and path.suffix == ".ply":
        cloud = p3d.load_model(path)
        assert cloud.bounds() and not len(cloud.triangles())
        return
    if "error" in answer:
        with pytest.raises(p3d.AssetError, match=re.escape(path.name)) as caught:
            p3d.load_model(path)
        cause = str(caught.value).replace(str(path), "")
        assert re.search(WORDING.get(answer["error"], answer["error"]), cause, re.IGNORECASE)
        return
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", p3d.P3dWarning)
        shape = p3d.load_model(path)
    if "warn" in answer:
        assert any(answer["warn"] in str(each.message) for each in caught)
    triangles, view = shape.triangles().astype(float), view_of([shape])
    bounds = np.array([answer["min"], answer["max"]])
    assert np.array(shape.bounds()) == pytest.approx(bounds, abs=1e-4 * np.ptp(bounds, axis=0).max())
    assert np.linalg.norm(area_vectors(triangles), axis=1).sum() == pytest.approx(answer["area"], rel=1e-3)
    # Degenerate triangles may be dropped.
    assert 0.95 * answer["triangles"] <= len(triangles) <= answer["triangles"]
    assert any(batch.texture is not None for batch in (*view.batches, *view.culled)) == answer["textured"]
    if "volume" in answer:
        assert volume(triangles) == pytest.approx(answer["volume"], rel=1e-3)
    if "colours" in answer:
        colors = {tuple(round(255 * level) for level in rgba[:3]) for _, rgba, _ in drawn(view)}
        assert colors == set(map(tuple, answer["colours"]))


@pytest.mark.parametrize("kind", ["real", "variants"])
def test_every_shared_model_has_its_right_answer(shared_data, kind):
    folder, wrong = shared_data / "models" / kind, {}
    answers = json.loads((folder / "expected.json").read_bytes())
    extras = json.loads((folder / "extras.json").read_bytes()) if kind == "variants" else {}
    assert answers
    for name, answer in answers.items():
        try:
            check(folder / name, answer | extras.get(name, {}))
        except (AssertionError, p3d.AssetError, pytest.fail.Exception) as error:
            wrong[name] = str(error)
    assert not wrong, json.dumps(wrong, indent=1)
