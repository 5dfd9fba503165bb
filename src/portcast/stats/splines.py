"""Piecewise polynomial regression: restricted cubic splines, with forward selection of terms.

Knots and basis follow Harrell, Regression Modeling Strategies, second edition, 2015.
"""

from dataclasses import dataclass
from itertools import combinations, product
from math import prod
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats
from sklearn.base import BaseEstimator, RegressorMixin

from portcast.stats.encoding import Floats, Predictor, blocks, exp, predictors_of, strength
from portcast.stats.validation import INTERVAL

# The outermost quantile for each number of knots; the others lie evenly between (Harrell 2015).
OUTER_QUANTILE = {3: 0.1, 4: 0.05, 5: 0.05, 6: 0.05, 7: 0.025}
MOST_INTERACTING = 10  # the strongest predictors, whose products are candidates
WIDEST_INTERACTION = 40
MOST_SELECTION_ROWS = 4000

# A column of the design is a product of factors: (predictor, column of that predictor's basis).
BasisColumn = tuple[tuple[int, int], ...]


def place_knots(values: Floats, count: int) -> Floats:
    """Knots at fixed quantiles, or none (a straight line) where fewer than three are possible."""
    distinct = np.unique(values)
    count = min(count, len(distinct))
    if count < 3:
        return np.empty(0)
    if count == len(distinct):
        return distinct
    quantiles = np.linspace(OUTER_QUANTILE[count], 1 - OUTER_QUANTILE[count], count)
    knots = np.unique(np.quantile(values, quantiles))
    return knots if len(knots) == count else np.quantile(distinct, quantiles)


def spline_basis(values: Floats, knots: Floats) -> Floats:
    """x and k - 2 curves, cubic between the knots and straight beyond them (Harrell 2015)."""
    if len(knots) == 0:
        return values[:, None]
    cubes = np.maximum(values[:, None] - knots, 0) ** 3
    inner, before_last, last = knots[:-2], knots[-2], knots[-1]
    tails = (cubes[:, -1:] * (before_last - inner) - cubes[:, -2:-1] * (last - inner)) / (last - before_last)
    return np.column_stack([values, (cubes[:, :-2] + tails) / (last - knots[0]) ** 2])


@dataclass(frozen=True)
class Term:
    """Columns that enter the model, and are tested, together."""

    name: str
    predictors: tuple[int, ...]
    columns: tuple[BasisColumn, ...]


class SplineRegression(RegressorMixin, BaseEstimator):
    """Least squares of the log response on a spline of each numeric column and indicators of each other.

    knots: for every predictor (0 for straight lines); by default 4 to 7, more for a stronger predictor.
    interactions: add the products of predictors that lower Akaike's information criterion (AIC).
    rows_per_coefficient: a term that would leave fewer is not taken.
    """

    def __init__(
        self, knots: int | None = None, interactions: bool = True, rows_per_coefficient: float = 3
    ) -> None:
        self.knots = knots
        self.interactions = interactions
        self.rows_per_coefficient = rows_per_coefficient

    def fit(self, rows: pd.DataFrame, target: ArrayLike) -> Self:
        response = np.log(np.asarray(target, float))
        self.predictors_ = predictors_of(rows)
        self.strengths_ = [strength(rows[p.name], response) for p in self.predictors_]
        self.knots_ = [
            np.empty(0) if p.levels else place_knots(p.scaled(rows), self._knot_count(power, len(rows)))
            for p, power in zip(self.predictors_, self.strengths_, strict=True)
        ]
        sample = np.random.default_rng(0).permutation(len(rows))[:MOST_SELECTION_ROWS]
        self.terms_ = self._select(self._bases(rows.iloc[sample]), response[sample])

        # The normal equations, summed in blocks, keep a long table's design out of memory.
        width = 1 + sum(len(term.columns) for term in self.terms_)
        self.gram_, self.moments_ = np.zeros((width, width)), np.zeros(width)
        for block in blocks(len(rows)):
            design = self._design(rows.iloc[block])
            self.gram_ += design.T @ design
            self.moments_ += design.T @ response[block]
        self.inverse_gram_, rank = _invert(self.gram_)
        self.coefficients_ = self.inverse_gram_ @ self.moments_
        self.residuals_ = response - self._predict_response(rows)
        self.freedom_ = max(len(rows) - rank, 1)
        self.variance_ = float(self.residuals_ @ self.residuals_) / self.freedom_
        self.total_squares_ = float(response.var()) * len(rows)
        return self

    def predict(self, rows: pd.DataFrame) -> Floats:
        return exp(self._predict_response(rows))

    def predict_interval(self, rows: pd.DataFrame) -> tuple[Floats, Floats]:
        """Student's prediction interval, which takes the residuals to be normal and of one variance."""
        designs = (self._design(rows.iloc[block]) for block in blocks(len(rows)))
        leverage = np.concatenate(
            [((design @ self.inverse_gram_) * design).sum(axis=1) for design in designs]
        )
        half = stats.t.ppf((1 + INTERVAL) / 2, self.freedom_) * np.sqrt(self.variance_ * (1 + leverage))
        centre = self._predict_response(rows)
        return exp(centre - half), exp(centre + half)

    def significance(self) -> pd.DataFrame:
        """For each term in order of entry: R squared so far, and the F test of dropping it from the whole."""
        ends = np.cumsum([1, *(len(term.columns) for term in self.terms_)])
        everything = np.arange(ends[-1])
        whole, rank = self._explained(everything)
        constant = self._explained(everything[:1])[0]
        lines = []
        for term, start, end in zip(self.terms_, ends[:-1], ends[1:], strict=True):
            without, lower_rank = self._explained(np.delete(everything, np.s_[start:end]))
            freedom = rank - lower_rank
            ratio = max(whole - without, 0) / freedom / max(self.variance_, 1e-300) if freedom else np.nan
            r_squared = (self._explained(everything[:end])[0] - constant) / (self.total_squares_ or np.nan)
            knots = len(self.knots_[term.predictors[0]]) if len(term.predictors) == 1 else 0
            lines.append(
                (term.name, knots, freedom, r_squared, ratio, stats.f.sf(ratio, freedom, self.freedom_))
            )
        return pd.DataFrame(lines, columns=["term", "knots", "df", "r_squared", "f", "p"])

    def formula(self, response: str = "time") -> str:
        """The model in a line. rcs(x, k) is a restricted cubic spline with k knots; a:b is a product."""
        names = [
            self._main_effect(term.predictors[0]) if len(term.predictors) == 1 else term.name
            for term in self.terms_
        ]
        return f"ln({response}) ~ {' + '.join(names) or '1'}"

    def _main_effect(self, index: int) -> str:
        predictor, knots = self.predictors_[index], self.knots_[index]
        if predictor.levels:
            return f"factor({predictor.name})"
        return f"rcs({predictor.expression}, {len(knots)})" if len(knots) else predictor.expression

    def _knot_count(self, power: float, rows: int) -> int:
        if self.knots is not None:
            return self.knots
        wanted = 4 + int(np.searchsorted([0.005, 0.05, 0.2], power))
        return min(wanted, 1 + int(rows / (2 * self.rows_per_coefficient * len(self.predictors_))))

    def _bases(self, rows: pd.DataFrame) -> list[Floats]:
        return [_basis(p, knots, rows) for p, knots in zip(self.predictors_, self.knots_, strict=True)]

    def _design(self, rows: pd.DataFrame) -> Floats:
        bases = self._bases(rows)
        return np.hstack([np.ones((len(rows), 1)), *(_columns(term, bases) for term in self.terms_)])

    def _predict_response(self, rows: pd.DataFrame) -> Floats:
        parts = [self._design(rows.iloc[block]) @ self.coefficients_ for block in blocks(len(rows))]
        return np.concatenate(parts)

    def _explained(self, columns: ArrayLike) -> tuple[float, int]:
        """The sum of squares that these columns of the design explain, and their rank."""
        kept = np.asarray(columns)
        inverse, rank = _invert(self.gram_[np.ix_(kept, kept)])
        return float(self.moments_[kept] @ inverse @ self.moments_[kept]), rank

    def _select(self, bases: list[Floats], response: Floats) -> list[Term]:
        search = _ForwardSearch(bases, response, max(len(response) / self.rows_per_coefficient, 2))
        effects = [
            Term(self.predictors_[i].name, (i,), tuple(((i, j),) for j in range(bases[i].shape[1])))
            for i in map(int, np.argsort(self.strengths_, kind="stable")[::-1])
        ]
        for term in effects:
            if search.has_room(term):
                search.add(term)
        if self.interactions:
            search.choose_from(self._products([term.predictors[0] for term in search.terms], bases))
        return search.terms

    def _products(self, entered: list[int], bases: list[Floats]) -> list[Term]:
        """Candidates: products of two predictors, each straight or curved, and of three straight ones."""
        strongest = sorted(entered[:MOST_INTERACTING])
        names = [predictor.name for predictor in self.predictors_]
        straight = {i: range(bases[i].shape[1] if self.predictors_[i].levels else 1) for i in strongest}

        def term(name: str, factors: dict[int, range]) -> Term:
            columns = product(*([(i, j) for j in picks] for i, picks in factors.items()))
            return Term(name, tuple(factors), tuple(columns))

        terms = [
            term(":".join(names[i] for i in group), {i: straight[i] for i in group})
            for size in (2, 3)
            for group in combinations(strongest, size)
        ]
        terms += [
            term(f"rcs({names[i]}):{names[j]}", {i: range(bases[i].shape[1]), j: straight[j]})
            for i, j in product(strongest, repeat=2)
            if i != j and len(self.knots_[i])
        ]
        terms += [
            term(f"rcs({names[i]}):rcs({names[j]})", {k: range(bases[k].shape[1]) for k in (i, j)})
            for i, j in combinations(strongest, 2)
            if len(self.knots_[i]) and len(self.knots_[j])
        ]
        return [term for term in terms if len(term.columns) <= WIDEST_INTERACTION]


class _ForwardSearch:
    """The terms so far, an orthonormal basis of their columns, and what they leave of the response."""

    def __init__(self, bases: list[Floats], response: Floats, most_coefficients: float) -> None:
        self.bases = bases
        self.most_coefficients = most_coefficients
        self.terms: list[Term] = []
        self.span = np.full((len(response), 1), len(response) ** -0.5)
        self.residuals = response - response.mean()
        self.exact = 1e-12 * float(self.residuals @ self.residuals) + 1e-24

    def has_room(self, term: Term) -> bool:
        return bool(self.span.shape[1] + len(term.columns) <= self.most_coefficients)

    def add(self, term: Term) -> Floats:
        """Take the term in, and return the directions that it adds."""
        block = self._outside_span(term)
        directions = block @ _whitener(block.T @ block)
        self.terms.append(term)
        self.span = np.hstack([self.span, directions])
        self.residuals = self.residuals - directions @ (directions.T @ self.residuals)
        return directions

    def choose_from(self, candidates: list[Term]) -> None:
        """Add the candidate that lowers the AIC most, for as long as one does.

        The best of m candidates gains about 2 ln(m) by luck alone, so each is charged that too.
        """
        rows = len(self.residuals)
        luck = 2 * np.log(max(len(candidates), 1))
        if not candidates:
            return
        outside = [self._outside_span(term) for term in candidates]
        ends = np.cumsum([block.shape[1] for block in outside])
        columns = np.hstack(outside)
        # The residuals stay outside the span, so only each candidate's Gram matrix has to follow it.
        pending = {
            term: (slice(end - block.shape[1], end), block.T @ block)
            for term, block, end in zip(candidates, outside, ends, strict=True)
        }
        for _ in candidates:
            squares = float(self.residuals @ self.residuals)
            if squares <= self.exact:
                return
            gains, moments = {}, self.residuals @ columns
            for term, (own, gram) in pending.items():
                if self.has_room(term):
                    along = moments[own] @ _whitener(gram)
                    left = max(squares - along @ along, self.exact)
                    freedom = rows - self.span.shape[1] - len(along) / 2
                    gains[term] = freedom * np.log(squares / left) - 2 * len(along) - luck
            best = max(gains, key=gains.__getitem__, default=None)
            if best is None or gains[best] <= 0:
                return
            shared = self.add(best).T @ columns
            del pending[best]
            for own, gram in pending.values():
                gram -= shared[:, own].T @ shared[:, own]

    def _outside_span(self, term: Term) -> Floats:
        block = _columns(term, self.bases)
        block /= np.maximum(np.linalg.norm(block, axis=0), 1e-300)
        return np.asarray(block - self.span @ (self.span.T @ block))


def _basis(predictor: Predictor, knots: Floats, rows: pd.DataFrame) -> Floats:
    if predictor.levels:
        return predictor.indicators(rows)[:, 1:]
    return spline_basis(predictor.standardised(rows), (knots - predictor.mean) / predictor.spread)


def _columns(term: Term, bases: list[Floats]) -> Floats:
    factors = zip(*term.columns, strict=True)  # each is of one predictor, in every column
    return np.asarray(prod(bases[factor[0][0]][:, [j for _, j in factor]] for factor in factors))


def _whitener(gram: Floats) -> Floats:
    """W such that a block with this Gram matrix, times W, is orthonormal, less what the model already has."""
    values, vectors = (gram[0], np.ones((1, 1))) if len(gram) == 1 else np.linalg.eigh(gram)
    return np.asarray(vectors[:, values > 1e-8] / np.sqrt(values[values > 1e-8]))


def _invert(gram: Floats) -> tuple[Floats, int]:
    """The pseudo-inverse and the rank, found with every column at one scale."""
    norms = np.sqrt(np.diag(gram))
    scale = np.outer(*[np.where(norms > 0, norms, 1)] * 2)
    values, vectors = np.linalg.eigh(gram / scale)
    kept = values > 1e-10
    return (vectors[:, kept] / values[kept]) @ vectors[:, kept].T / scale, int(kept.sum())
