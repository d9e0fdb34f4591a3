"""The variance that DDIM loses, and its partition of the latent space by mode."""

import numpy as np
from matplotlib.figure import Figure

from ...api import ddim_step
from ...data.datasets import ring
from ...diffusion.ddim import ddim
from ...diffusion.schedules import cosine
from ...iteration import last
from ...kit.figures import BLUE, GREEN, GREY, ORANGE, add_legend, figure, sheet


def compute_sample_std(T: int, eta: float) -> float:
    """The samples' exact std for data N(0, 1), where each step is linear in x_t."""
    schedule, var = cosine(T), 1.0
    for t in range(T, 0, -1):
        x0, eps = schedule.alpha_bar(t) ** 0.5, schedule.noise_var(t) ** 0.5  # for x_t = 1
        step = ddim_step(schedule, x0, eps, t, eta=eta)
        var = float(step.mean**2 * var + step.var)
    return float(np.sqrt(var))


@figure(
    "ddim-spread",
    "Стандартное отклонение сэмплов растёт к единице с числом шагов, "
    "и быстрее всего без свежего шума",
)
def draw_sample_std() -> Figure:
    fig, axes = sheet(2.9)
    lengths = [2, 3, 5, 10, 20, 50, 100, 200]
    for eta in (0, 0.7, 1):
        stds = [compute_sample_std(T, eta) for T in lengths]
        axes.semilogx(lengths, stds, marker="o", markersize=3, label=f"η = {eta}")
    axes.axhline(1, color=GREY, linestyle=":")
    axes.text(2, 1.005, "сами данные", color=GREY, va="bottom")
    axes.set(xlabel="число шагов T", ylabel="разброс сэмплов", ylim=(0.45, 1.07))
    axes.set_xticks(lengths, map(str, lengths))
    axes.minorticks_off()
    add_legend(fig, axes)
    return fig


@figure(
    "ddim-codes",
    "Слева шум, разрезанный на восемь секторов; справа восемь мод кольца. "
    "Каждый сектор переходит в моду, которая лежит в том же направлении",
)
def draw_latent_sectors() -> Figure:
    fig, panels = sheet(2.6, columns=2)
    data, codes = ring(), np.random.default_rng(0).standard_normal((3000, 2))
    samples = last(ddim(cosine(100), data.eps, codes))
    colours = np.array([BLUE, ORANGE, GREEN, GREY])[data.nearest(samples)[0] % 4]
    views = [("коды $x_T$", codes, 3), ("сэмплы $x_0$", samples, 2)]
    for axes, (title, points, reach) in zip(panels, views, strict=True):
        axes.scatter(*points.T, c=colours, s=2, linewidths=0)
        axes.set(title=title, xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
        axes.set_axis_off()
    return fig
