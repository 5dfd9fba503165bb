"""The form that every time model has, and how a fitted one is applied. It needs only numpy.

    seconds = launches x (overheads + the 4-norm of the limits) x exp(learned correction)

Overheads follow one another. Limits overlap, so the slowest one rules; the norm is a smooth maximum.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter
from types import SimpleNamespace
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from portcast.forecast.kernel import FORMS, MappingKind

Floats = NDArray[np.float64]
Columns = Mapping[str, Floats]  # one entry a kernel: `Kernel.columns()`, and what the law needs of the device
Bottleneck = Literal["memory", "arithmetic", "too few threads", "launches", "atomics"]
TRAIT_DOUBT = 0.4  # for a trait at the top of its scale, if no fitted kernel had any of it
FORM_DOUBT = 0.6  # for a form of mapping that no fitted kernel had: a judgement, of a factor of 1.8
# Programs stray less from their forecast where bandwidth bounds them, since no compiler changes that.
SURE_BY_MEMORY = 0.6
TINY = 1e-30


class Prior(NamedTuple):
    """A coefficient before any timing is seen. The spreads are standard deviations of its logarithm."""

    value: float
    spread: float
    between_devices: float = 0.0


class LawTerm(NamedTuple):
    """`doubt` is ln(high / forecast) for a kernel bound by this term alone, if no such kernel was fitted."""

    bottleneck: Bottleneck
    limit: str  # in words, for the warning
    doubt: float
    overhead: bool = False
    per_unit: bool = False  # it falls as more multiprocessors or cores are busy


@dataclass(frozen=True)
class Law:
    priors: Mapping[str, Prior]
    terms: Mapping[str, LawTerm]
    formula: Callable[[SimpleNamespace, SimpleNamespace], Mapping[str, Floats]]  # each term, for one launch
    busy_share: Callable[[SimpleNamespace], Floats]  # of the multiprocessors or cores
    unmeasured_half_width: float  # ln(high / forecast) on a device, before any device has been held out
    unmeasured_application_doubt: float = 0.0


class FittedLaw(BaseModel):
    """A law's coefficients for one device, or for any device known only by its data sheet."""

    model_config = ConfigDict(allow_inf_nan=False)

    coefficients: dict[str, float]
    correction: dict[str, float] = {}  # the weight of each trait
    half_width: float  # ln(high / forecast), before the doubt of each term is added
    application_doubt: float = 0.0  # more, for somebody else's program, of which no benchmark is a twin
    evidence: dict[str, float] = {}  # for each term, how many fitted families it bounds
    largest: dict[str, float] = {}  # the largest fitted value of each trait
    fitted_on: list[str] = []  # benchmarks whose forecasts are in-sample
    forms: list[MappingKind] = ["plain"]  # the mappings that the fitted kernels had


class Fits(BaseModel):
    """One law's fits. Devices of one warp width are mostly of one maker, so a new one leans on the others."""

    data_sheet: FittedLaw
    by_warp_width: dict[int, FittedLaw] = {}
    devices: dict[str, FittedLaw] = {}

    def choose(self, device: str, warp_width: int = 0) -> FittedLaw:
        return self.devices.get(device) or self.by_warp_width.get(warp_width, self.data_sheet)


class Estimate(NamedTuple):
    """For each case: seconds, ln(high / seconds) that its terms add, and the share of each term."""

    seconds: Floats
    doubt: Floats
    shares: dict[str, Floats]


TRAITS = {
    "divergence": "divergent branches",
    "imbalance": "uneven work among threads",
    "fp32": "fp32 arithmetic",
    "special": "divisions and special functions",
    "gathers": "gathers and scatters",
    "atomics": "atomic updates",
    "writes": "writes",
    "reuse": "reuse of data",
}


def traits(columns: Columns) -> dict[str, Floats]:
    """What kind of loop each kernel is, on scales from 0 to 1, so that a correction cannot run away."""
    x = SimpleNamespace(**columns)
    fp32 = x.fp32_add + x.fp32_mul + x.fp32_div + x.fp32_special
    slow = x.fp32_div + x.fp32_special + x.fp64_div + x.fp64_special
    floating = fp32 + x.fp64_add + x.fp64_mul + x.fp64_div + x.fp64_special
    distinct = x.bytes_in + x.bytes_out
    return {
        "divergence": x.masked / (1 + x.masked),
        "imbalance": 1 - 1 / x.imbalance,
        "fp32": fp32 / (floating + x.accesses + TINY),
        "special": slow / (floating + x.accesses + TINY),
        "gathers": x.gathers / (x.accesses + TINY),
        "atomics": x.atomics / (x.accesses + TINY),
        "writes": x.bytes_out / (distinct + TINY),
        "reuse": np.maximum(0, 1 - (distinct + TINY) / (8 * x.accesses + TINY)),
    }


def stack(kernels: Sequence[Mapping[str, float]]) -> dict[str, Floats]:
    return {name: np.fromiter(map(itemgetter(name), kernels), float, len(kernels)) for name in kernels[0]}


def fourth_power(values: Floats) -> Floats:
    """Fitting spends most of its time here, and `** 4` is ten times slower."""
    return np.square(np.square(values))


def norm(parts: Iterable[Floats]) -> Floats:
    """A smooth maximum."""
    return np.sqrt(np.sqrt(sum(map(fourth_power, parts))))


def term_seconds(law: Law, columns: Columns, coefficients: Mapping[str, float | Floats]) -> dict[str, Floats]:
    """Each kernel's time over all its launches, divided among the terms."""
    terms = law.formula(SimpleNamespace(**columns), SimpleNamespace(**coefficients))
    powers = {name: fourth_power(terms[name]) for name, term in law.terms.items() if not term.overhead}
    total = sum(powers.values()) + TINY**4
    scale = columns["launches"] * np.sqrt(np.sqrt(total)) / total
    return {
        name: powers[name] * scale if name in powers else terms[name] * columns["launches"]
        for name in law.terms
    }


class TermSeconds(NamedTuple):
    """The seconds of each kernel and each case, and each term's share of a case."""

    of_kernels: Floats
    of_cases: Floats
    shares: dict[str, Floats]


def corrected_seconds(
    law: Law,
    coefficients: Mapping[str, float | Floats],
    correction: Mapping[str, float],
    columns: Columns,
    starts: NDArray[np.intp],
) -> TermSeconds:
    """A coefficient may have an entry for each kernel, so that one pass serves many devices."""
    kinds = traits(columns) if correction else {}
    factor = np.exp(sum(weight * kinds[name] for name, weight in correction.items()))
    parts = {name: part * factor for name, part in term_seconds(law, columns, coefficients).items()}
    kernel_seconds = np.sum(list(parts.values()), axis=0)
    seconds = np.add.reduceat(kernel_seconds, starts)
    shares = {name: np.add.reduceat(part, starts) / (seconds + TINY) for name, part in parts.items()}
    return TermSeconds(kernel_seconds, seconds, shares)


def with_doubt(
    law: Law,
    fit: FittedLaw,
    evidence: Mapping[str, float | Floats],
    times: TermSeconds,
    columns: Columns,
    starts: NDArray[np.intp],
) -> Estimate:
    """`evidence` is the fit's own, or has an entry for each case."""
    kernel_seconds, seconds, shares = times
    # The doubt of a term falls as the error of a mean does, with the families that have tested it.
    variance = np.sum(
        [shares[name] * term.doubt**2 / (1 + evidence.get(name, 0)) for name, term in law.terms.items()],
        axis=0,
    )
    for name, values in traits(columns).items():
        beyond = np.maximum(0, values - fit.largest.get(name, 1))
        variance += np.add.reduceat(kernel_seconds * (TRAIT_DOUBT * beyond) ** 2, starts) / (seconds + TINY)
    untimed = ~np.isin(columns["form"], [FORMS.index(form) for form in fit.forms])
    variance += FORM_DOUBT**2 * np.add.reduceat(kernel_seconds * untimed, starts) / (seconds + TINY)
    return Estimate(seconds, np.sqrt(variance), shares)


def estimate(law: Law, fit: FittedLaw, columns: Columns, starts: NDArray[np.intp]) -> Estimate:
    """Apply a fit to cases, each of which is the kernels from its entry in `starts` up to the next."""
    times = corrected_seconds(law, fit.coefficients, fit.correction, columns, starts)
    return with_doubt(law, fit, fit.evidence, times, columns, starts)


def exposure(result: Estimate) -> Floats:
    """How much of a fit's `application_doubt` each case bears."""
    return 1 - SURE_BY_MEMORY * result.shares["memory"]


def interval(
    fit: FittedLaw, result: Estimate, is_application: NDArray[np.bool_] | bool = True
) -> tuple[Floats, Floats]:
    doubt = np.hypot(result.doubt, is_application * fit.application_doubt * exposure(result))
    factor = np.exp(np.hypot(fit.half_width, doubt))
    return result.seconds / factor, result.seconds * factor


def bottlenecks(law: Law, result: Estimate, columns: Columns) -> dict[Bottleneck, Floats]:
    """Each kernel's shares under the names that users see. Idle units count as too few threads."""
    busy = law.busy_share(SimpleNamespace(**columns))
    totals = {name: np.zeros(len(busy)) for name in get_args(Bottleneck)}
    for name, term in law.terms.items():
        kept = busy if term.per_unit else 1
        totals[term.bottleneck] += result.shares[name] * kept
        totals["too few threads"] += result.shares[name] * (1 - kept)
    return totals


def unfitted(law: Law) -> FittedLaw:
    """The priors alone."""
    coefficients = {name: prior.value for name, prior in law.priors.items()}
    return FittedLaw(
        coefficients=coefficients,
        half_width=law.unmeasured_half_width,
        application_doubt=law.unmeasured_application_doubt,
    )
