"""MTL materials beyond a plain colour, and the smoothing groups of OBJ files."""

import numpy as np
import pytest
from PIL import Image

import p3d
from support.frames import drawn, view_of

SHEET = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nusemtl a\nf 1/1 2/2 3/3\n"
# Two slopes of a roof, whose ridge runs along Z.
ROOF = "v -1 0 0\nv -1 0 1\nv 0 {0} 1\nv 0 {0} 0\nv 1 0 1\nv 1 0 0\n{1}\nf 1 2 3 4\n{2}\nf 4 3 5 6\n"
X, Y = np.meshgrid(np.arange(64), np.arange(64))
IMAGES = {
    "red.png": np.full((2, 2, 3), (255, 0, 0)),
    "grey.png": np.full((4, 4), 100),
    "tilted.png": np.full((2, 2, 3), (150, 128, 250)),
    "ramp.png": X + 2 * Y,
}


@pytest.fixture
def load(tmp_path):
    for name, pixels in IMAGES.items():
        Image.fromarray(pixels.astype(np.uint8)).save(tmp_path / name)

    def load(mtl, obj=SHEET, **keywords):
        (tmp_path / "m.mtl").write_text(f"newmtl a\n{mtl}\nnewmtl b\nKd 1 0 0\n")
        (tmp_path / "m.obj").write_text(f"mtllib m.mtl\n{obj}")
        return view_of([p3d.load_model(tmp_path / "m.obj", **keywords)])

    return load


@pytest.mark.parametrize(
    "mtl",
    [
        "Kd 1 0 0",
        "map_Kd red.png\nKe 0 0 0\nKs 0 0 0\nNs 250",
        "Ks 1 1 1\nNs 0",
        "Ks 1 1 1\nNs 50\nillum 1",
        "Ks 0,5 0,5 0,5",
    ],
)
def test_a_plain_material_is_matte(load, mtl):
    assert load(mtl).batches[0].material == p3d.Material(two_sided=True)


def test_ks_and_ns_are_a_blinn_phong_highlight(load):
    (batch,) = load("Kd 1 0 0\nKs 0.5 0.5 0.5\nNs 250\nillum 2").batches
    assert (batch.material.metallic, batch.material.specular, batch.exponent) == (
        None,
        0.5,
        pytest.approx(250),
    )


@pytest.mark.parametrize(
    ("mtl", "metallic", "roughness"),
    [
        ("Pr 0.2\nPm 1", 1, 0.2),
        ("Pr 0", 0, 0),
        ("Pm 0.5\nKs 1 1 1\nNs 30", 0.5, 0.5),
        ("Pr 0.5\nPm 1\nmap_Pr grey.png", 1, 0.5 * 100 / 255),
        ("Pr 0.3\nPm 0\nmap_Pm grey.png", 100 / 255, 0.3),
        ("map_Pr grey.png\nmap_Pm -imfchan r red.png", 1, 100 / 255),
    ],
)
def test_metal_and_roughness(load, mtl, metallic, roughness):
    (batch,) = load(mtl).batches
    texel = batch.maps["metal_rough"].bitmap.pixels[0, 0] / 255 if batch.maps else np.ones(4)
    own = batch.material
    assert (own.metallic * texel[2], own.roughness * texel[1]) == pytest.approx((metallic, roughness))


@pytest.mark.parametrize(
    ("mtl", "emitted"),
    [
        ("Kd 0 1 0\nKe 0.5 0 0", (0.214, 0, 0)),
        ("map_Kd red.png\nKe 0 4 0", (0, 4, 0)),
        ("Ke 0 0 0\nmap_Ke red.png", (1, 1, 1)),
    ],
)
def test_emission_is_added_to_the_lit_colour(load, mtl, emitted):
    (batch,) = load(mtl).batches
    assert (batch.material.metallic, batch.material.glow, "emission" in batch.maps) == (0, 0, "map_Ke" in mtl)
    assert batch.material.emitted == pytest.approx(emitted, abs=1e-3)


@pytest.mark.parametrize(
    "mtl", ["norm -bm 2 tilted.png", "map_Bump -bm 2 tilted.png", "bump tilted.png -bm 2"]
)
def test_a_normal_map_by_any_of_its_names(load, mtl):
    (batch,) = load(mtl).batches
    assert batch.material.normal_scale == 2
    assert np.array_equal(batch.maps["normal"].bitmap.pixels[..., :3], IMAGES["tilted.png"])


def test_a_bump_map_tilts_the_normals_downhill(load):
    """The ramp rises to the image's right, and twice as fast to its bottom. White is 1/256 of its width high."""
    x, y, z = load("bump -bm 400 ramp.png").batches[0].maps["normal"].bitmap.pixels[9, 9, :3] / 127.5 - 1
    slope = 400 / 255 * 64 / 256
    assert (x / z, y / z) == pytest.approx((-slope, 2 * slope), abs=0.01)


def test_each_map_has_its_own_options(load):
    (batch,) = load("map_Kd -s 2 2 red.png\nmap_Ke -clamp on -s 4 1 -o 1 0 red.png").batches
    sampler = batch.maps["emission"]
    matrix = np.reshape(sampler.uv_matrix, (2, 3))
    assert batch.mesh.uvs @ matrix[:, :2].T + matrix[:, 2] == pytest.approx(
        np.array([(1, 1), (5, 1), (1, 0)])
    )
    assert (batch.texture.repeat, sampler.repeat) == (True, False)


def test_a_mask_of_another_size_gives_the_alpha(load):
    pixels = load("map_Kd red.png\nmap_d grey.png").batches[0].texture.bitmap.pixels
    assert (pixels == (255, 0, 0, 100)).all()


def ridge_is_smooth(view):
    found = set()
    for _, _, batch in drawn(view):
        mesh = batch.mesh
        on_ridge = np.array([1.0]) if mesh.normals is None else mesh.normals[mesh.positions[:, 0] == 0, 0]
        found |= set(np.abs(on_ridge) < 1e-6)
    (smooth,) = found
    return smooth


@pytest.mark.parametrize("height", [0.1, 2])
@pytest.mark.parametrize(
    ("first", "second", "smooth"),
    [
        ("s 1", "", True),
        ("s 7\nusemtl a", "s off\ns 7 # again\nusemtl b", True),
        ("s 1", "s 2", False),
        ("s 1", "s off", False),
        ("", "s 1", False),
        ("s 0", "", False),
    ],
)
def test_smoothing_groups_count_whatever_the_angle(load, height, first, second, smooth):
    assert ridge_is_smooth(load("", ROOF.format(height, first, second))) == smooth


def test_the_smooth_keyword_overrides_the_groups(load):
    assert load("", ROOF.format(1, "s off", ""), smooth=True).batches[0].mesh.normals is not None
    assert not ridge_is_smooth(load("", ROOF.format(1, "s 1", ""), smooth=False))


def test_a_lining_in_the_same_group_keeps_its_own_normals(load):
    roof = ROOF.format(1, "s 1\nusemtl a", "") + "usemtl b\nf 4 3 2 1\nf 6 5 3 4\n"
    ups = [batch.mesh.normals[batch.mesh.positions[:, 0] == 0, 1] for batch in load("", roof).batches]
    assert sorted(np.concatenate(ups)) == pytest.approx([-1, -1, 1, 1])
