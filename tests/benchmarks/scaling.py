"""Time at the usual size, and how time and memory grow at ten times that size."""

from contextlib import suppress
from functools import partial

import numpy as np
from PIL import Image

import lessonlib as ll
from tests.benchmarks.measure import create_temporary_directory, measure_per_call, print_row
from tests.maths.memory import peak_bytes

rng, ring = np.random.default_rng(0), ll.ring()


def run_chains(T, batch):
    schedule, x = ll.cosine(T), ring.sample(batch, rng)
    return {
        "chain": lambda: ll.last(ll.chain(schedule, x, rng)),
        "generate": lambda: ll.last(ll.generate(schedule, ring.eps, x, rng)),
        "ddim": lambda: ll.last(ll.ddim(schedule, ring.eps, x)),
    }


def list_jobs_by_steps(scale):
    T = 1000 * scale
    config = {"beta_schedule": "linear", "num_train_timesteps": T, "rescale_betas_zero_snr": True}
    x, sigmas = ring.sample(256, rng), ll.edm_sigmas(100 * scale)
    score = partial(ring.score, alpha_bar=1.0)
    return run_chains(T, 256) | {
        "from_diffusers": partial(ll.from_diffusers, config),
        "solve_dpmpp_2m": lambda: ll.last(ll.solve_dpmpp_2m(ring.denoiser, 80 * x, sigmas)),
        "sample_langevin": lambda: ll.last(
            ll.sample_langevin(score, x, rng, step_size=1e-3, steps=100 * scale)
        ),
    }


def list_jobs_by_points(scale, directory):
    points, table = ring.sample(10_000 * scale, rng), directory / f"{scale}.csv"
    np.savetxt(table, points, fmt="%.6f", delimiter=";", header="x;y")
    model, schedule = ll.Denoiser(2, rng), ll.cosine()
    pictures = ll.Mixture(np.ones(100), rng.standard_normal((100, 784)), 0.1)
    return run_chains(1000, 256 * scale) | {
        "load_points": partial(ll.load_points, table),
        "standardise": partial(ll.standardise, points),
        "train, 100 steps": lambda: ll.last(ll.train(model, points, schedule, rng, steps=100)),
        "Mixture.nearest": partial(pictures.nearest, pictures.sample(100 * scale, rng)),
    }


def list_jobs_by_pixels(scale, directory):
    photo = directory / f"{scale}.jpg"
    Image.fromarray(rng.integers(256, size=(1000, 1200 * scale, 3), dtype=np.uint8)).save(photo)
    return {"load_image": partial(ll.load_image, photo)}


def list_jobs_by_samples(scale):
    count, sums = 400 * scale, ll.list_sums()
    pictures = ll.load_fashion_mnist()[0]
    sets = np.split(pictures[rng.integers(len(pictures), size=3 * count)], 3)
    text_model, autoencoder = ll.SymbolNetwork(sums.shape[1], 10, rng), ll.Autoencoder(784, 16, rng)
    ll.last(ll.train_symbols(text_model, sums, rng, steps=1))
    masks, points = np.full((count, sums.shape[1]), 10), ring.sample(count, rng)
    return {
        "evaluate_samples, 784-D": partial(ll.evaluate_samples, *sets),
        "sample_fitted_gaussian": partial(ll.sample_fitted_gaussian, sets[0], count, rng),
        "compute_log_likelihood": partial(ll.compute_log_likelihood, ring.denoiser, points),
        "unmask": lambda: ll.last(ll.unmask(text_model, masks, 10, rng, steps=7)),
        "train_symbols, 20 batches": lambda: ll.last(
            ll.train_symbols(text_model, sums, rng, steps=20, batch=count)
        ),
        "train_autoencoder, 20 batches": lambda: ll.last(
            ll.train_autoencoder(autoencoder, pictures, rng, steps=20, batch=count)
        ),
    }


def list_jobs_by_weights(scale, directory):
    model, path = ll.Denoiser(2, rng, width=256, depth=1 + 2 * scale), directory / f"{scale}.npz"
    ll.last(ll.train(model, ring.sample(256, rng), ll.cosine(), rng, steps=1))
    ll.save_model(path, model)
    return {
        "save_model": partial(ll.save_model, path, model),
        "load_model": partial(ll.load_model, path),
    }


def refuse_oversized_schedule():
    with suppress(ValueError):
        ll.cosine(10**12)


print_row("", "usual", "time at 10×", "memory at 10×")
with create_temporary_directory() as directory:
    for grown, jobs in {
        "steps": list_jobs_by_steps,
        "points": partial(list_jobs_by_points, directory=directory),
        "samples": list_jobs_by_samples,
        "weights": partial(list_jobs_by_weights, directory=directory),
        "pixels": partial(list_jobs_by_pixels, directory=directory),
    }.items():
        larger = jobs(10)
        for name, usual in jobs(1).items():
            small, large = measure_per_call(usual, larger[name])
            memory = peak_bytes(larger[name]) / peak_bytes(usual)
            growth = f"{large / small:.1f}×", f"{memory:.1f}×"
            print_row(f"{name}, more {grown}", f"{small * 1e3:.1f} ms", *growth)
print_row("refusing T = 10¹²", f"{measure_per_call(refuse_oversized_schedule)[0] * 1e6:.0f} µs")
