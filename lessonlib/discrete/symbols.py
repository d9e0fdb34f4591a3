"""Diffusion on symbols: a step keeps each symbol, or replaces it with a draw from π.

A uniform π gives uniform noise, and a π concentrated on one extra symbol gives masking.
"""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from ..diffusion.preconditions import check_reaches_noise
from ..diffusion.schedules import MAX_T, Schedule, check_schedule
from ..iteration import start_eagerly
from ..validation import (
    Array,
    Rng,
    as_count,
    as_level,
    check_rng,
    validate_distribution,
    validate_distributions,
    validate_symbols,
)
from .categorical import Symbols, sample_categorical

SymbolModel = Callable[[Symbols, float], ArrayLike]


def steady(T: int) -> Schedule:
    """The schedule ᾱ_t = 1 − t/T: each step corrupts the same fraction of the original symbols."""
    return Schedule(1 / np.arange(as_count(T, "T", maximum=MAX_T), 0, -1))


def noise_matrix(alpha: float, pi: Array) -> Array:
    """α·I + (1 − α)·Π; each row of Π is π."""
    return alpha * np.eye(len(pi)) + (1 - alpha) * pi


def corrupt(x0: ArrayLike, alpha_bar: float, pi: ArrayLike, rng: Rng) -> Symbols:
    """A draw from q(x_t | x₀), independently for each symbol."""
    check_rng(rng)
    pi = validate_distribution(pi, "pi")
    x0 = validate_symbols(x0, "x0", len(pi))
    kept = rng.random(x0.shape) < as_level(alpha_bar, "alpha_bar")
    return np.where(kept, x0, rng.choice(len(pi), x0.shape, p=pi))


def symbol_posterior(
    schedule: Schedule,
    xt: Symbols,
    x0: Symbols,
    t: int,
    pi: Array,
) -> Array:
    """q(x_{t−1} | x_t, x₀), on a new last axis."""
    step = noise_matrix(schedule.alpha(t), pi)
    jump = noise_matrix(schedule.alpha_bar(t - 1), pi)
    joint = jump[x0] * step.T[xt]
    _check_possible(joint)
    posterior: Array = joint / joint.sum(-1, keepdims=True)
    return posterior


def symbol_step(
    schedule: Schedule,
    model: SymbolModel,
    xt: Symbols,
    t: int,
    pi: Array,
    rng: Rng,
) -> Symbols:
    """A draw from p(x_{t−1} | x_t)."""
    p = model(xt, schedule.alpha_bar(t))
    p = _validate_prediction(p, xt, pi)
    x0 = sample_categorical(p, rng)
    noisy = pi[xt] > 0  # others are original
    q = symbol_posterior(schedule, xt[noisy], x0[noisy], t, pi)
    x = xt.copy()
    x[noisy] = sample_categorical(q, rng)
    return x


@start_eagerly
def generate_symbols(
    schedule: Schedule,
    model: SymbolModel,
    xT: ArrayLike,
    pi: ArrayLike,
    rng: Rng,
    *,
    allow_signal: bool = False,
) -> Iterator[Symbols]:
    """Yield x_T, …, x₀. `model(xt, alpha_bar)` gives a distribution for each symbol of x₀."""
    check_schedule(schedule)
    if not callable(model):
        raise TypeError(f"model must be callable as model(xt, alpha_bar), got {model!r:.60}")
    if not allow_signal:
        check_reaches_noise(schedule, ", as in steady(T), or pass allow_signal=True")
    check_rng(rng)
    noise = validate_distribution(pi, "pi")
    x = validate_symbols(xT, "xT", len(noise))
    yield x
    for t in range(schedule.T, 0, -1):
        x = symbol_step(schedule, model, x, t, noise, rng)
        yield x


def _validate_prediction(p: ArrayLike, xt: Symbols, pi: Array) -> Array:
    if np.shape(p) != (shape := (*xt.shape, len(pi))):
        raise ValueError(f"model must return shape {shape}, got {np.shape(p)}")
    return validate_distributions(p, "the model's output")


def _check_possible(joint: Array) -> None:
    if not joint.any(axis=-1).all():
        raise ValueError("this noise cannot turn x0 into xt, so the posterior is undefined")
