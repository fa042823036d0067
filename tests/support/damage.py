"""What a model reader must do with a file that has a few bytes changed, added or lost."""

import numpy as np

import p3d


def assert_damage_is_survived(load, whole, seed, rounds):
    """Each damaged copy gives a finite model or an `AssetError`, and both of those happen."""
    random, refused = np.random.default_rng(seed), 0
    for _ in range(rounds):
        at, junk = random.integers(len(whole)), random.choice([*b"0189-. \n\0\x1c\x7f\xffe"], 2).astype("u1")
        data = whole[:at] + junk.tobytes()[: random.integers(3)] + whole[at + random.integers(3) :]
        try:
            triangles = load(data).triangles()
        except p3d.AssetError:
            refused += 1
        else:
            assert len(triangles)
            assert np.isfinite(triangles).all()
    assert 0 < refused < rounds
