"""A network that predicts the velocity of flow matching."""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ..broadcasting import per_row
from ..continuous.flow_matching import alpha_bar_from_tau
from ..diffusion.models import VelocityField
from ..diffusion.preconditions import check_trained
from ..validation import Array, Rng, as_points, as_tau, check_per_row
from .conditional import ConditionalModel
from .preconditioning import get_flow_path


class Flow(ConditionalModel):
    """A `Denoiser`'s inputs and layers, predicting ε − x₀. Solvers take its `velocity`."""

    def __init__(
        self,
        dim: int,
        rng: Rng,
        *,
        width: int | None = None,
        depth: int = 3,
        classes: int = 0,
        dtype: DTypeLike = np.float32,
    ) -> None:
        super().__init__(dim, rng, width, depth, classes, dtype, get_flow_path)

    @property
    def velocity(self) -> VelocityField:
        """The predicted dr/dτ as a function of (r, tau), for `euler` and `heun`."""
        return VelocityField(self._predict_velocity, "tau")

    def features(self, r: ArrayLike, tau: ArrayLike) -> Array:
        """The network's inputs. `tau` is one time, or one for each row."""
        r = as_points(r, self.dim, "r")
        check_per_row(tau, r, "tau")
        return self._compute_features(r, alpha_bar_from_tau(per_row(as_tau(tau), r).ravel()))

    def _predict_velocity(self, r: ArrayLike, tau: ArrayLike) -> Array:
        check_trained(self, "train_flow")
        return self.network(self.features(r, tau))
