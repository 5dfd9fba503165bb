"""How counts grow with the problem size: a short sum of powers, found from a few small runs."""

from collections.abc import Iterator
from itertools import combinations, groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

Power = tuple[float, int]  # size ** p * log2(size) ** q

_WHOLE: list[Power] = [(p, 0) for p in (0, 1, 2, 3, 4)]
_RARER: list[Power] = (
    [(p, 0) for p in (1 / 2, 1 / 3, 2 / 3, 3 / 2, 4 / 3)] + [(p, 1) for p in (0, 1, 2)] + [(1, 2)]
)
ROUNDING = 1.0  # counts are whole numbers, and some are means
NOISE = 2e-4  # an inexact form that fits better than this does so by luck
TERM_PENALTY, RARE_PENALTY, FREE_PENALTY = 6.0, 3.0, 8.0


def _forms(most_terms: int) -> Iterator[tuple[Power, ...]]:
    """Candidate sums, the simplest first, each with its fastest-growing term last."""
    for terms in range(1, most_terms + 1):
        if terms <= 2:
            yield from combinations(_WHOLE, terms)
            mixed = combinations(sorted(_WHOLE + _RARER), terms)
            yield from (form for form in mixed if set(form) - set(_WHOLE))
        else:  # polynomials in the size, or in the side of a square or cube of that many cells
            for root, degrees in ((1, range(2, 5)), (2, (2, 3)), (3, (3, 4))):
                for degree in (degree for degree in degrees if degree >= terms - 1):
                    yield tuple(((degree - lower) / root, 0) for lower in reversed(range(terms)))


def _bases(forms: Floats, sizes: Floats, unit: float) -> Floats:
    """For each form, a row for each size and a column for each term."""
    powers, logarithms = forms[:, None, :, 0], forms[:, None, :, 1]
    return np.asarray(
        (sizes[:, None] / unit) ** powers * np.log2(np.maximum(sizes[:, None], 2)) ** logarithms
    )


class Growth(NamedTuple):
    values: Floats  # a row for each target size
    leading: Floats  # for each column, the power of the size and of its logarithm in the fastest-growing term
    exact: NDArray[np.bool_]  # whether the form gives every count


def fit_growth(sizes: Floats, counts: Floats, targets: Floats) -> Growth:
    """Extend each column of `counts` (a row for each of two or more ascending sizes) to the target sizes.

    The simplest form that gives the counts exactly wins. Failing that, forms compete on their error, with a
    penalty for each term, against a plain power law. A form has fewer terms than there are sizes, so the
    counts can refute it.
    """
    unit, scale, columns = sizes[-1], np.maximum(counts.max(axis=0), 1), np.arange(counts.shape[1])
    best, best_score, exponents = _power_law(sizes, counts, targets)
    best_leading = np.column_stack([exponents, np.zeros(len(exponents))])
    # Weighting by size keeps the largest run from drowning the others.
    weights = (unit / sizes)[:, None]
    for terms, group in groupby(enumerate(_forms(min(4, len(sizes) - 1))), key=lambda pair: len(pair[1])):
        ranks, listed = zip(*group, strict=True)
        forms = np.array(listed, dtype=float)
        bases = _bases(forms, sizes, unit)
        factors = np.linalg.pinv(bases * weights) @ (counts * weights)
        errors = np.abs(bases @ factors - counts)
        leading = bases[:, -1, -1:] * factors[:, -1] / scale
        rarity = np.array([[RARE_PENALTY if set(form) - set(_WHOLE) else 1] for form in listed])
        score = TERM_PENALTY ** (terms - 1) * rarity * ((errors / np.maximum(counts, 1)).max(axis=1) + NOISE)
        # An inexact form may not rest on a term that the runs barely show.
        score = np.where((leading > 0.4) & (leading < 2.5), score, np.inf)
        exact = (errors.max(axis=1) < np.minimum(ROUNDING, 1e-5 * scale)) & (leading >= 0)
        score = np.where(exact, -1 / (1 + np.array(ranks))[:, None], score)
        chosen = score.argmin(axis=0)
        better = score[chosen, columns] < best_score
        values = np.einsum("ctk,ck->tc", _bases(forms, targets, unit)[chosen], factors[chosen, :, columns])
        best[:, better], best_leading[better] = values[:, better], forms[chosen[better], -1]
        best_score = np.minimum(best_score, score[chosen, columns])
    return Growth(np.maximum(best, 0), best_leading, best_score < 0)


def fade(sizes: Floats, shares: Floats, targets: Floats) -> Floats:
    """Extend columns of shares that are edge effects if they fall at every size. Others stay as they are."""
    falling = (shares[-1] > 0) & (shares[1:] < 0.9 * shares[:-1]).all(axis=0) & (len(sizes) > 2)
    before, after = np.where(falling, shares[-2:], 1)
    exponents = np.maximum(-1, np.log(after / before) / np.log(sizes[-1] / sizes[-2]))
    return np.asarray(shares[-1] * np.maximum(1, targets[:, None] / sizes[-1]) ** exponents)


def _power_law(sizes: Floats, counts: Floats, targets: Floats) -> tuple[Floats, Floats, Floats]:
    """A power law through the largest run, its score and its exponent. It never falls with size."""
    log_sizes = np.log(sizes / sizes[-1])[:, None]
    seen = counts > 0
    log_counts = np.log(np.where(seen, counts, 1) / np.maximum(counts[-1], 1e-9))
    exponents = (seen * log_sizes * log_counts).sum(axis=0) / ((seen * log_sizes**2).sum(axis=0) + 1e-12)
    exponents = np.clip(exponents, 0, 4)
    error = np.abs(np.expm1(log_sizes * exponents - log_counts) * seen).max(axis=0)
    grown = counts[-1] * (targets[:, None] / sizes[-1]) ** exponents
    return grown, FREE_PENALTY * (error + NOISE), exponents
