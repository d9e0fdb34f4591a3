"""The exact kernel given x₀, the model's step, and the bound."""

from typing import Any

import numpy as np

from ...api import p_step, q_marginal, q_posterior, x0_from_eps
from ...data.datasets import two_peaks
from ...diffusion.gaussian import Gaussian
from ...diffusion.schedules import Schedule, linear
from ...kit.exercises import FindBug, Mistake, Predict, Write

TWO = Schedule([0.2, 0.5])
FIVE = Schedule([0.1, 0.15, 0.2, 0.05, 0.3])
VARIANCE = float(q_posterior(TWO, 0, 0, 2).var)
XT, OTHER = np.array([0.5, -1.2]), np.array([2.0, 0.4])
CASES = [(FIVE, XT, OTHER, 5), (FIVE, XT, OTHER, 2), (linear(), OTHER, XT, 300)]


def model(xt: Any, alpha_bar: Any) -> Any:
    return two_peaks().eps(xt, alpha_bar)


def integrate_bound(schedule: Schedule, model: Any, x0: float, eps: Any) -> Any:
    def log_pdf(gaussian: Gaussian, x: Any) -> Any:
        return -((x - gaussian.mean) ** 2 / gaussian.var + np.log(2 * np.pi * gaussian.var)) / 2

    def kl(q: Gaussian, p: Gaussian) -> Any:
        x = q.mean + np.sqrt(q.var) * np.linspace(-10, 10, 201)
        return np.trapezoid(np.exp(log_pdf(q, x)) * (log_pdf(q, x) - log_pdf(p, x)), x)

    total = kl(q_marginal(schedule, x0, schedule.T), Gaussian(0, 1))
    for t, noise in enumerate(eps, 1):
        xt = q_marginal(schedule, x0, t).at(noise)
        p = p_step(schedule, xt, model(xt, schedule.alpha_bar(t)), t)
        total += kl(q_posterior(schedule, xt, x0, t), p) if t > 1 else -log_pdf(p, x0)
    return total


POSTERIOR_VARIANCE = Predict(
    id="040-posterior-variance",
    title="Дисперсия точного ядра",
    task=f"В цепи всего два шага: β₁ = {TWO.beta(1)} и β₂ = {TWO.beta(2)}. Чему равна дисперсия "
    "промежуточного состояния x₁, если известны и начало x₀, и конец x₂?",
    hints=["Эта дисперсия и есть β̃₂. Чтобы её посчитать, сначала найдите 1−ᾱ₁ и 1−ᾱ₂."],
    answer=VARIANCE,
    decimals=3,
    mistakes={
        TWO.beta(2): "Это β₂, дисперсия шага вперёд, а знание x₀ делает разброс меньше.",
        TWO.noise_var(1): "Такой была бы дисперсия при одном известном x₀, а знание x₂ её "
        "уменьшает.",
        TWO.beta(2) * TWO.noise_var(2) / TWO.noise_var(1): "Дробь перевёрнута: β̃ должна быть "
        "меньше, чем β.",
        VARIANCE**0.5: "Это стандартное отклонение, а дисперсия равна его квадрату.",
    },
    independent=lambda: 1 / (1 / TWO.beta(1) + TWO.alpha(2) / TWO.beta(2)),
    explanation=rf"Здесь $1-\bar\alpha_1 = {TWO.noise_var(1):g}$ и $1-\bar\alpha_2 = "
    rf"{TWO.noise_var(2):g}$, поэтому $\tilde\beta_2 = {TWO.beta(2)} \cdot {TWO.noise_var(1):g}"
    rf"/{TWO.noise_var(2):g} \approx {VARIANCE:.3f}$. Два известных конца оставляют меньше "
    "неопределённости, чем любой из них в отдельности.",
)

POSTERIOR_MEAN = Write(
    id="040-posterior-mean",
    title="Среднее точного ядра",
    task="Верните среднее μ̃ обратного шага с номером t ≥ 2, когда известны и `xt`, и `x0`. Всё "
    "нужное дают методы расписания: `beta(t)`, `alpha(t)` и `alpha_bar(t)`.",
    hints=["У обоих весов в знаменателе стоит 1−ᾱₜ, а в числители входит ᾱ предыдущего шага."],
    solution="""\
import numpy as np

def posterior_mean(schedule, xt, x0, t):
    beta = schedule.beta(t)
    now = schedule.alpha_bar(t)
    before = schedule.alpha_bar(t - 1)
    a = np.sqrt(1 - beta) * (1 - before)
    b = np.sqrt(before) * beta
    return (a * xt + b * x0) / (1 - now)""",
    cases=CASES,
    mistakes=[
        Mistake("(1 - beta)", "(now)", "В весе xₜ под корнем должно стоять α одного шага, а не ᾱ."),
        Mistake("np.sqrt(before)", "np.sqrt(now)", "Индекс сдвинут: в весе x₀ нужно ᾱ шага t−1."),
        Mistake(
            "b * x0",
            "(1 - now - a) * x0",
            "Сумма весов меньше единицы, поэтому один вес нельзя получить из другого.",
        ),
        Mistake("a * xt + b * x0", "b * xt + a * x0", "Веса при xₜ и x₀ поменялись местами."),
    ],
    forbidden=[q_posterior, p_step],
    independent=lambda schedule, xt, x0, t: q_posterior(schedule, xt, x0, t).mean,
    alternatives=[
        """\
def posterior_mean(c, xt, x0, t):
    prior, step = 1 / c.noise_var(t - 1), c.alpha(t) / c.beta(t)
    centres = prior * c.alpha_bar(t - 1) ** 0.5 * x0 + step * xt / c.alpha(t) ** 0.5
    return centres / (prior + step)""",
        """\
from lessonlib import eps_from_x0
def posterior_mean(c, xt, x0, t):
    eps = eps_from_x0(xt, x0, c.alpha_bar(t))
    return (xt - c.beta(t) / c.noise_var(t) ** 0.5 * eps) / c.alpha(t) ** 0.5""",
    ],
    explanation=r"Среднее складывается из $x_t$ и $x_0$ с весами, которые выведены в уроке. Их "
    "сумма немного меньше единицы, поэтому каждый вес приходится считать по своей формуле.",
)

FIRST_STEP = FindBug(
    id="040-first-step",
    title="Тихая ошибка",
    task="Функция должна возвращать β̃ для любого шага t от 1 до T, причём `betas[0]` — это β₁. "
    "На одном из шагов она молча даёт неверный ответ. Найдите этот шаг и исправьте код.",
    hints=[
        "Проследите, какой элемент массива попадает в `before` при t = 1.",
        "До первого шага шума ещё нет, то есть ᾱ₀ = 1.",
    ],
    solution="""\
import numpy as np

def posterior_var(betas, t):
    levels = np.cumprod(1 - betas)
    now = levels[t - 1]
    before = levels[t - 2] if t > 1 else 1
    share = (1 - before) / (1 - now)
    return share * betas[t - 1]""",
    cases=[(FIVE.betas.copy(), t) for t in (1, 2, 5)] + [(TWO.betas.copy(), 1)],
    mistakes=[
        Mistake(" if t > 1 else 1", "", "При t = 1 индекс равен −1, и берётся конец массива."),
        Mistake("else 1", "else 0", "ᾱ₀ равно единице, а не нулю: в начале есть только сигнал."),
        Mistake(
            "else 1", "else now", "Так выходит β̃₁ = β₁, но x₀ известен, и разброса быть не должно."
        ),
    ],
    forbidden=[q_posterior, p_step],
    independent=lambda betas, t: q_posterior(Schedule(betas), 0, 0, t).var,
    alternatives=[
        """\
def posterior_var(betas, t):
    before, now = (1 - betas[: t - 1]).prod(), (1 - betas[:t]).prod()
    return (1 - before) / (1 - now) * betas[t - 1]""",
        """\
def posterior_var(betas, t):
    if t == 1:
        return 0
    return 1 / (1 / (1 - (1 - betas[: t - 1]).prod()) + 1 / betas[t - 1] - 1)""",
    ],
    explanation="Отрицательный индекс в Python означает счёт с конца, поэтому исключения не "
    r"возникает. Первому шагу нужен отдельный случай $\bar\alpha_0 = 1$, и тогда "
    r"$\tilde\beta_1 = 0$.",
)

MODEL_MEAN = Write(
    id="040-model-mean",
    title="Среднее через шум",
    task="Посмотрев на точку `xt`, сеть предсказала шум `eps`. Верните среднее обратного шага "
    "с номером t для расписания `schedule`.",
    hints=["В `eps` собран шум всех t шагов, а за один шаг его вычитают с множителем β/√(1−ᾱ)."],
    solution="""\
import numpy as np

def model_mean(schedule, xt, eps, t):
    beta = schedule.beta(t)
    a = schedule.alpha_bar(t)
    x = xt - beta / np.sqrt(1 - a) * eps
    return x / np.sqrt(1 - beta)""",
    cases=[*CASES, (FIVE, OTHER, XT, 1)],
    mistakes=[
        Mistake(
            "beta / np.sqrt(1 - a)",
            "np.sqrt(beta)",
            "Так вычитают шум одного шага, но ε — это шум всех t шагов.",
        ),
        Mistake("(1 - beta)", "(a)", "Делить нужно на √α одного шага, а не на √ᾱ."),
        Mistake(
            " / np.sqrt(1 - beta)", "", "Шаг вперёд сжал точку, так что осталось поделить на √α."
        ),
        Mistake("np.sqrt(1 - a)", "(1 - a)", "В знаменателе при ε потерян корень из 1−ᾱ."),
    ],
    forbidden=[p_step, q_posterior],
    independent=lambda c, xt, eps, t: (
        q_posterior(c, xt, x0_from_eps(xt, eps, c.alpha_bar(t)), t).mean
    ),
    alternatives=[
        """\
def model_mean(c, xt, eps, t):
    xt += c.beta(t) * -eps / c.noise_var(t) ** 0.5
    return xt * c.alpha(t) ** -0.5""",
        """\
def model_mean(c, xt, eps, t):
    x0 = (xt - c.noise_var(t) ** 0.5 * eps) / c.alpha_bar(t) ** 0.5
    from_x0 = c.alpha_bar(t - 1) ** 0.5 * c.beta(t) * x0
    return (from_x0 + c.alpha(t) ** 0.5 * c.noise_var(t - 1) * xt) / c.noise_var(t)""",
    ],
    explanation=r"Мы вычитаем долю предсказанного шума, а затем отменяем сжатие, то есть делим на "
    r"$\sqrt{\alpha_t}$. Получается то же самое $\tilde\mu_t$, только записанное через "
    r"$\varepsilon$.",
)

BOUND = Write(
    id="040-bound",
    title="Оценка целиком",
    task="Соберите верхнюю оценку для −ln p(x₀), где `x0` — одно число. В неё входят "
    "KL-дивергенция между концом цепи и N(0, 1), дивергенции всех шагов t ≥ 2 и минус логарифм "
    "плотности x₀ на последнем обратном шаге. Дисперсия шага модели равна β, а шум предсказывает "
    "`model(xt, alpha_bar)`. Вместо усреднения возьмите на шаге t одну точку xₜ, полученную из "
    "x₀ с шумом `eps[t - 1]`. Обойдитесь без готовых `q_posterior` и `p_step`.",
    hints=[
        "Выразите каждое слагаемое через ошибку сети в ε: квадрат этой ошибки входит в сумму "
        "с весом β/(2α(1−ᾱ)), в том числе и при t = 1.",
        "Кроме ошибки в среднем, KL-дивергенция содержит (r − 1 − ln r)/2, где r — отношение "
        "дисперсии точного распределения к дисперсии модели.",
        "При t = 1 вместо KL берут минус логарифм гауссовой плотности, поэтому к квадрату ошибки "
        "добавляется её нормировка.",
    ],
    solution="""\
import numpy as np

def bound(schedule, model, x0, eps):
    def mismatch(r):  # отношение дисперсий
        return (r - 1 - np.log(r)) / 2

    a = schedule.alpha_bar(schedule.T)
    total = a * x0**2 / 2 + mismatch(1 - a)
    for t, noise in enumerate(eps, 1):
        beta = schedule.beta(t)
        a = schedule.alpha_bar(t)
        xt = np.sqrt(a) * x0
        xt += np.sqrt(1 - a) * noise
        w = beta / (2 * (1 - beta) * (1 - a))
        total += w * (noise - model(xt, a))**2
        if t > 1:
            before = schedule.alpha_bar(t - 1)
            r = (1 - before) / (1 - a)
            total += mismatch(r)
        else:
            total += np.log(2 * np.pi * beta) / 2
    return total""",
    cases=[
        (FIVE, model, 0.8, np.array([0.5, -1.2, 0.3, 1.4, -0.6])),
        (TWO, model, -1.3, np.array([-0.4, 0.9])),
    ],
    mistakes=[
        Mistake(
            "a * x0**2 / 2 + mismatch(1 - a)",
            "0",
            "Потеряно слагаемое для конца цепи: от сети оно не зависит, но в оценку входит.",
        ),
        Mistake("+= w * ", "+= ", "Веса отброшены, как при обучении, но без них это не оценка."),
        Mistake(
            "+= mismatch(r)",
            "+= mismatch(1 / r)",
            "Отношение дисперсий перевёрнуто: в числителе стоит дисперсия точного ядра.",
        ),
        Mistake(
            "+= mismatch(r)",
            "+= 0",
            "В KL шагов учтены только средние, а дисперсии у двух гауссиан тоже различаются.",
        ),
        Mistake(
            "np.log(2 * np.pi * beta) / 2",
            "0",
            "В плотности последнего обратного шага потерян нормировочный множитель.",
        ),
    ],
    forbidden=[q_posterior, p_step],
    independent=integrate_bound,
    alternatives=[
        """\
import numpy as np
def bound(schedule, model, x0, eps):
    beta = schedule.betas
    a = np.cumprod(1 - beta)
    errors = eps - model(a**0.5 * x0 + (1 - a) ** 0.5 * eps, a)
    ratio = (1 - a[:-1]) / (1 - a[1:])
    weighted = np.sum(beta / (1 - beta) / (1 - a) * errors**2)
    ends = a[-1] * (x0**2 - 1) - np.log(1 - a[-1]) + np.log(2 * np.pi * beta[0])
    return (weighted + ends + np.sum(ratio - 1 - np.log(ratio))) / 2""",
        """\
from math import e, log, pi
from lessonlib import q_marginal
def bound(c, model, x0, eps):
    end = q_marginal(c, x0, c.T)
    total = end.mean**2 + end.var - log(e * end.var)
    for t in range(c.T, 0, -1):
        xt = q_marginal(c, x0, t).at(eps[t - 1])
        beta, noise = c.beta(t), c.noise_var(t)
        miss = beta * (eps[t - 1] - model(xt, c.alpha_bar(t))) / (noise * c.alpha(t)) ** 0.5
        var = beta * c.noise_var(t - 1) / noise
        total += (miss**2 + var) / beta + log(2 * pi * beta)
        total -= log(2 * pi * e * var) if t > 1 else 0
    return total / 2""",
    ],
    explanation="От сети в оценке зависят только взвешенные квадраты ошибок, а всё прочее задано "
    r"расписанием и точкой $x_0$. Настоящая оценка получится, если усреднить ответ этой функции "
    r"по шуму $\varepsilon$; отдельное её значение может оказаться и меньше, чем $-\ln p(x_0)$.",
)
