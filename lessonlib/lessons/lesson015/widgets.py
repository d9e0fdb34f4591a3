"""Lesson 015's widget: paths of the chain beside fixed-ε curves with the same marginals."""

from collections.abc import Callable
from functools import cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from ...api import q_marginal
from ...data.datasets import two_peaks
from ...diffusion.forward import chain
from ...diffusion.schedules import linear
from ...kit.widgets import Axis, Choice, Dots, Heat, Line, Part, Plot, Readout, Rule, Slider, widget
from ...validation import Array

FINEST_SCHEDULE = linear()
STEP_COUNTS = (50, 200, FINEST_SCHEDULE.T)
TIMES = np.arange(51) / 50
SAMPLE_COUNT, PLOTTED_PATH_COUNT = 4000, 4  # paths in the histograms, and on the plots
X_LIMIT = 3.2
EDGES = np.linspace(-X_LIMIT, X_LIMIT, 33)
GRID = np.linspace(-X_LIMIT, X_LIMIT, 97)


class PathSummary(NamedTuple):
    """A few whole paths, all paths at the slider times, and their mean quadratic variation."""

    plotted: Array
    slices: dict[float, Array]
    quadratic_variation: dict[float, float]


@widget("paths")
def build_paths_widget() -> list[Part]:
    return [
        Choice(
            "T", "Число шагов", {f"T = {T}": T for T in STEP_COUNTS}, start=f"T = {STEP_COUNTS[1]}"
        ),
        build_paths_plot("цепь: каждый раз свежий шум", simulate_chain, "Изломанные пути цепи"),
        build_paths_plot(
            "один ε на весь путь", simulate_fixed_eps, "Гладкие кривые с теми же концами"
        ),
        Slider("u", "время t/T", TIMES, start=0.16, play=6),
        Plot(
            "где точки в момент t",
            Axis(-X_LIMIT, X_LIMIT, "x_t"),
            Axis(0, 0.75, ticks=[]),
            [
                Line(
                    lambda T, u: compute_histogram_outline(simulate_chain(T).slices[u]),
                    "цепь",
                    colour="orange",
                ),
                Line(
                    lambda T, u: compute_histogram_outline(simulate_fixed_eps(T).slices[u]),
                    "один ε",
                    colour="violet",
                ),
                Line(lambda u: (GRID, compute_density(u)), "точное q_t", dashed=True),
            ],
            alt="Гистограммы обоих видов путей совпадают с точной плотностью",
            aspect=3.5,
        ),
        Readout("ᾱ_t", get_alpha_bar),
        Readout("Σ(Δx)², цепь", lambda T, u: simulate_chain(T).quadratic_variation[u]),
        Readout("Σ(Δx)², один ε", lambda T, u: simulate_fixed_eps(T).quadratic_variation[u]),
    ]


def build_paths_plot(title: str, simulate: Callable[[int], PathSummary], alt: str) -> Plot:
    def select_lines(T: int, columns: slice) -> tuple[Array, Array]:
        return np.arange(T + 1) / T, simulate(T).plotted[:, columns]

    marks: list[Heat | Line | Dots] = [
        Heat(compute_heatmap, high=0.6, levels=32),
        Rule(0, horizontal=True, dashed=True),
        Line(lambda T: select_lines(T, slice(1, None)), colour="grey", width=0.7),
        Line(
            lambda T: select_lines(T, slice(1)),
            colour="orange" if simulate is simulate_chain else "violet",
            width=1.4,
        ),
        Rule(lambda u: u),
        Dots(lambda T, u: (u, simulate(T).slices[u][0]), colour="red", size=2.5, opacity=1),
    ]
    axes = Axis(0, 1, "t/T", ticks=[0, 0.5, 1]), Axis(-X_LIMIT, X_LIMIT, ticks=[-2, 0, 2])
    return Plot(title, *axes, marks, alt=f"{alt} поверх плотности двух пиков", aspect=2)


@cache
def simulate_chain(T: int) -> PathSummary:
    """Every k-th state of a chain is a chain with larger steps, so all T show the same paths."""
    rng = np.random.default_rng(0)
    states = chain(FINEST_SCHEDULE, two_peaks().sample(SAMPLE_COUNT, rng), rng)
    return summarize_paths(np.array(list(islice(states, 0, None, FINEST_SCHEDULE.T // T))))


@cache
def simulate_fixed_eps(T: int) -> PathSummary:
    """Each curve uses the total ε of the corresponding chain path at t = T."""
    x0, xT = simulate_chain(T).slices[0], simulate_chain(T).slices[1]
    end = q_marginal(FINEST_SCHEDULE, x0, FINEST_SCHEDULE.T)
    eps = (xT - end.mean) / np.sqrt(end.var)
    steps = range(0, FINEST_SCHEDULE.T + 1, FINEST_SCHEDULE.T // T)
    return summarize_paths(np.array([q_marginal(FINEST_SCHEDULE, x0, t).at(eps) for t in steps]))


def summarize_paths(x: Array) -> PathSummary:
    steps = {u: round(u * (len(x) - 1)) for u in TIMES}
    squares = (np.diff(x, axis=0, prepend=x[:1]) ** 2).mean(axis=1).cumsum()
    return PathSummary(
        x[:, :PLOTTED_PATH_COUNT].copy(),
        {u: x[t].copy() for u, t in steps.items()},
        {u: float(squares[t]) for u, t in steps.items()},
    )


def get_alpha_bar(u: float) -> float:
    return float(FINEST_SCHEDULE.alpha_bar(round(u * FINEST_SCHEDULE.T)))


def compute_density(u: float) -> Array:
    return np.exp(two_peaks().noised(get_alpha_bar(u)).log_pdf(GRID))


def compute_heatmap() -> Array:
    return np.column_stack([compute_density(u)[::-1] for u in np.linspace(0, 1, 101)])


def compute_histogram_outline(x: Array) -> tuple[Array, Array]:
    heights = np.histogram(x, EDGES)[0] / (len(x) * np.diff(EDGES))
    return np.repeat(EDGES, 2)[1:-1], np.repeat(heights, 2)
