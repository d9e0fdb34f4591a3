"""Conversions between ε, x₀, v and the score."""

from typing import Any

import numpy as np

from ...api import eps_from_score, p_step, score_from_eps, v_target, x0_from_eps
from ...data.datasets import two_peaks
from ...data.mixture import Mixture
from ...diffusion.schedules import Schedule, cosine
from ...kit.exercises import FindBug, Mistake, Predict, Write

LEVEL, EPS = 0.75, 0.6
SCORE = float(score_from_eps(EPS, LEVEL))
LOW_ALPHA_BAR, ERROR = 0.0004, 0.01
GAIN = abs(float(x0_from_eps(0, 1, LOW_ALPHA_BAR)))
XT, OTHER = np.array([0.5, -1.2]), np.array([-0.3, 0.8])


def net(xt: Any, a: float) -> Any:
    """The ideal prediction of v for two peaks."""
    eps = two_peaks().eps(xt, a)
    return v_target(x0_from_eps(xt, eps, a), eps, a)


def differentiate_log_density(step_size: float = 1e-6) -> float:
    xt, noised = (1 - LEVEL) ** 0.5 * EPS, Mixture([1], [0], (1 - LEVEL) ** 0.5)
    return float(noised.log_pdf(xt + step_size) - noised.log_pdf(xt - step_size)) / (2 * step_size)


SCORE_VALUE = Predict(
    id="060-score-value",
    title="Из шума в score",
    task=f"На уровне ᾱ = {LEVEL} сеть предсказала для некоторой точки шум {EPS}. Какой score "
    "в этой точке следует из её ответа?",
    hints=[
        "Шум увёл точку от данных, а score ведёт обратно к ним. Масштаб между ними задаёт √(1−ᾱ)."
    ],
    answer=SCORE,
    decimals=2,
    mistakes={
        -SCORE: "Потерян знак: score направлен против шума.",
        -EPS / (1 - LEVEL): "Делить нужно на стандартное отклонение √(1−ᾱ), а не на дисперсию.",
        -EPS * (1 - LEVEL) ** 0.5: "На √(1−ᾱ) нужно делить, а не умножать.",
        -EPS / LEVEL**0.5: "√ᾱ — это множитель сигнала, а здесь нужен множитель шума.",
    },
    independent=differentiate_log_density,
    explanation="Score направлен против шума и измерен в других единицах: "
    rf"$\nabla \ln q_t(x_t) = -\hat\varepsilon/\sqrt{{1-\bar\alpha}} = "
    f"-{EPS}/{(1 - LEVEL) ** 0.5:g} = {SCORE:g}$.",
)

TWEEDIE = Write(
    id="060-tweedie-formula",
    title="Формула Твиди",
    task="Известны зашумлённая точка `xt`, значение `score` в ней и уровень `alpha_bar`. Верните "
    "лучшую оценку исходной точки, то есть среднее x₀ при данном xₜ.",
    hints=["Прибавьте к точке score, умноженный на дисперсию шума, а потом отмените сжатие."],
    solution="""\
import numpy as np

def denoise(xt, score, alpha_bar):
    x = xt + (1 - alpha_bar) * score
    return x / np.sqrt(alpha_bar)""",
    cases=[(XT, OTHER, 0.3), (OTHER, XT, 0.9), (XT, OTHER, LOW_ALPHA_BAR)],
    mistakes=[
        Mistake("xt + ", "xt - ", "Score направлен к данным, поэтому его прибавляют."),
        Mistake(
            "(1 - alpha_bar)",
            "np.sqrt(1 - alpha_bar)",
            "Корень из дисперсии стоит при ε, а при score стоит сама дисперсия 1−ᾱ.",
        ),
        Mistake(" / np.sqrt(alpha_bar)", "", "Это оценка для √ᾱ·x₀, осталось поделить её на √ᾱ."),
    ],
    forbidden=[x0_from_eps],
    independent=lambda xt, score, a: x0_from_eps(xt, eps_from_score(score, a), a),
    alternatives=[
        "denoise = lambda xt, score, a: (xt + score) / a**0.5 - a**0.5 * score",
        """\
def denoise(xt, score, alpha_bar):
    std = (1 - alpha_bar) ** 0.5
    eps = -std * score
    return (xt - std * eps) * alpha_bar**-0.5""",
    ],
    explanation=r"Подставьте $\hat\varepsilon = -\sqrt{1-\bar\alpha}\,\nabla \ln q_t(x_t)$ в "
    r"формулу для $\hat x_0$. Два корня вместе дадут $1-\bar\alpha$, а два минуса — плюс.",
)

BETA_PROD = FindBug(
    id="060-beta-prod",
    title="Обманчивое имя",
    task="В библиотеке diffusers x₀ восстанавливают через переменные `alpha_prod_t` и "
    "`beta_prod_t`. Этот код написали по памяти, поверив их именам, и он ошибается. Исправьте "
    "его, помня, что `betas[0]` — это β₁.",
    hints=["Вспомните, на что умножается ε в замкнутой форме для xₜ."],
    solution="""\
import numpy as np

def predict_x0(betas, xt, eps, t):
    alpha_prod_t = np.prod(1 - betas[:t])
    beta_prod_t = 1 - alpha_prod_t
    x = xt - np.sqrt(beta_prod_t) * eps
    return x / np.sqrt(alpha_prod_t)""",
    cases=[(np.array([0.1, 0.15, 0.2, 0.05, 0.3]), XT, OTHER, t) for t in (5, 2, 1)],
    mistakes=[
        Mistake(
            "= 1 - alpha_prod_t",
            "= np.prod(betas[:t])",
            "Вопреки имени, beta_prod_t — не произведение β, а дисперсия накопленного шума.",
        ),
        Mistake(
            "= 1 - alpha_prod_t", "= betas[t - 1]", "Это шум одного шага, а в ε собран шум всех."
        ),
        Mistake(
            "= 1 - alpha_prod_t",
            "= betas[:t].sum()",
            "Сумма β близка к дисперсии накопленного шума, только пока шум мал.",
        ),
    ],
    forbidden=[x0_from_eps],
    independent=lambda betas, xt, eps, t: x0_from_eps(xt, eps, Schedule(betas).alpha_bar(t)),
    alternatives=[
        """\
def predict_x0(betas, xt, eps, t):
    a = (1 - betas).cumprod()[t - 1]
    return xt / a**0.5 - (1 / a - 1) ** 0.5 * eps""",
        """\
from lessonlib import Schedule
def predict_x0(betas, xt, eps, t):
    schedule = Schedule(betas)
    return xt / schedule.alpha_bar(t) ** 0.5 - eps / schedule.snr(t) ** 0.5""",
    ],
    explanation=r"Под именем `beta_prod_t` скрывается $1-\bar\alpha_t$. С произведением всех "
    r"$\beta$ эта величина совпадает только на первом шаге, так что проверка при $t = 1$ ошибку "
    "не заметит.",
)

ERROR_GAIN = Predict(
    id="060-error-gain",
    title="Во что вырастет ошибка",
    task=f"На уровне ᾱ = {LOW_ALPHA_BAR} сеть ошиблась в ε на {ERROR}. Какой по модулю окажется "
    f"ошибка "
    "в x₀, если восстановить его из этого предсказания?",
    hints=["Ошибка умножается на тот коэффициент, который стоит при ε в формуле для x₀."],
    answer=GAIN * ERROR,
    mistakes={
        ERROR: "Так было бы, если бы сеть предсказывала v, а пересчёт из ε делит на √ᾱ.",
        GAIN: "Это только коэффициент, и его осталось умножить на саму ошибку.",
        GAIN**2 * ERROR: "В 1/SNR раз растёт квадрат ошибки, а для самой ошибки нужен корень.",
        ERROR / GAIN: "Вы взяли коэффициент обратного пересчёта, из x₀ в ε.",
    },
    independent=lambda: ERROR / Schedule([1 - LOW_ALPHA_BAR]).snr(1) ** 0.5,
    explanation=rf"Коэффициент при $\varepsilon$ равен $\sqrt{{(1-\bar\alpha)/\bar\alpha}} \approx "
    f"{GAIN:.0f}$, поэтому ошибка вырастает примерно до ${GAIN * ERROR:.1f}$. При сильном шуме "
    "даже хорошее предсказание шума мало что говорит о данных.",
)

WRONG_TARGET = FindBug(
    id="060-wrong-target",
    title="Сеть отвечает на другой вопрос",
    task="Сеть `net` взяли из чужого проекта, где она хорошо работала, и подключили к своему шагу "
    "генерации. Исключений нет, но сэмплы совсем не похожи на данные. В комментарии записано, "
    "как её учили. Исправьте функцию, чтобы она возвращала верное среднее обратного шага.",
    hints=[
        "Сравните, что сеть училась предсказывать и что ждёт от неё `p_step`.",
        "Выразите ε через xₜ и ответ сети: домножьте оба равенства из комментария так, чтобы "
        "при сложении x₀ сократился.",
    ],
    solution="""\
import numpy as np
from lessonlib import p_step

# Так учили сеть:
# xt = √a·x0 + √(1−a)·eps
# target = √a·eps − √(1−a)·x0
# loss = (net(xt, a) − target)²

def step_mean(schedule, net, xt, t):
    a = schedule.alpha_bar(t)
    out = net(xt, a)
    eps = np.sqrt(1 - a) * xt + np.sqrt(a) * out
    return p_step(schedule, xt, eps, t).mean""",
    cases=[(cosine(10), net, XT, t) for t in (9, 5, 1)],
    mistakes=[
        Mistake(
            "np.sqrt(1 - a) * xt + np.sqrt(a) * out",
            "out",
            "Ответ сети принят за шум ε, хотя училась она предсказывать другую величину.",
        ),
        Mistake(
            "np.sqrt(1 - a) * xt + np.sqrt(a) * out",
            "np.sqrt(a) * xt - np.sqrt(1 - a) * out",
            "Так из v получают x₀, а функция p_step ждёт шум ε.",
        ),
        Mistake(
            "np.sqrt(1 - a) * xt + np.sqrt(a) * out",
            "(xt - np.sqrt(a) * out) / np.sqrt(1 - a)",
            "Ответ сети принят за x₀, но в её цели смешаны и данные, и шум.",
        ),
        Mistake(
            "xt + np", "xt - np", "Перепутан знак: в формулу для ε ответ сети входит с плюсом."
        ),
    ],
    independent=lambda schedule, net, xt, t: (
        p_step(schedule, xt, two_peaks().eps(xt, schedule.alpha_bar(t)), t).mean
    ),
    alternatives=[
        """\
from lessonlib import eps_from_v, p_step
def step_mean(c, net, xt, t):
    a = c.alpha_bar(t)
    return p_step(c, xt, eps_from_v(xt, net(xt, a), a), t).mean""",
        """\
from lessonlib import q_posterior
def step_mean(c, net, xt, t):
    a = c.alpha_bar(t)
    return q_posterior(c, xt, a**0.5 * xt - (1 - a) ** 0.5 * net(xt, a), t).mean""",
    ],
    explanation=r"Сеть училась предсказывать $v$, а шаг генерации читал её ответ как "
    r"$\varepsilon$. Формы массивов одинаковы, поэтому такая ошибка не вызывает исключения. "
    "Именно от неё защищает настройка `prediction_type` в diffusers: она должна совпадать с тем, "
    "чему учили сеть.",
)
