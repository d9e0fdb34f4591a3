"""ε, x₀, score and v: four parameterizations of one prediction at noise level ᾱ."""

from numpy.typing import ArrayLike

from ..broadcasting import compute_amplitudes
from ..validation import Array


def x0_from_eps(
    xt: Array,
    eps: Array,
    alpha_bar: ArrayLike,
) -> Array:
    """x₀ = (x_t − √(1 − ᾱ)·ε) / √ᾱ."""
    signal, noise = compute_amplitudes(alpha_bar, xt)
    return (xt - noise * eps) / _as_divisor(signal, 0)


def eps_from_x0(
    xt: Array,
    x0: Array,
    alpha_bar: ArrayLike,
) -> Array:
    """ε = (x_t − √ᾱ·x₀) / √(1 − ᾱ)."""
    signal, noise = compute_amplitudes(alpha_bar, xt)
    return (xt - signal * x0) / _as_divisor(noise, 1)


def score_from_eps(
    eps: Array,
    alpha_bar: ArrayLike,
) -> Array:
    """score = −ε / √(1 − ᾱ)."""
    _, noise = compute_amplitudes(alpha_bar, eps)
    return -eps / _as_divisor(noise, 1)


def eps_from_score(
    score: Array,
    alpha_bar: ArrayLike,
) -> Array:
    """ε = −√(1 − ᾱ)·score."""
    _, noise = compute_amplitudes(alpha_bar, score)
    return -noise * score


def v_target(
    x0: Array,
    eps: Array,
    alpha_bar: ArrayLike,
) -> Array:
    """v = √ᾱ·ε − √(1 − ᾱ)·x₀."""
    signal, noise = compute_amplitudes(alpha_bar, x0)
    return signal * eps - noise * x0


def eps_from_v(
    xt: Array,
    v: Array,
    alpha_bar: ArrayLike,
) -> Array:
    """ε = √(1 − ᾱ)·x_t + √ᾱ·v."""
    signal, noise = compute_amplitudes(alpha_bar, xt)
    return noise * xt + signal * v


def x0_from_v(
    xt: Array,
    v: Array,
    alpha_bar: ArrayLike,
) -> Array:
    """x₀ = √ᾱ·x_t − √(1 − ᾱ)·v."""
    signal, noise = compute_amplitudes(alpha_bar, xt)
    return signal * xt - noise * v


def _as_divisor(amplitude: Array, zero_alpha_bar: int) -> Array:
    if not amplitude.all():
        raise ValueError(f"this conversion divides by zero at alpha_bar = {zero_alpha_bar}")
    return amplitude
