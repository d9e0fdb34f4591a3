"""What lesson 110 says of its network holds for other seeds too."""

import numpy as np
import pytest

import lessonlib as ll
from lessonlib.kit.output import record_example
from lessonlib.lessons.lesson110.samples import (
    compute_accuracy,
    compute_recall,
    create_balanced_labels,
    decode_pixels,
    encode_pixels,
    sample_digits,
)
from tests.docs.digits import GAMMA, SEEDS, compute_median_nearest_distance, read_training_code


@pytest.mark.parametrize("seed", SEEDS[1:3])  # the lesson's own checks cover seed 0
def test_the_network_draws_new_digits_and_beats_a_gaussian_per_class(seed):
    variables, _ = record_example(read_training_code(seed))
    c = create_balanced_labels(30)
    plain, guided = (ll.last(sample_digits(variables["model"], c, g, seed)) for g in (1, GAMMA))
    get_auc, sample_gauss = variables["get_auc"], variables["sample_gauss"]
    assert get_auc(plain) < variables["base"] - 0.08
    encoded = encode_pixels(ll.digits()[0])
    network_aucs = [get_auc(variables["sample_heun"](n)) for n in range(10)]
    best_gaussian_aucs = [get_auc(decode_pixels(sample_gauss(encoded, n))) for n in range(10)]
    assert np.mean(network_aucs) < np.mean(best_gaussian_aucs)
    assert compute_accuracy(plain, c) >= 0.94
    assert compute_accuracy(guided, c) >= 0.99
    held_out_distance = compute_median_nearest_distance(ll.digits(held_out=True)[0])
    assert compute_median_nearest_distance(plain) >= 0.95 * held_out_distance
    assert compute_recall(guided, c) < compute_recall(plain, c) - 0.1


def test_decoding_restores_the_encoded_digits():
    pictures, _ = ll.digits()
    np.testing.assert_allclose(decode_pixels(encode_pixels(pictures)), pictures, atol=1e-12)


def test_the_metrics_expose_copies_wrong_digits_and_missing_classes():
    pictures, labels = ll.digits()
    assert compute_median_nearest_distance(pictures[:50]) == 0
    assert compute_accuracy(pictures, (labels + 1) % 10) < 0.01
    assert compute_recall(pictures[labels == 0], labels) < 0.2 < compute_recall(pictures, labels)
