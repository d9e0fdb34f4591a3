"""Model wrappers: classifier-free guidance, and clipping for pictures."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..validation import Array, as_real
from .models import Model, Predictor, predict_x0
from .preconditions import check_model


def guided(
    conditional: Model,
    unconditional: Model,
    gamma: float,
) -> Predictor:
    """γ = 0: unconditional. γ = 1: conditional."""
    x0_cond = _bind_x0(conditional)
    x0_uncond = _bind_x0(unconditional)
    as_real(gamma, "gamma")

    def x0(
        xt: Array,
        abar: float,
    ) -> Array:
        base = x0_uncond(xt, abar)
        shift = x0_cond(xt, abar) - base
        return base + gamma * shift

    return Predictor(x0, "x0")


def clipped(model: Model) -> Predictor:
    """Keeps x₀ within [−1, 1]."""
    predict = _bind_x0(model)

    def x0(
        xt: Array,
        abar: float,
    ) -> Array:
        x0_pred = predict(xt, abar)
        return np.clip(x0_pred, -1, 1)

    return Predictor(x0, "x0")


def _bind_x0(model: Model) -> Callable[[Array, float], Array]:
    check_model(model)
    return partial(predict_x0, model)
