"""Each registered schedule's cloud and curves, and all of them side by side."""

from functools import partial

import numpy as np
from matplotlib.figure import Figure

from ...api import q_marginal
from ...catalogue import SCHEDULES
from ...data.datasets import smiley
from ...diffusion.schedules import Schedule
from ...kit.figures import GREY, FigureDefinition, add_legend, figure, plot_points, sheet


def draw_point_clouds(schedule: Schedule) -> Figure:
    rng = np.random.default_rng(0)
    x0, eps = smiley(900, rng), rng.standard_normal((900, 2))
    fig, grid = sheet(3.5, 2, 3)
    for axes, time in zip(grid.flat, (0, 0.05, 0.1, 0.2, 0.4, 1), strict=True):
        t = round(time * schedule.T)
        title = f"t = {t}\n" + rf"$\bar\alpha$ = {schedule.alpha_bar(t):.2f}"
        plot_points(axes, q_marginal(schedule, x0, t).at(eps), title)
    return fig


def draw_schedule_curves(schedules: dict[str, Schedule]) -> Figure:
    fig, (beta, alpha_bar, snr) = sheet(4.4, 3, sharex=True)
    for label, schedule in schedules.items():
        t = np.arange(1, schedule.T + 1)
        beta.semilogy(t, schedule.beta(t), label=label)
        alpha_bar.plot(t, schedule.alpha_bar(t))
        snr.semilogy(t, schedule.snr(t))
    snr.axhline(1, color=GREY, linewidth=0.8)
    beta.set(ylabel=r"$\beta_t$", ylim=(2e-5, 2), yticks=[1e-4, 1e-2, 1])
    alpha_bar.set(ylabel=r"$\bar\alpha_t$")
    snr.set(ylabel="сигнал/шум", xlabel="шаг t", ylim=(1e-9, 1e5), yticks=[1e-8, 1e-4, 1, 1e4])
    fig.align_ylabels()
    add_legend(fig, beta)
    return fig


@figure("comparison", "Кривые β, ᾱ и отношения сигнал/шум для всех расписаний на общих осях")
def draw_comparison() -> Figure:
    return draw_schedule_curves({entry.label: entry.schedule for entry in SCHEDULES.values()})


FOR_EACH_SCHEDULE = [
    FigureDefinition(
        f"{key}-{name}", f"{entry.label.capitalize()} расписание: {alt}", draw, entry.label
    )
    for key, entry in SCHEDULES.items()
    for name, alt, draw in [
        (
            "cloud",
            "облако точек в шесть моментов времени, от рисунка до шума",
            partial(draw_point_clouds, entry.schedule),
        ),
        (
            "curves",
            "β растёт, ᾱ и отношение сигнал/шум падают с номером шага",
            partial(draw_schedule_curves, {entry.label: entry.schedule}),
        ),
    ]
]
