"""Coefficients in the shape and precision of the data that they multiply."""

import numpy as np
from numpy.typing import ArrayLike

from .validation import Array


def per_row(values: ArrayLike, x: Array) -> Array:
    """One value, or one for each row of `x`, in a shape and precision that fit `x`."""
    array = np.asarray(values, dtype=x.dtype)
    return array.reshape(array.shape + (1,) * (x.ndim - 1)) if array.ndim else array


def compute_amplitudes(alpha_bar: ArrayLike, x: Array) -> tuple[Array, Array]:
    """√ᾱ and √(1 − ᾱ), computed in float64, in a shape and precision that fit `x`."""
    level = np.asarray(alpha_bar, dtype=np.float64)
    return per_row(np.sqrt(level), x), per_row(np.sqrt(1 - level), x)
