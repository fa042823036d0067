"""The conformance suite can fail: it catches backends that are wrong on purpose, and passes modest ones."""

import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

import p3d_software
from p3d.backend.conformance.__main__ import _main
from support.plugins import Site, painting
from support.scanline import scan


@pytest.fixture
def judge(tmp_path, monkeypatch):
    """Runs the suite as an author would, and gives the names of the tests by outcome."""
    site = Site(tmp_path / "site", monkeypatch)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("P3D_BACKEND", "suspect")

    def run(backend, *options):
        outcomes = {"passed": [], "failed": [], "skipped": []}

        class Clerk:
            def pytest_runtest_logreport(self, report):
                if report.when == "call" or not report.passed:
                    outcomes[report.outcome].append(report.nodeid.rpartition("::test_")[2])

        site.install("suspect", backend)
        quiet = ["-qs", "--tb=no", "-p", "no:cacheprovider", "-p", "no:faulthandler"]
        pytest.main([*quiet, "--pyargs", "p3d.backend.conformance", *options], plugins=[Clerk()])
        return SimpleNamespace(**outcomes)

    return run


def scanning(features=("depth", "sharp_edges", "textures"), **faults):
    return painting(lambda frame: scan(frame.views[0], **faults), features=features)


# Fault: (the backend, words that choose some tests, the start of the name of one that must fail).
FAULTS = {
    "flipped": (painting(lambda frame: scan(frame.views[0])[::-1]), "camera_puts", "shapes_show_where"),
    "mirrored": (painting(lambda frame: scan(frame.views[0])[:, ::-1]), "camera_puts", "shapes_show_where"),
    "no depth test": (scanning((), depth=False), "nearer_shape", "the_nearer_shape_hides"),
    "sorted, but declares depth": (scanning(depth=False, sort=True), "faces_that_cross", "faces_that_cross"),
    "affine textures": (scanning(affine=True), "nearest_texels", "nearest_texels_are_right"),
    "no near clipping": (scanning((), clip=False), "behind_the_eye", "a_floor_that_runs_behind"),
    "a misspelt feature": (scanning({"texture"}), "known_one", "every_declared_feature"),
}


@pytest.mark.parametrize(("backend", "chosen", "test"), FAULTS.values(), ids=FAULTS)
def test_a_faulty_rasterizer_is_caught(judge, backend, chosen, test):
    assert any(name.startswith(test) for name in judge(backend, "-k", chosen).failed)


def test_the_same_rasterizer_without_its_faults_passes_those_tests(judge):
    outcome = judge(scanning(), "-k", " or ".join(chosen for _, chosen, _ in FAULTS.values()))
    assert (outcome.failed, outcome.skipped) == ([], [])
    assert all(any(name.startswith(test) for name in outcome.passed) for _, _, test in FAULTS.values())


@pytest.mark.slow
def test_a_painter_of_sorted_flat_faces_with_smooth_edges_passes_what_it_declares(judge):
    def paint(frame):
        [view], (width, height) = frame.views, frame.size
        large = replace(view, rect=view.rect._replace(width=2 * width, height=2 * height))
        samples = scan(large, depth=False, sort=True).reshape(height, 2, width, 2, 4)
        return samples.mean(axis=(1, 3)).round().astype(np.uint8)

    outcome = judge(painting(paint))
    assert outcome.failed == []
    assert len(outcome.passed) > 30
    assert "sixteen_lamps_all_shine" in outcome.skipped


def with_maps(change):
    def changed(view):
        lights = [replace(light, shadow_maps=tuple(change(view, light))) for light in view.lights]
        return replace(view, lights=tuple(lights))

    return changed


def sliding(view, light):
    """A grid of texels that goes along with the eye."""
    for each in light.shadow_maps:
        matrix = each.matrix.copy()
        matrix[0, 3] += view.camera.eye.x * 37 % 1
        yield replace(each, matrix=matrix, key=f"{each.key}{view.camera.eye}")


def biased(factor):
    return with_maps(lambda view, light: (replace(m, texel=m.texel * factor) for m in light.shadow_maps))


LAPSES = {
    "eight lights": (lambda view: replace(view, lights=view.lights[:8]), "sixteen_lamps"),
    "no cones": (
        lambda view: replace(view, lights=tuple(replace(x, angle=180) for x in view.lights)),
        "cone",
    ),
    "no fog": (lambda view: replace(view, fog=None), "fog_grows"),
    "no shadows": (with_maps(lambda view, light: ()), "exact_rays"),
    "no bias, on a sphere": (biased(1e-9), "sphere_has_no_acne"),
    "no bias, under a low sun": (biased(1e-9), "low_sun"),
    "too much bias": (biased(30), "at_the_feet"),
    "a sliding grid": (with_maps(sliding), "shimmer and sun"),
}


@pytest.mark.parametrize(("lapse", "chosen"), LAPSES.values(), ids=LAPSES)
def test_a_lapse_in_the_software_backend_is_caught(judge, lapse, chosen):
    def renderer():
        real = p3d_software.backend.renderer()
        return SimpleNamespace(
            render=lambda frame: real.render(replace(frame, views=tuple(map(lapse, frame.views)))),
            close=real.close,
        )

    backend = SimpleNamespace(api_version=1, features=p3d_software.backend.features, renderer=renderer)
    assert judge(backend, "-x", "-k", chosen).failed


def test_a_backend_that_cannot_start_fails_and_is_not_skipped(judge):
    outcome = judge("raise ImportError('no library')", "-k", "sixteen_lamps")
    assert (outcome.failed, outcome.skipped) == (["sixteen_lamps_all_shine"], [])


def test_the_command_tells_of_a_wrong_name_in_one_line(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["conformance", "softwear"])
    with pytest.raises(SystemExit, match="2"):
        _main()
    [line] = capsys.readouterr().err.splitlines()
    assert "did you mean 'software'" in line
