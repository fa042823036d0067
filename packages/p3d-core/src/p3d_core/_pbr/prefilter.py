"""A panorama blurred for each roughness, and for diffuse light."""

import functools

import numpy as np

from p3d_core._geometry.arrays import Array
from p3d_core._pbr.sphere_maps import equirect_directions, solid_angles


def ggx_blurred(pixels: Array, roughness: float) -> Array:
    """An (H, 2H, 3) panorama as a surface reflects it when seen head-on.

    The lobe is the same along a row, so this exact convolution is a product of Fourier transforms.
    """
    spectrum = np.fft.rfft(pixels.astype(np.float64), axis=1).swapaxes(0, 1)
    lobes = _lobe_spectra(len(pixels), roughness)
    blurred = lobes @ spectrum.real + 1j * (lobes @ spectrum.imag)
    result: Array = np.maximum(np.fft.irfft(blurred.swapaxes(0, 1), axis=1), 0)
    return result


@functools.cache
def _lobe_spectra(height: int, roughness: float) -> Array:
    """(frequency, row, row of the source). The lobe is symmetric, so they are real."""
    directions = equirect_directions(height, 2 * height).astype(np.float32)
    # The southern half mirrors the northern.
    cosines = np.tensordot(directions[: height // 2, 0], directions, (1, 2))
    weights = np.maximum(cosines, 0) / ((1 + cosines) / 2 * (roughness**4 - 1) + 1) ** 2
    weights = weights * solid_angles(height, 2 * height)[:, None]
    north = np.fft.rfft(weights / weights.sum(axis=(1, 2), keepdims=True)).real
    return np.ascontiguousarray(np.concatenate([north, north[::-1, ::-1]]).transpose(2, 0, 1))


def harmonics(directions: Array) -> Array:
    """(..., 9): the spherical harmonics up to order 2, without their constant factors."""
    x, y, z = np.moveaxis(directions, -1, 0)
    return np.stack([np.ones_like(x), x, y, z, x * y, y * z, x * z, 3 * y * y - 1, x * x - z * z], axis=-1)


def irradiance_harmonics(pixels: Array) -> Array:
    """(9, 3) weights of `harmonics` that give the irradiance over π, after Ramamoorthi and Hanrahan."""
    result: Array = _irradiance_weights(*pixels.shape[:2]) @ pixels.reshape(-1, 3)
    return result


@functools.lru_cache(1)
def _irradiance_weights(height: int, width: int) -> Array:
    """(9, texels): the projection on each harmonic, convolved with the cosine lobe."""
    basis, areas = harmonics(equirect_directions(height, width)), solid_angles(height, width)
    norms = np.einsum("rck,rck,r->k", basis, basis, areas)
    cosine_lobe = np.repeat([1, 2 / 3, 1 / 4], [1, 3, 5])
    result: Array = (basis * areas[:, None, None] * (cosine_lobe / norms)).reshape(-1, 9).T
    return result
