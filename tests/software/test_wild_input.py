"""The kernels check no bounds, so no frame, however wrong, may lead them astray."""

from dataclasses import replace

import numpy as np
import pytest

import p3d
from p3d._assets.loading import LoadedAssets
from p3d.backend import (
    MAP_SLOTS,
    Batch,
    Bitmap,
    Environment,
    Fog,
    Frame,
    Instances,
    Light,
    Mesh,
    Rect,
    Sampler,
    ShadowMap,
)
from p3d_core._frame.compiler import FrameCompiler
from p3d_core._pbr.panorama import panorama_of
from p3d_software._renderer import SoftwareRenderer
from support.raycast import draw, soup

CAMERA = p3d.camera((2, 2, 3), (0, 0, 0))
EXTREMES = [np.nan, np.inf, -np.inf, 0, 1, -1, 3e38, -3e38, 1e-38, 1e-44, 2**31, -(2**31), 1e19, 1e9, 1e-9]
FENCE = 4096
SKIES = [p3d.studio(), panorama_of(np.full((1, 1, 3), 1e30))]


def view_of(shapes, size=(40, 30), camera=CAMERA):
    views = [p3d.View(camera, p3d.whole, shapes)]
    return FrameCompiler(LoadedAssets()).compile(views, size, p3d.Rendering()).views[0]


def wild(rng, *shape, dtype=np.float32):
    """Ordinary numbers, of which none, a few or most are replaced by extremes."""
    values = rng.normal(0, rng.choice([1, 1, 1, 1, 1, 100]), shape)
    extreme = (
        rng.choice(EXTREMES, shape) if rng.random() < 0.5 else values * 10 ** rng.uniform(-30, 30, shape)
    )
    return np.where(rng.random(shape) < rng.choice([0, 0, 0.02, 0.2, 0.9]), extreme, values).astype(dtype)


def wild_camera(rng):
    if rng.random() < 0.6:
        return p3d.camera(rng.normal(0, 2, 3), (0, 0, 0), ortho=rng.choice([0, 0, 4]))
    scale = 10.0 ** rng.choice([0, 0, 0, 0, -30, -6, 6, 30])
    near = scale * 10.0 ** rng.choice([-1, -1, -9, -60])
    ortho = rng.choice([0, 0, 4 * scale, 1e-20, 1e20])
    fov, far = rng.choice([60, 60, 1e-9, 179.9999]), rng.choice([1000 * scale, 1e300, near * 1.001])
    return p3d.camera(rng.normal(0, 3, 3) * scale, (0, 0, 0), fov=fov, ortho=ortho, near=near, far=far)


def wild_batch(rng):
    def maybe(value):
        return value if rng.random() < 0.6 else None

    points, count, copies = (
        rng.integers(1, 40),
        rng.choice([0, 1, 15, 16, 17, 33, 129, 129, 300]),
        rng.choice([0, 1, 2, 5, 5]),
    )
    faces = rng.integers(0, points, (count, 3), np.uint32)
    mesh = Mesh(wild(rng, points, 3), faces, *(maybe(wild(rng, points, n)) for n in (3, 2, 4)))
    bitmap = Bitmap.of(rng.integers(0, 256, (*rng.choice([1, 2, 3, 8, 33], 2), 4), np.uint8))
    sampler = Sampler(bitmap, *(rng.random(3) < 0.5).tolist(), tuple(rng.choice([1, 1, 2, 5], 2).tolist()))
    material = p3d.Material(specular=rng.choice([0, 0, 1, 1e300]), roughness=rng.choice([1e-300, 0.3, 1]))
    instances = Instances(wild(rng, copies, 3, 4, dtype=float), 0.6 + wild(rng, copies, 4) / 4)
    transform = wild(rng, 3, 4, dtype=float) if rng.random() < 0.3 else np.eye(3, 4)
    order = maybe(rng.integers(0, count, rng.integers(0, 50), np.uint32)) if count else None
    blend = rng.choice(["opaque", "cutout", "blend", "add"])
    layer = int(rng.choice([0, 0, 0, 1, 30, -1, 2**40]))
    return Batch(mesh, maybe(sampler), material, instances, transform, blend, order, depth_layer=layer)


def wild_shadow_map(rng):
    width, height = rng.choice([8, 9, 32, 70], 2).tolist()
    matrix = wild(rng, 3, 4, dtype=float) + np.outer([width / 2, height / 2, 2], [0, 0, 0, 1])
    near, far, texel = (np.abs(wild(rng, 3, dtype=float)) * (0.1, 9, 0.05)).tolist()
    fade = [(1e30, 2e30), (1, 3), (0, 1e-30)][rng.integers(3)]
    casters = tuple(wild_batch(rng) for _ in range(rng.integers(3)))
    return ShadowMap(
        rng.bytes(8).hex(), (width, height), matrix, rng.random() < 0.5, near, far, texel, fade, casters
    )


def wild_light(rng, shadows=True):
    color, direction, position = (p3d.Vec3(*row) for row in wild(rng, 3, 3).tolist())
    maps = tuple(wild_shadow_map(rng) for _ in range(rng.choice([0, 0, 1, 2]) * shadows))
    kind, angle = rng.choice(["sun", "point", "spot"]), rng.choice([0, 30, 90, 180, np.nan])
    return Light(kind, color, direction, position, angle, bool(maps), maps)


def wild_fog(rng):
    start, end = [(1, 5), (-1e300, 1e300), (0, 1e-300), (1e30, 1e40), (np.nan, 1)][rng.integers(5)]
    return Fog(p3d.blue, start, end)


def wild_frame(rng):
    """One view with a margin of one pixel that nothing should touch."""
    width, height = [(1, 1), (3, 2), (64, 64), (67, 70), (130, 5), (2, 200)][rng.integers(6)]
    view = replace(
        view_of([], (width, height), wild_camera(rng)),
        rect=Rect(1, 1, width, height),
        rendering=p3d.Rendering(list(p3d.Shading)[rng.integers(3)], bool(rng.integers(2))),
        lights=tuple(wild_light(rng) for _ in range(rng.choice([0, 1, 1, 2, 5]))),
        fog=wild_fog(rng) if rng.random() < 0.3 else None,
        batches=tuple(wild_batch(rng) for _ in range(rng.integers(2, 9))),
        is_sorted=rng.random() < 0.5,
    )
    if rng.random() < 0.15:
        lamps = [wild_light(rng, shadows=False) for _ in range(rng.choice([24, 33, 267, 280]))]
        view = replace(view, lights=(*view.lights, *lamps))
    if rng.random() < 0.1:
        view = replace(view, view_matrix=wild(rng, 4, 4, dtype=float))
    return Frame((width + 2, height + 2), 1, (view,))


def physical_batch(rng, batch):
    def sampler(slot):
        found = wild_batch(rng).texture
        encoding, matrix = "srgb" if slot in ("color", "emission") else "data", tuple(wild(rng, 6).tolist())
        return found and replace(found, encoding=encoding, uv_set=int(rng.integers(2)), uv_matrix=matrix)

    maps = {slot: sampler(slot) for slot in MAP_SLOTS}
    material = p3d.Material(
        metallic=rng.choice([0, 0.5, 1]),
        roughness=rng.choice([0, 0.3, 1]),
        glow=rng.choice([0, 0, 0, 1]),
        transmission=rng.choice([0, 0, 1]),
        emission_strength=rng.choice([0, 1, 1e300]),
        emission="red",
        normal_scale=rng.choice([0, 1, -1e300]),
    )
    mesh = replace(batch.mesh, uvs2=wild(rng, len(batch.mesh.positions), 2) if rng.random() < 0.7 else None)
    return replace(batch, mesh=mesh, material=material)._with_maps({k: v for k, v in maps.items() if v})


def physical_frame(rng):
    frame = wild_frame(rng)
    batches = tuple(physical_batch(rng, b) if rng.random() < 0.7 else b for b in frame.views[0].batches)
    sky = Environment(
        SKIES[rng.integers(2)], *rng.choice([0, 1, 1, 1e300], 1), rng.random() < 0.5, rng.normal(0, 99)
    )
    return replace(frame, views=(replace(frame.views[0], batches=batches, environment=sky),))


def fenced_picture(renderer, frame):
    width, height = frame.size
    memory = np.full(2 * FENCE + 4 * width * height, 7, np.uint8)
    pixels = memory[FENCE:-FENCE].reshape(height, width, 4)
    renderer.render_into(frame, pixels)
    inside = pixels[1:-1, 1:-1].copy()
    pixels[1:-1, 1:-1] = 7
    assert (memory == 7).all()
    return inside


@pytest.mark.parametrize("antialias", [False, True])
@pytest.mark.parametrize(("seed", "make"), [*[(k, wild_frame) for k in range(4)], (4, physical_frame)])
@pytest.mark.slow
def test_wild_frames_stay_inside_their_view_and_depend_on_nothing_left_in_memory(seed, make, antialias):
    rng, used, drawn = np.random.default_rng(seed), SoftwareRenderer(3, antialias), 0
    with np.errstate(all="ignore"):
        for _ in range(100):
            frame = make(rng)
            pixels = fenced_picture(used, frame)
            assert (pixels == fenced_picture(SoftwareRenderer(1, antialias), frame)).all()
            assert (pixels[..., 3] == 255).all()
            drawn += (pixels != 255).any()
    assert drawn > 25


@pytest.mark.filterwarnings("ignore::p3d.P3dWarning")
@pytest.mark.parametrize("seed", range(3))
def test_wild_shapes_never_show_through_a_wall_in_front_of_them(seed):
    rng = np.random.default_rng(seed)
    wall = p3d.plane("blue", 99, 99).rotate(90, 0, 0).move_z(1)
    for _ in range(20):
        triangles = wild(rng, 40, 3, 3)
        triangles[..., 2] = -np.abs(triangles[..., 2]).clip(0, 1e4)
        triangles[..., :2] = np.where(np.isfinite(triangles), triangles.clip(-1e9, 1e9), triangles)[..., :2]
        shape = soup(triangles, "red", normals=rng.normal(size=(40, 3, 3))).material(two_sided=True)
        assert (draw([shape, wall], p3d.camera((0, 0, 3), (0, 0, 0))) == (0, 0, 255, 255)).all()


def _with_mesh(**fields):
    return lambda batch: replace(batch, mesh=replace(batch.mesh, **fields))


@pytest.mark.parametrize(
    ("cause", "spoil"),
    [
        ("faces", _with_mesh(faces=np.array([(0, 1, 24)], np.uint32))),
        ("faces", _with_mesh(faces=np.array([(0, 1, -1)]))),
        ("faces", _with_mesh(faces=np.zeros((4, 2), np.uint32))),
        ("faces", _with_mesh(positions=np.zeros((0, 3), np.float32))),
        ("positions", _with_mesh(positions=np.zeros((24, 2), np.float32))),
        ("normals", _with_mesh(normals=np.zeros((2, 3), np.float32))),
        ("uvs", _with_mesh(uvs=np.zeros((2, 2), np.float32))),
        ("colors", _with_mesh(colors=np.zeros((24, 3), np.float32))),
        ("order", lambda batch: replace(batch, order=np.array([12], np.uint32))),
        ("colors", lambda batch: replace(batch, instances=Instances(np.zeros((9, 3, 4)), np.ones((1, 4))))),
        ("matrices", lambda batch: replace(batch, instances=Instances(np.zeros((1, 3, 3)), np.ones((1, 4))))),
        ("pixels", lambda batch: replace(batch, texture=Sampler(Bitmap.of(np.ones((2, 2, 3), np.uint8))))),
        (
            "texture",
            lambda batch: replace(batch, texture=Sampler(Bitmap(np.ones((1, 1 << 23, 4), np.uint8), ""))),
        ),
    ],
)
def test_a_hand_made_frame_that_would_be_read_out_of_bounds_is_refused(cause, spoil):
    view, renderer = view_of(p3d.textured_cube(p3d.checker("red", "blue"), 1)), SoftwareRenderer()
    before = renderer.render(Frame((40, 30), 1, (view,)))
    with pytest.raises(ValueError, match=cause):
        renderer.render(Frame((40, 30), 1, (replace(view, batches=(spoil(view.batches[0]),)),)))
    assert (renderer.render(Frame((40, 30), 1, (view,))) == before).all()


@pytest.mark.parametrize("rect", [(-1, 0, 9, 9), (0, 22, 9, 9), (32, 0, 9, 9), (0, 0, 0, 9), (9, 9, -5, -5)])
def test_a_view_outside_its_frame_is_refused(rect):
    with pytest.raises(ValueError, match="does not fit"):
        SoftwareRenderer().render(Frame((40, 30), 1, (replace(view_of([]), rect=Rect(*rect)),)))


def test_a_frame_with_no_views_is_transparent():
    renderer = SoftwareRenderer()
    renderer.render(Frame((9, 9), 1, (view_of([], (9, 9)),)))
    assert not renderer.render(Frame((9, 9), 1, ())).any()


def test_a_physical_colour_that_is_not_decoded_to_wide_texels_is_refused():
    view = view_of(p3d.textured_cube(np.zeros((4, 4, 3), np.uint8), 1))
    batch = replace(view.batches[0], material=p3d.Material(metallic=1))
    with pytest.raises(ValueError, match="color map has the encoding 'display'"):
        SoftwareRenderer().render(Frame((40, 30), 1, (replace(view, batches=(batch,)),)))
