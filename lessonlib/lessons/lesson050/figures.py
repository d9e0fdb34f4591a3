"""The trained network against the exact denoiser."""

import numpy as np
from matplotlib.figure import Figure

from ...api import q_marginal, v_target, x0_from_eps
from ...data.datasets import ring
from ...diffusion.schedules import cosine
from ...kit.examples import example
from ...kit.figures import ORANGE, add_legend, figure, sheet

WINDOW = 100  # training steps averaged into one point of the curve


@figure("training", "Ошибка сети быстро падает и выходит на уровень идеальной модели")
def draw_training_loss() -> Figure:
    data, schedule, rng = ring(), cosine(), np.random.default_rng(1)
    x0, t = data.sample(200_000, rng), rng.integers(1, schedule.T + 1, 200_000)
    eps, alpha_bar = rng.standard_normal(x0.shape), schedule.alpha_bar(t)
    xt = q_marginal(schedule, x0, t).at(eps)
    ideal_eps = data.eps(xt, alpha_bar)
    ideal_v = v_target(x0_from_eps(xt, ideal_eps, alpha_bar), ideal_eps, alpha_bar)
    optimal_loss = float(np.mean((ideal_v - v_target(x0, eps, alpha_bar)) ** 2))

    smooth = np.reshape(example("050-train")["losses"], (-1, WINDOW)).mean(axis=1)
    fig, axes = sheet(2.7)
    axes.plot(
        WINDOW * (np.arange(len(smooth)) + 0.5), smooth, label=f"сеть, среднее за {WINDOW} шагов"
    )
    axes.axhline(optimal_loss, color=ORANGE, linestyle="--", label="идеал")
    axes.set(xlabel="шаг обучения", ylabel="ошибка в v")
    add_legend(fig, axes)
    return fig


@figure(
    "loss-by-step",
    "Ошибка в ε на каждом уровне шума: кривые сети и идеальной модели почти совпадают "
    "и падают к нулю в конце цепи",
)
def draw_loss_by_step() -> Figure:
    data, schedule, rng = ring(), cosine(), np.random.default_rng(1)
    x0 = data.sample(8000, rng)
    eps, steps = rng.standard_normal(x0.shape), [1, *range(20, schedule.T + 1, 20)]
    noised = [(q_marginal(schedule, x0, t).at(eps), schedule.alpha_bar(t)) for t in steps]
    fig, axes = sheet(2.7)
    for label, model in [("сеть", example("050-train")["model"]), ("идеал", data.eps)]:
        axes.plot(steps, [np.mean((model(*pair) - eps) ** 2) for pair in noised], label=label)
    axes.set(xlabel="шаг t", ylabel="ошибка в ε")
    add_legend(fig, axes)
    return fig
