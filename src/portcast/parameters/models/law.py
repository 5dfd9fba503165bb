"""A scaling law that people can read, chosen by how well it predicts the largest values from the others."""

from collections.abc import Iterable
from itertools import groupby, product
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import stats
from sklearn.base import BaseEstimator, RegressorMixin

from portcast.parameters.models import terms
from portcast.parameters.models.inputs import median_runs
from portcast.parameters.models.terms import LawTerms
from portcast.stats.encoding import Floats, exp
from portcast.stats.validation import INTERVAL

MOST_SETTINGS = 200
MOST_ROUNDS = 8
BEAM = 4  # the best forms so far, whose neighbours are tried next
FEWEST_VALUES_TO_HOLD_OUT = 4
TOP_SHARE = 0.2  # of a parameter's values, and at least one, are its largest
EMPHASIS = 3.0  # the weight of the largest setting against the smallest
TERM_COST, RARITY_COST, NEGATIVE_COST = 0.4, 0.9, 0.3  # each multiplies the error by e to this power
LEAST_ERROR = 1e-4
# The chance that noise alone gives a term its gain. It is small, since the term was the best of dozens.
TERM_SIGNIFICANCE = 0.001
MOST_UNSEEN_NOISE = 0.05  # without repeats, a larger miss is taken as a fault of the form
MEDIAN_VARIANCE = 1.3  # of the median of a few repeats, against that of their mean
RIVALS, RIVAL_TOLERANCE = 50, 0.3
DRIFT = 0.08  # the deviation of a logarithm that one doubling beyond the runs adds, if the runs show none
LEAST_STEP = 0.25  # in doublings; a miss over a shorter step says little about a long one
FREEDOM = 3  # of Student's t: a change of regime is rare, but large


class Candidate(NamedTuple):
    """`score` is the logarithm of the error, plus the costs of the form. Errors are relative."""

    score: float
    form: LawTerms
    coefficients: Floats
    fitted_error: float
    held_out_error: float


def largest_rows(values: Floats) -> NDArray[np.bool_]:
    """The rows that are held out to test extrapolation along one parameter."""
    distinct = np.unique(values)
    return np.asarray(values >= distinct[-max(int(TOP_SHARE * len(distinct)), 1)])


class ScalingLaw(RegressorMixin, BaseEstimator):
    """A sum of products of powers and logarithms of positive parameters, by relative least squares.

    The interval joins the scatter around the law, the disagreement of forms that did nearly as well, and a
    drift that grows with each doubling beyond the runs, because programs change regime.
    """

    def fit(self, rows: pd.DataFrame, target: ArrayLike) -> Self:
        settings, response, setting = median_runs(rows, target)
        within = np.log(np.asarray(target, float)) - response[setting]
        self.repeat_variance_ = float(within @ within) / max(len(rows) - len(settings), 1)
        self.names_ = [str(name) for name in rows]
        values = settings.to_numpy(float)
        self.least_, self.most_ = values.min(axis=0), values.max(axis=0)
        some = np.sort(np.random.default_rng(0).permutation(len(values))[:MOST_SETTINGS])
        noise = np.sqrt(self.repeat_variance_ * len(settings) / len(rows))
        search = _Search(values[some], np.exp(response[some]), max(noise, LEAST_ERROR))
        found = search.run()
        best = _earned(found, len(some), noise, repeats=len(rows) - len(settings) if noise else 0)
        self.candidates_ = [best, *(rival for rival in found[:RIVALS] if rival is not best)]
        self.step_ = search.step
        return self

    def formula(self) -> str:
        best = self.candidates_[0]
        return terms.formula(best.form, best.coefficients, self.names_)

    @property
    def used(self) -> list[str]:
        """The parameters that the law depends on."""
        return [
            name for i, name in enumerate(self.names_) if any(term[i] for term in self.candidates_[0].form)
        ]

    def predict(self, rows: pd.DataFrame) -> Floats:
        return exp(self._logarithms(rows, self.candidates_[:1])[0])

    def predict_interval(self, rows: pd.DataFrame) -> tuple[Floats, Floats]:
        best = self.candidates_[0]
        forecasts = self._logarithms(rows, self.candidates_)
        weights = np.exp([min(best.score - rival.score, 0) / RIVAL_TOLERANCE for rival in self.candidates_])
        disagreement = weights @ np.clip(forecasts - forecasts[0], -3, 3) ** 2 / weights.sum()
        values = self._values(rows)
        doublings = np.abs(np.log2(values / np.clip(values, self.least_, self.most_))).sum(axis=1)
        shown = max(best.held_out_error**2 - best.fitted_error**2, 0) / max(self.step_, LEAST_STEP)
        # Part of a drift is a jump, which adds up like a random walk, and part is a wrong slope.
        drift = (DRIFT**2 + shown) * (doublings + doublings**2) / 2
        variance = best.fitted_error**2 + self.repeat_variance_ + disagreement + drift + LEAST_ERROR**2
        half = stats.t.ppf((1 + INTERVAL) / 2, FREEDOM) * np.sqrt(variance)
        return exp(forecasts[0] - half), exp(forecasts[0] + half)

    def _values(self, rows: pd.DataFrame) -> Floats:
        return np.asarray(rows[self.names_].to_numpy(float))

    def _logarithms(self, rows: pd.DataFrame, candidates: list[Candidate]) -> Floats:
        """Outside the runs, a law may fall to zero. Its value at their edge then stands in."""

        def sums(values: Floats) -> Floats:
            factors = [terms.factor_values(column) for column in values.T]
            return np.array([c.coefficients @ _term_values(factors, np.array(c.form)) for c in candidates])

        values = self._values(rows)
        with np.errstate(over="ignore", invalid="ignore"):
            own, at_edge = sums(values), sums(np.clip(values, self.least_, self.most_))
        return np.asarray(np.log(np.clip(np.where(own > 0, own, at_edge), 1e-100, 1e100)))


def _earned(found: list[Candidate], count: int, noise: float, repeats: int) -> Candidate:
    """The best form, or a shorter one if the noise explains what the longer gains (an F test).

    The noise is pooled from the repeats and from what the longer form leaves at the `count` settings.
    The first term that varies needs no test, since the score has already weighed it against a constant.
    """

    def squares(candidate: Candidate) -> float:
        return candidate.fitted_error**2 * max(count - len(candidate.form), 1)

    def varying(candidate: Candidate) -> int:
        return sum(map(any, candidate.form))

    best = found[0]
    while shorter := [c for c in found if 0 < varying(c) < varying(best) and len(c.form) < len(best.form)]:
        more, freedom = len(best.form) - len(shorter[0].form), max(count - len(best.form), 1) + repeats
        variance = (squares(best) + repeats * MEDIAN_VARIANCE * noise**2) / freedom
        gain = (squares(shorter[0]) - squares(best)) / more / max(variance, 1e-24)
        misfit = not repeats and shorter[0].fitted_error > MOST_UNSEEN_NOISE
        if misfit or stats.f.sf(gain, more, freedom) < TERM_SIGNIFICANCE:
            break
        best = shorter[0]
    return best


def _term_values(factors: list[Floats], positions: NDArray[np.intp]) -> Floats:
    """`positions` ends in an axis of parameters, which becomes an axis of settings."""
    values = factors[0][positions[..., 0]]
    for parameter in range(1, len(factors)):
        values *= factors[parameter][positions[..., parameter]]
    return values


class _Search:
    """A beam search over forms. Those of one length are fitted at once, as a stack of normal equations."""

    def __init__(self, values: Floats, response: Floats, noise: float) -> None:
        self.values, self.response, self.noise = values, response, noise
        counts = np.array([len(np.unique(column)) for column in values.T])
        # Three values can tell powers apart if they are all that varies.
        enough = 3 if (counts > 1).sum() == 1 else FEWEST_VALUES_TO_HOLD_OUT
        self.choices = [self._choices(column, n, enough) for column, n in zip(values.T, counts, strict=True)]
        along = np.flatnonzero(counts >= min(FEWEST_VALUES_TO_HOLD_OUT, counts.max()))
        self.held = [largest_rows(values[:, parameter]) for parameter in along]
        logs = np.log2(values[:, along])
        steps = [log[held].mean() - log[~held].max() for log, held in zip(logs.T, self.held, strict=True)]
        self.step = float(np.mean(steps))  # the doublings from the fitted settings to the held-out ones
        place = ((logs - logs.min(axis=0)) / np.ptp(logs, axis=0)).mean(axis=1)
        self.weights = EMPHASIS**place / np.mean(EMPHASIS**place)
        # Fewer terms than settings to fit them on, so that the settings can refute a form.
        fitted = min((~held).sum() for held in self.held)
        self.most_terms = int(np.clip(fitted - 1, 1, max(len(counts) + 1, 3)))

        # The last columns are far settings, at which a law must still be positive.
        far = np.median(values, axis=0) + np.eye(len(counts))[along] * (64 * values.max(axis=0))
        corners = np.vstack([far, 64 * values.max(axis=0)])
        self.factors = [terms.factor_values(column) for column in np.vstack([values, corners]).T]

    @staticmethod
    def _choices(column: Floats, count: int, enough: int) -> list[int]:
        """Few values cannot tell unusual factors apart, and a logarithm changes sign below 1."""
        allowed = (np.inf if count >= enough else 0.25 if count > 1 else 0) >= terms.RARITY
        return [int(i) for i in np.flatnonzero(allowed & ((column.min() >= 1) | (terms.LOGARITHMS == 0)))]

    def run(self) -> list[Candidate]:
        """The forms that were tried, the best first."""
        found: list[Candidate] = []
        seen: set[LawTerms] = set()
        expanded: set[LawTerms] = set()
        starts = list(self._starts())
        pending = set(starts)
        if len(self.choices) == 2:  # few enough to try every product, which no single step may lead to
            pending |= {
                form for term in product(*self.choices) if any(term) for form in ((term,), ((0, 0), term))
            }
        for _ in range(MOST_ROUNDS):
            seen |= pending
            for _, forms in groupby(sorted(pending, key=lambda form: (len(form), form)), len):
                found += self._fit(list(forms))
            found.sort(key=lambda candidate: candidate.score)
            best_of_each_length = {len(candidate.form): candidate for candidate in reversed(found)}
            leaders = [candidate.form for candidate in (*found[:BEAM], *best_of_each_length.values())]
            fresh = {*leaders, *starts} - expanded
            expanded |= fresh
            pending = {
                new for form in fresh for new in terms.neighbours(form, self.choices, self.most_terms)
            } - seen
            if not pending:
                break
        return found

    def _starts(self) -> Iterable[LawTerms]:
        """A constant, the product nearest to the plane through the logarithms, and its factors as a sum."""
        constant = (0,) * len(self.choices)
        design = np.column_stack([np.log(self.values), np.ones(len(self.values))])
        slopes = np.linalg.lstsq(design, np.log(self.response))[0][:-1]
        nearest = tuple(
            min((i for i in choices if not terms.LOGARITHMS[i]), key=lambda i: abs(terms.POWERS[i] - slope))
            for choices, slope in zip(self.choices, slopes, strict=True)
        )
        alone = [
            (*constant[:i], factor or terms.LINEAR, *constant[i + 1 :]) for i, factor in enumerate(nearest)
        ]
        summed = [term for term, choices in zip(alone, self.choices, strict=True) if len(choices) > 1]
        forms = [{constant}, {nearest}, {constant, nearest}, set(summed), {constant, *summed}]
        return {tuple(sorted(form)) for form in forms if len(form) <= self.most_terms}

    def _fit(self, forms: list[LawTerms]) -> list[Candidate]:
        positions, count = np.array(forms), len(self.response)
        with np.errstate(all="ignore"):
            everywhere = _term_values(self.factors, positions)
            design = everywhere[..., :count] / self.response
            lengths = np.sqrt(np.einsum("fts,fts->ft", design, design))
            design /= lengths[..., None]
            weighted = design * self.weights

            def normal(rows: NDArray[np.bool_] | slice) -> tuple[Floats, Floats]:
                part = weighted[..., rows]
                return part @ design[..., rows].transpose(0, 2, 1), part.sum(axis=2, keepdims=True)

            def misses(solution: NDArray[np.floating], rows: NDArray[np.bool_] | slice) -> Floats:
                ratios = (solution.transpose(0, 2, 1) @ design[..., rows])[:, 0]
                return np.log(np.maximum(ratios, 1e-3)) ** 2

            gram, moments = normal(slice(None))
            gram = np.nan_to_num(gram) + 1e-12 * np.eye(positions.shape[1])
            solution = np.linalg.solve(gram, moments)
            fitted = misses(solution, slice(None)) @ self.weights / max(count - positions.shape[1], 1)
            held_out = np.zeros(len(forms))
            for held in self.held:
                own_gram, own_moments = normal(held)
                without = np.linalg.solve(gram - np.nan_to_num(own_gram), moments - own_moments)
                held_out += misses(without, held).mean(axis=1) / len(self.held)
            coefficients = solution[..., 0] / lengths
            positive = (np.einsum("ft,fts->fs", coefficients, everywhere) > 0).all(axis=1)
            error = np.log(held_out + fitted + self.noise**2) / 2
        growing = positions.any(axis=2)
        costs = TERM_COST * positions.shape[1] + RARITY_COST * terms.RARITY[positions].sum(axis=(1, 2))
        costs += NEGATIVE_COST * ((coefficients < 0) * np.where(growing, 1, 0.5)).sum(axis=1)
        # More settings are more evidence, against the same costs.
        scores = np.where(positive & np.isfinite(error), error + costs * min(1, np.sqrt(5 / count)), np.inf)
        return [
            Candidate(scores[i], forms[i], coefficients[i], np.sqrt(fitted[i]), np.sqrt(held_out[i]))
            for i in np.argsort(scores, kind="stable")[:RIVALS]
            if np.isfinite(scores[i])
        ]
