"""A Gaussian mixture: data whose density, score and ideal denoiser are known exactly."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..broadcasting import compute_amplitudes, per_row
from ..diffusion.models import Predictor
from ..validation import (
    Array,
    Rng,
    as_count,
    as_finite,
    as_floats,
    as_level,
    as_levels,
    as_non_negative,
    check_rng,
    make_read_only,
    unwrap_scalar,
)
from .blocks import map_row_blocks

_MAX_PRECISE_LOGIT = 1e7  # a larger logit has too few digits after the point


class _Offsets(NamedTuple):
    """The component means relative to `origin`."""

    origin: Array
    centres: Array
    squared_norms: Array


class Mixture:
    """Σ weights[k]·N(means[k], std²·I). Weights are relative; `std` = 0 gives atoms.

    With means of shape (K,) every element of an argument is a point.
    With (K, D) the last axis holds the coordinates.
    """

    def __init__(self, weights: ArrayLike, means: ArrayLike, std: float) -> None:
        weights, self.means = as_finite(weights, "weights"), as_finite(means, "means")
        if self.means.ndim not in (1, 2) or self.means.size == 0:
            raise ValueError(f"means must have shape (K,) or (K, D), got {self.means.shape}")
        if weights.shape != self.means.shape[:1]:
            raise ValueError(f"weights has shape {weights.shape} for {len(self.means)} means")
        if weights.min() < 0 or weights.max() == 0:
            raise ValueError(f"weights must not be negative or all zero, got {weights}")
        self.weights = make_read_only(weights / weights.sum())
        self.std = as_non_negative(std, "std")
        self._centres = self.means.reshape(len(weights), -1)
        with np.errstate(divide="ignore"):
            self._log_weights = np.log(self.weights)

    @property
    def mean(self) -> Array:
        mean: Array = self.weights @ self.means
        return mean

    @property
    def var(self) -> Array:
        """The variance of each coordinate."""
        var: Array = self.weights @ (self.means - self.mean) ** 2 + self.std**2
        return var

    def sample(self, n: int, rng: Rng) -> Array:
        check_rng(rng)
        components = rng.choice(len(self.weights), as_count(n, "n", minimum=0), p=self.weights)
        centres: Array = self.means[components]
        return centres + self.std * rng.standard_normal(centres.shape)

    def noised(self, alpha_bar: float) -> "Mixture":
        """The distribution q(x_t) of this data at noise level ᾱ."""
        level = as_level(alpha_bar, "alpha_bar")
        std = np.sqrt(level * self.std**2 + (1 - level))
        return Mixture(self.weights, np.sqrt(level) * self.means, std)

    def log_pdf(self, x: ArrayLike) -> Array:
        if self.std == 0:
            raise ValueError("a mixture with std = 0 has no density")
        normaliser = self._centres.shape[1] / 2 * np.log(2 * np.pi * self.std**2)

        def sum_log_terms(squared: Array) -> Any:
            terms = self._log_weights - squared / (2 * self.std**2) - normaliser
            return np.logaddexp.reduce(terms, axis=-1)

        log_pdf: Array = self._reduce_distances(sum_log_terms, self._validate_points(x, "x"))
        return log_pdf

    def nearest(self, x: ArrayLike) -> tuple[NDArray[np.intp], Array]:
        """For each point, the index of the closest mean and the distance to it."""
        points = self._validate_points(x, "x")
        index = self._reduce_distances(lambda squared: squared.argmin(axis=-1), points)
        return index, np.linalg.norm(points - self._centres[index], axis=-1)

    def hit_rate(self, x: ArrayLike) -> float:
        """The fraction of points near some mean: about 99% for the mixture's own samples.

        Near is within 3·std on a line or a plane. Beyond that the radius grows with √D, as the
        distance from a sample to its own mean does.
        """
        _, distances = self.nearest(x)
        as_count(distances.size, "the number of points")
        extra_radius = max(np.sqrt(self._centres.shape[1]) - np.sqrt(2), 0)
        return float(np.mean(distances <= (3 + extra_radius) * self.std))

    def responsibilities(self, xt: ArrayLike, alpha_bar: ArrayLike) -> Array:
        """P(component k | x_t), with k on a new last axis."""
        return map_row_blocks(
            self._compute_responsibilities,
            *self._prepare_inputs(xt, alpha_bar),
            elements_per_row=len(self.weights),
        )

    def score(self, xt: ArrayLike, alpha_bar: ArrayLike) -> Array:
        """∇ log q(x_t): the scores of the noised components, weighted by their responsibilities."""
        xt = as_floats(xt, "xt")
        points, signal, var = self._prepare_inputs(xt, alpha_bar)
        centre = self._compute_expected_centre(points, signal, var)
        score: Array = (signal * centre - points) / var
        return _cast_like(xt, score)

    def eps(self, xt: ArrayLike, alpha_bar: ArrayLike) -> Array:
        """The ideal denoiser E[ε | x_t] = −√(1 − ᾱ)·score."""
        score = self.score(xt, alpha_bar)
        _, noise = compute_amplitudes(alpha_bar, score)
        return -noise * score

    def x0(self, xt: ArrayLike, alpha_bar: ArrayLike) -> Array:
        """E[x₀ | x_t], which is the data's mean at ᾱ = 0."""
        xt = as_floats(xt, "xt")
        points, signal, var = self._prepare_inputs(xt, alpha_bar)
        centre = self._compute_expected_centre(points, signal, var)
        gain = signal * self.std**2 / var
        return _cast_like(xt, centre + gain * (points - signal * centre))

    @property
    def denoiser(self) -> Predictor:
        """The ideal model for a sampler. Unlike `eps` alone, it also serves ᾱ_T = 0."""
        return Predictor(self.x0, "x0")

    def _compute_expected_centre(self, points: Array, signal: Array, var: Array) -> Array:
        """Σ P(k | x_t)·means[k], without an array of all points by all components."""

        def compute_block(*block: Array) -> Array:
            centres: Array = self._compute_responsibilities(*block) @ self._centres
            return centres

        component_count = len(self.weights)
        return map_row_blocks(compute_block, points, signal, var, elements_per_row=component_count)

    def _compute_responsibilities(self, points: Array, signal: Array, var: Array) -> Array:
        logits = self._compute_logits(points, signal, var, self._offsets_from_mean)
        # Where rounding could hide the gap between close means, move the origin to one of them.
        if (logits > _MAX_PRECISE_LOGIT).any():
            is_imprecise = logits.max(axis=-1) > _MAX_PRECISE_LOGIT
            likeliest = logits.argmax(axis=-1)
            signal, var = (np.broadcast_to(a, (*likeliest.shape, 1)) for a in (signal, var))
            for k in np.unique(likeliest[is_imprecise]):
                rows = is_imprecise & (likeliest == k)
                offsets = self._compute_offsets(self._centres[k])
                logits[rows] = self._compute_logits(points[rows], signal[rows], var[rows], offsets)
        probabilities: Array = np.exp(logits - logits.max(axis=-1, keepdims=True))
        probabilities /= probabilities.sum(axis=-1, keepdims=True)
        return probabilities

    def _compute_logits(self, points: Array, signal: Array, var: Array, offsets: _Offsets) -> Array:
        # −|x − m|²/2 without its |x|² term, which cancels and would overflow in the tails.
        x = points - signal * offsets.origin
        similarity = x @ offsets.centres.T - signal * offsets.squared_norms / 2
        logits: Array = self._log_weights + signal * similarity / var
        return logits

    @cached_property
    def _offsets_from_mean(self) -> _Offsets:
        return self._compute_offsets(self.weights @ self._centres)

    def _compute_offsets(self, origin: Array) -> _Offsets:
        centres = self._centres - origin
        return _Offsets(origin, centres, (centres**2).sum(axis=1))

    def _prepare_inputs(self, xt: ArrayLike, alpha_bar: ArrayLike) -> tuple[Array, Array, Array]:
        """The points, √ᾱ, and the variance of a noised component."""
        points = self._validate_points(xt, "xt")
        level = per_row(as_levels(alpha_bar, points[..., 0]), points[..., 0])[..., None]
        var = level * self.std**2 + (1 - level)
        if not var.all():
            raise ValueError("a mixture with std = 0 has no score at alpha_bar = 1")
        return points, np.sqrt(level), var

    def _validate_points(self, x: ArrayLike, name: str) -> Array:
        points = as_floats(x, name).astype(np.float64, copy=False)
        if self.means.ndim == 1:
            return points[..., None]
        if points.shape[-1:] != self.means.shape[1:]:
            raise ValueError(
                f"{name} has shape {points.shape}, but points have {self.means.shape[1]} "
                "coordinates on the last axis"
            )
        return points

    def _reduce_distances(self, reduce: Callable[[Array], Any], points: Array) -> Any:
        """One value per point: `reduce` of its squared distances to all the means."""

        def compute_block(block: Array) -> Any:
            return reduce(((block[..., None, :] - self._centres) ** 2).sum(axis=-1))

        return map_row_blocks(compute_block, points, elements_per_row=self._centres.size)


def _cast_like(xt: Array, values: Array) -> Array:
    return unwrap_scalar(values.reshape(xt.shape).astype(xt.dtype, copy=False))
