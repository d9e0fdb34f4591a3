"""A Gaussian with independent components."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..validation import Array, Rng, as_floats, as_same_shape, check_rng, unwrap_scalar


class Gaussian:
    """N(mean, var·I). `var` is one number, or has `mean`'s axes, each full or of length 1."""

    __slots__ = ("mean", "var")

    def __init__(self, mean: ArrayLike, var: ArrayLike) -> None:
        mean = as_floats(mean, "mean")
        self.mean: Array = unwrap_scalar(mean)
        self.var: Array = unwrap_scalar(_as_variance(var, mean))

    def __repr__(self) -> str:
        return f"Gaussian(mean={self.mean}, var={self.var})"

    def at(self, eps: ArrayLike) -> Array:
        """mean + √var·ε for a standard normal ε."""
        eps = as_same_shape(self.mean, eps, "eps", "mean")
        return self.mean + np.sqrt(self.var) * eps

    def sample(self, rng: Rng) -> Array:
        """One draw: `at` with a fresh ε."""
        check_rng(rng)
        dtype: Any = self.mean.dtype
        eps: Array = rng.standard_normal(self.mean.shape, dtype)
        return self.mean + np.sqrt(self.var) * eps


def create_gaussian(mean: Array, var: Array) -> Gaussian:
    """`Gaussian(mean, var)` without validation, for the results of the library's own formulas."""
    gaussian = Gaussian.__new__(Gaussian)
    gaussian.mean, gaussian.var = mean[()], var[()]  # a 0-D array becomes a scalar
    return gaussian


def _as_variance(var: ArrayLike, mean: Array) -> Array:
    array = as_floats(var, "var").astype(mean.dtype, copy=False)
    is_broadcastable = array.ndim == mean.ndim and all(map(_can_broadcast, array.shape, mean.shape))
    if array.ndim and not is_broadcastable:
        raise ValueError(f"var has shape {array.shape}, which does not fit mean's {mean.shape}")
    valid = (array >= 0) & (array < np.inf)
    if not valid.all():
        raise ValueError(f"var must be finite and not negative, got {array[~valid][0]}")
    return array


def _can_broadcast(size: int, full_size: int) -> bool:
    return size in (1, full_size)
