import gc
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import p3d
from p3d._output.supersampling import reduce, sample_count
from p3d.backend import Memory
from support.plugins import filled, painting

RED = (255, 0, 0, 255)
CAMERA = p3d.camera((0, 0, 5), (0, 0, 0))
CUBE = p3d.cube(p3d.red, 1)


@pytest.fixture
def fake(site):
    return site.install("fake", painting(RED, priority=1))


def test_a_canvas_keeps_one_renderer_and_closes_it_once(fake):
    with p3d.Canvas((5, 3)) as canvas:
        assert canvas.draw(CUBE).shape == canvas.draw(CUBE, CAMERA).shape == (3, 5, 4)
    canvas.close()
    assert [(len(renderer.frames), renderer.closes) for renderer in fake.made] == [(2, 1)]
    with pytest.raises(p3d.InvalidState, match="closed"):
        canvas.draw(CUBE)


def test_a_forgotten_canvas_frees_its_renderer(fake):
    p3d.Canvas((5, 3)).draw(CUBE)
    gc.collect()
    assert fake.made[0].closes == 1


def test_the_pixels_of_a_backend_that_composes_are_not_copied(site):
    pixels = np.zeros((3, 5, 4), np.uint8)
    site.install("fast", painting(lambda frame: pixels, features={"compose"}))
    with p3d.Canvas((5, 3), "fast") as canvas:
        assert canvas.draw(CUBE) is pixels


def test_stats_count_the_last_frame(fake):
    with p3d.Canvas((5, 3)) as canvas:
        assert canvas.stats.triangles == 0
        fake.made[0].memory = Memory(10, 70)
        canvas.draw([CUBE, CUBE.move_x(1)], CAMERA)
        stats = canvas.stats
    assert (stats.triangles, stats.draw_calls, stats.uploaded_bytes, stats.resident_bytes) == (24, 1, 10, 70)


def test_threads_that_share_a_canvas_take_turns(site):
    inside = threading.Lock()

    def paint(frame):
        assert inside.acquire(blocking=False)
        threading.Event().wait(0.002)
        inside.release()
        return filled(frame, frame.views[0].camera.eye.x)

    site.install("fake", painting(paint))
    with p3d.Canvas((5, 3), "fake") as canvas, ThreadPoolExecutor(4) as pool:
        pictures = pool.map(lambda x: canvas.draw(CUBE, p3d.camera((x, 0, 5), (0, 0, 0))), range(12))
        assert [picture[0, 0, 0] for picture in pictures] == list(range(12))


def test_a_canvas_still_draws_after_a_frame_that_failed(fake, tmp_path):
    with p3d.Canvas((5, 3)) as canvas:
        with pytest.raises(p3d.AssetError):
            canvas.draw(p3d.textured_cube(tmp_path / "missing.png", 1), CAMERA)
        assert (canvas.draw(CUBE) == RED).all()


@pytest.mark.parametrize(
    ("size", "error"),
    [((0, 5), ValueError), ((5.5, 5), TypeError), (500, TypeError), ((16_385, 1), p3d.LimitExceeded)],
)
def test_a_wrong_size_is_refused_before_a_backend_starts(fake, size, error):
    with pytest.raises(error, match="size"):
        p3d.Canvas(size)
    assert not fake.made


@pytest.mark.parametrize("samples", [2, 3])
def test_antialiasing_averages_colours_by_their_alpha(samples):
    random = np.random.default_rng(samples)
    pixels = random.integers(0, 256, (12 * samples, 9 * samples, 4), np.uint8)
    pixels[: 4 * samples, :, 3] = 255
    pixels[8 * samples :, :, 3] = random.choice([0, 9], (4 * samples, 9 * samples))
    squares = pixels.reshape(12, samples, 9, samples, 4).astype(float)
    weight = squares[..., 3:].sum(axis=(1, 3))
    color = (squares[..., :3] * squares[..., 3:]).sum(axis=(1, 3)) / weight.clip(1)
    result = reduce(pixels, samples)
    assert abs(result[..., 3:] - weight / samples**2).max() < 0.6
    assert abs(result[..., :3] - color)[result[..., 3] > 0].max() < 0.6


def test_antialiasing_leaves_every_flat_colour_as_it_is():
    levels = np.arange(256, dtype=np.uint8)[None, :, None].repeat(4, axis=2)
    assert np.array_equal(reduce(levels.repeat(3, axis=0).repeat(3, axis=1), 3), levels)


@pytest.mark.parametrize(
    ("size", "samples"), [((1920, 1080), 3), ((3840, 2160), 2), ((6000, 10), 2), ((9000, 10), 1)]
)
def test_large_pictures_take_fewer_samples(size, samples):
    assert sample_count(size) == samples
