"""Arguments are validated where they enter, and the loops call the formulas directly."""

import cProfile
import inspect
import pickle
import pstats

import numpy as np
import pytest

import lessonlib as ll
from lessonlib import api, validation

X, PI = np.zeros((3, 2)), [0.5, 0.5]
ENTRY_POINTS = [function for function in vars(api).values() if hasattr(function, "__wrapped__")]


def predict_zeros(xt, alpha_bar):
    return 0 * xt


def predict_uniform(xt, alpha_bar):
    return np.full((*xt.shape, 2), 0.5)


def count_validations(states):
    """Calls of validation.py's functions from other files while `states` is exhausted."""
    with cProfile.Profile() as profile:
        ll.last(states)
    return {
        name: count
        for (path, _, name), (*_, callers) in pstats.Stats(profile).stats.items()
        if path == validation.__file__
        and (count := sum(calls[0] for caller, calls in callers.items() if caller[0] != path))
    }


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        (lambda s, rng: ll.ddim(s, predict_zeros, X), "as_same_shape"),
        (lambda s, rng: ll.ddim(s, predict_zeros, X, rng, eta=1), "as_same_shape"),
        (lambda s, rng: ll.generate(s, predict_zeros, X, rng), "as_same_shape"),
        (
            lambda s, rng: ll.generate_symbols(s, predict_uniform, [0, 1], PI, rng),
            "validate_distributions",
        ),
    ],
)
def test_a_step_validates_only_what_the_model_returns(start, expected):
    counts = count_validations(start(ll.cosine(10), np.random.default_rng(0)))
    # A schedule checks its index as a list does, and `Gaussian.sample` is a public method.
    assert {k: n for k, n in counts.items() if k not in ("as_steps", "check_rng")} == {expected: 10}


@pytest.mark.parametrize("function", ENTRY_POINTS, ids=lambda function: function.__name__)
def test_an_entry_point_is_exported_and_matches_its_formula(function):
    def describe_parameters(follow_wrapped):
        parameters = inspect.signature(function, follow_wrapped=follow_wrapped).parameters
        return [(p.name, p.kind, p.default) for p in parameters.values()]

    assert getattr(ll, function.__name__) is function
    assert pickle.loads(pickle.dumps(function)) is function
    assert function.__name__ == function.__wrapped__.__name__
    assert describe_parameters(False) == describe_parameters(True)
