"""Convergence of longer chains to the reverse SDE and the probability-flow ODE."""

from functools import cache

import numpy as np

from ...api import p_step
from ...continuous.ode import exact_flow, sigma_from_alpha_bar
from ...data.datasets import two_peaks
from ...diffusion.ddim import ddim
from ...diffusion.schedules import Schedule, from_alpha_bars
from ...kit.noise import compute_normal_quantiles
from ...kit.widgets import Axis, Line, Part, Plot, Readout, Slider, Verdict, widget
from ...validation import Array
from .rates import alpha_bar, beta, score

PEAKS = two_peaks()
STEP_COUNTS = [4, 8, 16, 32, 64, 128, 256]
SDE_STEP_COUNT = 32 * STEP_COUNTS[-1]  # approximates the continuous limit
STARTS = compute_normal_quantiles(100)
PLOTTED_INDICES = [10, 45, 70]


def get_times(T: int) -> Array:
    return np.linspace(1, 0, T + 1)


def build_schedule(T: int) -> Schedule:
    return from_alpha_bars([alpha_bar(t / T) for t in range(1, T + 1)])


def sample_noise(T: int) -> Array:
    """The z of each of T steps, all cut from the same Brownian paths."""
    fine = np.random.default_rng(0).standard_normal((T, SDE_STEP_COUNT // T, len(STARTS)))
    z: Array = fine.sum(axis=1) / np.sqrt(SDE_STEP_COUNT // T)
    return z


@cache
def simulate_ddpm(T: int) -> Array:
    steps, path = build_schedule(T), [STARTS]
    for t, z in zip(range(T, 0, -1), sample_noise(T), strict=True):
        step = p_step(steps, path[-1], PEAKS.eps(path[-1], steps.alpha_bar(t)), t)
        path.append(step.at(z) if t > 1 else step.mean)
    return np.array(path)


@cache
def simulate_ddim(T: int) -> Array:
    return np.array(list(ddim(build_schedule(T), PEAKS.eps, STARTS)))


@cache
def solve_sde() -> Array:
    path = [STARTS]
    for u, z in zip(get_times(SDE_STEP_COUNT)[:-1], sample_noise(SDE_STEP_COUNT), strict=True):
        x, noise = path[-1], beta(u) / SDE_STEP_COUNT
        path.append(x + noise * (x / 2 + score(x, u)) + np.sqrt(noise) * z)
    return np.array(path[:: SDE_STEP_COUNT // STEP_COUNTS[-1]])


@cache
def solve_ode() -> Array:
    levels = np.array([alpha_bar(u) for u in get_times(STEP_COUNTS[-1])])
    sigmas, y = sigma_from_alpha_bar(levels), STARTS / np.sqrt(levels[0])
    path = np.array([exact_flow(PEAKS, y, sigmas[0], sigma) for sigma in sigmas])
    x: Array = np.sqrt(levels)[:, None] * path
    return x


def compute_error(chain: Array, limit: Array) -> float:
    """The mean distance, over all paths and all of the chain's steps."""
    return float(abs(chain - limit[:: STEP_COUNTS[-1] // (len(chain) - 1)])[1:].mean())


def compute_errors(T: int) -> Array:
    return np.array(
        [compute_error(simulate_ddpm(T), solve_sde()), compute_error(simulate_ddim(T), solve_ode())]
    )


def describe_state(T: int) -> str:
    if STEP_COUNTS[0] == T:
        return "Шаги так велики, что цепи лишь отдалённо напоминают свои пределы."
    sde_ratio, ode_ratio = compute_errors(T // 2) / compute_errors(T)
    return (
        f"После удвоения числа шагов расхождение с СДУ уменьшилось в {sde_ratio:.1f} раза, "
        f"а с ОДУ — в {ode_ratio:.1f} раза."
    )


def build_plot(
    title: str, name: str, limit: Array, chains: dict[int, Array], x_limit: float
) -> Plot:
    marks = [
        Line(
            (get_times(STEP_COUNTS[-1]), limit[:, PLOTTED_INDICES]),
            name,
            colour="orange",
            width=2.4,
            opacity=0.6,
        ),
        Line(
            lambda T: (get_times(T), chains[T][:, PLOTTED_INDICES]),
            "цепь",
            colour="blue",
            width=1.1,
        ),
    ]
    alt = f"Ломаные пути цепи приближаются к путям {name}"
    return Plot(
        title, Axis(0, 1, "время u"), Axis(-x_limit, x_limit, "x"), marks, alt=alt, aspect=1.6
    )


@widget("limit")
def build_limit_widget() -> list[Part]:
    return [
        build_plot(
            "DDPM", "СДУ", solve_sde(), {T: simulate_ddpm(T) for T in STEP_COUNTS}, x_limit=3.2
        ),
        build_plot(
            "DDIM, η = 0",
            "ОДУ",
            solve_ode(),
            {T: simulate_ddim(T) for T in STEP_COUNTS},
            x_limit=1.6,
        ),
        Slider("T", "число шагов T", STEP_COUNTS, start=8, play=6),
        Readout("расхождение с СДУ", lambda T: compute_errors(T)[0], digits=2),
        Readout("расхождение с ОДУ", lambda T: compute_errors(T)[1], digits=2),
        Verdict(describe_state),
    ]
