"""Noise on symbols, its loss, and two ways to take the masks off."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from ...api import noise_matrix
from ...discrete.categorical import Symbols
from ...discrete.symbols import generate_symbols, steady
from ...discrete.words import Words
from ...iteration import last
from ...kit.exercises import FindBug, Mistake, Predict, SameLaw, Write
from ...validation import Array, Rng

ALPHABET_SIZE, LEVEL = 5, 0.4
TRIPLES = Words(["000", "111"])
TRIPLE_HITS = 3 / 8 + 3 / 8 / 2 + 2 / 8 / 4
WORDS = Words(["0000", "1111", "2222", "0012"])
MASK = len(WORDS.alphabet) - 1
TEXT_COUNT = 4000
LONG_TEXT_LENGTH = (
    16  # positions for `counting_model`, which is also its number of letters and its mask
)
PREDICTIONS = np.array([[7, 2, 1], [1, 6, 3], [2, 3, 5], [4, 4, 2]]) / 10
DRAW_DESCRIPTION = (
    "Вызов `draw(p, rng)` сэмплирует по букве из каждого распределения на последней оси `p`."
)
MODEL_DESCRIPTION = (
    "Вызов `model(x)` для целого массива формы `(n, D)` возвращает вероятности исходных букв "
    "формы `(n, D, K)`, а маска имеет номер `mask`."
)

_ideal = WORDS.ideal(WORDS.masking)


def model(x: Symbols) -> Array:
    return np.asarray(_ideal(x, 1 / 2))[..., :MASK]


def counting_model(x: Symbols) -> Array:
    """Predicts the count of unmasked positions, so that a sample records its unmasking rate."""
    masked = x == LONG_TEXT_LENGTH
    letters = np.where(masked, np.sum(~masked, axis=-1, keepdims=True), x)
    return np.eye(LONG_TEXT_LENGTH)[letters]


def _sample_with_library(
    model: Callable[[Symbols], Array], n: int, D: int, T: int, mask: int, rng: Rng
) -> Symbols:
    def with_mask(x: ArrayLike, _alpha_bar: float) -> Array:
        return np.dstack([model(np.asarray(x)), np.zeros((n, D))])

    start, masking = np.full((n, D), mask), np.eye(mask + 1)[mask]
    return last(generate_symbols(steady(T), with_mask, start, masking, rng))


def _sample_matching_words(_model: object, x: Symbols, mask: int, rng: Rng) -> Symbols:
    matches = ((x[0] == WORDS.codes) | (x[0] == mask)).all(axis=1)
    return rng.choice(WORDS.codes[matches], len(x))


SURVIVES = Predict(
    id="100-survives",
    title="Та же буква",
    task=f"В алфавите {ALPHABET_SIZE} букв, шум равномерный, а ᾱ к этому шагу равно {LEVEL}. С "
    f"какой "
    "вероятностью на месте исходной буквы стоит она же?",
    hints=["Буква могла уцелеть, а могла быть заменена на саму себя."],
    answer=LEVEL + (1 - LEVEL) / ALPHABET_SIZE,
    decimals=2,
    mistakes={
        LEVEL: "Так было бы с масками. Случайная замена иногда возвращает ту же букву.",
        LEVEL + 1 / ALPHABET_SIZE: "Замена происходит не всегда, а с вероятностью 1 − ᾱ.",
        LEVEL**0.5: "Корень нужен гауссову шуму, а здесь ᾱ — сама вероятность уцелеть.",
    },
    independent=lambda: noise_matrix(LEVEL, np.ones(ALPHABET_SIZE) / ALPHABET_SIZE)[0, 0],
    explanation=r"Это диагональный элемент матрицы $\bar Q_t$: $\bar\alpha_t + (1-\bar\alpha_t)/K"
    f" = {LEVEL + (1 - LEVEL) / ALPHABET_SIZE:g}$.",
)

TRIPLE = Predict(
    id="100-triple",
    title="Три символа за два шага",
    task="Данные — равновероятные слова «000» и «111». Идеальная модель снимает маски за два "
    "шага по расписанию из урока. С какой вероятностью получится одно из этих двух слов?",
    hints=[
        "Каждый символ открывается на первом или на втором шаге с равными шансами.",
        "Важно только, сколько символов открылось первыми: остальные повторят за ними.",
    ],
    answer=TRIPLE_HITS,
    decimals=3,
    mistakes={
        3 / 4: "Это ответ для двух символов. У трёх больше возможностей открыться вместе.",
        1 / 4: "Так выходит, когда все три символа открываются сразу, то есть за один шаг.",
        1 - TRIPLE_HITS: "Это вероятность ошибки.",
    },
    independent=lambda: float(TRIPLES.chances(steady(2)).sum()),
    explanation="Из восьми равновероятных раскладов в трёх первым открывается один символ, и слово "
    "верно всегда. В трёх других первыми открываются два, и они совпадают в половине случаев. "
    "В двух оставшихся все три открываются вместе и совпадают в четверти случаев. Итого "
    rf"$\tfrac38 + \tfrac3{{16}} + \tfrac1{{16}} = {TRIPLE_HITS:g}$.",
)

LOSS_BUG = FindBug(
    id="100-loss-bug",
    title="Слишком хорошая потеря",
    task="Функция должна вернуть слагаемое оценки L для одного текста на шаге `t` при расписании "
    "из урока. В строке d массива `p` стоят вероятности, которые модель дала буквам в позиции d, "
    "а маска имеет номер `mask`. Сложив такие слагаемые, автор получил оценку ниже энтропии "
    "данных, чего быть не может. Найдите ошибку.",
    hints=["Сравните код с формулой для L: что в ней происходит с закрытыми позициями?"],
    solution="""\
import numpy as np

def loss(p, x0, xt, t, mask):
    right = p[np.arange(len(x0)), x0]
    surprise = -np.log(right[xt == mask])
    return surprise.sum() / t""",
    cases=[
        (PREDICTIONS, np.array([0, 1, 2, 0]), np.array([3, 1, 3, 3]), 4, 3),
        (PREDICTIONS, np.array([2, 0, 1, 1]), np.array([2, 3, 3, 1]), 2, 3),
    ],
    mistakes=[
        Mistake(".sum()", ".mean()", "Потеря по-прежнему не растёт с числом закрытых букв."),
        Mistake("[xt == mask]", "", "Открытые буквы угадывать не нужно, и в оценку они не входят."),
        Mistake(" / t", "", "Потерян вес шага: закрытая буква открывается с вероятностью 1/t."),
    ],
    # The KL between (stay masked, open rightly) under the true kernel and under the model.
    independent=lambda p, x0, xt, t, mask: sum(
        np.dot([1 - 1 / t, 1 / t], np.log([1, (1 / t) / (probabilities[letter] / t)]))
        for probabilities, letter in zip(p[xt == mask], x0[xt == mask], strict=True)
    ),
    alternatives=[
        "from math import log\n\ndef loss(p, x0, xt, t, mask):\n"
        "    return -sum(log(p[d, x0[d]]) for d in range(len(x0)) if xt[d] == mask) / t",
        "import numpy as np\n\ndef loss(p, x0, xt, t, mask):\n"
        "    return -np.log(p[:, x0].diagonal() ** (xt == mask)).sum() / t",
    ],
    explanation="Библиотечная перекрёстная энтропия обычно усредняет по позициям, а в оценке "
    "стоит сумма. Вес $1/t$ уже учитывает, что масок становится больше, и усреднение делит на их "
    "число второй раз. Сеть при этом учится, но полученное число перестаёт быть оценкой "
    "правдоподобия.",
)

UNMASK = Write(
    id="100-unmask",
    title="Весь сэмплер",
    task="Напишите генерацию с масками за `T` шагов по расписанию из урока и верните `n` текстов "
    f"по `D` символов. {MODEL_DESCRIPTION} {DRAW_DESCRIPTION} Пользоваться `generate_symbols` "
    f"нельзя.",
    hints=[
        "Начните с массива из одних масок и пройдите t от T до 1.",
        "На каждом шаге сэмплируйте буквы для всех позиций, но впишите их только на места масок, "
        "причём каждую с вероятностью 1/t.",
    ],
    solution="""\
import numpy as np
from lessonlib import draw

def unmask(model, n, D, T, mask, rng):
    x = np.full((n, D), mask)
    for t in range(T, 0, -1):
        guess = draw(model(x), rng)
        lucky = rng.random(x.shape) < 1 / t
        x = np.where(lucky & (x == mask), guess, x)
    return x""",
    cases=[
        *((model, TEXT_COUNT, 4, T, MASK, np.random.default_rng(T)) for T in (1, 2)),
        (
            counting_model,
            TEXT_COUNT,
            LONG_TEXT_LENGTH,
            4,
            LONG_TEXT_LENGTH,
            np.random.default_rng(4),
        ),
    ],
    judge=SameLaw(),
    forbidden=[generate_symbols],
    mistakes=[
        Mistake("1 / t", "1 / T", "Остались маски: вероятность открыться должна расти к концу."),
        Mistake(
            "1 / t",
            "(T - t + 1) / T",
            "Маски снимаются слишком рано. Доля открытых букв растёт равномерно, но выбирают "
            "только среди ещё закрытых, и у каждой из них впереди t равноправных шагов.",
        ),
        Mistake(
            "1 / t",
            "(1 / T if t > 1 else 1)",
            "Слишком много масок доживает до последнего шага. Вероятность открыться должна расти "
            "постепенно, чтобы каждый шаг открывал в среднем поровну.",
        ),
        Mistake(
            "draw(model(x), rng)",
            "model(x).argmax(axis=-1)",
            "Самая вероятная буква всегда одна и та же. Букву нужно сэмплировать.",
        ),
        Mistake(
            "model(x)",
            "model(np.full((n, D), mask))",
            # A loop from 1 to T gives the same distribution, so one message names both causes.
            "Буквы вышли независимыми, как за один шаг. Причин бывает две: цикл идёт от 1 к T, и "
            "при t = 1 сразу снимаются все маски, или модель не видит уже открытых букв.",
        ),
    ],
    independent=_sample_with_library,
    alternatives=[
        """\
import numpy as np

def unmask(model, n, D, T, mask, rng):
    x, moments = np.full((n, D), mask), rng.integers(T, size=(n, D))
    for step in range(T):
        now = moments == step
        x[now] = rng.multinomial(1, model(x)[now]).argmax(axis=1)
    return x""",
        """\
import numpy as np
from lessonlib import draw

def unmask(model, n, D, T, mask, rng):
    x = np.full((n, D), mask)
    for t in range(T, 0, -1):
        p = np.dstack([model(x) / t, np.full((n, D), 1 - 1 / t)])
        x = np.where(x == mask, draw(p, rng), x)
    return x""",
    ],
    explanation="На последнем шаге $\\nu_1 = 1$, поэтому масок не остаётся. Цикл у больших моделей "
    "похож, но позиции они часто выбирают не случайно: LLaDA, например, открывает за шаг заданное "
    "число токенов, причём тех, в которых сеть увереннее всего.",
)

FILL = Write(
    id="100-fill",
    title="Дописать без ошибок",
    task="В каждой строке массива `x` часть букв закрыта. Заполните пропуски так, чтобы "
    "с идеальной моделью получались только настоящие слова, причём все подходящие с верными "
    f"вероятностями. {MODEL_DESCRIPTION} {DRAW_DESCRIPTION}",
    hints=[
        "Ошибка появляется, только когда несколько букв слова открываются вместе.",
        "Обходите позиции по одной и после каждой спрашивайте модель заново.",
    ],
    solution="""\
import numpy as np
from lessonlib import draw

def fill(model, x, mask, rng):
    start = x.copy()
    for d, column in enumerate(start.T):
        guess = draw(model(x)[:, d], rng)
        x[:, d] = np.where(column == mask, guess, column)
    return x""",
    cases=[
        (model, np.tile(WORDS.encode(text), (TEXT_COUNT, 1)), MASK, np.random.default_rng(seed))
        for seed, text in enumerate(["****", "***2", "*0**"])
    ],
    judge=SameLaw(),
    forbidden=[generate_symbols],
    mistakes=[
        Mistake(
            "model(x)",
            "model(start)",
            "Буквы выбраны независимо, как за один шаг: модель не видит только что вписанных.",
        ),
        Mistake(
            "draw(model(x)[:, d], rng)",
            "model(x)[:, d].argmax(axis=1)",
            "Слова настоящие, но из всех подходящих всегда выходит одно и то же.",
        ),
    ],
    independent=_sample_matching_words,
    alternatives=[
        """\
from lessonlib import draw

def fill(model, x, mask, rng):
    for d in rng.permutation(x.shape[1]):
        x[:, d] = draw(model(x), rng)[:, d]
    return x""",
        """\
def fill(model, x, mask, rng):
    while (rows := (x == mask).any(axis=1).nonzero()[0]).size:
        d = (x[rows] == mask).argmax(axis=1)
        x[rows, d] = rng.multinomial(1, model(x)[rows, d]).argmax(axis=1)
    return x""",
    ],
    explanation="Произведение условных вероятностей букв равно вероятности слова при любом порядке "
    "обхода, поэтому приближения здесь нет вовсе. Модель с масками умеет дописывать и начало, "
    "и середину текста, и отдельно учить её этому не нужно.",
)
