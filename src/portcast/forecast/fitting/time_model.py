"""Fitting a law to timings, and calibrating its intervals, all inside the rows that it is given."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, RegressorMixin

from portcast.forecast.fitting.posterior import Cases, Posterior
from portcast.forecast.kernel import FORMS
from portcast.forecast.laws.form import (
    TINY,
    TRAITS,
    Fits,
    FittedLaw,
    Floats,
    Law,
    TermSeconds,
    corrected_seconds,
    estimate,
    exposure,
    interval,
    unfitted,
    with_doubt,
)
from portcast.stats.validation import INTERVAL

Mask = NDArray[np.bool_]

FAMILY_WEIGHT = 3.0  # a family's rows on a device repeat one another, and count as this many observations
APPLICATION_WEIGHT = 1.0  # it was timed at one size
GENERATED_WEIGHT = 0.5  # of each generated kernel on a device
CORRECTION_MUST_GAIN = 0.05  # of the mean error in cross-validation
INNER_FOLDS = 5
NARROWEST = 0.05  # ln(high / forecast): what compilers and run-to-run noise leave open
# The same for a device of a design that no fitted one has: a factor of three. It is a judgement, made after
# seeing how far NVIDIA's cards are from the MI300A, so that device's coverage is no test of it.
NEW_DESIGN = 1.1
FEWEST_TO_POOL = 10  # families of applications, for one warp width to get a doubt of its own
EVIDENT_SHARE = 0.3  # of a kernel's time, for its family to count as having tested a term


class TimeModel(RegressorMixin, BaseEstimator):
    """A law with coefficients for each device that it is fitted on, drawn towards shared ones.

    Rows have `device`, `family`, `benchmark`, `generated`, `application`, and `kernels`: the columns of each
    kernel of the timed work. A device that was not in the training rows is forecast from its data sheet.
    Devices with the same `hardware`, if rows have that, are held out together.
    `correction=None` leaves it to an inner cross-validation whether the learned correction is used.
    """

    def __init__(self, law: Law, correction: bool | None = None, intervals: bool = True) -> None:
        self.law = law
        self.correction = correction
        self.intervals = intervals

    def fit(self, rows: pd.DataFrame, seconds: ArrayLike) -> Self:
        if rows.empty:
            self.fits_ = Fits(data_sheet=unfitted(self.law))
            self.variants_ = dict.fromkeys((False, True), self.fits_)
            return self
        training = _Training(self.law, rows, np.asarray(seconds, dtype=float))
        choices = (False, True) if self.correction is None else (self.correction,)
        best, trials = 0, []
        if self.intervals or self.correction is None:
            trials = [training.held_out(training.family_folds(), choice) for choice in choices]
            losses = [np.abs(trial.errors) @ training.weights for trial in trials]
            best = int(losses[-1] < (1 - CORRECTION_MUST_GAIN) * losses[0])
        every = np.ones(len(rows), bool)
        self.variants_ = {one: training.fits(every, training.mode(one), one)[0] for one in choices}
        self.fits_ = self.variants_[choices[best]]
        for name, fit in self.fits_.devices.items():
            fit.fitted_on = sorted(set(rows.benchmark[rows.device == name]))
        if self.intervals:
            training.set_widths(self.fits_, trials[best], choices[best])
        return self

    def predict(self, rows: pd.DataFrame, corrected: bool | None = None) -> Floats:
        """`corrected` overrules the choice that the inner cross-validation made."""
        return self._forecasts(rows, self.fits_ if corrected is None else self.variants_[corrected])[0]

    def predict_interval(self, rows: pd.DataFrame) -> tuple[Floats, Floats]:
        return self._forecasts(rows, self.fits_)[1:]

    def _forecasts(self, rows: pd.DataFrame, fits: Fits) -> tuple[Floats, Floats, Floats]:
        seconds, low, high = np.zeros((3, len(rows)))
        for device, positions in rows.groupby("device").indices.items():
            own = rows.iloc[positions]
            fit = fits.choose(device, _warp_width(own))
            cases = Cases.of(own)
            result = estimate(self.law, fit, cases.columns, cases.starts)
            seconds[positions], (low[positions], high[positions]) = (
                result.seconds,
                interval(fit, result, own.application.to_numpy(bool)),
            )
        return seconds, low, high


class _HeldOut(NamedTuple):
    """For each row, when left out of the fit: ln(forecast / measured), and its doubt and `exposure`."""

    errors: Floats
    doubts: Floats
    exposures: Floats


class _Training:
    def __init__(self, law: Law, rows: pd.DataFrame, seconds: Floats) -> None:
        self.law, self.posterior = law, Posterior(law, rows, seconds)
        self.names: list[str] = self.posterior.devices.tolist()
        self.on_device = [self.posterior.device == device for device in range(len(self.names))]
        self.warp_widths = np.array([_warp_width(rows.iloc[[own.argmax()]]) for own in self.on_device])
        hardware = rows.get("hardware", rows.device).to_numpy(str)
        self.on_hardware = [hardware == name for name in np.unique(hardware)]
        self.real = ~rows.generated.to_numpy(bool)
        groups = np.where(self.real, rows.family, rows.benchmark).astype(str)
        self.group = np.unique(groups, return_inverse=True)[1]
        cells = self.group * len(self.names) + self.posterior.device
        self.application = rows.application.to_numpy(bool)
        cells = 2 * cells + self.application
        worth = np.select(
            [self.application, self.real], [APPLICATION_WEIGHT, FAMILY_WEIGHT], GENERATED_WEIGHT
        )
        self.weights = worth / np.bincount(cells)[cells]
        self.posterior.start = self.posterior.solve(self.weights, corrected=False)

    def mode(self, corrected: bool) -> Floats:
        return self._corrected_mode if corrected else self.posterior.start

    @cached_property
    def _corrected_mode(self) -> Floats:
        return self.posterior.solve(self.weights, corrected=True)

    def family_folds(self) -> list[Mask]:
        return [self.real & (self.group % INNER_FOLDS == fold) for fold in range(INNER_FOLDS)]

    def fits(self, used: Mask, unknowns: Floats, corrected: bool) -> tuple[Fits, TermSeconds]:
        """The fits whose unknowns were found from these rows, and their times for all rows.

        The half-widths are still the law's own.
        """
        posterior = self.posterior
        largest = posterior.traits.max(axis=1, where=used[posterior.cases.owner], initial=0)

        forms = np.unique(posterior.cases.columns["form"][used[posterior.cases.owner]])

        def fit(blend: Floats) -> FittedLaw:
            return FittedLaw(
                coefficients=_rounded(self.law.priors, posterior.coefficients(unknowns, blend)),
                correction=_rounded(TRAITS, posterior.correction(unknowns)) if corrected else {},
                half_width=self.law.unmeasured_half_width,
                largest=_rounded(TRAITS, largest),
                forms=[FORMS[int(form)] for form in forms],
            )

        seen = np.array([(used & own).any() for own in self.on_device])
        fits = Fits(data_sheet=fit(np.zeros(len(seen))))
        for width in sorted(set(self.warp_widths[seen].tolist()) - {0}):
            alike = seen & (self.warp_widths == width)
            fits.by_warp_width[width] = fit(alike / (alike.sum() + 0.5))
        for device in np.flatnonzero(seen):
            fits.devices[self.names[device]] = fit(np.eye(len(seen))[device])
        cases = posterior.cases
        coefficients = self._spread(fits, "coefficients", posterior.device[cases.owner])
        correction = fits.data_sheet.correction
        times = corrected_seconds(self.law, coefficients, correction, cases.columns, cases.starts)
        shares = np.array(list(times.shares.values())).T
        evident = np.where(shares >= EVIDENT_SHARE, shares, 0)
        tested = np.zeros((len(seen), self.group.max() + 1, len(self.law.terms)))
        rows, terms = np.nonzero(evident * used[:, None])
        np.maximum.at(tested, (posterior.device[rows], self.group[rows], terms), evident[rows, terms])
        elsewhere = tested.max(axis=0) / 2  # evidence from another device counts half
        for other in fits.by_warp_width.values():
            other.evidence = _rounded(self.law.terms, elsewhere.sum(axis=0))
        # Timings of one design have tested none of the terms on another.
        other_design = bool(fits.by_warp_width)
        fits.data_sheet.evidence = _rounded(self.law.terms, elsewhere.sum(axis=0) * (not other_design))
        for own, here in zip(fits.devices.values(), tested[seen], strict=True):
            own.evidence = _rounded(self.law.terms, np.maximum(here, elsewhere).sum(axis=0))
        return fits, times

    def _spread(self, fits: Fits, field: str, devices: NDArray[np.intp]) -> dict[str, Floats]:
        """A field of each device's fit, with an entry for each of `devices`."""
        each = [getattr(fits.choose(*one), field) for one in zip(self.names, self.warp_widths, strict=True)]
        return {name: np.array([own[name] for own in each])[devices] for name in each[0]}

    def held_out(self, folds: list[Mask], corrected: bool) -> _HeldOut:
        """Leaving a fold out moves the shared coefficients little, so the fit's linear model finds them."""
        solve = self.posterior.linear_model(self.mode(corrected), corrected).solve
        errors, doubts, exposures = np.zeros((3, len(self.weights)))
        cases = self.posterior.cases
        for fold in (fold for fold in folds if fold.any()):
            fits, times = self.fits(~fold, solve(self.weights * ~fold), corrected)
            # The fits differ in no other field that bears on the doubt.
            evidence = self._spread(fits, "evidence", self.posterior.device)
            result = with_doubt(self.law, fits.data_sheet, evidence, times, cases.columns, cases.starts)
            errors[fold] = (np.log(result.seconds) - self.posterior.log_seconds)[fold]
            doubts[fold], exposures[fold] = result.doubt[fold], exposure(result)[fold]
        return _HeldOut(errors, doubts, exposures)

    def set_widths(self, fits: Fits, family_out: _HeldOut, corrected: bool) -> None:
        """Set the half-widths from held-out errors, leaning on the law's own where those are few."""
        prior, benchmarks = self.law.unmeasured_half_width, self.real & ~self.application
        tested = np.array([(own & benchmarks).any() for own in self.on_device])
        calibrated, unseen = np.zeros(len(self.names)), np.full(len(self.names), prior)
        for device in np.flatnonzero(tested):
            width, families = self._covering(family_out, self.on_device[device] & benchmarks)
            calibrated[device] = width + max(0, prior - width) / (1 + families**2)
        if len(self.on_hardware) > 1 and tested.any():
            device_out = self.held_out(
                [one for one in self.on_hardware if (one & benchmarks).any()], corrected
            )
            for device in np.flatnonzero(tested):
                unseen[device] = self._covering(device_out, self.on_device[device] & benchmarks)[0]

        def pooled(devices: Mask) -> float:
            """The law's figure counts as one more device. A data sheet is never worth more than timings."""
            spread = np.sqrt(np.mean(np.r_[prior, unseen[devices & tested]] ** 2))
            return round(float(max(spread, *calibrated[devices])), 4)

        # However alike the fitted devices are, they do not vouch for one of another design.
        least = NEW_DESIGN if fits.by_warp_width and tested.any() else prior
        fits.data_sheet.half_width = max(least, pooled(np.ones(len(self.names), bool)))
        for width, fit in fits.by_warp_width.items():
            fit.half_width = pooled(self.warp_widths == width)
        for device, fit in zip(np.arange(len(self.names)), fits.devices.values(), strict=True):
            # Applications alone narrow a data sheet's doubt as samples narrow that of a mean.
            families = len(set(self.group[self.on_device[device] & self.application]))
            by_sheet = pooled(self.warp_widths == self.warp_widths[device]) / np.sqrt(1 + families)
            fit.half_width = round(float(calibrated[device] if tested[device] else by_sheet), 4)
        self._set_application_doubts(fits, family_out)

    def _set_application_doubts(self, fits: Fits, family_out: _HeldOut) -> None:
        """What covers the applications' errors beside the other doubts, for each warp width."""
        widths = np.array([fit.half_width for fit in fits.devices.values()])[self.posterior.device]
        beyond = np.sqrt(np.maximum(0, family_out.errors**2 - family_out.doubts**2 - widths**2))
        scaled = family_out._replace(
            errors=beyond / np.maximum(family_out.exposures, TINY), doubts=0 * beyond
        )

        def doubt(warp_width: int | None) -> float:
            alike = self.application & (self.warp_widths[self.posterior.device] == warp_width)
            rows = alike if len(set(self.group[alike])) >= FEWEST_TO_POOL else self.application
            prior = self.law.unmeasured_application_doubt
            width, families = self._covering(scaled, rows) if rows.any() else (prior, 0)
            return round(width + max(0, prior - width) / (1 + families), 4)

        fits.data_sheet.application_doubt = doubt(None)
        for warp_width, fit in (
            *fits.by_warp_width.items(),
            *zip(self.warp_widths, fits.devices.values(), strict=True),
        ):
            fit.application_doubt = doubt(warp_width)

    def _covering(self, held_out: _HeldOut, own: Mask) -> tuple[float, int]:
        """The half-width that covers 90% of these rows (more if families are few), and their families."""
        families = len(set(self.group[own]))
        needed = np.sqrt(np.maximum(0, held_out.errors[own] ** 2 - held_out.doubts[own] ** 2))
        level = min(1.0, INTERVAL * (1 + 0.5 / families))
        width = np.quantile(needed, level, weights=self.weights[own], method="inverted_cdf")
        return max(NARROWEST, float(width)), families


def _warp_width(rows: pd.DataFrame) -> int:
    """That of the rows' one device. A host has none."""
    return int(rows.kernels.iloc[0][0].get("warp_width", 0))


def _rounded(names: Iterable[str], values: Iterable[float]) -> dict[str, float]:
    return {name: float(f"{value:.6g}") for name, value in zip(names, values, strict=True)}
