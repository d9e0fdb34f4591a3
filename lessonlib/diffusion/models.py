"""The two kinds of callable that samplers take: models and velocity fields.

A model is a function `model(xt, alpha_bar)` that returns ε. At ᾱ = 0, ε equals x_t and carries no
information about the data, so a model that starts there must also have the method `x0`.
A velocity field is a function `velocity(x, time)` that returns dx/dtime.

A plain function is accepted as either. The library's own have distinct types, so that passing one
in place of the other is an error.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from inspect import ismethod, signature
from typing import Literal

from numpy.typing import ArrayLike

from ..validation import Array, as_floats, as_levels, as_same_shape, check_choice, unwrap_scalar
from .parameterizations import eps_from_v, eps_from_x0, v_target, x0_from_eps, x0_from_v

Model = Callable[[Array, float], ArrayLike]
Velocity = Callable[[Array, float], ArrayLike]
Predicts = Literal["v", "eps", "x0"]
Conversion = Callable[[Array, Array, ArrayLike], Array]

# For each kind of prediction: its true value given (x₀, ε), and its conversions to ε and x₀.
TARGET: dict[Predicts, Conversion] = {
    "v": v_target,
    "eps": lambda x0, eps, alpha_bar: eps,
    "x0": lambda x0, eps, alpha_bar: x0,
}
TO_EPS: dict[Predicts, Conversion] = {
    "v": eps_from_v,
    "eps": lambda xt, eps, alpha_bar: eps,
    "x0": eps_from_x0,
}
TO_X0: dict[Predicts, Conversion] = {
    "v": x0_from_v,
    "eps": x0_from_eps,
    "x0": lambda xt, x0, alpha_bar: x0,
}


class DiffusionModel(ABC):
    """The type of the library's models."""

    @abstractmethod
    def __call__(self, xt: ArrayLike, alpha_bar: ArrayLike) -> Array:
        """The predicted ε."""

    @abstractmethod
    def x0(self, xt: ArrayLike, alpha_bar: ArrayLike) -> Array:
        """The predicted x₀."""


@dataclass(frozen=True)
class VelocityField:
    """The type of the library's velocity fields. Their time is the noise level σ or τ."""

    function: Callable[..., ArrayLike]
    time: Literal["sigma", "tau"]

    def __call__(self, *arguments: ArrayLike, **keywords: ArrayLike) -> Array:
        return as_floats(self.function(*arguments, **keywords), "the velocity")


@dataclass(frozen=True)
class Predictor(DiffusionModel):
    """A model made of a function `predict(xt, alpha_bar)` that returns v, ε or x₀."""

    predict: Callable[..., ArrayLike]
    predicts: Predicts

    def __post_init__(self) -> None:
        check_choice(self.predicts, "predicts", *TARGET)
        check_not_velocity(self.predict, "predict")
        if isinstance(self.predict, DiffusionModel) and self.predicts != "eps":
            raise TypeError(
                f"predict is a {type(self.predict).__name__}, whose call returns eps, "
                f"not {self.predicts}: it is a model already, so use it without Predictor"
            )

    def __call__(self, xt: ArrayLike, alpha_bar: ArrayLike) -> Array:
        """The predicted ε."""
        return self._predict_and_convert(TO_EPS, xt, alpha_bar)

    def x0(self, xt: ArrayLike, alpha_bar: ArrayLike) -> Array:
        """The predicted x₀."""
        return self._predict_and_convert(TO_X0, xt, alpha_bar)

    def _predict_and_convert(
        self, conversions: dict[Predicts, Conversion], xt: ArrayLike, alpha_bar: ArrayLike
    ) -> Array:
        xt = as_floats(xt, "xt")
        levels = as_levels(alpha_bar, xt)
        name = f"the predicted {self.predicts}"
        prediction = as_same_shape(xt, self.predict(xt, alpha_bar), name, "xt")
        return conversions[self.predicts](xt, prediction, levels)


def predict_eps(model: Model, xt: Array, alpha_bar: float) -> Array:
    """The ε that a model predicts, in the shape and precision of `xt`."""
    return as_same_shape(xt, model(xt, alpha_bar), "the predicted eps", "xt")


def predict_x0(model: Model, xt: Array, alpha_bar: float) -> Array:
    """The x₀ that any model predicts: its own if it has one, or else the one its ε implies."""
    if hasattr(model, "x0"):
        return unwrap_scalar(as_same_shape(xt, model.x0(xt, alpha_bar), "the predicted x0", "xt"))
    return x0_from_eps(xt, predict_eps(model, xt, alpha_bar), alpha_bar)


def check_not_velocity(model: object, name: str) -> None:
    """Refuse a velocity field, or a `Flow` that has one, where a model is expected."""
    if isinstance(getattr(model, "velocity", model), VelocityField):
        raise TypeError(
            f"{name} must be a function of (xt, alpha_bar), but a velocity field is not a model: "
            "integrate it with euler or heun, or convert it with flow_denoiser(flow.velocity)"
        )


def check_velocity(velocity: object) -> None:
    """Refuse a model, or a method such as `Mixture.eps`, where a velocity field is expected."""
    if not callable(velocity):
        raise TypeError(
            "velocity must be a function of (x, time), such as flow.velocity, "
            f"got {type(velocity).__name__}"
        )
    takes_alpha_bar = ismethod(velocity) and "alpha_bar" in signature(velocity).parameters
    if isinstance(velocity, DiffusionModel) or takes_alpha_bar:
        raise TypeError(
            "velocity must be a function of (x, time), but a model is not a velocity field: "
            "convert it with flow_velocity(model) or sigma_velocity(model)"
        )
