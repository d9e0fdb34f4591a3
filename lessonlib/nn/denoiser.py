"""A small network that learns to denoise points."""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ..diffusion.models import TARGET, TO_EPS, TO_X0, Conversion, DiffusionModel, Predicts
from ..validation import Array, Rng, as_floats, as_levels, as_points, as_same_shape, check_choice
from .conditional import ConditionalModel
from .optimizers import LossAndGrads
from .preconditioning import get_diffusion_path


class Denoiser(ConditionalModel, DiffusionModel):
    """Predicts v, ε or x₀ from (x_t, ᾱ). Called as `model(xt, alpha_bar)`, it returns ε.

    The network itself learns v, from which ε and x₀ follow with no division. With
    `precondition=False`, plain layers learn `predicts` directly, and sampling may amplify their
    error without bound.
    """

    def __init__(
        self,
        dim: int,
        rng: Rng,
        *,
        width: int | None = None,
        depth: int = 3,
        predicts: Predicts = "v",
        classes: int = 0,
        precondition: bool = True,
        dtype: DTypeLike = np.float32,
    ) -> None:
        check_choice(predicts, "predicts", *TARGET)
        get_path = get_diffusion_path if precondition else None
        super().__init__(dim, rng, width, depth, classes, dtype, get_path)
        self.predicts, self.precondition = predicts, bool(precondition)
        self.network_predicts: Predicts = "v" if precondition else predicts

    def __call__(self, xt: ArrayLike, alpha_bar: ArrayLike) -> Array:
        """The predicted ε."""
        return self._predict(TO_EPS[self.network_predicts], xt, alpha_bar)

    def x0(self, xt: ArrayLike, alpha_bar: ArrayLike) -> Array:
        """The predicted x₀."""
        return self._predict(TO_X0[self.network_predicts], xt, alpha_bar)

    def features(self, xt: ArrayLike, alpha_bar: ArrayLike) -> Array:
        """The network's inputs: x_t, the Fourier features and the class."""
        xt = as_points(xt, self.dim, "xt")
        return self._compute_features(xt, as_levels(alpha_bar, xt))

    def forward(self, xt: ArrayLike, alpha_bar: ArrayLike) -> list[Array]:
        """Every layer; the last is the prediction that `predicts` names."""
        layers = self.network.forward(self.features(xt, alpha_bar))
        if self.predicts == self.network_predicts:
            return layers
        return [*layers, self._convert_v(layers[0][:, : self.dim], layers[-1], alpha_bar)]

    def loss_and_grads(
        self, xt: ArrayLike, alpha_bar: ArrayLike, target: ArrayLike
    ) -> LossAndGrads:
        """The mean squared error of the prediction, and its gradients."""
        if self.predicts == self.network_predicts:
            return self.network.loss_and_grads(self.features(xt, alpha_bar), target)
        *layers, prediction = self.forward(xt, alpha_bar)
        error = prediction - as_same_shape(prediction, target, "target", "the prediction")
        # The conversion is linear, so at x_t = 0 it multiplies by its own derivative in v.
        delta = self._convert_v(np.zeros_like(error), 2 * error / error.size, alpha_bar)
        return float(np.mean(error**2)), self.network.backward(layers, delta)

    def _predict(self, convert: Conversion, xt: ArrayLike, alpha_bar: ArrayLike) -> Array:
        xt = as_floats(xt, "xt")
        output = self.network(self.features(xt, alpha_bar))
        return convert(xt, output.astype(xt.dtype, copy=False), alpha_bar)

    def _convert_v(self, xt: Array, v: Array, alpha_bar: ArrayLike) -> Array:
        return (TO_EPS if self.predicts == "eps" else TO_X0)["v"](xt, v, alpha_bar)
