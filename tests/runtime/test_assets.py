import weakref

import numpy as np
import pytest
from PIL import Image

from p3d._assets.loading import LoadedAssets, preload_texture
from p3d._system.cache import SharedCache
from p3d_core._errors import AssetError, P3dWarning
from p3d_core._scene2d.primitives import image, words
from p3d_core._surface.texture import texture


def test_a_file_is_decoded_once_until_it_changes(tmp_path):
    path = tmp_path / "a.png"
    Image.new("RGB", (1, 1), "red").save(path)
    assert LoadedAssets().bitmap(texture(path)) is LoadedAssets().bitmap(texture(path))
    Image.new("RGB", (1, 40), "blue").save(path)
    assert LoadedAssets().bitmap(texture(path)).pixels[0, 0].tolist() == [0, 0, 255, 255]


def test_a_preloaded_file_is_not_needed_again(tmp_path):
    path = tmp_path / "a.png"
    Image.new("RGB", (1, 1), "red").save(path)
    preload_texture(path)
    path.unlink()
    assert LoadedAssets().bitmap(texture(path)).pixels.tolist() == [[[255, 0, 0, 255]]]


def test_a_missing_texture_is_an_error(tmp_path):
    with pytest.raises(AssetError, match=r"gone\.png"):
        LoadedAssets().bitmap(texture(tmp_path / "gone.png"))


def test_a_window_shows_a_missing_texture_as_a_checker_and_warns_once(tmp_path):
    assets, missing = LoadedAssets(forgiving=True), texture(tmp_path / "gone.png")
    with pytest.warns(P3dWarning, match=r"gone\.png") as caught:
        for _ in range(3):
            pixels = assets.bitmap(missing).pixels
            assets.end_frame()
            assets.end_frame()
    assert len(caught) == 1
    assert np.unique(pixels.reshape(-1, 4), axis=0).tolist() == [[0, 0, 0, 255], [255, 0, 255, 255]]


def test_memory_stays_level_when_each_frame_is_new():
    assets, alive, held = LoadedAssets(), weakref.WeakSet(), []
    for frame in range(400):
        source = texture(np.full((64, 64, 3), (frame % 256, frame // 256, 0), np.uint8))
        sprites = assets.sprites([image(64, 64, source), words("red", f"Frame {frame:04}")], (200, 100), 1)
        alive.update([assets.bitmap(source), *(sprite.bitmap for sprite in sprites)])
        assets.end_frame()
        held.append(sum(bitmap.pixels.nbytes for bitmap in alive))
    assert max(held[200:]) <= 1.05 * max(held[:200]) < 2_000_000


def test_the_shared_cache_drops_what_was_used_longest_ago():
    cache = SharedCache(4, len)
    cache.put("a", "aa")
    cache.put("b", "bb")
    cache.get("a")
    cache.put("c", "cc")
    assert [cache.get(key) for key in "abc"] == ["aa", None, "cc"]
