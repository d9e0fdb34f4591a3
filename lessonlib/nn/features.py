"""The network's inputs: the noisy point, Fourier features and a one-hot class."""

import numpy as np
from numpy.typing import ArrayLike

from ..broadcasting import compute_amplitudes
from ..validation import Array

FREQUENCIES = (1, 2, 4)
MAX_FOURIER_DIM = 4  # above it, Fourier features of the coordinates stop helping


def compute_fourier_features(
    xt: Array,
    abar: ArrayLike,
) -> list[Array]:
    """x_t; sin, cos of kφ and k·x_t."""
    cos, sin = compute_amplitudes(abar, xt)
    phi = np.arctan2(sin, cos)
    u = np.full((len(xt), 1), phi)
    if xt.shape[1] <= MAX_FOURIER_DIM:
        u = np.hstack([u, xt])
    ks = FREQUENCIES
    w = np.hstack([k * u for k in ks])
    return [xt, np.sin(w), np.cos(w)]


def count_features(dim: int) -> int:
    """The number of columns that `compute_fourier_features` returns for `dim` coordinates."""
    encoded_count = 1 + (dim if dim <= MAX_FOURIER_DIM else 0)
    return dim + 2 * len(FREQUENCIES) * encoded_count


def get_noise_angle(features: Array, dim: int) -> tuple[Array, Array]:
    """The columns cos φ and sin φ among the features of a point with `dim` coordinates."""
    sin_index, cos_index = dim, (dim + count_features(dim)) // 2
    return features[:, cos_index, None], features[:, sin_index, None]
