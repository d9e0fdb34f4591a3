"""Validation of arguments, kept here so that the maths modules read like their formulas."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.floating[Any]]
Steps = int | np.integer[Any] | NDArray[np.integer[Any]] | list[int]
type Rng = np.random.Generator  # evaluated lazily, so numpy.random loads only when used

MAX_STATES = 2_000  # of a finite Markov chain


def as_array(x: ArrayLike, name: str) -> NDArray[Any]:
    """`np.asarray`, except that it refuses an array with masked values."""
    if type(x) is np.ndarray:
        return x
    for part in x if isinstance(x, list | tuple) else [x]:
        if isinstance(part, np.ndarray) and np.any(getattr(part, "mask", False)):
            raise ValueError(f"{name} has masked values: drop or fill them first")
    return np.asarray(x)


def as_floats(x: ArrayLike, name: str) -> Array:
    """Real numbers as an array: float32 stays, float16 widens to it, integers become float64."""
    array = as_array(x, name)
    if array.dtype.char in "fd":
        return array
    if array.dtype.kind not in "fiub":
        raise TypeError(f"{name} must hold real numbers, got dtype {array.dtype}")
    return array.astype(np.float32 if array.dtype.char == "e" else np.float64)


def as_finite(x: ArrayLike, name: str) -> Array:
    """A private, read-only float64 copy without NaN or infinity."""
    array = as_floats(x, name).astype(np.float64)
    check_finite(array, name)
    return make_read_only(array)


def as_points(x: ArrayLike, dim: int, name: str) -> Array:
    points = as_floats(x, name)
    if points.shape[1:] != (dim,):
        raise ValueError(f"{name} must have shape (N, {dim}), got {points.shape}")
    return points


def as_initial_state(x: ArrayLike, name: str) -> Array:
    """A finite, private copy, to use as a sampler's first state."""
    start = as_floats(x, name)
    check_finite(start, name)
    return unwrap_scalar(start.copy())


def unwrap_scalar(array: Array) -> Array:
    """An array with no axes as a scalar, and any other as it is."""
    return array[()]


def make_read_only(array: Array) -> Array:
    """A view whose write flag cannot be switched back on."""
    array.flags.writeable = False
    return array.view()


def as_same_shape(reference: Array, x: ArrayLike, name: str, reference_name: str) -> Array:
    """`x` in the precision of `reference`, whose shape it must have."""
    array = as_floats(x, name)
    if array.shape != reference.shape:
        raise ValueError(
            f"{name} has shape {array.shape}, but {reference_name} has shape {reference.shape}"
        )
    return array.astype(reference.dtype, copy=False)


def check_per_row(values: ArrayLike, x: Array, name: str) -> None:
    shape = np.shape(values)
    if shape and (x.ndim == 0 or shape not in ((1,), x.shape[:1])):
        raise ValueError(
            f"{name} must be one value or one per row: {name} has shape {shape}, "
            f"the data has shape {x.shape}"
        )


def as_steps(t: Steps, first: int, last: int, name: str = "t") -> Any:
    """An integer, or an array of them, within first…last."""
    if type(t) in (int, np.intp) and first <= t <= last:  # type: ignore[operator]
        return t
    steps = as_array(t, name)
    if steps.dtype.kind not in "iu" and type(t) is not int:
        got = repr(t) if steps.ndim == 0 else f"an array of {steps.dtype}"
        raise TypeError(f"{name} must be an integer or an array of integers, got {got}")
    outside = steps[(steps < first) | (steps > last)]
    if outside.size:
        raise ValueError(f"{name} must be in the range {first}..{last}, got {outside[0]}")
    return steps.astype(np.intp, copy=False)


def as_count(n: int, name: str, *, minimum: int = 1, maximum: int | None = None) -> int:
    if isinstance(n, bool) or not isinstance(n, Integral):
        raise TypeError(f"{name} must be an integer, got {n!r}")
    if n < minimum:
        raise ValueError(f"{name} must be at least {minimum}, got {n}")
    if maximum is not None and n > maximum:
        raise ValueError(f"{name} must be at most {maximum:,}, got {n:,}")
    return int(n)


def as_real(value: float, name: str) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, got {value!r}")
    if not np.isfinite(float(value)):
        raise ValueError(f"{name} must be finite, got {value}")
    return float(value)


def as_positive(value: float, name: str) -> float:
    if as_real(value, name) <= 0:
        raise ValueError(f"{name} must be positive, got {value}")
    return float(value)


def as_non_negative(value: float, name: str) -> float:
    if as_real(value, name) < 0:
        raise ValueError(f"{name} must not be negative, got {value}")
    return float(value)


def as_beta(value: float, name: str) -> float:
    if not 0 < as_real(value, name) <= 1:
        raise ValueError(f"{name} must lie in (0, 1], got {value}")
    return float(value)


def as_alpha_bar(alpha_bar: ArrayLike) -> Array:
    if isinstance(alpha_bar, float) and 0 <= alpha_bar <= 1:
        return np.array(alpha_bar)
    array = as_floats(alpha_bar, "alpha_bar").astype(np.float64, copy=False)
    inside = (array >= 0) & (array <= 1)
    if not inside.all():
        raise ValueError(
            f"alpha_bar must lie in [0, 1], got {array[~inside][0]}: "
            "it is a noise level, such as schedule.alpha_bar(t), not a step"
        )
    return array


def as_level(level: float, name: str) -> float:
    """One noise level."""
    return float(as_alpha_bar(as_real(level, name)))


def as_levels(alpha_bar: ArrayLike, x: Array) -> Array:
    """One noise level, or one for each row of `x`."""
    levels = as_alpha_bar(alpha_bar)
    check_per_row(levels, x, "alpha_bar")
    return levels


def as_tau(tau: ArrayLike) -> Array:
    times = as_finite(tau, "tau")
    outside = times[(times < 0) | (times > 1)]
    if outside.size:
        raise ValueError(f"tau must lie in [0, 1], from data to noise, got {outside[0]}")
    return times


def check_finite(array: Array, name: str) -> None:
    if not np.isfinite(array).all():
        raise ValueError(f"{name} must be finite, got NaN or infinity")


def check_type(value: object, expected: type, name: str) -> None:
    if not isinstance(value, expected):
        raise TypeError(f"{name} must be a {expected.__name__}, got {value!r:.60}")


def check_choice(value: str, name: str, *choices: str) -> None:
    if value not in choices:
        raise ValueError(f"{name} must be {' or '.join(map(repr, choices))}, got {value!r}")


def check_rng(rng: object) -> None:
    if not isinstance(rng, np.random.Generator):
        raise TypeError(
            f"rng must be a numpy Generator such as np.random.default_rng(0), got {rng!r}"
        )


def validate_distributions(p: ArrayLike, name: str) -> Array:
    """Categorical distributions on the last axis, as float64 with rounding errors removed."""
    array = as_array(p, name)
    values = as_finite(array, name)
    if values.ndim == 0 or values.shape[-1] == 0:
        raise ValueError(f"{name} must list probabilities, got shape {values.shape}")
    state_count = values.shape[-1]
    eps = float(np.finfo(array.dtype if array.dtype.kind == "f" else np.float64).eps)
    if values.min(initial=0) < -max(1e-12, _estimate_sum_error(state_count, eps)):
        raise ValueError(f"{name} must not hold negative probabilities, got {values.min()}")
    values = values.clip(min=0)
    sums = values.sum(axis=-1, keepdims=True)
    errors = np.abs(sums - 1)
    # A float64 array may have been normalised in float32 and converted afterwards.
    tolerance = max(1e-6, _estimate_sum_error(state_count, max(eps, 2.0**-23)))
    if errors.max(initial=0) > tolerance:
        worst = np.unravel_index(errors.argmax(), sums.shape)
        row = "".join(f"[{index}]" for index in worst[:-1])
        raise ValueError(f"{name}{row} must sum to 1, got {sums[worst]:.8g}")
    values /= sums
    return values


def validate_distribution(p: ArrayLike, name: str, state_count: int | None = None) -> Array:
    """One categorical distribution, of length `state_count` if that is given."""
    if np.ndim(p) != 1 or state_count not in (None, np.size(p)):
        raise ValueError(f"{name} must have shape ({state_count or 'K'},), got {np.shape(p)}")
    as_count(np.size(p), "the number of states", maximum=MAX_STATES)
    return validate_distributions(p, name)


def validate_transition_matrix(Q: ArrayLike, name: str = "Q") -> Array:
    """A square matrix whose rows are distributions."""
    matrix = as_array(Q, name)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"{name} must be a square matrix, got shape {matrix.shape}")
    as_count(len(matrix), "the number of states", maximum=MAX_STATES)
    try:
        return validate_distributions(matrix, name)
    except ValueError:
        if matrix.min() >= 0 and np.allclose(matrix.sum(axis=0), 1):
            raise ValueError(
                f"the columns of {name} sum to 1, but its rows do not: "
                f"{name}[i, j] is P(next = j | current = i), so pass the transposed matrix"
            ) from None
        raise


def validate_symbols(x: ArrayLike, name: str, state_count: int) -> NDArray[np.intp]:
    """Integers within 0…state_count − 1."""
    symbols = as_array(x, name)
    if symbols.dtype.kind not in "iu":
        raise TypeError(f"{name} must hold integer symbol indices, got dtype {symbols.dtype}")
    outside = symbols[(symbols < 0) | (symbols >= state_count)]
    if outside.size:
        raise ValueError(f"{name} must be in the range 0..{state_count - 1}, got {outside[0]}")
    return symbols.astype(np.intp)


def _estimate_sum_error(term_count: int, eps: float) -> float:
    """A bound on the rounding error of a sum near 1, capped at half of the format's digits."""
    return min(term_count * eps, float(np.sqrt(eps)))
