"""Expected values follow from the glTF 2.0 specification, and from those of its extensions."""

import io
import struct

import numpy as np
import pytest
from PIL import Image

import p3d
from formats.test_gltf import (
    CLAMP,
    MIRROR,
    QUARTERS,
    RED,
    REPEAT,
    UVS,
    WHITE,
    Model,
    fuzz,
    load,
    picture,
    textured,
)
from p3d._formats import images
from p3d._formats.models import image_maps, texels
from support.frames import view_of

__all__ = ["load"]
UNLIT = {"KHR_materials_unlit": {}}
NOISE = np.random.default_rng(0).integers(0, 256, (4, 4, 4, 4), np.uint8)


def linear(levels):
    levels = np.divide(levels, 255)
    return np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)


def encoded(pixels, kind="PNG", **options):
    file = io.BytesIO()
    Image.fromarray(np.array(pixels, np.uint8)).save(file, kind, **options)
    return file.getvalue()


def mapped(material, *files, sampler=None):
    """Texture k shows file k. The second set of coordinates is the first with u and v swapped."""
    model = Model(material)
    model.attributes["TEXCOORD_0"], model.attributes["TEXCOORD_1"] = model.add(UVS), model.add(UVS[:, ::-1])
    files = [each if isinstance(each, bytes) else encoded(each) for each in files]
    model["images"] = [{"bufferView": model.view(each)} for each in files]
    model["textures"] = [{"source": k, "sampler": 0} for k in range(len(files))]
    model["samplers"] = [sampler or {}]
    return model


def info(index, texcoord=0, **transform):
    return {"index": index, "texCoord": texcoord, "extensions": {"KHR_texture_transform": transform}}


def batch_of(shape):
    (batch,) = view_of([shape]).batches
    return batch


def read_at(batch, slot):
    """Where each vertex reads a map."""
    sampler = batch.maps[slot]
    matrix = np.reshape(sampler.uv_matrix or (1, 0, 0, 0, 1, 0), (2, 3))
    return (batch.mesh.uvs2 if sampler.uv_set else batch.mesh.uvs) @ matrix[:, :2].T + matrix[:, 2]


def reflectances(batch):
    """The diffuse and the specular colour, and the roughness, at each texel."""
    color, finish = (
        batch.maps[slot].bitmap.pixels if slot in batch.maps else np.full((1, 1, 4), 255)
        for slot in ("color", "metal_rough")
    )
    base = linear(255 * batch.instances.colors[0, :3]) * linear(color[..., :3])
    metal = batch.material.metallic * finish[..., 2:3] / 255
    return (
        0.96 * base * (1 - metal),
        0.04 + (base - 0.04) * metal,
        batch.material.roughness * finish[..., 1] / 255,
    )


def test_factors_and_maps_reach_the_frame(load):
    surface = {"metallicFactor": 0.25, "roughnessFactor": 0.5, "metallicRoughnessTexture": info(0)}
    extensions = {
        "KHR_materials_emissive_strength": {"emissiveStrength": 8},
        "KHR_materials_transmission": {"transmissionFactor": 0.75, "transmissionTexture": info(0)},
    }
    given = {
        "pbrMetallicRoughness": surface,
        "normalTexture": info(1) | {"scale": -2},
        "occlusionTexture": info(2) | {"strength": 0.3},
        "emissiveTexture": info(3),
        "emissiveFactor": [0.001, 0.5, 1],
        "extensions": extensions,
    }
    batch = batch_of(load(mapped(given, *NOISE)))
    own = batch.material
    assert (own.metallic, own.roughness, own.normal_scale, own.occlusion_strength) == (0.25, 0.5, -2, 0.3)
    assert (own.transmission, own.emitted) == (0.75, pytest.approx((0.008, 4, 8), rel=1e-3))
    for slot, k in {"metal_rough": 0, "transmission": 0, "normal": 1, "occlusion": 2, "emission": 3}.items():
        assert np.array_equal(batch.maps[slot].bitmap.pixels, NOISE[k])


def test_the_defaults_are_rough_metal_that_emits_nothing_even_with_a_map(load):
    own = batch_of(load(mapped({"emissiveTexture": info(0)}, NOISE[0]))).material
    assert (own.metallic, own.roughness, own.emitted) == (1, 1, (0, 0, 0))


def test_a_lost_map_leaves_neither_a_lamp_nor_a_mirror(load):
    surface = {"metallicRoughnessTexture": info(0)}
    given = {"pbrMetallicRoughness": surface, "emissiveTexture": info(0), "emissiveFactor": [1, 1, 1]}
    with pytest.warns(p3d.P3dWarning, match=r"images\[0\]"):
        own = batch_of(load(mapped(given, b"no image"))).material
    assert (own.metallic, own.emitted) == (0, (0, 0, 0))


@pytest.mark.parametrize("scale", [(2, 3), (0, 0), (1e-7, 1)])
def test_each_map_has_its_own_coordinates_and_transform(load, scale):
    given = {
        "pbrMetallicRoughness": {"baseColorTexture": info(0, 1, scale=scale, offset=[0.5, 0.25])},
        "normalTexture": info(0, 0, texCoord=1, rotation=np.pi / 2),
        "occlusionTexture": info(0, int(scale != (2, 3)), offset=[4, 5]),
    }
    batch, second = batch_of(load(mapped(given, NOISE[0]))), UVS[:, ::-1]
    assert read_at(batch, "color") == pytest.approx(second * scale + (0.5, 0.25), abs=1e-5)
    assert read_at(batch, "normal") == pytest.approx(second[:, ::-1] * (1, -1), abs=1e-5)
    assert read_at(batch, "occlusion") == pytest.approx(
        (UVS if scale == (2, 3) else second) + (4, 5), abs=1e-5
    )


def test_a_third_set_of_coordinates_is_left_out_with_a_warning(load):
    surface = {"baseColorTexture": info(0, 0), "metallicRoughnessTexture": info(0, 1)}
    model = mapped({"pbrMetallicRoughness": surface, "normalTexture": info(0, 2)}, NOISE[0])
    model.attributes["TEXCOORD_2"] = model.add(UVS)
    with pytest.warns(p3d.P3dWarning, match="normal map.*third set"):
        assert set(batch_of(load(model)).maps) == {"color", "metal_rough"}


@pytest.mark.parametrize("wraps", [(MIRROR, REPEAT), (REPEAT, CLAMP), (CLAMP, MIRROR)])
def test_any_map_wraps_each_axis_in_its_own_way(load, wraps):
    given = {"occlusionTexture": info(0, scale=[3, 3], offset=[-1, -1])}
    batch = batch_of(load(mapped(given, QUARTERS, sampler={"wrapS": wraps[0], "wrapT": wraps[1]})))
    sampler, corners = batch.maps["occlusion"], read_at(batch, "occlusion")
    places = corners[3] + (corners[1] - corners[3]) * (np.arange(6)[:, None] + 0.5) / 6
    across, down = (places % 1 * sampler.bitmap.pixels.shape[1::-1]).astype(int).T
    wanted = {CLAMP: [0, 0, 0, 1, 1, 1], MIRROR: [1, 0, 0, 1, 1, 0], REPEAT: [0, 1, 0, 1, 0, 1]}
    assert sampler.repeat
    assert np.array_equal(
        sampler.bitmap.pixels[np.ix_(down, across)][..., :3],
        np.array(QUARTERS)[np.ix_(wanted[wraps[1]], wanted[wraps[0]])],
    )


@pytest.mark.parametrize(
    ("sampler", "wanted"),
    [
        ({}, (True, True)),
        ({"magFilter": 9728, "minFilter": 9986}, (False, True)),
        ({"minFilter": 9729}, (True, False)),
    ],
)
def test_filters(load, sampler, wanted):
    own = batch_of(load(mapped({"normalTexture": info(0)}, NOISE[0], sampler=sampler))).maps["normal"]
    assert (own.smooth, own.mipmaps) == wanted


def linear_profile():
    """An ICC profile with sRGB's primaries, and a gamma of 1."""

    def xyz(*values):
        return b"XYZ \0\0\0\0" + struct.pack(">3i", *[round(each * 65536) for each in values])

    primaries = [(0.436, 0.222, 0.014), (0.385, 0.717, 0.097), (0.143, 0.061, 0.714)]
    tags = {b"%cXYZ" % name: xyz(*each) for name, each in zip(b"rgb", primaries, strict=True)}
    tags |= {b"%cTRC" % name: b"curv".ljust(20, b"\0") for name in b"rgb"}
    table = b"".join(struct.pack(">4sII", name, 204 + 20 * k, 20) for k, name in enumerate(tags))
    head = struct.pack(
        ">I4xI12s12x4s28x12s48xI", 324, 0x2100000, b"mntrRGB XYZ ", b"acsp", xyz(0.9642, 1, 0.8249)[8:], 6
    )
    return head + table + b"".join(tags.values())


def test_an_image_keeps_its_stored_levels_and_orientation(load):
    turned = Image.Exif()
    turned[274] = 6
    stored = NOISE[0, ..., :3]
    for file in (encoded(stored, icc_profile=linear_profile()), encoded(stored, exif=turned)):
        shape = load(mapped({"pbrMetallicRoughness": {"baseColorTexture": info(0)}}, file))
        assert np.array_equal(batch_of(shape).texture.bitmap.pixels[..., :3], stored)
        assert not np.array_equal(images.decode_image(file, "photo")[..., :3], stored)


def test_large_images_are_decoded_side_by_side_and_keep_their_order(monkeypatch):
    monkeypatch.setattr(images, "_WORTH_THREADS", 0)
    *found, broken = images.decode_images([(each, "m") for each in [*map(encoded, NOISE), b"?"]], stored=True)
    assert np.array_equal(found, NOISE)
    assert isinstance(broken, p3d.AssetError)


def test_vertex_colours_and_texels_mix_in_linear_light(load):
    model = Model()
    model.attributes["COLOR_0"] = model.add(np.array([(1, 0, 0), (0, 0, 1), (0, 0, 1), (1, 0, 0)], "f4"))
    ramp = textured([[RED, (0, 0, 255)]], extensions=UNLIT)
    ramp["samplers"] = [{"minFilter": 9729}]
    for each in (model, ramp):
        assert picture(load(each), 33)[16, 16] == pytest.approx((188, 0, 188), abs=2)


def test_emission_is_added_to_the_lit_colour(load):
    surface = {"baseColorFactor": [0, 1, 0, 1], "metallicFactor": 0}
    dull, glowing = (
        picture(
            load(Model({"pbrMetallicRoughness": surface, "emissiveFactor": [red, 0, 0]})),
            shading=p3d.Shading.FLAT,
        )
        for red in (0, 0.4)
    )
    assert linear(glowing[0, 0]) - linear(dull[0, 0]) == pytest.approx((0.4, 0, 0), abs=0.01)


@pytest.mark.parametrize("backend", ["software", "svg"])
def test_with_no_lighting_a_black_lamp_still_shows(load, backend):
    lamp = load(
        Model({"pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 1]}, "emissiveFactor": [0.2159, 1, 0]})
    )
    assert picture(lamp, 8, backend=backend)[4, 4] == pytest.approx((128, 255, 0), abs=1)


def test_unlit_ignores_light_and_emission(load):
    surface = {"baseColorFactor": [0.2159, 0, 1, 1]}
    shape = load(Model({"pbrMetallicRoughness": surface, "emissiveFactor": [0, 1, 0], "extensions": UNLIT}))
    assert picture(shape, shading=p3d.Shading.SMOOTH)[0, 0] == pytest.approx((128, 0, 255), abs=1)


@pytest.mark.parametrize("cutoff", [0, 0.15, 0.3, 0.5, 0.7, 1.5])
@pytest.mark.parametrize("texel", [None, 255, 160])
@pytest.mark.parametrize("ends", [(0.6, 0.6), (0.1, 1)])
def test_a_mask_tests_the_product_of_its_alphas_at_each_pixel(load, cutoff, texel, ends):
    surface = {"baseColorFactor": [1, 0, 0, 0.8]} | ({"baseColorTexture": info(0)} if texel else {})
    given = {"pbrMetallicRoughness": surface, "alphaMode": "MASK", "alphaCutoff": cutoff}
    model = mapped(given, [[(*WHITE, texel or 0)]])
    model.attributes["COLOR_0"] = model.add(np.array([(1, 1, 1, ends[k]) for k in (0, 1, 1, 0)], "f4"))
    alphas = 0.8 * (texel or 255) / 255 * np.interp((np.arange(16) + 0.5) / 16, (0, 1), ends)
    clear = np.abs(alphas - cutoff) > 0.02 * (ends[0] != ends[1])
    assert np.array_equal(
        picture(load(model), 16)[8, clear], np.where(alphas[clear, None] >= cutoff, RED, WHITE)
    )


def test_faces_without_normals_are_flat_unless_smoothing_is_asked_for(load, tmp_path):
    model = Model()
    model.attributes["POSITION"] = model.add(np.array([(0, 0, 0), (1, 0, 0.1), (1, 1, 0), (0, 1, 0.1)], "f4"))
    assert batch_of(load(model)).mesh.normals is None
    assert batch_of(p3d.load_model(tmp_path / "m.glb", smooth=True)).mesh.normals is not None


def test_a_later_version_loads_unless_it_is_the_least_that_will_do(load):
    model = Model()
    model["asset"] = {"version": "2.1", "minVersion": "2.0"}
    assert len(load(model).triangles()) == 2
    model["asset"]["minVersion"] = "2.1"
    with pytest.raises(p3d.AssetError, match=r"needs glTF 2\.1"):
        load(model)


@pytest.mark.parametrize("diffuse_map", [False, True])
@pytest.mark.parametrize("specular_map", [False, True])
def test_specular_glossiness_keeps_its_reflectances(load, diffuse_map, specular_map):
    """For grey colours, the two models can agree."""
    diffuse, specular = NOISE[0][..., [0, 0, 0]], NOISE[1][..., [0, 0, 0, 1]]
    given = {"diffuseFactor": [0.8, 0.8, 0.8, 1], "specularFactor": [0.6] * 3, "glossinessFactor": 0.9}
    given |= {"diffuseTexture": info(0)} if diffuse_map else {}
    given |= {"specularGlossinessTexture": info(1)} if specular_map else {}
    shape = load(mapped({"extensions": {"KHR_materials_pbrSpecularGlossiness": given}}, diffuse, specular))
    f0 = np.maximum(0.6 * (linear(specular[..., :3]) if specular_map else 1), 0.04)
    wanted = (
        0.8 * (linear(diffuse) if diffuse_map else 1) * (1 - f0),
        f0,
        1 - 0.9 * (specular[..., 3] / 255 if specular_map else 1),
    )
    for found, right in zip(reflectances(batch_of(shape)), wanted, strict=True):
        assert np.abs(found - right).max() < 0.04


def test_brass_is_metal_in_either_way_of_giving_a_specular_colour(load):
    brass = [0.9, 0.75, 0.3]
    glossy = {"KHR_materials_pbrSpecularGlossiness": {"diffuseFactor": [0, 0, 0, 1], "specularFactor": brass}}
    converted = {"KHR_materials_ior": {"ior": 0}, "KHR_materials_specular": {"specularColorFactor": brass}}
    black = {"baseColorFactor": [0, 0, 0, 1], "metallicFactor": 0}
    with pytest.warns(p3d.P3dWarning, match="KHR_materials_specular"):
        shapes = [
            load(Model({"pbrMetallicRoughness": black, "extensions": each})) for each in (glossy, converted)
        ]
    for shape in shapes:
        assert reflectances(batch_of(shape))[1][0, 0] == pytest.approx(brass, abs=0.04)


@pytest.mark.parametrize("texture", [{}, {"baseColorTexture": info(0)}])
@pytest.mark.parametrize(
    ("name", "given"),
    [
        ("sheen", {"sheenColorFactor": [0.05, 0.2, 0.5]}),
        ("iridescence", {"iridescenceFactor": 1}),
        ("diffuse_transmission", {"diffuseTransmissionFactor": 1}),
    ],
)
def test_a_layer_over_black_is_not_black(load, name, given, texture):
    surface = {"metallicFactor": 0} | (texture or {"baseColorFactor": [0, 0, 0, 1]})
    model = mapped(
        {"pbrMetallicRoughness": surface, "extensions": {f"KHR_materials_{name}": given}}, [[(0, 0, 0)]]
    )
    with pytest.warns(p3d.P3dWarning, match=name):
        assert picture(load(model)).max() > 90


def test_a_volume_is_solid_glass_in_the_colour_that_its_thickness_leaves(load):
    def glass(thickness):
        volume = {"thicknessFactor": thickness, "attenuationDistance": 1, "attenuationColor": [0.1, 0.5, 0.9]}
        extensions = {"transmission": {"transmissionFactor": 1}, "volume": volume, "ior": {"ior": 1.33}}
        with pytest.warns(p3d.P3dWarning, match="volume"):
            return batch_of(
                load(Model({"extensions": {f"KHR_materials_{k}": v for k, v in extensions.items()}}))
            )

    assert glass(2).material.glassy == 1.33
    assert linear(255 * glass(2).instances.colors[0, :3]) == pytest.approx((0.01, 0.25, 0.81), abs=1e-3)
    assert glass(1e6).instances.colors[0, 2] > 0.3


def test_one_warning_names_the_extensions_that_make_a_difference(load):
    model = Model()
    model["materials"] = [
        {"extensions": {"KHR_materials_clearcoat": {"clearcoatFactor": 1}, "KHR_materials_sheen": {}}},
        {"extensions": {"ACME_fur": {}, "KHR_materials_ior": {"ior": 1.45}}},
    ]
    model["meshes"][0]["primitives"] = [model.primitive | {"material": k} for k in range(2)]
    with pytest.warns(p3d.P3dWarning, match="use ACME_fur, KHR_materials_clearcoat$") as caught:
        load(model)
    assert len(caught) == 1


def test_a_small_file_can_not_ask_for_versions_of_an_image_without_end(load, monkeypatch):
    monkeypatch.setattr(image_maps, "MAX_TEXTURE_PIXELS", 16)
    model, surface = mapped({}, NOISE[0]), {"baseColorTexture": info(0)}
    model["materials"] = [
        {"pbrMetallicRoughness": surface, "alphaMode": "MASK", "alphaCutoff": k / 40} for k in range(40)
    ]
    model["meshes"][0]["primitives"] = [model.primitive | {"material": 1}] * 40
    assert len(load(model).triangles()) == 80
    model["meshes"][0]["primitives"] = [model.primitive | {"material": k} for k in range(40)]
    with pytest.raises(p3d.LimitExceeded, match="too many versions"):
        load(model)


def with_every_extension(glossy):
    volume = {"thicknessFactor": 1, "attenuationDistance": 2, "attenuationColor": [0, 0.5, 1]}
    extensions = {
        "emissive_strength": {"emissiveStrength": 2},
        "ior": {"ior": 3},
        "specular": {"specularFactor": 1, "specularColorFactor": [2, 2, 2], "specularColorTexture": info(1)},
        "sheen": {"sheenColorFactor": [1, 0, 0], "sheenColorTexture": info(1)},
        "iridescence": {"iridescenceFactor": 1, "iridescenceIor": 2, "iridescenceThicknessTexture": info(0)},
        "clearcoat": {"clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.2},
        "volume": volume | {"thicknessTexture": info(0)},
    }
    if glossy:
        extensions["transmission"] = {"transmissionFactor": 1}
        extensions["pbrSpecularGlossiness"] = {"specularFactor": [1, 1, 0], "glossinessFactor": 1}
    given = {
        "pbrMetallicRoughness": {"metallicFactor": 0, "baseColorTexture": info(0, scale=[2, 3])},
        "normalTexture": info(1, rotation=1) | {"scale": 1},
        "emissiveFactor": [1, 1, 1],
        "extensions": {f"KHR_materials_{name}": each for name, each in extensions.items()},
    }
    model = mapped(given, NOISE[0], QUARTERS, sampler={"wrapS": MIRROR})
    light = {"type": "spot", "intensity": 900, "color": [1, 1, 1], "spot": {"outerConeAngle": 1}}
    model["extensions"] = {"KHR_lights_punctual": {"lights": [light]}}
    model["nodes"][0]["extensions"] = {"KHR_lights_punctual": {"light": 0}}
    return model


def test_random_damage_to_materials_and_lights_loads_or_is_refused(load):
    assert (
        min(fuzz(load, 0, 150, lambda: with_every_extension(True), lambda: with_every_extension(False))) > 20
    )


@pytest.mark.parametrize("size", [(4, 4), (8, 12), (301, 257)])
def test_enlarging_agrees_with_pillow(size):
    wanted = Image.fromarray(NOISE[0, ..., :3]).resize(size[::-1], Image.Resampling.BILINEAR)
    assert np.abs(texels.resized(NOISE[0], *size)[..., :3] - np.array(wanted, int)).max() <= 2


def test_exported_plain_glass_loads_with_no_physical_field_to_warn_of(tmp_path):
    pane = p3d.mesh("white", np.eye(3), [(0, 1, 2)], colors=["red", "lime", "blue"])
    p3d.save(tmp_path / "a.glb", pane.glassy(1.5))
    material = p3d.load_model(tmp_path / "a.glb").polygons()[0].material
    assert (material.metallic, material.transmission, material.glassy) == (None, 0, 1.5)
