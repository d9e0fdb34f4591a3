"""The public entry point of each step formula: it validates the arguments and calls the formula.

The formulas trust their arguments, so a sampler or a training loop validates once, when it starts.
"""

from functools import partial, wraps

import numpy as np
from numpy.typing import ArrayLike

from .diffusion import ddim, ddpm, forward, models, parameterizations
from .diffusion.gaussian import Gaussian
from .diffusion.preconditions import MIN_ALPHA
from .diffusion.schedules import Schedule, check_schedule
from .discrete import symbols
from .validation import (
    Array,
    Steps,
    as_count,
    as_floats,
    as_level,
    as_levels,
    as_same_shape,
    check_per_row,
    validate_distribution,
    validate_symbols,
)

# `help` and `inspect.getsource` show the formula, and pickle still finds the entry point.
validates = partial(wraps, assigned=["__doc__"])


@validates(forward.q_step)
def q_step(schedule: Schedule, x_prev: ArrayLike, t: Steps) -> Gaussian:
    return forward.q_step(schedule, _validate_step(schedule, t, x_prev, "x_prev"), t)


@validates(forward.q_marginal)
def q_marginal(schedule: Schedule, x0: ArrayLike, t: Steps) -> Gaussian:
    return forward.q_marginal(schedule, _validate_step(schedule, t, x0, "x0"), t)


@validates(forward.q_posterior)
def q_posterior(schedule: Schedule, xt: ArrayLike, x0: ArrayLike, t: Steps) -> Gaussian:
    xt = _validate_step(schedule, t, xt, "xt")
    return forward.q_posterior(schedule, xt, as_same_shape(xt, x0, "x0", "xt"), t)


@validates(ddpm.p_step)
def p_step(
    schedule: Schedule, xt: ArrayLike, eps: ArrayLike, t: Steps, *, variance: ddpm.Variance = "beta"
) -> Gaussian:
    xt = _validate_step(schedule, t, xt, "xt")
    ddpm.check_variance(variance)
    if np.min(schedule.alpha(t), initial=1) < MIN_ALPHA:
        raise ValueError(
            "p_step divides by zero at beta = 1, where eps says nothing of the data: "
            "use q_posterior with a predicted x0"
        )
    eps = as_same_shape(xt, eps, "the predicted eps", "xt")
    return ddpm.p_step(schedule, xt, eps, t, variance=variance)


@validates(ddim.ddim_step)
def ddim_step(
    schedule: Schedule, x0: ArrayLike, eps: ArrayLike, t: Steps, *, eta: float = 0.0
) -> Gaussian:
    x0 = _validate_step(schedule, t, x0, "x0")
    ddim.check_eta(eta)
    return ddim.ddim_step(schedule, x0, as_same_shape(x0, eps, "eps", "x0"), t, eta=eta)


@validates(models.predict_x0)
def predict_x0(model: models.Model, xt: ArrayLike, alpha_bar: float) -> Array:
    models.check_not_velocity(model, "model")
    xt = as_floats(xt, "xt")
    as_levels(alpha_bar, xt)
    return models.predict_x0(model, xt, alpha_bar)


@validates(parameterizations.x0_from_eps)
def x0_from_eps(xt: ArrayLike, eps: ArrayLike, alpha_bar: ArrayLike) -> Array:
    return parameterizations.x0_from_eps(*_validate_pair(alpha_bar, xt=xt, eps=eps))


@validates(parameterizations.eps_from_x0)
def eps_from_x0(xt: ArrayLike, x0: ArrayLike, alpha_bar: ArrayLike) -> Array:
    return parameterizations.eps_from_x0(*_validate_pair(alpha_bar, xt=xt, x0=x0))


@validates(parameterizations.v_target)
def v_target(x0: ArrayLike, eps: ArrayLike, alpha_bar: ArrayLike) -> Array:
    return parameterizations.v_target(*_validate_pair(alpha_bar, x0=x0, eps=eps))


@validates(parameterizations.eps_from_v)
def eps_from_v(xt: ArrayLike, v: ArrayLike, alpha_bar: ArrayLike) -> Array:
    return parameterizations.eps_from_v(*_validate_pair(alpha_bar, xt=xt, v=v))


@validates(parameterizations.x0_from_v)
def x0_from_v(xt: ArrayLike, v: ArrayLike, alpha_bar: ArrayLike) -> Array:
    return parameterizations.x0_from_v(*_validate_pair(alpha_bar, xt=xt, v=v))


@validates(parameterizations.score_from_eps)
def score_from_eps(eps: ArrayLike, alpha_bar: ArrayLike) -> Array:
    eps = as_floats(eps, "eps")
    return parameterizations.score_from_eps(eps, as_levels(alpha_bar, eps))


@validates(parameterizations.eps_from_score)
def eps_from_score(score: ArrayLike, alpha_bar: ArrayLike) -> Array:
    score = as_floats(score, "score")
    return parameterizations.eps_from_score(score, as_levels(alpha_bar, score))


@validates(symbols.noise_matrix)
def noise_matrix(alpha: float, pi: ArrayLike) -> Array:
    return symbols.noise_matrix(as_level(alpha, "alpha"), validate_distribution(pi, "pi"))


@validates(symbols.symbol_posterior)
def symbol_posterior(
    schedule: Schedule, xt: ArrayLike, x0: ArrayLike, t: int, pi: ArrayLike
) -> Array:
    check_schedule(schedule)
    t, pi = as_count(t, "t", maximum=schedule.T), validate_distribution(pi, "pi")
    xt, x0 = validate_symbols(xt, "xt", len(pi)), validate_symbols(x0, "x0", len(pi))
    if xt.shape != x0.shape:
        raise ValueError(f"x0 has shape {x0.shape}, but xt has shape {xt.shape}")
    return symbols.symbol_posterior(schedule, xt, x0, t, pi)


def _validate_step(schedule: Schedule, t: Steps, x: ArrayLike, name: str) -> Array:
    """`x` as floats, with one step or one for each row. The schedule checks the range of `t`."""
    check_schedule(schedule)
    x = as_floats(x, name)
    check_per_row(t, x, "t")
    return x


def _validate_pair(alpha_bar: ArrayLike, **arrays: ArrayLike) -> tuple[Array, Array, Array]:
    """Two named arrays of one shape, in the precision of the first, and their noise levels."""
    (first_name, first), (second_name, second) = arrays.items()
    first = as_floats(first, first_name)
    return first, as_same_shape(first, second, second_name, first_name), as_levels(alpha_bar, first)
