"""The guidance formula, the empirical denoiser, batched guidance, sampling and label dropout."""

import numpy as np
from numpy.typing import ArrayLike

from ...api import ddim_step
from ...data.mixture import Mixture
from ...diffusion.ddim import ddim
from ...diffusion.guidance import clipped, guided
from ...diffusion.models import Predictor
from ...diffusion.schedules import from_alpha_bars
from ...kit.exercises import FindBug, Mistake, Predict, Satisfies, Write
from ...nn.mlp import Network
from ...validation import Array, Rng

UNCONDITIONAL, CONDITIONAL, GAMMA = 0.2, 0.5, 3

MIX = Predict(
    id="110-guided-noise",
    title="Наведение вручную",
    task=f"Без класса сеть предсказала в одном пикселе шум {UNCONDITIONAL}, а с классом — шум "
    f"{CONDITIONAL}. "
    f"Какой шум получит шаг генерации при γ = {GAMMA}, если ничего не обрезать?",
    hints=["Найдите, насколько класс изменил ответ, и отложите эту поправку γ раз."],
    answer=UNCONDITIONAL + GAMMA * (CONDITIONAL - UNCONDITIONAL),
    decimals=2,
    mistakes={
        CONDITIONAL
        + GAMMA
        * (CONDITIONAL - UNCONDITIONAL): "Поправку откладывают от ответа без класса: при γ = 1 "
        "должен получиться просто ответ с классом.",
        GAMMA * CONDITIONAL: "Усиливать нужно не весь ответ, а только то, что в нём изменил класс.",
        GAMMA
        * (
            CONDITIONAL - UNCONDITIONAL
        ): "Это только усиленная поправка. Прибавьте её к ответу без класса.",
    },
    independent=lambda: float(
        guided(lambda x, a: CONDITIONAL, lambda x, a: UNCONDITIONAL, GAMMA)(1, 1 / 2)
    ),
    explanation="Результат лежит не между двумя ответами сети, а за ответом с классом: "
    "наведение их не усредняет, а продолжает отрезок между ними.",
)

PICTURES = np.array([[1, -1, 0.5], [-1, 1, 1], [0.5, -0.5, -1], [1, -0.75, 0.5]])
NOISY = np.array([0.4, -0.9, -0.1])
CLASSES = np.array([0, 1, 1, 0])


def _compute_guided_empirical_x0(
    pictures: Array, labels: Array, c: int, gamma: float, xt: Array, alpha_bar: float
) -> Array:
    conditional, unconditional = (
        Mixture(np.ones(len(m)), m, 0) for m in (pictures[labels == c], pictures)
    )
    return guided(conditional.denoiser, unconditional.denoiser, gamma).x0(xt, alpha_bar)


MEMORISER = Write(
    id="110-memoriser",
    title="Наведение для модели, которая всё помнит",
    task="Добавьте наведение к точному минимуму потерь. Даны обучающие картинки `pictures` (по "
    "одной в строке), их классы `labels` и одна зашумлённая картинка `xt`. Верните предсказание x₀ "
    "для класса `c` с наведением силы `gamma`, ничего не обрезая. Функция должна работать и в "
    "совсем слабом шуме, даже если `xt` ближе всего к картинке чужого класса.",
    hints=[
        "Условная модель — это тот же точный минимум, но только по картинкам класса `c`.",
        "Чтобы экспоненты не округлились до нуля, из показателей вычитают наибольший. У двух "
        "моделей он может быть разным.",
    ],
    solution="""\
import numpy as np

def best_x0(pictures, labels, c, gamma, xt, alpha_bar):
    def minimum(known):
        gaps = xt - np.sqrt(alpha_bar) * known
        logs = -np.sum(gaps**2, axis=1) / (2 * (1 - alpha_bar))
        weights = np.exp(logs - logs.max())
        return weights @ known / weights.sum()

    told = minimum(pictures[labels == c])
    free = minimum(pictures)
    return free + gamma * (told - free)""",
    cases=[
        (PICTURES, CLASSES, c, gamma, NOISY, alpha_bar)
        for c, gamma, alpha_bar in [(0, 1, 0.3), (1, 3, 0.8), (0, 2, 0.9999), (1, 2, 0.9999)]
    ],
    mistakes=[
        Mistake(
            "np.sqrt(alpha_bar) * known",
            "known",
            "Сравнивать нужно с ослабленной картинкой: в xt сигнал умножен на √ᾱ.",
        ),
        Mistake(
            "minimum(pictures)",
            "minimum(pictures[labels != c])",
            "Безусловная модель помнит все картинки, в том числе и выбранного класса.",
        ),
        Mistake("return free +", "return told +", "Поправку откладывают от ответа без класса."),
    ],
    forbidden=[Mixture.x0, Mixture.score, Mixture.responsibilities, guided],
    independent=_compute_guided_empirical_x0,
    alternatives=[
        """\
import numpy as np
def best_x0(pictures, labels, c, gamma, xt, a):
    logs = (a**0.5 * pictures @ xt - a * (pictures**2).sum(1) / 2) / (1 - a)
    own = np.where(labels == c, logs, -np.inf)
    told, free = (np.exp(v - np.logaddexp.reduce(v)) for v in (own, logs))
    return (gamma * told + (1 - gamma) * free) @ pictures""",
        """\
import math
import numpy as np
def best_x0(pictures, labels, c, gamma, xt, a):
    def mean(rows):
        far = [math.dist(xt, a**0.5 * m) ** 2 for m in rows]
        weights = [math.exp((min(far) - d) / (2 - 2 * a)) for d in far]
        return np.average(rows, axis=0, weights=weights)
    told = mean([m for m, label in zip(pictures, labels) if label == c])
    return told + (gamma - 1) * (told - mean(pictures))""",
    ],
    explanation="Когда шум слаб и ближайшая картинка принадлежит выбранному классу, обе модели "
    "отвечают ею же, и поправка исчезает при любом γ. Значит, наведение влияет на то, какая "
    "картинка будет выбрана, но от копирования не спасает.",
)


def toy_x0(x: Array, alpha_bar: float, labels: ArrayLike) -> Array:
    """A stand-in for a network: row k of `PICTURES` is class k, and −1 means no class."""
    centres = np.vstack([PICTURES, PICTURES.mean(axis=0)])[np.asarray(labels, dtype=int)]
    x0: Array = alpha_bar**0.5 * x + (1 - alpha_bar) * centres
    return x0


def _create_guided_toy_model(labels: Array, gamma: float) -> Predictor:
    conditional = Predictor(lambda x, a: toy_x0(x, a, labels), "x0")
    return guided(conditional, Predictor(lambda x, a: toy_x0(x, a, -1), "x0"), gamma)


STARTS = np.array([[0.3, -1.2, 0.8], [-0.5, 0.1, 1.6], [1.1, 0.7, -0.4]])
LABELS = np.array([2, 0, 1])

ONE_BATCH = FindBug(
    id="110-double-batch",
    title="Два ответа за один вызов",
    task="Чтобы не вызывать сеть дважды, батч удваивают: одна копия идёт со своими классами "
    "`labels`, а другая с меткой −1, то есть без класса. Функция должна вернуть предсказание x₀ "
    "с наведением. Пока картинка одна, она работает верно, а на батче рисует не те классы. "
    "Исправьте её.",
    hints=["Выпишите для батча из двух картинок, какая метка достаётся каждой из четырёх строк."],
    solution="""\
import numpy as np

def guided_x0(net, x, alpha_bar, labels, gamma):
    both = np.vstack([x, x])
    tags = np.append(labels, np.full(len(x), -1))
    told, free = np.split(net(both, alpha_bar, tags), 2)
    return free + gamma * (told - free)""",
    cases=[(toy_x0, STARTS[:n], 0.4, LABELS[:n], gamma) for n, gamma in [(1, 3), (3, 3), (2, 1.5)]],
    mistakes=[
        Mistake(
            "np.vstack([x, x])",
            "np.repeat(x, 2, axis=0)",
            "Копии каждой картинки стоят рядом, а метки и ответы разложены по половинам батча.",
        ),
        Mistake("told, free =", "free, told =", "Классы получила первая половина батча."),
    ],
    forbidden=[guided],
    independent=lambda net, x, a, labels, gamma: _create_guided_toy_model(labels, gamma).x0(x, a),
    alternatives=[
        """\
import numpy as np
def guided_x0(net, x, a, labels, gamma):
    tags = np.column_stack([labels, -np.ones(len(x))]).ravel()
    out = net(np.repeat(x, 2, axis=0), a, tags)
    return gamma * out[::2] + (1 - gamma) * out[1::2]""",
        """\
import numpy as np
def guided_x0(net, x, a, labels, gamma):
    n = len(x)
    out = net(np.tile(x, (2, 1)), a, [-1] * n + list(labels))
    return out[n:] + (gamma - 1) * (out[n:] - out[:n])""",
    ],
    explanation="Функция `np.repeat` повторяет каждую строку на месте, а не весь батч целиком. "
    "Формы массивов при этом верны, поэтому об ошибке ничто не сообщает, и проверка на одной "
    "картинке её не находит.",
)

LEVELS = [1.0, 0.8, 0.5, 0.2, 0.0]

SAMPLER = Write(
    id="110-sampler",
    title="Сэмплер с наведением",
    task="Соберите весь сэмплер этого урока: DDIM с η = 0, наведение и обрезку предсказанного x₀ "
    "до отрезка от −1 до 1. Сеть `net(x, alpha_bar, labels)` предсказывает x₀, а метка −1 значит "
    "«без класса». Список `levels` хранит уровни от ᾱ₀ = 1 до последнего, на котором находятся "
    "строки `x`. Верните список всех состояний, от стартового до готовых картинок.",
    hints=[
        "На каждом шаге нужны два ответа сети. Обрезать следует то, что из них получилось.",
        "Шум выразите через уже обрезанный x₀, чтобы вместе они снова давали текущую точку.",
    ],
    solution="""\
import numpy as np

def sample(levels, net, x, labels, gamma):
    states = [x]
    for t in range(len(levels) - 1, 0, -1):
        now, then = levels[t], levels[t - 1]
        told = net(x, now, labels)
        free = net(x, now, np.full(len(x), -1))
        mixed = free + gamma * (told - free)
        x0 = np.clip(mixed, -1, 1)
        eps = (x - np.sqrt(now) * x0) / np.sqrt(1 - now)
        x = np.sqrt(then) * x0 + np.sqrt(1 - then) * eps
        states.append(x)
    return states""",
    cases=[(LEVELS, toy_x0, STARTS, LABELS, gamma) for gamma in (1, 3)],
    mistakes=[
        Mistake(
            "np.sqrt(now) * x0",
            "np.sqrt(now) * mixed",
            "Шум найден до обрезки, поэтому вместе с обрезанным x₀ он уже не даёт текущую точку.",
        ),
        Mistake("np.clip(mixed, -1, 1)", "mixed", "Предсказанный x₀ не обрезан."),
        Mistake("mixed = free +", "mixed = told +", "Поправку откладывают от ответа без класса."),
    ],
    forbidden=[ddim, ddim_step, guided, clipped],
    independent=lambda levels, net, x, labels, gamma: list(
        ddim(from_alpha_bars(levels[1:]), clipped(_create_guided_toy_model(labels, gamma)), x)
    ),
    alternatives=[
        """\
def sample(levels, net, x, labels, gamma):
    *rest, a = levels
    if not rest:
        return [x]
    x0 = (gamma * net(x, a, labels) + (1 - gamma) * net(x, a, -1)).clip(-1, 1)
    keep = ((1 - rest[-1]) / (1 - a)) ** 0.5
    after = keep * x + (rest[-1] ** 0.5 - keep * a**0.5) * x0
    return [x, *sample(rest, net, after, labels, gamma)]""",
        """\
import numpy as np
from lessonlib import eps_from_x0
def sample(levels, net, x, labels, gamma):
    path = [x]
    for a, b in zip(levels[::-1], levels[-2::-1]):
        told, free = (net(path[-1], a, c) for c in (labels, -np.ones(len(x))))
        x0 = np.minimum(1, np.maximum(-1, told + (gamma - 1) * (told - free)))
        path.append(b**0.5 * x0 + (1 - b) ** 0.5 * eps_from_x0(path[-1], x0, a))
    return np.array(path)""",
    ],
    explanation="Два вызова сети, их смесь и шаг на следующий уровень: так же устроен цикл "
    "генерации и в больших моделях, которые рисуют по тексту.",
)

CLASS_MEANS, CLASS_STD = np.array([-1.0, 1.0]), 0.3
MAX_PREDICTION_ERROR = 0.12
_TRAINING_LABELS = np.arange(3000) % 3 % 2  # two thirds are class 0
_QUERY_POINTS = np.array([(xt, level) for level in (0.3, 0.7) for xt in np.linspace(-1, 1, 9)])
_QUERY_ONE_HOTS = np.array([[1, 0], [0, 1], [0, 0]])


def add_noise(x0: Array, rng: Rng) -> Array:
    """The columns x_t and ᾱ, with an independent ᾱ for each row."""
    alpha_bar, eps = rng.random(x0.shape), rng.standard_normal(x0.shape)
    return np.hstack([np.sqrt(alpha_bar) * x0 + np.sqrt(1 - alpha_bar) * eps, alpha_bar])


def _describe_prediction_mismatch(predictions: Array, *_: object) -> str | None:
    models = {
        "Для класса 0": Mixture([1], CLASS_MEANS[:1], CLASS_STD),
        "Для класса 1": Mixture([1], CLASS_MEANS[1:], CLASS_STD),
        "Без класса": Mixture(np.bincount(_TRAINING_LABELS), CLASS_MEANS, CLASS_STD),
    }
    for (name, model), x0 in zip(models.items(), predictions.reshape(len(models), -1), strict=True):
        error = np.mean(abs(x0 - model.x0(*_QUERY_POINTS.T)))
        if error > MAX_PREDICTION_ERROR:
            return f"{name} сеть отличается от точного ответа в среднем на {error:.2f}."
    return None


TRAIN_CONDITIONAL = Write(
    id="110-train-conditional",
    title="Две модели в одной сети",
    task="Обучите сеть `net` предсказывать x₀ и с классом, и без него. Точки `data` имеют форму "
    "(N, 1), а их классы `labels` равны 0 или 1. Вызов `add_noise(x0, rng)` возвращает столбцы "
    "xₜ и ᾱ; на входе сети за ними идут ещё два столбца, one-hot-вектор класса. Потери и градиенты "
    "даёт `net.loss_and_grads(inputs, target)`. Сделайте `steps` шагов со скоростью `lr` на батчах "
    "примерно из сотни точек и верните `net(queries)`. Среди запросов есть и строки без класса, "
    f"с двумя нулями; средняя ошибка каждой модели должна быть не больше {MAX_PREDICTION_ERROR}.",
    hints=[
        "Обучение запускает `last(minimise(net.params, f, steps, lr))`, где функция `f` без "
        "аргументов собирает новый батч и возвращает потери и градиенты.",
        "One-hot-векторы — это строки `np.eye(2)`. У случайной части батча их нужно обнулить.",
    ],
    solution="""\
import numpy as np
from lessonlib import last, minimise

def train_conditional(net, data, labels, add_noise, queries, steps, lr, rng):
    def compute_gradients():
        rows = rng.integers(len(data), size=128)
        one_hot = np.eye(2)[labels[rows]]
        one_hot[rng.random(len(rows)) < 0.3] = 0
        inputs = np.hstack([add_noise(data[rows], rng), one_hot])
        return net.loss_and_grads(inputs, data[rows])

    last(minimise(net.params, compute_gradients, steps, lr))
    return net(queries)""",
    cases=[
        (
            Network([4, 24, 24, 1], np.random.default_rng(0)),
            np.random.default_rng(1).normal(CLASS_MEANS[_TRAINING_LABELS], CLASS_STD)[:, None],
            _TRAINING_LABELS,
            add_noise,
            np.array(
                [[*point, *one_hot] for one_hot in _QUERY_ONE_HOTS for point in _QUERY_POINTS]
            ),
            600,
            0.02,
            np.random.default_rng(2),
        )
    ],
    judge=Satisfies(_describe_prediction_mismatch),
    mistakes=[
        Mistake(
            "        one_hot[rng.random(len(rows)) < 0.3] = 0\n",
            "",
            "Класс ни разу не скрыт, поэтому ответ сети на два нуля ничем не закреплён.",
        ),
        Mistake(
            "labels[rows]",
            "labels[: len(rows)]",
            "Метки взяты не из тех строк, что точки, и сеть научилась их не замечать.",
        ),
    ],
    equivalent=[
        "rows = rng.integers(len(data), size=129)",
        "one_hot[rng.random(len(rows)) < 0.6] = 0",
        "one_hot[rng.random(len(rows)) >= 0.3] = 0",
    ],
    alternatives=[
        """\
import numpy as np
from lessonlib import Adam
def train_conditional(net, data, labels, add_noise, queries, steps, lr, rng):
    adam = Adam(net.params)
    for step in range(steps):
        rows = rng.choice(len(data), 100)
        c = np.where(rng.random(100) < 0.2, -1, labels[rows])
        inputs = np.c_[add_noise(data[rows], rng), c == 0, c == 1]
        adam.step(net.loss_and_grads(inputs, data[rows])[1], lr * (1 - step / steps))
    return net(queries)""",
        """\
import numpy as np
from lessonlib import minimise
def train_conditional(net, data, labels, add_noise, queries, steps, lr, rng):
    def compute_gradients():
        rows = rng.choice(len(data), 64)
        noisy, x0 = add_noise(data[rows], rng), data[rows]
        both = [np.c_[noisy, k * np.eye(2)[labels[rows]]] for k in (0, 1)]
        return net.loss_and_grads(np.vstack(both), np.vstack([x0, x0]))
    list(minimise(net.params, compute_gradients, steps, lr))
    return net(queries)""",
    ],
    explanation="На строках с классом сеть выучивает $\\mathbb{E}[x_0 \\mid x_t, c]$, "
    "а на строках с нулями — $\\mathbb{E}[x_0 \\mid x_t]$. Второй ответ не равен полусумме "
    "первых: вес каждого класса в нём зависит от точки, и без скрытых меток сеть его не узнает.",
)
