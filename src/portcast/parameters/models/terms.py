"""The forms that a scaling law may take: a sum of terms, each a product of powers and logarithms."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from portcast.stats.encoding import Floats

Factor = tuple[Fraction, int]  # x ** power * log2(x) ** logarithms
Monomial = tuple[int, ...]  # for each parameter, a position in FACTORS
LawTerms = tuple[Monomial, ...]  # sorted, so that equal sums are equal

_GROWING = "1/4 1/3 1/2 2/3 3/4 1 5/4 4/3 3/2 5/3 7/4 2 9/4 7/3 5/2 8/3 11/4 3 7/2 4"
_FALLING = "-1/4 -1/3 -1/2 -2/3 -3/4 -1 -3/2 -2 -3"
FACTORS: list[Factor] = [
    *((Fraction(0), logarithms) for logarithms in (0, 1, 2)),
    *((Fraction(power), 0) for power in f"{_GROWING} {_FALLING}".split()),
    *((Fraction(power), 1) for power in ["-1", "1/2", "1", "3/2", "2", "3"]),
    *((Fraction(power), 2) for power in (1, 2, 3)),
]
LINEAR = FACTORS.index((Fraction(1), 0))
POWERS = np.array([float(power) for power, _ in FACTORS])
LOGARITHMS = np.array([logarithms for _, logarithms in FACTORS])
# How unusual a factor is in programs, from 0 for none to about 2.
RARITY = np.array(
    [
        {1: 0.0, 2: 0.5, 3: 0.8, 4: 1.0}[power.denominator]
        + 0.5 * (logarithms - (power == 0 and logarithms > 0))
        + 0.5 * (power > 3 or power < -1)
        + 0.25 * (power != 0 or logarithms > 0)
        for power, logarithms in FACTORS
    ]
)


def factor_values(values: Floats) -> Floats:
    """A row for each factor, at these values of one parameter."""
    return np.asarray(values ** POWERS[:, None] * np.log2(values) ** LOGARITHMS[:, None])


def neighbours(form: LawTerms, choices: Sequence[Sequence[int]], most_terms: int) -> Iterator[LawTerms]:
    """The forms one step away: a term changed in one factor, dropped, or added.

    `choices` has the factors that each parameter may take. A new term is one factor, alone or in place of
    that parameter's in a term that is there already.
    """
    constant = (0,) * len(choices)

    def variations(term: Monomial) -> Iterator[Monomial]:
        for parameter, factors in enumerate(choices):
            changed = ((*term[:parameter], factor, *term[parameter + 1 :]) for factor in factors)
            yield from (new for new in changed if new not in form)

    for position, term in enumerate(form):
        others = form[:position] + form[position + 1 :]
        if others:
            yield others
        yield from (tuple(sorted((*others, new))) for new in variations(term))
    if len(form) < most_terms:
        if constant not in form:
            yield (constant, *form)
        for term in dict.fromkeys((constant, *form)):
            yield from (tuple(sorted((*form, new))) for new in variations(term))


def formula(form: LawTerms, coefficients: Floats, names: Sequence[str]) -> str:
    """As in 2.01 + 0.0103 * p * log2(p)."""
    terms = [
        " * ".join(
            [
                f"{coefficient:.4g}",
                *(text for pair in zip(names, term, strict=True) for text in _texts(*pair)),
            ]
        )
        for term, coefficient in zip(form, coefficients, strict=True)
    ]
    return terms[0] + "".join(f" - {term[1:]}" if term[0] == "-" else f" + {term}" for term in terms[1:])


def _texts(name: str, factor: int) -> Iterator[str]:
    power, logarithms = FACTORS[factor]
    if power:
        yield name if power == 1 else f"{name}^{power}" if str(power).isdigit() else f"{name}^({power})"
    if logarithms:
        yield f"log2({name})" if logarithms == 1 else f"log2({name})^{logarithms}"
