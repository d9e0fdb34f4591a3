"""A list of words: text whose ideal model, and that model's errors, are known exactly."""

from collections.abc import Iterable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from ..data.blocks import map_row_blocks
from ..diffusion.schedules import Schedule, check_schedule
from ..validation import (
    MAX_STATES,
    Array,
    as_count,
    as_level,
    make_read_only,
    validate_distribution,
    validate_symbols,
)
from .categorical import Symbols
from .symbols import SymbolModel, noise_matrix

MASK = "*"
MAX_CELLS = 20_000_000  # in any table that is kept for the whole list
MAX_EXACT_LENGTH = 10  # `chances` visits every set of positions
MIN_PROBABILITY = 1e-300  # replaces zero, so that an impossible pattern selects the nearest words

LESSON_010_WORDS = (
    "батче ближе важно взять видит видна время всего выбор дойти задан запас затем здесь знаем "
    "знать малом малых метод можно нужен нужна нужно одной одном плата почти равна ровно самое "
    "сетью сжата снова сразу стоит сумма такой тогда точно тянет уметь форма форме через числа "
    "число чтобы шагах шагов шкала шумом этого этому"
)


class Words:
    """Equally likely words of one length. Symbols are numbered along `alphabet`, the mask last."""

    def __init__(self, words: Iterable[str]) -> None:
        self.words = _validate_words(words)
        self.alphabet = "".join(sorted(set("".join(self.words)))) + MASK
        word_count, length, state_count = len(self.words), len(self.words[0]), len(self.alphabet)
        as_count(state_count, "the number of symbols", maximum=MAX_STATES)
        as_count(word_count * length * state_count, "words × letters × symbols", maximum=MAX_CELLS)
        self.codes = np.array([self.encode(word) for word in self.words])
        self.codes.flags.writeable = False
        self.masking = make_read_only(np.eye(state_count)[-1])
        self.uniform = make_read_only((1 - self.masking) / (state_count - 1))

    def encode(self, text: str) -> Symbols:
        if unknown := set(text) - set(self.alphabet):
            raise ValueError(f"{min(unknown)!r} is not in the alphabet {self.alphabet!r}")
        return np.array([self.alphabet.index(letter) for letter in text], dtype=np.intp)

    def decode(self, x: ArrayLike) -> str:
        """The text of these symbols, with a space between rows."""
        rows = np.atleast_2d(validate_symbols(x, "x", len(self.alphabet)))
        letters = np.array(list(self.alphabet))[rows.reshape(-1, rows.shape[-1])]
        return " ".join(map("".join, letters))

    def hit_rate(self, x: ArrayLike) -> float:
        """The fraction of rows that spell a word of the list."""
        rows = self._validate_rows(x, "x").reshape(-1, self.codes.shape[1])
        as_count(len(rows), "the number of rows")
        known = set(map(tuple, self.codes.tolist()))
        return sum(tuple(row) in known for row in rows.tolist()) / len(rows)

    def ideal(self, pi: ArrayLike) -> SymbolModel:
        """The ideal model under the noise π: P(each letter of x₀ | all of x_t)."""
        pi = validate_distribution(pi, "pi", len(self.alphabet))
        word_count, length = self.codes.shape
        elements_per_row = max(word_count, length * len(pi))

        def model(xt: ArrayLike, alpha_bar: float) -> Array:
            log_jump = np.log(noise_matrix(as_level(alpha_bar, "alpha_bar"), pi) + MIN_PROBABILITY)
            compute_block = partial(self._compute_letter_posteriors, log_jump)
            rows = self._validate_rows(xt, "xt")
            return map_row_blocks(compute_block, rows, elements_per_row=elements_per_row)

        return model

    def chances(self, schedule: Schedule) -> Array:
        """The exact probability that the ideal model, unmasking by this schedule, writes each word.

        Their sum is the expected `hit_rate`. A subset of unmasked positions is a bitmask.
        """
        check_schedule(schedule)
        word_count, length = self.codes.shape
        as_count(length, "the length of a word", maximum=MAX_EXACT_LENGTH)
        as_count(word_count * 3**length, "words × 3 ** letters", maximum=MAX_CELLS)
        subsets = np.arange(2**length)
        is_unmasked = (subsets[:, None] >> np.arange(length)) % 2 == 1
        after, before = np.nonzero((subsets[:, None] & subsets) == subsets)  # sorted by `after`
        revealed, masked = is_unmasked[after] & ~is_unmasked[before], ~is_unmasked[after]

        # P(correct letter) is its frequency among the words that match the unmasked positions.
        match_counts = np.array(
            [self._count_matching_words(positions) for positions in is_unmasked]
        )
        p_correct = np.ones((len(after), word_count))
        for d in range(length):
            fractions = match_counts[before | 1 << d] / match_counts[before]
            p_correct *= np.where(revealed[:, d, None], fractions, 1)

        # P(exactly this subset is unmasked, and its letters match this word)
        p_consistent = np.zeros((len(subsets), word_count))
        p_consistent[0] = 1
        for t in range(schedule.T, 0, -1):
            p_stay_masked = schedule.noise_var(t - 1) / schedule.noise_var(t)
            transition = (1 - p_stay_masked) ** revealed.sum(axis=1) * p_stay_masked ** masked.sum(
                axis=1
            )
            flows = p_consistent[before] * transition[:, None] * p_correct
            p_consistent = np.add.reduceat(flows, np.searchsorted(after, subsets))
        chances: Array = p_consistent[-1]
        return chances

    def _compute_letter_posteriors(self, log_jump: Array, xt: Symbols) -> Array:
        """P(letter of x₀ | x_t), where `log_jump[i, j]` = ln q(x_t = j | x₀ = i)."""
        rows, state_count = xt.reshape(-1, xt.shape[-1]), len(log_jump)
        log_likelihood = np.zeros((len(rows), len(self.words)))  # ln q(x_t | word)
        for observed, letters in zip(rows.T, self.codes.T, strict=True):
            log_likelihood += log_jump.T[observed].take(letters, axis=1)
        weights = np.exp(log_likelihood - log_likelihood.max(axis=1, keepdims=True))
        weights /= weights.sum(axis=1, keepdims=True)
        # At each position, add up the weights of the words that have the same letter there.
        offsets, bin_count = state_count * np.arange(len(rows))[:, None], len(rows) * state_count
        sums = [
            np.bincount((offsets + letters).ravel(), weights.ravel(), bin_count)
            for letters in self.codes.T
        ]
        posteriors = np.reshape(sums, (len(sums), len(rows), state_count)).swapaxes(0, 1)
        return posteriors.reshape(*xt.shape, state_count)

    def _count_matching_words(self, positions: ArrayLike) -> Symbols:
        """For each word, how many words share its letters at these positions."""
        patterns = np.where(positions, self.codes, -1)
        _, group, sizes = np.unique(patterns, axis=0, return_inverse=True, return_counts=True)
        return sizes[group]

    def _validate_rows(self, x: ArrayLike, name: str) -> Symbols:
        rows, length = validate_symbols(x, name, len(self.alphabet)), self.codes.shape[1]
        if rows.shape[-1:] != (length,):
            raise ValueError(f"{name} has shape {rows.shape}, but a word has {length} letters")
        return rows


def five_letter_words() -> Words:
    """The five-letter words of lesson 010's original text."""
    return Words(LESSON_010_WORDS.split())


def _validate_words(words: Iterable[str]) -> tuple[str, ...]:
    if isinstance(words, str):
        raise TypeError("words must be a list of words, not one string: pass text.split()")
    distinct = tuple(dict.fromkeys(words))
    as_count(len(distinct), "the number of words")
    for word in distinct:
        if not isinstance(word, str):
            raise TypeError(f"each word must be a string, got {word!r}")
        if not word or MASK in word:
            raise ValueError(f"a word must not be empty or hold the mask {MASK!r}, got {word!r}")
        if len(word) != len(distinct[0]):
            raise ValueError(f"words must have one length, got {distinct[0]!r} and {word!r}")
    return distinct
