"""The exact kernel's weights and variance over t."""

import numpy as np
from matplotlib.figure import Figure

from ...api import q_posterior
from ...diffusion.schedules import cosine, linear
from ...kit.figures import add_legend, figure, sheet


@figure(
    "posterior-weights",
    "Веса точного ядра по шагам: вес x₀ равен единице на первом шаге и быстро падает, "
    "вес xₜ почти всюду близок к единице",
)
def draw_posterior_weights() -> Figure:
    fig, rows = sheet(4, 2, sharex=True)
    for axes, title, schedule in zip(
        rows, ("линейное", "косинусное"), (linear(), cosine()), strict=True
    ):
        t = np.arange(1, schedule.T + 1)
        one, zero = np.ones(schedule.T), np.zeros(schedule.T)
        axes.semilogy(t[1:], q_posterior(schedule, one, zero, t).mean[1:], label="вес $x_t$")
        axes.semilogy(t, q_posterior(schedule, zero, one, t).mean, label="вес $x_0$")
        axes.set(title=title, ylim=(5e-5, 2))
    rows[-1].set(xlabel="шаг t")
    add_legend(fig, rows[0])
    return fig


@figure(
    "two-variances",
    "Отношение β̃ к β: ноль на первом шаге, почти единица уже через несколько десятков шагов",
)
def draw_variance_ratio() -> Figure:
    fig, axes = sheet(2.6)
    for label, schedule in [("линейное", linear()), ("косинусное", cosine())]:
        t, x = np.arange(1, schedule.T + 1), np.zeros(schedule.T)
        axes.semilogx(t, q_posterior(schedule, x, x, t).var / schedule.betas, label=label)
    axes.set(xlabel="шаг t, log-шкала", ylabel=r"$\tilde\beta_t\,/\,\beta_t$")
    add_legend(fig, axes)
    return fig
