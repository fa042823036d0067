"""Expected values follow from the 3MF core specification and its materials extension."""

import io
import sys
import zipfile

import numpy as np
import pytest
from PIL import Image

import p3d
from support.damage import assert_damage_is_survived
from support.frames import drawn, view_of, volume

SCHEMAS = "http://schemas.microsoft.com/3dmanufacturing"
PACKAGE = "http://schemas.openxmlformats.org/package/2006"
TYPES = f"""<Types xmlns="{PACKAGE}/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="model" ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/>
<Default Extension="png" ContentType="image/png"/></Types>"""
BASES = """<basematerials id="5"><base name="a" displaycolor="#FF0000"/><base name="b" displaycolor="#0000FF80"/>
</basematerials>"""
NO_LAYERS = '<m:multiproperties id="8"><m:multi pindices="0"/></m:multiproperties>'


def link(target, kind):
    return (
        f'<Relationships xmlns="{PACKAGE}/relationships">'
        f'<Relationship Id="a" Target="{target}" Type="{SCHEMAS}/2013/01/{kind}"/></Relationships>'
    )


def tetrahedron(own="", first=""):
    """Its edges along X, Y and Z are 2, 3 and 4 long. The first triangle lies on the printer's bed."""
    return f"""<object id="1" {own}><mesh><vertices><vertex x="0" y="0" z="0"/><vertex x="2" y="0" z="0"/>
<vertex x="0" y="3" z="0"/><vertex x="0" y="0" z="4"/></vertices><triangles>
<triangle v1="0" v2="2" v3="1" {first}/><triangle v1="0" v2="1" v3="3"/><triangle v1="0" v2="3" v3="2"/>
<triangle v1="1" v2="2" v3="3"/></triangles></mesh></object>"""


def model(resources=None, build='<item objectid="1"/>', unit="millimeter"):
    return f"""<?xml version="1.0" encoding="UTF-8"?><model unit="{unit}" xmlns="{SCHEMAS}/core/2015/02"
xmlns:m="{SCHEMAS}/material/2015/02" xmlns:p="{SCHEMAS}/production/2015/06">
<resources>{resources or tetrahedron()}</resources><build>{build}</build></model>"""


def archive(text, others=()):
    parts = {"[Content_Types].xml": TYPES, "_rels/.rels": link("/3D/a.model", "3dmodel"), "3D/a.model": text}
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as file:
        for name, contents in (parts | dict(others)).items():
            file.writestr(zipfile.ZipInfo(name), contents, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


@pytest.fixture
def load(tmp_path):
    def load(contents):
        (tmp_path / "a.3mf").write_bytes(archive(contents) if isinstance(contents, str) else contents)
        return p3d.load_model(tmp_path / "a.3mf")

    return load


def colors(shape):
    return {tuple(round(255 * level) for level in rgba) for _, rgba, _ in drawn(view_of([shape]))}


@pytest.mark.parametrize(
    ("unit", "size"), [("millimeter", 1), ("inch", 25.4), ("meter", 1000), ("micron", 0.001)]
)
def test_a_part_stands_upright_in_millimetres(load, unit, size):
    shape = load(model(unit=unit))
    assert np.array(shape.bounds()) / size == pytest.approx(np.array([(0, 0, -3), (2, 4, 0)]))
    assert volume(shape.triangles()) == pytest.approx(4 * size**3)


def test_components_are_placed_before_their_item_and_a_mirrored_one_faces_outwards(load):
    pair = """<object id="2"><components><component objectid="1"/>
    <component objectid="1" transform="-1 0 0 0 1 0 0 0 1 -5 0 0"/></components></object>"""
    # A quarter turn about Z takes X to Y.
    shape = load(model(tetrahedron() + pair, '<item objectid="2" transform="0 1 0 -1 0 0 0 0 1 0 0 10"/>'))
    assert shape.bounds() == ((-3, 10, -2), (0, 14, 7))
    assert volume(shape.triangles()) == pytest.approx(8)


def test_an_object_may_lie_in_another_part_as_slicers_save_it(load):
    holder = '<object id="2"><components><component p:path="/3D/b.model" objectid="1"/></components></object>'
    others = {"3D/b.model": model(build=""), "3D/_rels/a.model.rels": link("/3D/b.model", "3dmodel")}
    assert volume(load(archive(model(holder, '<item objectid="2"/>'), others)).triangles()) == pytest.approx(
        4
    )


def test_a_triangle_has_its_own_colour_or_else_that_of_its_object(load):
    shape = load(model(BASES + tetrahedron('pid="5" pindex="0"', 'pid="5" p1="1"')))
    assert colors(shape) == {(255, 0, 0, 255), (0, 0, 255, 128)}


def test_a_composite_is_unpainted_and_the_top_layer_shows_with_warnings(load):
    groups = """<m:compositematerials id="6" matid="5" matindices="0 1"><m:composite values="0.8 0.2"/>
    </m:compositematerials><m:colorgroup id="7"><m:color color="#00FF00"/></m:colorgroup>
    <m:multiproperties id="8" pids="5 7"><m:multi pindices="0 0"/></m:multiproperties>"""
    with pytest.warns(p3d.P3dWarning, match="layers|composite"):
        shape = load(model(BASES + groups + tetrahedron('pid="6" pindex="0"', 'pid="8" p1="0"')))
    assert colors(shape) == {(204, 204, 204, 255), (0, 255, 0, 255)}


def test_texture_coordinates_start_at_the_bottom_left(load):
    Image.new("RGB", (2, 2)).save(image := io.BytesIO(), "PNG")
    groups = """<m:texture2d id="5" path="/3D/t.png" contenttype="image/png"/><m:texture2dgroup id="6" texid="5">
    <m:tex2coord u="0.25" v="0.125"/></m:texture2dgroup>"""
    others = {"3D/t.png": image.getvalue(), "3D/_rels/a.model.rels": link("/3D/t.png", "3dtexture")}
    shape = load(archive(model(groups + tetrahedron('pid="6" pindex="0"')), others))
    assert {uv for face in shape.polygons() for uv in face.uvs} == {(0.25, 0.875)}


def test_components_that_multiply_past_the_limit_are_refused(load):
    levels = [
        f'<object id="{k + 1}"><components>' + f'<component objectid="{k}"/>' * 40 + "</components></object>"
        for k in range(1, 9)
    ]
    with pytest.raises(p3d.LimitExceeded, match="1,000,000"):
        load(model(tetrahedron() + "".join(levels), '<item objectid="9"/>'))


def test_an_archive_is_held_to_the_limit_whatever_it_claims(load):
    data = bytearray(archive(model() + " " * 100_000))
    size_at = data.rfind(b"PK\1\2") + 24
    data[size_at : size_at + 4] = (2**31).to_bytes(4, "little")
    with pytest.raises(p3d.LimitExceeded, match="unpacked"):
        load(data)
    data[size_at : size_at + 4] = (1000).to_bytes(4, "little")
    with pytest.raises(p3d.AssetError, match="damaged"):
        load(data)


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (model(unit="furlong"), "its unit"),
        (model(build=""), "no faces"),
        (model().replace('v3="3"', 'v3="9"'), "index"),
        (model().replace('x="2"', 'x="nan"'), "Coordinates"),
        (archive(model())[:-30], "truncated"),
        (b"solid a", "ZIP"),
        (model(NO_LAYERS + tetrahedron('pid="8" pindex="0"')), "lacks a layer"),
    ],
    ids=range(7),
)
def test_a_damaged_file_is_an_error_with_its_cause(load, contents, cause):
    with pytest.raises(p3d.AssetError, match=rf"a\.3mf.*{cause}"):
        load(contents)


@pytest.mark.filterwarnings("ignore::p3d.P3dWarning")
def test_damage_is_survived(load):
    assert_damage_is_survived(load, archive(model()), seed=2, rounds=40)
    text = model(BASES + tetrahedron('pid="5" pindex="0"', 'pid="5" p1="1"')).encode()
    assert_damage_is_survived(lambda data: load(archive(data)), text, seed=2, rounds=40)


def test_without_the_extra_the_error_gives_the_command(load, monkeypatch):
    monkeypatch.setitem(sys.modules, "lib3mf", None)
    with pytest.raises(p3d.AssetError, match=r'pip install "\.\[formats\]"'):
        load(model())
