"""Flow matching: the point r = (1 − τ)·x₀ + τ·ε and its velocity."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from ..broadcasting import compute_amplitudes
from ..diffusion.models import Model, Predictor, Velocity, VelocityField, check_velocity, predict_x0
from ..diffusion.preconditions import (
    MIN_ALPHA,
    check_gives_x0,
    check_model,
)
from ..validation import (
    Array,
    as_alpha_bar,
    as_floats,
    as_positive,
    as_real,
    as_same_shape,
    as_tau,
)


def tau_from_alpha_bar(alpha_bar: ArrayLike) -> Array:
    """τ = σ/(1 + σ), even at σ = ∞."""
    abar = as_alpha_bar(alpha_bar)
    signal = np.sqrt(abar)
    noise = np.sqrt(1 - abar)
    tau: Array = noise / (signal + noise)
    return tau


def alpha_bar_from_tau(tau: ArrayLike) -> Array:
    """The signal's share of the variance."""
    tau = as_tau(tau)
    signal_var = (1 - tau) ** 2
    return signal_var / (signal_var + tau**2)


def shift_tau(tau: ArrayLike, k: float) -> Array:
    """The time at which σ is k times larger."""
    tau = as_tau(tau)
    noise = as_positive(k, "k") * tau
    shifted: Array = noise / (1 - tau + noise)
    return shifted


def flow_velocity(
    model: Model,
) -> VelocityField:
    """dr/dτ from a diffusion model."""
    check_model(model)

    def velocity(r: Array, tau: float) -> Array:
        r = as_floats(r, "r")
        abar = _get_alpha_bar(model, tau)
        if abar == 1:  # x₀ = r, E[ε] = 0
            return -r
        xt = r / math.hypot(1 - tau, tau)
        x0 = predict_x0(model, xt, abar)
        return (r - x0) / float(tau)

    return VelocityField(velocity, "tau")


def flow_denoiser(
    velocity: Velocity,
) -> Predictor:
    """A flow as a diffusion model."""
    f = _wrap_velocity(velocity)

    def x0(
        xt: Array,
        abar: float,
    ) -> Array:
        cos, sin = compute_amplitudes(abar, xt)
        r = xt / (cos + sin)
        tau = tau_from_alpha_bar(abar)
        return r - float(tau) * f(r, tau)

    return Predictor(x0, "x0")


def _get_alpha_bar(model: Model, tau: float) -> float:
    """ᾱ at `tau`, where `model` must be able to predict x₀."""
    alpha_bar = float(alpha_bar_from_tau(as_real(tau, "tau")))
    if alpha_bar < MIN_ALPHA:
        check_gives_x0(model, "the velocity is evaluated at tau = 1", ", or start lower")
    return alpha_bar


def _wrap_velocity(velocity: Velocity) -> Callable[[Array, Array], Array]:
    """Validate `velocity` now, and the shape of its result at each call."""
    check_velocity(velocity)
    if isinstance(velocity, VelocityField) and velocity.time != "tau":
        raise TypeError(f"velocity must be a function of (r, tau), but its time is {velocity.time}")
    return lambda r, tau: as_same_shape(r, velocity(r, float(tau)), "velocity", "r")
