"""The network against Gaussian baselines and the empirical denoiser, and the effect of guidance."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ...api import q_marginal
from ...data.digits import digits
from ...data.mixture import Mixture
from ...evaluation.baseline import sample_fitted_gaussian
from ...iteration import last
from ...kit.examples import example
from ...kit.figures import BLUE, GREY, ORANGE, add_legend, figure, sheet
from ...kit.widgets import tiled
from ...validation import Array
from .samples import (
    CLASS_COUNT,
    IMAGE_SIZE,
    SAMPLING_SCHEDULE,
    Labels,
    compute_accuracy,
    compute_recall,
    create_balanced_labels,
    decode_pixels,
    encode_pixels,
    get_empirical_distribution,
    sample_digits,
)


def _sample_trained_model(c: Labels, gamma: float) -> Array:
    return last(sample_digits(example("110-train")["model"], c, gamma))


def _draw_strips(strips: dict[str, Array], height: float) -> Figure:
    """One titled panel for each array of `strips`, with ten pictures in a row."""
    fig, panels = sheet(height, len(strips))
    for axes, (title, x) in zip(panels, strips.items(), strict=True):
        image = tiled(x.reshape(-1, IMAGE_SIZE, IMAGE_SIZE), CLASS_COUNT)
        axes.imshow(image, cmap="gray_r", vmin=-1, vmax=1)
        axes.set_title(title)
        axes.set_axis_off()
    return fig


@figure(
    "digit-baselines",
    "По десять цифр из четырёх источников: у гауссиан серый фон, у гауссиан с запасом рваные "
    "штрихи, а сэмплы сети больше всего похожи на настоящие",
    photo=True,
)
def draw_baselines() -> Figure:
    variables, (train, labels) = example("110-train"), digits()
    with_margin = sample_fitted_gaussian(
        encode_pixels(train), CLASS_COUNT, np.random.default_rng(1), labels=labels
    )
    sources = {
        "гауссианы с обрезкой": variables["gauss"],
        "гауссианы с запасом": decode_pixels(with_margin),
        "сеть": variables["ours"],
        "обучающие": train,
    }
    return _draw_strips({name: x[:CLASS_COUNT] for name, x in sources.items()}, 2.9)


@figure(
    "digit-neighbours",
    "Сэмплы сети и отложенные цифры, и под каждой картинкой ближайшая обучающая: "
    "в обоих случаях пары похожи, но не совпадают",
    photo=True,
)
def draw_nearest_neighbours() -> Figure:
    train = get_empirical_distribution()
    held_out, labels = digits(held_out=True)
    _, first_indices = np.unique(labels, return_index=True)
    sources = {
        "сэмплы сети": _sample_trained_model(create_balanced_labels(1), 1),
        "отложенные цифры": held_out[first_indices],
    }
    strips = {
        f"{name}, под ними ближайшие обучающие": np.vstack([x, train.means[train.nearest(x)[0]]])
        for name, x in sources.items()
    }
    return _draw_strips(strips, 2.4)


@figure(
    "digit-errors",
    "Ошибка в x₀ на каждом шаге. В слабом шуме точный минимум безошибочен на обучающих цифрах "
    "и сильно ошибается на отложенных, а у сети обе кривые почти совпадают",
)
def draw_denoising_errors() -> Figure:
    schedule, steps = SAMPLING_SCHEDULE, np.arange(1, SAMPLING_SCHEDULE.T + 1)
    train, held_out = encode_pixels(digits()[0]), encode_pixels(digits(held_out=True)[0])
    eps = np.random.default_rng(0).standard_normal(held_out.shape)
    models = {
        "минимум": (Mixture(np.ones(len(train)), train, 0), ORANGE),
        "сеть": (example("110-train")["model"], BLUE),
    }
    splits = [("обучающие", train[: len(held_out)], "--"), ("отложенные", held_out, "-")]
    fig, axes = sheet(3.1)
    for name, (model, colour) in models.items():
        for split, x0, style in splits:
            noised = [(q_marginal(schedule, x0, t).at(eps), schedule.alpha_bar(t)) for t in steps]
            error = [np.mean((model.x0(*pair) - x0) ** 2) for pair in noised]
            axes.plot(steps, error, color=colour, linestyle=style, label=f"{name}, {split}")
    axes.set(xlabel="шаг t", ylabel="квадрат ошибки в x₀", xticks=steps[1::2])
    add_legend(fig, axes, columns=2)
    return fig


@figure(
    "guided-digits",
    "Десять двоек из одних и тех же шумов при разном наведении: без класса выходят разные цифры "
    "и их помеси, а с ростом γ двойки становятся всё контрастнее и всё больше похожи друг на друга",
    photo=True,
)
def draw_guided_digits() -> Figure:
    twos = np.full(CLASS_COUNT, 2)
    strips = {f"γ = {gamma}": _sample_trained_model(twos, gamma) for gamma in (0, 1, 3, 8)}
    return _draw_strips(strips, 2.9)


@figure(
    "guidance-price",
    "С ростом γ доля верно прочитанных цифр быстро доходит до предела, "
    "а полнота после этого падает и остаётся ниже, чем у настоящих цифр",
)
def draw_guidance_tradeoff() -> Figure:
    gammas, c = np.r_[0:2:0.25, 2:4.5:0.5], create_balanced_labels(30)
    samples = [_sample_trained_model(c, gamma) for gamma in gammas]
    fig, (top, bottom) = sheet(3.8, 2, sharex=True)
    for axes, metric, real in [
        (top, compute_accuracy, digits(held_out=True)),
        (bottom, compute_recall, digits()),
    ]:
        axes.plot(gammas, [metric(x, c) for x in samples], marker=".", label="сэмплы сети")
        axes.axhline(metric(*real), color=GREY, linestyle="--", label="настоящие цифры")
        axes.set_ylim(0, 1.05)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    top.set(ylabel="прочитано верно")
    bottom.set(xlabel="сила наведения γ", ylabel="полнота")
    add_legend(fig, top)
    return fig
