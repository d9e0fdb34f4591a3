"""The reverse process p: from noise to data, with a model that predicts ε."""

from collections.abc import Iterator
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from ..broadcasting import per_row
from ..iteration import start_eagerly
from ..validation import (
    Array,
    Rng,
    Steps,
    as_initial_state,
    check_choice,
    check_rng,
)
from .forward import beta_tilde, q_posterior
from .gaussian import Gaussian, create_gaussian
from .models import Model, predict_eps, predict_x0
from .preconditions import MIN_ALPHA, check_sampling, check_state
from .schedules import Schedule

Variance = Literal["beta", "posterior"]


def p_step(
    schedule: Schedule,
    xt: Array,
    eps: Array,
    t: Steps,
    *,
    variance: Variance = "beta",
) -> Gaussian:
    """p(x_{t−1} | x_t) for a predicted ε."""
    alpha, beta = schedule.alpha(t), schedule.beta(t)
    noise = np.sqrt(schedule.noise_var(t))  # √(1 − ᾱ_t)
    mean = xt - per_row(beta / noise, xt) * eps
    mean /= per_row(np.sqrt(alpha), xt)
    var = get_step_variance(schedule, t, variance)
    return create_gaussian(mean, per_row(var, xt))


def get_step_variance(
    schedule: Schedule,
    t: Steps,
    variance: Variance,
) -> Any:
    """β_t, or the posterior's β̃_t."""
    return schedule.beta(t) if variance == "beta" else beta_tilde(schedule, t)


def model_step(
    schedule: Schedule,
    model: Model,
    xt: Array,
    t: int,
    variance: Variance,
) -> Gaussian:
    """Evaluate the model, then step back."""
    abar = schedule.alpha_bar(t)
    if schedule.alpha(t) < MIN_ALPHA:
        # β = 1: only x₀ gives a mean.
        x0 = predict_x0(model, xt, abar)
        q = q_posterior(schedule, xt, x0, t)
        var = get_step_variance(schedule, t, variance)
        var = per_row(var, xt)
        return create_gaussian(q.mean, var)
    eps = predict_eps(model, xt, abar)
    return p_step(schedule, xt, eps, t, variance=variance)


@start_eagerly
def generate(
    schedule: Schedule,
    model: Model,
    xT: ArrayLike,
    rng: Rng,
    *,
    variance: Variance = "beta",
    allow_signal: bool = False,
) -> Iterator[Array]:
    """DDPM: yield x_T, …, x₀."""
    check_sampling(schedule, model, allow_signal)
    check_variance(variance)
    check_rng(rng)
    x = as_initial_state(xT, "xT")
    yield x
    for t in range(schedule.T, 0, -1):
        p = model_step(schedule, model, x, t, variance)
        x = p.sample(rng) if t > 1 else p.mean
        check_state(x, t)
        yield x


def check_variance(variance: Variance) -> None:
    check_choice(variance, "variance", *get_args(Variance))
