"""DDIM: the forward process's marginals, reversed with less fresh noise or with none."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from ..broadcasting import per_row
from ..iteration import start_eagerly
from ..validation import (
    Array,
    Rng,
    Steps,
    as_initial_state,
    as_real,
    check_rng,
)
from .forward import beta_tilde, q_marginal
from .gaussian import Gaussian, create_gaussian
from .models import Model, predict_eps, predict_x0
from .parameterizations import eps_from_x0, x0_from_eps
from .preconditions import check_sampling, check_state
from .schedules import Schedule


def ddim_step(
    schedule: Schedule,
    x0: Array,
    eps: Array,
    t: Steps,
    *,
    eta: float = 0.0,
) -> Gaussian:
    """q_η(x_{t−1} | x_t, x₀)."""
    tilde = beta_tilde(schedule, t)
    s = np.subtract(t, 1)
    # Fresh and kept noise add to 1 − ᾱ_s.
    fresh = eta**2 * tilde
    kept = schedule.noise_var(s) - fresh
    a = np.sqrt(np.maximum(kept, 0))
    signal = np.sqrt(schedule.alpha_bar(s))

    mean = per_row(signal, x0) * x0
    mean += per_row(a, x0) * eps
    var = per_row(fresh, x0)
    return create_gaussian(mean, var)


@start_eagerly
def ddim(
    schedule: Schedule,
    model: Model,
    xT: ArrayLike,
    rng: "Rng | None" = None,
    *,
    eta: float = 0.0,
    allow_signal: bool = False,
) -> Iterator[Array]:
    """x_T, …, x₀; η > 0 needs `rng`."""
    check_sampling(schedule, model, allow_signal)
    _check_eta_and_rng(rng, eta)
    x = as_initial_state(xT, "xT")
    yield x
    for t in range(schedule.T, 0, -1):
        abar = schedule.alpha_bar(t)
        x0 = predict_x0(model, x, abar)
        eps = eps_from_x0(x, x0, abar)
        p = ddim_step(schedule, x0, eps, t, eta=eta)
        x = p.mean
        if eta > 0 and rng is not None:
            x = p.sample(rng)
        check_state(x, t)
        yield x


@start_eagerly
def ddim_encode(
    schedule: Schedule,
    model: Model,
    x0: ArrayLike,
) -> Iterator[Array]:
    """Yield x₀, …, x_T: nearly the inverse of `ddim`."""
    check_sampling(schedule, model, allow_signal=True)
    x = as_initial_state(x0, "x0")
    yield x
    for t in range(1, schedule.T + 1):
        abar = schedule.alpha_bar(t)
        eps = predict_eps(model, x, abar)
        abar_prev = schedule.alpha_bar(t - 1)
        x0_pred = x0_from_eps(x, eps, abar_prev)
        x = q_marginal(schedule, x0_pred, t).at(eps)
        check_state(x, t)
        yield x


def _check_eta_and_rng(rng: object, eta: float) -> None:
    check_eta(eta)
    if rng is not None:
        check_rng(rng)
    elif eta > 0:
        raise ValueError(f"eta = {eta} adds noise: pass rng, such as np.random.default_rng(0)")


def check_eta(eta: float) -> None:
    if not 0 <= as_real(eta, "eta") <= 1:
        raise ValueError(f"eta must lie in [0, 1], got {eta}")
