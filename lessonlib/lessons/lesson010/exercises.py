"""The forward step, its closed form, and the chain's paths."""

from typing import Any

import numpy as np

from ...api import q_marginal, q_step
from ...diffusion.forward import chain
from ...diffusion.schedules import Schedule
from ...kit.exercises import FindBug, Mistake, Predict, SameLaw, Write

BETA = 0.1
FIVE = Schedule([0.1, 0.15, 0.2, 0.05, 0.3])
FOUR = Schedule([0.2, 0.25, 0.5, 0.1])
X, NOISE = np.array([2.0, -1.0, 0.3]), np.array([0.5, 1.2, -0.7])


def compute_noise_weights(betas: Any) -> Any:
    """Row t holds the weight of each step's noise in x_t, found by unrolling the chain."""
    weights = np.zeros((len(betas) + 1, len(betas)))
    for t, beta in enumerate(betas):
        weights[t + 1] = np.sqrt(1 - beta) * weights[t]
        weights[t + 1, t] = np.sqrt(beta)
    return weights


def sample_paths_in_closed_form(x0: float, betas: Any, n: int, rng: Any) -> Any:
    signal = np.sqrt(Schedule(betas).alpha_bar(np.arange(len(betas) + 1)))
    return signal * x0 + rng.standard_normal((n, len(betas))) @ compute_noise_weights(betas).T


NO_SCALING = Predict(
    id="010-no-scaling",
    title="Шаг без множителя",
    task="Дисперсия данных равна 1. Уберём из шага множитель √(1−β) и просто прибавим к данным "
    f"√β·z, где β = {BETA}, а z — стандартный шум. Какой станет дисперсия после такого шага?",
    hints=[
        "Данные и шум независимы, поэтому их дисперсии складываются. Остаётся понять, чему "
        "равна дисперсия величины √β·z."
    ],
    answer=1 + BETA,
    decimals=2,
    mistakes={
        1: "Дисперсия осталась бы единичной с множителем √(1−β), а без него сигнал не сжимается.",
        1 + BETA**0.5: "√β — это стандартное отклонение шума, а к дисперсии прибавляется его "
        "квадрат.",
    },
    independent=lambda: np.var([x + BETA**0.5 * z for x in (-1, 1) for z in (-1, 1)]).item(),
    explanation=rf"Дисперсии независимых слагаемых складываются, и выходит $1 + \beta = "
    rf"{1 + BETA:g}$. То же случится на каждом следующем шаге, так что масштаб будет расти без "
    r"конца. Множитель $\sqrt{1-\beta}$ нужен, чтобы заранее освободить место для шума.",
)

TOTAL_NOISE = Predict(
    id="010-total-noise",
    title="Сколько шума набралось",
    task=f"Цепь сделала четыре шага с β = {FOUR.betas.tolist()}. Чему равна дисперсия x₄, если "
    "исходная точка x₀ известна?",
    hints=[
        "Перемножьте все 1−β, и вы получите ᾱ₄, долю сигнала. Всё, чего не хватает до единицы, "
        "приходится на шум."
    ],
    answer=FOUR.noise_var(4),
    decimals=2,
    mistakes={
        FOUR.beta(4): "Это шум только последнего шага, а в x₄ собран шум всех четырёх.",
        sum(FOUR.betas): "Просто сложить β нельзя, потому что каждый шаг сжимает и тот шум, "
        "который уже набран.",
        FOUR.alpha_bar(4): "Это ᾱ₄, доля сигнала. Дисперсия шума дополняет её до единицы.",
        FOUR.noise_var(4) ** 0.5: "Это стандартное отклонение, а дисперсия равна его квадрату.",
    },
    independent=lambda: sum(compute_noise_weights(FOUR.betas)[-1] ** 2),
    explanation=rf"Произведение всех $1-\beta_t$ даёт $\bar\alpha_4 = {FOUR.alpha_bar(4):.2f}$, "
    rf"поэтому дисперсия равна $1-\bar\alpha_4 = {FOUR.noise_var(4):.2f}$. На последний шаг из "
    f"неё приходится только ${FOUR.beta(4)}$, а остальное осталось от трёх предыдущих.",
)

ONE_STEP = Write(
    id="010-one-step",
    title="Один шаг вперёд",
    task="Напишите один шаг прямого процесса. Функция получает предыдущее состояние `x`, число "
    "`beta` и готовый стандартный шум `z`, а вернуть должна следующее состояние.",
    hints=[
        "В формуле шага β — это дисперсия шума, а не множитель при нём.",
        "Чтобы дисперсия сохранялась, квадраты двух множителей должны давать в сумме единицу.",
    ],
    solution="""\
import numpy as np

def step(x, beta, z):
    signal = np.sqrt(1 - beta) * x
    return signal + np.sqrt(beta) * z""",
    cases=[(X, 0.1, NOISE), (X, 0.75, NOISE), (NOISE, 0.002, X)],
    mistakes=[
        Mistake(
            "np.sqrt(beta)", "beta", "Шум умножен на β, но β — это дисперсия, и нужен её корень."
        ),
        Mistake("np.sqrt(1 - beta)", "(1 - beta)", "Сигнал умножен на 1−β, а нужно на √(1−β)."),
        Mistake(
            "np.sqrt(1 - beta) * ",
            "",
            "Сигнал не сжат, а без множителя √(1−β) дисперсия будет расти с каждым шагом.",
        ),
        Mistake("np.sqrt", "", "Потеряны оба корня: 1−β и β — это доли дисперсии, а не множители."),
    ],
    forbidden=[q_step, q_marginal],
    independent=lambda x, beta, z: q_marginal(Schedule([beta]), x, 1).at(z),
    alternatives=[
        "step = lambda x, b, z: (1 - b) ** 0.5 * x + b**0.5 * z",
        """\
from math import asin, cos, sin
def step(x, beta, z):
    angle = asin(beta**0.5)
    x *= cos(angle)
    x += sin(angle) * z
    return list(x)""",
    ],
    explanation="Когда величину умножают на число, её дисперсия умножается на квадрат этого "
    r"числа. Поэтому долям $1-\beta$ и $\beta$ отвечают множители $\sqrt{1-\beta}$ и "
    r"$\sqrt{\beta}$.",
)

JUMP = FindBug(
    id="010-jump",
    title="Прыжок на шаг t",
    task="Эта функция должна сразу вернуть xₜ, не проходя цепь, но ошибается. Учтите, что шаги "
    "считаются с единицы, а элементы массива — с нуля, так что `betas[0]` — это β₁. Найдите "
    "ошибку и исправьте её.",
    hints=["Сколько множителей должно войти в ᾱ₁ и сколько их входит в этом коде?"],
    solution="""\
import numpy as np

def jump(x0, betas, t, eps):
    alpha_bars = np.cumprod(1 - betas)
    a = alpha_bars[t - 1]
    signal = np.sqrt(a) * x0
    return signal + np.sqrt(1 - a) * eps""",
    cases=[(X, FIVE.betas.copy(), t, NOISE) for t in (1, 3, 5)],
    mistakes=[
        Mistake(
            "[t - 1]", "[t]", "Индекс сдвинут на единицу: в alpha_bars[t] лежит уже шаг t + 1."
        ),
        Mistake("np.cumprod", "", "Взято α одного шага, а нужно ᾱ, произведение по всем шагам."),
        Mistake("np.sqrt(1 - a)", "(1 - a)", "1−ᾱ — это дисперсия, и шум умножают на её корень."),
    ],
    forbidden=[q_marginal],
    independent=lambda x0, betas, t, eps: q_marginal(Schedule(betas), x0, t).at(eps),
    alternatives=[
        """\
def jump(x0, betas, t, eps):
    a = (1 - betas[:t]).prod()
    return a**0.5 * x0 + (1 - a) ** 0.5 * eps""",
        """\
def jump(x0, betas, t, eps):
    var = 0
    for beta in betas[:t]:
        x0, var = (1 - beta) ** 0.5 * x0, (1 - beta) * var + beta
    return x0 + var**0.5 * eps""",
    ],
    explanation=r"В `alpha_bars[0]` уже учтён первый шаг, поэтому $\bar\alpha_t$ лежит под "
    "индексом `t - 1`. С индексом `t` шума выходит на один шаг больше, а при $t = T$ массив "
    "просто кончается.",
)

SIMULATE = Write(
    id="010-simulate",
    title="Пути цепи",
    task="Выпустите из числа `x0` сразу `n` независимых путей цепи с шагами `betas`, а шум берите "
    "у генератора `rng`. Верните массив из `n` строк, в каждой из которых записан один путь: "
    "x₀, x₁ и так далее до последнего шага. Проверяется распределение путей, поэтому тянуть "
    "случайные числа можно в любом порядке.",
    hints=[
        "Держите текущие положения всех путей в одном массиве длины `n`. Свежий шум для них "
        "даёт `rng.standard_normal(n)`.",
        "Каждый шаг начинается там, где кончился предыдущий. Собрать состояния в столбцы "
        "поможет `np.stack(states, axis=1)`.",
    ],
    solution="""\
import numpy as np

def simulate(x0, betas, n, rng):
    x = np.full(n, x0)
    states = [x]
    for beta in betas:
        z = rng.standard_normal(n)
        x = np.sqrt(1 - beta) * x
        x = x + np.sqrt(beta) * z
        states.append(x)
    return np.stack(states, axis=1)""",
    cases=[
        (2.0, FOUR.betas.copy(), 10_000, np.random.default_rng(0)),
        (-0.5, np.array([0.6, 0.3]), 12_000, np.random.default_rng(1)),
    ],
    judge=SameLaw(),
    mistakes=[
        Mistake(
            "for beta in betas:\n        z = rng.standard_normal(n)",
            "z = rng.standard_normal(n)\n    for beta in betas:",
            "На всех шагах прибавляется один и тот же шум, а каждому шагу нужен свежий.",
        ),
        Mistake(
            "x = np.sqrt(1 - beta) * x\n        x = x + np.sqrt(beta) * z",
            "a = np.prod(1 - betas[:len(states)])\n        x = a**0.5 * x0 + (1 - a)**0.5 * z",
            "Каждый столбец в отдельности верен, но это не пути: у вас xₜ получается прямо из x₀ "
            "и не зависит от предыдущего состояния.",
        ),
        Mistake("np.sqrt(beta)", "beta", "Шум умножен на β, а нужно на √β."),
        Mistake(
            "[x]", "[]", "В пути не хватает начала: первым столбцом должна идти сама точка x₀."
        ),
        Mistake("axis=1", "axis=0", "Массив транспонирован: путь должен занимать строку."),
    ],
    forbidden=[chain, q_step],
    independent=sample_paths_in_closed_form,
    alternatives=[
        """\
import numpy as np
def simulate(x0, betas, n, rng):
    paths = np.full((n, len(betas) + 1), x0)
    for t, beta in enumerate(betas):
        paths[:, t + 1] = rng.normal((1 - beta) ** 0.5 * paths[:, t], beta**0.5)
    return paths""",
        """\
def simulate(x0, betas, n, rng):
    paths = [[x0] for _ in range(n)]
    for path in paths:
        for beta in betas.tolist():
            path.append((1 - beta) ** 0.5 * path[-1] - beta**0.5 * rng.normal())
    return paths""",
    ],
    equivalent=["x = x - np.sqrt(beta) * z"],
    explanation=r"Замкнутая форма говорит, как распределён каждый $x_t$ в отдельности, но ничего "
    "не говорит о том, как связаны соседние состояния. Чтобы получить именно путь, приходится "
    "идти шаг за шагом и на каждом шаге брать свежий шум.",
)
