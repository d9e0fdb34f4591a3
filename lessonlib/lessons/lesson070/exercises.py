"""One DDIM step, uneven timesteps, a whole sampler, exact inversion and interpolation."""

import numpy as np

from ...api import ddim_step
from ...data.datasets import two_peaks
from ...diffusion.ddim import ddim, ddim_encode
from ...diffusion.ddpm import generate
from ...diffusion.models import Model, Predictor
from ...diffusion.schedules import cosine, from_alpha_bars
from ...iteration import last
from ...kit.exercises import FindBug, Mistake, Predict, SameLaw, Satisfies, Write
from ...validation import Array, Rng

PEAKS = two_peaks()
START_LEVEL, END_LEVEL, POINT, EPS = 0.36, 0.64, 1.6, 0.5
X0 = (POINT - (1 - START_LEVEL) ** 0.5 * EPS) / START_LEVEL**0.5
NEXT_POINT = END_LEVEL**0.5 * X0 + (1 - END_LEVEL) ** 0.5 * EPS

ONE_STEP = Predict(
    id="070-one-step",
    title="Один шаг вручную",
    task=f"На уровне ᾱ = {START_LEVEL} сеть увидела точку {POINT} и предсказала шум {EPS}. "
    f"Куда перенесёт эту точку шаг DDIM с η = 0 на уровень ᾱ = {END_LEVEL}?",
    hints=[
        "Сначала выясните, какому x₀ отвечает предсказанный шум.",
        "Соберите точку из того же x₀ и того же шума, но с множителями нового уровня.",
    ],
    answer=NEXT_POINT,
    decimals=2,
    mistakes={
        X0: "Это предсказанный x₀. На новом уровне к нему нужно снова примешать шум.",
        END_LEVEL**0.5 * X0: "Это только сигнал. Шаг DDIM сохраняет и предсказанный шум.",
        END_LEVEL * X0 + (1 - END_LEVEL) * EPS: "Множители у сигнала и шума — корни из ᾱ и 1 − ᾱ.",
    },
    independent=lambda: float(
        list(
            ddim(
                from_alpha_bars([END_LEVEL, START_LEVEL]), lambda *_: EPS, POINT, allow_signal=True
            )
        )[1]
    ),
    explanation=f"Точка разбирается на $\\hat x_0 = {X0:g}$ и шум, а затем собирается снова "
    f"с множителями ${END_LEVEL**0.5:g}$ и ${(1 - END_LEVEL) ** 0.5:g}$, и выходит "
    f"${NEXT_POINT:g}$.",
)


def _sample_respaced(levels: Array, steps: list[int], model: Model, x: Array) -> Array:
    return last(ddim(from_alpha_bars(levels[steps[::-1]]), model, x, allow_signal=True))


LEVELS = cosine(100).alpha_bar(np.arange(101))
STARTS = np.array([-1.2, 0.3, 0.8])

UNEVEN_STEPS = FindBug(
    id="070-uneven-steps",
    title="Генерация по списку шагов",
    task="Функция должна пройти DDIM с η = 0 по убывающему списку шагов `steps` и закончить на "
    "шаге 0; `levels[t]` — это ᾱ на шаге t. На списке [100, 75, 50, 25] она работает верно, а на "
    "[100, 67, 34, 1] портит сэмплы. Такую ошибку нашли в библиотеке diffusers. Исправьте её.",
    hints=[
        "Выпишите пары (t, s), которые получаются для второго списка.",
        "Шаг должен привести точку на тот самый уровень, который следующим назовут сети.",
    ],
    solution="""\
import numpy as np

def sample(levels, steps, model, x):
    for t, s in zip(steps, [*steps[1:], 0]):
        now, then = levels[t], levels[s]
        eps = model(x, now)
        x0 = (x - np.sqrt(1 - now) * eps) / np.sqrt(now)
        x = np.sqrt(then) * x0 + np.sqrt(1 - then) * eps
    return x""",
    cases=[
        (LEVELS, steps, PEAKS.eps, STARTS)
        for steps in ([100, 75, 50, 25], [100, 67, 34, 1], [90, 40, 20, 10, 5])
    ],
    mistakes=[
        Mistake(
            "for t, s in zip(steps, [*steps[1:], 0]):",
            "for t in steps:\n        s = max(t - steps[0] // len(steps), 0)",
            "Точка попадает на один уровень шума, а на следующем шаге сети называют другой.",
        ),
        Mistake("[*steps[1:], 0]", "steps[1:]", "Потерян последний переход, на шаг 0."),
    ],
    forbidden=[ddim, ddim_step],
    independent=_sample_respaced,
    alternatives=[
        """\
def sample(levels, steps, model, x):
    for i, t in enumerate(steps):
        a = levels[t]
        b = levels[steps[i + 1]] if i + 1 < len(steps) else 1
        eps = model(x, a)
        x = (b / a) ** 0.5 * (x - (1 - a) ** 0.5 * eps) + (1 - b) ** 0.5 * eps
    return x""",
        """\
from lessonlib import x0_from_eps
def sample(levels, steps, model, x):
    eps = model(x, levels[steps[0]])
    x0 = x0_from_eps(x, eps, levels[steps[0]])
    if len(steps) == 1:
        return x0
    a = levels[steps[1]]
    return sample(levels, steps[1:], model, a**0.5 * x0 + (1 - a) ** 0.5 * eps)""",
    ],
    explanation="Код вычислял следующий шаг сам, считая все промежутки равными. Когда это не так, "
    "шума в точке оказывается не столько, сколько объявлено сети. Следующий шаг нужно брать из "
    "того же списка.",
)


def predict_v(x: Array, alpha_bar: float) -> Array:
    v: Array = (alpha_bar**0.5 * x - PEAKS.x0(x, alpha_bar)) / (1 - alpha_bar) ** 0.5
    return v


def _sample_with_library(
    levels: list[float], model: Model, x: Array, eta: float, rng: Rng
) -> Array:
    schedule = from_alpha_bars(levels[1:])
    return last(ddim(schedule, Predictor(model, "v"), x, rng, eta=eta, allow_signal=True))


SAMPLER = Write(
    id="070-sampler",
    title="Весь сэмплер",
    task="Напишите DDIM с любым η для сети, которая предсказывает v: её вызывают как "
    "`predict_v(x, alpha_bar)`. Список `levels` хранит уровни от ᾱ₀ = 1 до последнего, и последний "
    "может быть ровно нулём. Массив `x` — это точки на последнем уровне. Верните, куда они придут; "
    "свежий шум берите из `rng`.",
    hints=[
        "Оба предсказания, x₀ и ε, получаются из v без деления: формулы есть в уроке 060.",
        "Списка β у вас нет, но β шага выражается через два соседних уровня.",
        "Дисперсия свежего шума равна η²·β̃, и ровно её нужно отнять у старого шума.",
    ],
    solution="""\
import numpy as np

def sample(levels, predict_v, x, eta, rng):
    for t in range(len(levels) - 1, 0, -1):
        now, then = levels[t], levels[t - 1]
        v = predict_v(x, now)
        x0 = np.sqrt(now) * x - np.sqrt(1 - now) * v
        eps = np.sqrt(1 - now) * x + np.sqrt(now) * v
        beta = 1 - now / then
        fresh = eta**2 * beta * (1 - then) / (1 - now)
        z = rng.standard_normal(x.shape)
        x = np.sqrt(then) * x0 + np.sqrt(fresh) * z
        x += np.sqrt(1 - then - fresh) * eps
    return x""",
    cases=[
        (levels, predict_v, np.full(10_000, start), eta, np.random.default_rng(0))
        for levels, start, eta in [
            ([1.0, 0.8, 0.4, 0.0], 0.7, 0.0),
            ([1.0, 0.8, 0.4, 0.0], 1.5, 0.5),
            ([1.0, 0.6, 0.4], 0.9, 1.0),
        ]
    ],
    judge=SameLaw(),
    mistakes=[
        Mistake("eta**2", "eta", "Число η умножает сам шум, а в дисперсию оно входит в квадрате."),
        Mistake(
            "1 - then - fresh",
            "1 - then",
            "Свежий шум добавлен, а старый не ослаблен, поэтому шума в точке слишком много.",
        ),
        Mistake(
            "np.sqrt(fresh) * z",
            "fresh * z",
            "Разброс слишком мал: свежий шум нужно умножать на корень из его дисперсии.",
        ),
        Mistake(
            "beta * (1 - then) / (1 - now)",
            "beta",
            "Под корнем вышло отрицательное число: дисперсия свежего шума равна η²·β̃, а не η²·β.",
        ),
    ],
    forbidden=[ddim, ddim_step, generate],
    equivalent=["x = np.sqrt(then) * x0 - np.sqrt(fresh) * z"],
    independent=_sample_with_library,
    alternatives=[
        """\
from lessonlib import eps_from_v, x0_from_v
def sample(levels, predict_v, x, eta, rng):
    for a, b in zip(levels[:0:-1], levels[-2::-1]):
        v, share = predict_v(x, a), eta**2 * (1 - a / b) / (1 - a)
        noise = rng.normal((1 - share) ** 0.5 * eps_from_v(x, v, a), share**0.5)
        x = b**0.5 * x0_from_v(x, v, a) + (1 - b) ** 0.5 * noise
    return x""",
        """\
def sample(levels, predict_v, x, eta, rng):
    *rest, a = levels
    x0 = a**0.5 * x - (1 - a) ** 0.5 * predict_v(x, a)
    if len(rest) == 1:
        return x0
    b = rest[-1]
    std = eta * ((1 - b) / (1 - a) * (1 - a / b)) ** 0.5
    mean = b**0.5 * x0 + ((1 - b - std**2) / (1 - a)) ** 0.5 * (x - a**0.5 * x0)
    return sample(rest, predict_v, mean - std * rng.normal(size=len(x)), eta, rng)""",
    ],
    explanation="Шагу нужны только $\\hat x_0$, $\\hat\\varepsilon$ и два уровня. Сеть, которая "
    "предсказывает $v$, даёт оба предсказания без деления и может стартовать с чистого шума.",
)

TOLERANCE = 1e-6


def _describe_round_trip_mismatch(
    code: Array, levels: Array, model: Model, x0: Array
) -> str | None:
    error = abs(last(ddim(from_alpha_bars(levels[1:]), model, code, allow_signal=True)) - x0).max()
    if error <= TOLERANCE:
        return None
    return f"После генерации из ваших кодов точки отстоят от исходных на {error:.2g}."


EXACT_INVERSE = Write(
    id="070-exact-inverse",
    title="Инверсия без ошибки",
    task="DDIM-инверсия из урока приближённая. Напишите точную: DDIM с η = 0 по тем же уровням "
    f"должен вернуть из вашего кода точки `x` с ошибкой не больше {TOLERANCE:.6f}. Уровни `levels` "
    "убывают от ᾱ₀ = 1, а `model(x, alpha_bar)` предсказывает шум, и вызывать её можно сколько "
    "угодно раз.",
    hints=[
        "Ошибка возникает оттого, что сети показывают старую точку вместо новой.",
        "После приближённого шага у вас есть оценка новой точки. Покажите сети её и сделайте "
        "тот же шаг из старой точки ещё раз.",
        "Повторяйте, пока оценка не перестанет меняться; пятидесяти повторов хватит.",
    ],
    solution="""\
import numpy as np

def encode(levels, model, x):
    for old, new in zip(levels, levels[1:]):
        guess = x
        for _ in range(50):
            eps = model(guess, new)
            x0 = (x - np.sqrt(1 - old) * eps) / np.sqrt(old)
            guess = np.sqrt(new) * x0 + np.sqrt(1 - new) * eps
        x = guess
    return x""",
    cases=[(np.cos(np.linspace(0, 0.8, 9)) ** 2, PEAKS.eps, STARTS)],
    judge=Satisfies(_describe_round_trip_mismatch),
    mistakes=[
        Mistake(
            "model(guess, new)",
            "model(x, new)",
            "Это приближённая инверсия из урока: сеть видит старую точку, а сэмплер покажет ей "
            "новую.",
        ),
        Mistake("model(guess, new)", "model(guess, old)", "Сэмплер назовёт сети новый уровень."),
    ],
    forbidden=[ddim_encode],
    equivalent=["for _ in range(51):"],
    alternatives=[
        """\
import numpy as np
from lessonlib import ddim, from_alpha_bars, last
def encode(levels, model, x):
    low, high = np.full_like(x, -9), np.full_like(x, 9)
    for _ in range(30):
        middle = (low + high) / 2
        run = ddim(from_alpha_bars(levels[1:]), model, middle, allow_signal=True)
        above = last(run) > x
        low, high = np.where(above, low, middle), np.where(above, middle, high)
    return low""",
        """\
def encode(levels, model, x):
    for a, b in zip(levels, levels[1:]):
        gap = (1 / b - 1) ** 0.5 - (1 / a - 1) ** 0.5
        start, before = x / a**0.5, x + 1
        while abs(x - before).max() > 1e-10:
            before, x = x, b**0.5 * (start + gap * model(x, b))
    return x""",
    ],
    explanation="Новая точка входит в обе части уравнения шага, и мы решаем его повторными "
    "подстановками. Такие итерации неподвижной точки "
    " сходятся, пока шаг достаточно мал, чтобы каждая поправка была меньше "
    "предыдущей. За точность приходится платить лишними вызовами сети.",
)

NORM_TOLERANCE, MAX_STEP_RATIO = 0.05, 2


def _describe_path_mismatch(path: Array, a: Array, b: Array, n: int) -> str | None:
    if not np.allclose(path[[0, -1]], [a, b], atol=1e-6):
        return "Первая строка должна совпадать с `a`, а последняя — с `b`."
    stds = path.std(axis=1)
    if abs(stds - 1).max() > NORM_TOLERANCE:
        return f"У одной из строк стандартное отклонение равно {stds[abs(stds - 1).argmax()]:.2f}."
    longest_step = np.linalg.norm(np.diff(path, axis=0), axis=1).max()
    if longest_step > MAX_STEP_RATIO * np.linalg.norm(b - a) / (n - 1):
        return "Между двумя соседними строками слишком большой скачок."
    return None


INTERPOLATE = Write(
    id="070-interpolate",
    title="Путь между двумя кодами",
    task="Чтобы плавно превратить один сэмпл в другой, соединяют их латентные коды `a` и `b` — два "
    "независимых вектора стандартного шума. Верните путь из `n` строк от `a` до `b`. Сеть видела "
    "только настоящий шум, поэтому стандартное отклонение чисел в каждой строке должно отличаться "
    f"от единицы не больше чем на {NORM_TOLERANCE}. Соседние строки могут отстоять друг от друга "
    f"не более чем в {MAX_STEP_RATIO} раза дальше, чем при равномерном движении по отрезку.",
    hints=[
        "Чему равна дисперсия полусуммы двух независимых шумов?",
        "Единице должна равняться не сумма весов при `a` и `b`, а сумма их квадратов.",
    ],
    solution="""\
import numpy as np

def interpolate(a, b, n):
    phi = np.linspace(0, np.pi / 2, n)
    weight_a, weight_b = np.cos(phi), np.sin(phi)
    return np.outer(weight_a, a) + np.outer(weight_b, b)""",
    cases=[(*np.random.default_rng(n).standard_normal((2, 16_384)), n) for n in (3, 9)],
    judge=Satisfies(_describe_path_mismatch),
    mistakes=[
        Mistake(
            "np.cos(phi), np.sin(phi)",
            "np.linspace(1, 0, n), np.linspace(0, 1, n)",
            "Это отрезок, и в его середине дисперсия вдвое меньше, чем у настоящего шума.",
        )
    ],
    alternatives=[
        """\
import numpy as np
def interpolate(a, b, n):
    w = np.linspace(0, 1, n)[:, None]
    return ((1 - w) * a + w * b) / np.hypot(1 - w, w)""",
        """\
import numpy as np
def interpolate(a, b, n):
    angle = np.arccos(a @ b / np.linalg.norm(a) / np.linalg.norm(b))
    return [(np.sin(angle - s) * a + np.sin(s) * b) / np.sin(angle)
            for s in np.linspace(0, angle, n)]""",
    ],
    explanation="В большой размерности почти весь шум лежит у сферы радиуса $\\sqrt{D}$, а отрезок "
    "проходит внутри неё, где сеть ничего не видела. Поэтому коды соединяют дугой; такую "
    "интерполяцию называют сферической (slerp).",
)
