"""The DCT basis, low-pass frames, spectra at two sizes, the brightness leak, unscaled pixels."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...api import q_marginal
from ...data.photos import compute_frequencies, photograph, spectrum, waves
from ...diffusion.schedules import cosine, linear
from ...kit.examples import example
from ...kit.figures import GREY, add_legend, figure, sheet
from ...validation import Array
from .spectral_snr import compute_noise_floor, find_cutoff_frequency


def draw_image(axes: Axes, picture: Array, black: float, white: float, greys: int = 64) -> None:
    """Noise does not compress, so fewer greys make a much smaller file."""
    shades = colormaps["gray"].resampled(greys)
    axes.imshow(picture, cmap=shades, vmin=black, vmax=white, interpolation="nearest")
    axes.set(xticks=[], yticks=[], frame_on=False)


@figure(
    "waves",
    "Плоские волны: от ровного фона в левом верхнем углу до мелкой клетки в правом нижнем",
    photo=True,
)
def draw_dct_basis() -> Figure:
    N, down, across = 64, (0, 1, 4), (0, 1, 2, 4, 8)
    W = waves(N)
    fig, grid = sheet(2.7, len(down), len(across))
    for row, i in zip(grid, down, strict=True):
        row[0].set_ylabel(f"i = {i}")
        for axes, top, j in zip(row, grid[0], across, strict=True):
            draw_image(axes, np.outer(W[i], W[j]), -2 / N, 2 / N)
            top.set_title(f"j = {j}")
    return fig


@figure(
    "above-water",
    "Сверху портрет на трёх шагах линейного расписания, снизу только его волны до частоты среза: "
    "чем больше шума, тем более размытым выходит портрет",
    photo=True,
)
def draw_low_pass_frames() -> Figure:
    x0, schedule = photograph(), linear()
    eps = np.random.default_rng(0).standard_normal(x0.shape)
    W, power = waves(len(x0)), spectrum(x0)
    fig, grid = sheet(3.3, 2, 3)
    for (upper, lower), t in zip(grid.T, (100, 300, 500), strict=True):
        xt = q_marginal(schedule, x0, t).at(eps)
        k = find_cutoff_frequency(power, compute_noise_floor(schedule, t))
        kept = (W @ xt @ W.T) * (compute_frequencies(len(x0)) <= k)
        draw_image(upper, xt, -1.5, 1.5, greys=8)
        draw_image(lower, W.T @ kept @ W / np.sqrt(schedule.alpha_bar(t)), -1, 1)
        upper.set_title(f"линейное, t = {t}")
        lower.set_title(f"частоты до {k}")
    return fig


@figure(
    "sizes",
    "Спектры одного портрета в двух размерах параллельны; у большого спектр выше "
    "и пересекает тот же уровень шума на более высокой частоте",
)
def draw_spectra_by_size() -> Figure:
    fig, axes = sheet(2.9)
    for N in (64, 256):
        axes.loglog(np.arange(1, N), spectrum(photograph(N))[1:], label=f"{N} × {N}")
    floor = compute_noise_floor(cosine(), 500)
    axes.axhline(floor, color=GREY, linestyle=":", label="уровень шума")
    axes.set(xlabel="частота k", ylabel="мощность S(k)")
    add_legend(fig, axes)
    return fig


@figure(
    "brightness",
    "Доли пяти яркостей: с утечкой половина картинок серые, а крайних почти нет; "
    "после исправления всех поровну, как в данных",
)
def draw_brightness_histogram() -> Figure:
    names = example("025-shares")
    levels = names["b"]
    width = (levels[1] - levels[0]) / 3
    fig, axes = sheet(2.6)
    for name, label, side, hatch in [
        ("leaky", "с утечкой", -1, ""),
        ("fixed", "исправлено", 1, "//"),
    ]:
        fractions = np.isclose(names[name][:, None], levels, atol=width).mean(axis=0)
        axes.bar(
            levels + side * width / 2, 100 * fractions, width, label=label, hatch=hatch, zorder=2
        )
    axes.axhline(100 / len(levels), color=GREY, linestyle=":", label="данные", zorder=3)
    axes.set(xticks=levels, xlabel="средняя яркость b", ylabel="доля картинок, %")
    add_legend(fig, axes)
    return fig


@figure(
    "bytes",
    "Портрет в правильном масштабе к концу цепи исчезает, "
    "а с пикселями от 0 до 255 виден и на последнем шаге",
    photo=True,
)
def draw_unscaled_pixels() -> Figure:
    x0, steps = photograph(128), (300, 600, 1000)
    eps = np.random.default_rng(0).standard_normal(x0.shape)
    scales = {"от −1 до 1": x0, "от 0 до 255": 127.5 * (x0 + 1)}
    fig, grid = sheet(3, len(scales), len(steps))
    for row, (label, pixels) in zip(grid, scales.items(), strict=True):
        row[0].set_ylabel(label)
        for axes, top, t in zip(row, grid[0], steps, strict=True):
            xt = q_marginal(linear(), pixels, t).at(eps)
            black, white = np.percentile(xt, [1, 99])
            draw_image(axes, xt, black, white, greys=16)
            top.set_title(f"t = {t}")
    return fig
