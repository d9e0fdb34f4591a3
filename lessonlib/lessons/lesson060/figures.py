"""The score field, and how each conversion amplifies an error."""

import numpy as np
from matplotlib.figure import Figure

from ...api import eps_from_x0, x0_from_eps, x0_from_v
from ...data.datasets import ring
from ...diffusion.models import Conversion
from ...diffusion.schedules import cosine
from ...kit.figures import ORANGE, add_legend, figure, plot_points, sheet


@figure(
    "score-field",
    "Стрелки score для кольца: при слабом шуме они ведут к ближайшей моде, при сильном — к центру",
)
def draw_score_field() -> Figure:
    data, rng = ring(), np.random.default_rng(0)
    side = np.linspace(-2, 2, 8)
    grid = np.stack(np.meshgrid(side, side), axis=-1).reshape(-1, 2)
    fig, panels = sheet(4.7, 2, 2)
    for axes, alpha_bar in zip(panels.flat, (0.99, 0.9, 0.7, 0.1), strict=True):
        title = rf"$\bar\alpha$ = {alpha_bar}"
        plot_points(axes, data.noised(alpha_bar).sample(500, rng), title, reach=2.25)
        score = data.score(grid, alpha_bar)
        direction = score / np.linalg.norm(score, axis=1, keepdims=True)
        axes.quiver(*grid.T, *direction.T, color=ORANGE, pivot="mid", scale=13, width=0.008)
    return fig


@figure(
    "conditioning",
    "Во сколько раз растёт ошибка при пересчёте: из ε в x₀ — в конце цепи, "
    "из x₀ в ε — в начале, из v — нигде",
)
def draw_error_amplification() -> Figure:
    schedule = cosine()
    t = np.arange(1, schedule.T + 1)
    xt, error = np.zeros(schedule.T), np.ones(schedule.T)
    fig, axes = sheet(2.9)
    conversions: list[tuple[str, Conversion]] = [
        (r"$\varepsilon \to x_0$", x0_from_eps),
        (r"$x_0 \to \varepsilon$", eps_from_x0),
        (r"$v \to x_0$", x0_from_v),
    ]
    for label, convert in conversions:
        axes.semilogy(t, abs(convert(xt, error, schedule.alpha_bar(t))), label=label)
    axes.set(xlabel="шаг t, косинусное расписание", ylabel="множитель ошибки")
    add_legend(fig, axes)
    return fig
