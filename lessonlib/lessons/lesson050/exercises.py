"""The loss, the gradients, a step of training and the sampling loop."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...api import p_step
from ...data.mixture import Mixture
from ...diffusion.ddim import ddim
from ...diffusion.ddpm import generate
from ...diffusion.schedules import Schedule, cosine
from ...iteration import last
from ...kit.exercises import FindBug, Mistake, Predict, SameLaw, Write

LEVEL = 0.64
XT, EPS, Z = np.array([0.5, -1.2]), np.array([0.3, -0.8]), np.array([1.1, 0.4])
INPUTS = np.array([[1.0, 2.0], [0.0, 3.0], [0.5, -1.0]])
DELTA = np.array([[0.1, -0.2], [0.4, 0.3], [-0.5, 0.7]])
FIRST_LAYER = np.array([[0.5, -0.3, 0.8, -1.0], [0.2, 0.9, -0.6, -0.1]])
SECOND_LAYER = np.array([[0.7, -0.4], [0.1, 0.6], [-0.9, 0.3], [0.5, 0.2]])
PEAKS = Mixture([1, 2], [-2, 1], 0.3)
LEVELS = np.array([[0.9], [0.4], [0.15]])


def model(xt: Any, alpha_bar: Any) -> Any:
    return PEAKS.eps(xt, alpha_bar)


def compute_numerical_gradient(
    loss: Callable[[Any], Any], weights: Any, step_size: float = 1e-6
) -> Any:
    """The gradient by central differences."""
    perturbations = step_size * np.eye(weights.size).reshape(-1, *weights.shape)
    differences = [loss(weights + d) - loss(weights - d) for d in perturbations]
    return np.reshape(differences, weights.shape) / (2 * step_size)


def apply_numerical_gradient_step(W1: Any, W2: Any, x0: Any, eps: Any, a: Any, lr: float) -> Any:
    def loss(W1: Any, W2: Any) -> Any:
        return np.mean((np.maximum((a**0.5 * x0 + (1 - a) ** 0.5 * eps) @ W1, 0) @ W2 - eps) ** 2)

    return W1 - lr * compute_numerical_gradient(
        lambda W: loss(W, W2), W1
    ), W2 - lr * compute_numerical_gradient(lambda W: loss(W1, W), W2)


def compute_optimal_loss() -> float:
    """The error is linear in x₀ and ε, so ±1 for each has the same mean square as N(0, 1)."""
    x0, eps = np.array([[1, 1, -1, -1], [1, -1, 1, -1]])
    xt = LEVEL**0.5 * x0 + (1 - LEVEL) ** 0.5 * eps
    return float(np.mean((eps - Mixture([1], [0], 1).eps(xt, LEVEL)) ** 2))


LOSS_FLOOR = Predict(
    id="050-loss-floor",
    title="Ниже не бывает",
    task=f"Данные распределены как N(0, 1), а уровень шума ᾱ = {LEVEL}. Лучшее возможное "
    "предсказание шума здесь равно √(1−ᾱ)·xₜ. Чему равен средний квадрат его ошибки?",
    hints=[
        "Подставьте xₜ = √ᾱ·x₀ + √(1−ᾱ)·ε в разность ε − √(1−ᾱ)·xₜ.",
        "Получится сумма двух независимых величин, и останется сложить их дисперсии.",
    ],
    answer=LEVEL,
    decimals=2,
    mistakes={
        0: "Даже лучшая модель не знает, каким был шум: в одну точку xₜ ведёт много пар x₀ и ε.",
        1 - LEVEL: "Эту часть дисперсии шума модель объяснила, а ошибка — это то, что осталось.",
        LEVEL**0.5: "Это корень из среднего квадрата ошибки, а нужен сам средний квадрат.",
        LEVEL**2: "Учтено только слагаемое с ε, а в ошибке есть ещё слагаемое с x₀.",
    },
    independent=compute_optimal_loss,
    explanation=r"Ошибка равна $\bar\alpha\,\varepsilon - \sqrt{\bar\alpha(1-\bar\alpha)}\,x_0$, "
    rf"а её дисперсия — $\bar\alpha^2 + \bar\alpha(1-\bar\alpha) = \bar\alpha = {LEVEL}$. Поэтому "
    "потери не падают до нуля, сколько бы мы ни учили сеть.",
)

LAYER_GRADIENT = Write(
    id="050-layer-gradient",
    title="Градиент слоя",
    task="Слой вычисляет `h @ W + b`, причём каждая строка `h` отвечает одному примеру. "
    "Производная потерь по выходу слоя уже известна и лежит в `delta`. Верните производную "
    "потерь по матрице `W`.",
    hints=[
        "В ответе столько строк, сколько у слоя входов, и столько столбцов, сколько выходов. "
        "Вклады разных примеров складываются."
    ],
    solution="""\
def weight_grad(h, delta):
    return h.T @ delta""",
    cases=[(INPUTS, DELTA), (INPUTS, DELTA[:, :1]), (INPUTS[:2], DELTA[1:])],
    mistakes=[
        Mistake("h.T @ delta", "delta.T @ h", "Ответ транспонирован: строки W отвечают входам."),
        Mistake(
            "@ delta", "@ delta / len(h)", "Делить не нужно, потому что усреднение учтено в delta."
        ),
        Mistake(
            "h.T @ delta",
            "h * delta",
            "Здесь нужно матричное произведение, которое заодно суммирует по примерам.",
        ),
    ],
    independent=lambda h, delta: compute_numerical_gradient(
        lambda W: np.sum(h @ W * delta), np.zeros((h.shape[1], delta.shape[1]))
    ),
    alternatives=[
        "import numpy as np\nweight_grad = lambda h, d: np.einsum('ij,ik->jk', h, d)",
        "import numpy as np\nweight_grad = lambda h, d: sum(map(np.outer, h, d))",
    ],
    explanation=r"Вес $W_{jk}$ связывает вход $j$ с выходом $k$ в каждом примере, поэтому "
    r"производная по нему равна $\sum_i H_{ij}\delta_{ik}$. Это и есть элемент матрицы "
    r"$H^{\top}\delta$.",
)

TRAINING_STEP = Write(
    id="050-training-step",
    title="Шаг обучения",
    task="Маленькая сеть предсказывает шум как `np.maximum(xt @ W1, 0) @ W2`. Зашумите строки `x0` "
    "шумом `eps` до уровней ᾱ, записанных в столбце `a`. Потерями служит квадрат ошибки в шуме, "
    "усреднённый по всем числам батча. Сделайте один шаг обычного градиентного спуска со "
    "скоростью `lr` и верните пару новых матриц.",
    hints=[
        "Сначала пройдите сеть вперёд и запомните скрытый слой, ведь он нужен обоим градиентам.",
        "Производная потерь по выходу равна удвоенной ошибке, делённой на `eps.size`.",
        "Назад она проходит через прежнюю матрицу `W2` и обнуляется там, где скрытый слой равен "
        "нулю.",
    ],
    solution="""\
import numpy as np

def train_step(W1, W2, x0, eps, a, lr):
    xt = np.sqrt(a) * x0
    xt += np.sqrt(1 - a) * eps
    h = np.maximum(xt @ W1, 0)
    delta = 2 * (h @ W2 - eps) / eps.size
    grad2 = h.T @ delta
    delta = delta @ W2.T * (h > 0)
    grad1 = xt.T @ delta
    return W1 - lr * grad1, W2 - lr * grad2""",
    cases=[
        (FIRST_LAYER, SECOND_LAYER, INPUTS, DELTA, LEVELS, 0.1),
        (SECOND_LAYER[:3].T, FIRST_LAYER.T[1:], DELTA[1:], INPUTS[1:], LEVELS[:2], 0.5),
    ],
    mistakes=[
        Mistake(" * (h > 0)", "", "На обратном пути забыт ReLU: где h = 0, производная гаснет."),
        Mistake("eps.size", "len(eps)", "Усреднять нужно по всем числам батча, а не по строкам."),
        Mistake("2 * (h", "(h", "Потеряна двойка, которую даёт производная квадрата."),
        Mistake("- lr", "+ lr", "Шаг сделан по градиенту, а потери убывают в обратную сторону."),
        Mistake(
            "@ W2.T",
            "@ (W2 - lr * grad2).T",
            "Матрица W2 обновлена слишком рано: оба градиента считают при прежних весах.",
        ),
        Mistake("W2 - eps", "W2 - x0", "Сеть должна предсказывать шум, а не исходные данные."),
    ],
    independent=apply_numerical_gradient_step,
    alternatives=[
        """\
import numpy as np
def train_step(W1, W2, x0, eps, a, lr):
    xt = a**0.5 * x0 + (1 - a) ** 0.5 * eps
    before = xt @ W1
    error = (before.clip(0) @ W2 - eps) * 2 * lr / x0.size
    W1 -= xt.T @ np.where(before > 0, error @ W2.T, 0)
    W2 -= before.clip(0).T @ error
    return [W1, W2]""",
        """\
import numpy as np
def train_step(W1, W2, x0, eps, a, lr):
    new1, new2 = W1.copy(), W2.copy()
    for x, noise in zip(a**0.5 * x0 + (1 - a) ** 0.5 * eps, eps):
        h = np.maximum(x @ W1, 0)
        push = 2 * lr * (noise - h @ W2) / eps.size
        new1 += np.outer(x, W2 @ push * np.sign(h))
        new2 += np.outer(h, push)
    return new1, new2""",
    ],
    explanation="В этих строках уместилось всё обучение диффузионной модели: зашумление по "
    "замкнутой форме, проход вперёд, проход назад и сдвиг весов. Настоящая сеть отличается "
    "размером и тем, что получает на вход ещё и уровень шума.",
)

SAMPLING_STEP = FindBug(
    id="050-sampling-step",
    title="Шаг генерации",
    task="Функция делает шаг от xₜ к xₜ₋₁ с дисперсией β, а `z` — свежий стандартный шум. Но моды "
    "у полученных сэмплов выходят заметно у́же, чем у данных. Найдите и исправьте ошибку.",
    hints=["Посчитайте дисперсию слагаемого со свежим шумом и сравните её с нужной."],
    solution="""\
import numpy as np

def sample_step(schedule, xt, eps, t, z):
    beta = schedule.beta(t)
    a = schedule.alpha_bar(t)
    x = xt - beta / np.sqrt(1 - a) * eps
    mean = x / np.sqrt(1 - beta)
    if t == 1:
        return mean
    return mean + np.sqrt(beta) * z""",
    cases=[(cosine(10), XT, EPS, t, Z) for t in (7, 2, 1)],
    mistakes=[
        Mistake("np.sqrt(beta)", "beta", "Свежий шум умножен на β, а нужно на √β."),
        Mistake("t == 1", "t == 0", "На последнем шаге, при t = 1, шум добавлять не нужно."),
        Mistake(" + np.sqrt(beta) * z", "", "Если идти по одним средним, моды станут ещё у́же."),
        Mistake(
            "np.sqrt(beta)",
            "np.sqrt(1 - a)",
            "1−ᾱ — это шум всей цепи до шага t, а добавить нужно шум одного шага.",
        ),
    ],
    forbidden=[p_step],
    independent=lambda schedule, xt, eps, t, z: p_step(schedule, xt, eps, t).at(z * (t > 1)),
    alternatives=[
        """\
def sample_step(c, xt, eps, t, z):
    mean = (xt - c.beta(t) * eps / c.noise_var(t) ** 0.5) / c.alpha(t) ** 0.5
    return mean + (t > 1) * c.beta(t) ** 0.5 * z""",
        """\
from lessonlib import Gaussian, score_from_eps
def sample_step(c, xt, eps, t, z):
    xt += c.beta(t) * score_from_eps(eps, c.alpha_bar(t))
    return Gaussian(xt / c.alpha(t) ** 0.5, c.beta(t) if t > 1 else 0).at(z)""",
    ],
    explanation=r"Чтобы получить дисперсию $\beta_t$, шум нужно умножить на $\sqrt{\beta_t}$. "
    r"Малое $\beta_t$ намного меньше своего корня, поэтому с ошибкой шума почти не остаётся "
    "и сэмплы стягиваются к центрам мод.",
)

SAMPLER = Write(
    id="050-sampler",
    title="Генерация целиком",
    task="Напишите всю генерацию для одномерных данных: начните с `n` чисел из N(0, 1), пройдите "
    "расписание от шага `schedule.T` до первого и верните полученные `n` сэмплов. Ведите "
    "все точки одним массивом: шум для него предсказывает `model(x, alpha_bar)`, а случайные числа "
    "даёт `rng`. Дисперсия шага равна β, но на последнем шаге шум не добавляется.",
    hints=[
        "Шаги в нужном порядке перечисляет `range(schedule.T, 0, -1)`.",
        "На каждом шаге спросите модель о текущей точке и уровне `schedule.alpha_bar(t)`, "
        "посчитайте среднее и прибавьте к нему свежий шум.",
    ],
    solution="""\
import numpy as np

def sample(schedule, model, n, rng):
    x = rng.standard_normal(n)
    for t in range(schedule.T, 0, -1):
        beta = schedule.beta(t)
        a = schedule.alpha_bar(t)
        eps = model(x, a)
        x = x - beta / np.sqrt(1 - a) * eps
        x = x / np.sqrt(1 - beta)
        if t > 1:
            x = rng.normal(x, np.sqrt(beta))
    return x""",
    cases=[
        (Schedule([0.1, 0.3, 0.6, 0.85]), model, 10_000, np.random.default_rng(0)),
        (Schedule([0.3] * 9), model, 4_000, np.random.default_rng(1)),
        # A long chain forgets how it started, and this one does not.
        (Schedule([0.05, 0.3]), model, 10_000, np.random.default_rng(2)),
    ],
    judge=SameLaw(),
    mistakes=[
        Mistake("t > 1", "t > 0", "Шум добавлен и на последнем шаге, поэтому сэмплы размыты."),
        Mistake("np.sqrt(beta)", "beta", "Свежий шум умножен на β, а нужно на √β."),
        Mistake("t > 1", "False", "Свежий шум не добавляется вовсе, и сэмплы слишком скучены."),
        Mistake(
            "range(schedule.T, 0, -1)",
            "range(1, schedule.T + 1)",
            "Шаги идут от первого к последнему, а генерация проходит цепь в обратную сторону.",
        ),
        Mistake("T, 0, -1", "T, 1, -1", "Цикл останавливается раньше времени: пропущен шаг t = 1."),
        Mistake("T, 0, -1", "T - 1, 0, -1", "Цикл начинается слишком поздно: пропущен шаг t = T."),
        Mistake(
            "rng.standard_normal(n)",
            "np.zeros(n)",
            "Все точки выходят из одного места, а каждой нужен свой стартовый шум из N(0, 1).",
        ),
        Mistake(
            "rng.standard_normal(n)",
            "2 * rng.standard_normal(n)",
            "Стартовый шум слишком широк: его дисперсия должна равняться единице.",
        ),
        Mistake(" / np.sqrt(1 - beta)", "", "Сжатие не отменено: среднее нужно поделить на √α."),
    ],
    forbidden=[generate, ddim, p_step],
    independent=lambda schedule, model, n, rng: last(
        generate(schedule, model, rng.standard_normal(n), rng, allow_signal=True)
    ),
    alternatives=[
        """\
def sample(c, model, n, rng):
    x, *noises = rng.standard_normal((n, c.T)).T
    for t, z in zip(range(c.T, 0, -1), [*noises, 0]):
        score = -model(x, c.alpha_bar(t)) / c.noise_var(t) ** 0.5
        x = (x + c.beta(t) * score) / c.alpha(t) ** 0.5 + c.beta(t) ** 0.5 * z
    return x""",
        """\
from lessonlib import q_posterior, x0_from_eps
def sample(c, model, n, rng, t=0):
    if t == c.T:
        return rng.normal(size=n)
    x, a = sample(c, model, n, rng, t + 1), c.alpha_bar(t + 1)
    mean = q_posterior(c, x, x0_from_eps(x, model(x, a), a), t + 1).mean
    return rng.normal(mean, c.beta(t + 1) ** 0.5) if t else mean""",
    ],
    explanation="Генерация повторяет один и тот же шаг, двигаясь от чистого шума к данным. Модель "
    "каждый раз смотрит на текущую точку и текущий уровень, а свежий шум возвращает тот разброс, "
    "который теряется при переходе к среднему.",
)
