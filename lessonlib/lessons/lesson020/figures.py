"""Schedules in log-SNR, short chains, and a photograph at several noise levels."""

import numpy as np
from matplotlib import cbook
from matplotlib.figure import Figure
from PIL import Image

from ...api import q_marginal
from ...catalogue import SCHEDULES
from ...diffusion.schedules import linear
from ...kit.figures import add_legend, figure, sheet


@figure(
    "log-snr",
    "Сколько шагов каждое расписание проводит на каждом уровне шума: "
    "косинусное держится около нуля, линейное смещено в сильный шум",
)
def draw_log_snr_density() -> Figure:
    fig, axes = sheet(2.9)
    for entry in SCHEDULES.values():
        levels = entry.schedule.log_snr(np.arange(1, entry.schedule.T + 1))
        axes.plot((levels[1:] + levels[:-1]) / 2, -1 / np.diff(levels), label=entry.label)
    axes.set(xlim=(-11, 10), ylim=0, ylabel="шагов на единицу λ")
    axes.set(xlabel="← шум          λ = ln SNR          данные →")
    add_legend(fig, axes)
    return fig


@figure(
    "short-chains",
    "Остаток сигнала в конце линейной цепи: при концах DDPM он велик для коротких цепей, "
    "при масштабированных концах близок к нулю",
)
def draw_terminal_signal() -> Figure:
    fig, axes = sheet(2.7)
    lengths = [int(T) for T in np.geomspace(10, 1000, 40)]
    for label, chains in [
        ("концы как в DDPM", [linear(T, beta_1=1e-4, beta_T=0.02) for T in lengths]),
        ("концы × 1000/T", [linear(T) for T in lengths]),
    ]:
        axes.semilogx(lengths, [chain.alpha_bar(chain.T) ** 0.5 for chain in chains], label=label)
    axes.set(xlabel="длина цепи T", ylabel=r"остаток сигнала $\sqrt{\bar\alpha_T}$")
    add_legend(fig, axes)
    return fig


@figure(
    "dissolving",
    "Портрет Грейс Хоппер тонет в шуме: при линейном расписании быстрее всего, "
    "при косинусном — медленнее всего",
    photo=True,
)
def draw_noised_photo() -> Figure:
    path = str(cbook.get_sample_data("grace_hopper.jpg", asfileobj=False))
    with Image.open(path) as photo:
        x0 = np.asarray(photo.convert("L").resize((60, 60), box=(80, 20, 440, 380))) / 127.5 - 1
    eps = np.random.default_rng(0).standard_normal(x0.shape)
    times = (0, 0.1, 0.3, 0.5, 0.7)
    fig, grid = sheet(1.15 * len(SCHEDULES) + 0.2, len(SCHEDULES), len(times), squeeze=False)
    for row, entry in zip(grid, SCHEDULES.values(), strict=True):
        row[len(times) // 2].set_title(entry.label)
        for axes, last, time in zip(row, grid[-1], times, strict=True):
            t = round(time * entry.schedule.T)
            xt = q_marginal(entry.schedule, x0, t).at(eps)
            axes.imshow(xt, cmap="gray", vmin=-1.5, vmax=1.5, interpolation="nearest")
            axes.set(xticks=[], yticks=[], frame_on=False)
            last.set_xlabel(f"t = {t}")
    return fig
