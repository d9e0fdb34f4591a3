"""The forward process q: one step, any number of steps, and the step back given x₀."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..broadcasting import per_row
from ..iteration import start_eagerly
from ..validation import (
    Array,
    Rng,
    Steps,
    as_initial_state,
    check_rng,
)
from .gaussian import Gaussian, create_gaussian
from .schedules import Schedule, check_schedule


def q_step(
    schedule: Schedule,
    x_prev: Array,
    t: Steps,
) -> Gaussian:
    """N(√α_t·x_{t−1}, β_t·I)."""
    alpha = schedule.alpha(t)
    signal = per_row(np.sqrt(alpha), x_prev)
    var = per_row(schedule.beta(t), x_prev)
    return create_gaussian(signal * x_prev, var)


def q_marginal(
    schedule: Schedule,
    x0: Array,
    t: Steps,
) -> Gaussian:
    """N(√ᾱ_t·x₀, (1 − ᾱ_t)·I)."""
    abar = schedule.alpha_bar(t)
    noise = schedule.noise_var(t)  # 1 − ᾱ
    signal = per_row(np.sqrt(abar), x0)
    var = per_row(noise, x0)
    return create_gaussian(signal * x0, var)


def q_posterior(
    schedule: Schedule,
    xt: Array,
    x0: Array,
    t: Steps,
) -> Gaussian:
    """N(μ̃_t, β̃_t·I)."""
    alpha = schedule.alpha(t)
    beta = schedule.beta(t)
    s = np.subtract(t, 1)
    abar_s = schedule.alpha_bar(s)
    # 1 − ᾱ at steps t and s
    var_t = schedule.noise_var(t)
    var_s = schedule.noise_var(s)

    a = np.sqrt(alpha) * var_s / var_t
    b = np.sqrt(abar_s) * beta / var_t
    a, b = per_row(a, xt), per_row(b, xt)
    mean = a * xt + b * x0
    var = beta_tilde(schedule, t)
    return create_gaussian(mean, per_row(var, xt))


def beta_tilde(
    schedule: Schedule,
    t: Steps,
) -> Any:
    beta = schedule.beta(t)
    s = np.subtract(t, 1)
    var_t = schedule.noise_var(t)
    var_s = schedule.noise_var(s)
    return var_s / var_t * beta


@start_eagerly
def chain(
    schedule: Schedule,
    x0: ArrayLike,
    rng: Rng,
) -> Iterator[Array]:
    """Yield x₀, x₁, …, x_T."""
    check_schedule(schedule)
    check_rng(rng)
    x = as_initial_state(x0, "x0")
    yield x
    x = x.astype(float)  # for tiny β
    for t in range(1, schedule.T + 1):
        q = q_step(schedule, x, t)
        x = q.sample(rng)
        yield x
