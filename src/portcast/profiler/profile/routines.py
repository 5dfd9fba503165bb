"""The library routines that a profile can name. They are data, in `resources/routines/`."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from types import CodeType
from typing import Any, Literal

from portcast.errors import InputError
from portcast.paths import RESOURCES
from portcast.schema import Settings
from portcast.yaml_files import read_mapping

TRANSFORMS = ("c2c", "r2c", "c2r", "r2r")
ELEMENT_BYTES = {"s": 4, "d": 8, "c": 8, "z": 16}
LETTER = re.compile(r"trans[ab]?|uplo|side|diag|job\w+")  # arguments that are no numbers
_OPTION = re.compile(rf"{LETTER.pattern}|kind|arrays|input")  # with those of a transform
Values = Mapping[str, float | str]


class RoutineEntry(Settings):
    """A routine in all its precisions. `docs/contributing/routines.md` describes the fields."""

    library: Literal["BLAS", "LAPACK", "FFTW"]
    precisions: str = "sdcz"
    names: dict[str, str] = {}
    arguments: str = ""
    c_suffix: str = ""
    c_result: str = ""
    reads: dict[str, str] = {}
    writes: dict[str, str] = {}
    updates: dict[str, str] = {}
    real: list[str] = []
    multiply_adds: str
    model: str
    steps: str = "0"
    tile: str = ""
    cuda: str = ""
    cuda_batched: str = ""


@dataclass(frozen=True)
class Routine:
    """An entry in one precision."""

    name: str
    stem: str
    precision: str
    entry: RoutineEntry

    @property
    def is_complex(self) -> bool:
        return self.precision in "cz"

    @property
    def is_fp64(self) -> bool:
        return self.precision in "dz"

    @property
    def inputs(self) -> dict[str, str]:
        return self.entry.reads | self.entry.updates

    @property
    def outputs(self) -> dict[str, str]:
        return self.entry.writes | self.entry.updates

    def element_bytes(self, argument: str) -> int:
        if argument in ("ipiv", "iwork", "info"):
            return 4
        return ELEMENT_BYTES[self.precision] // (2 if self.is_complex and argument in self.entry.real else 1)

    def flops(self, values: Values) -> float:
        """A complex multiply-add is four real ones."""
        return max(0.0, (8 if self.is_complex else 2) * float(evaluate(self.entry.multiply_adds, values)))

    def operand_bytes(self, values: Values) -> float:
        """What one call reads, and what it writes."""
        extents = [
            (name, evaluate(text, values)) for name, text in (*self.inputs.items(), *self.outputs.items())
        ]
        return float(
            sum(
                self.element_bytes(name) * (math.prod(extent) if isinstance(extent, tuple) else extent)
                for name, extent in extents
            )
        )


@cache
def _compiled(formula: str) -> CodeType:
    return compile(formula, "a routine's formula", "eval")


def evaluate(formula: str, values: Values) -> Any:
    """A formula of the shipped tables. No text of a profile is ever evaluated."""
    values = {
        name: value
        for name, value in values.items()
        if isinstance(value, str) == bool(_OPTION.fullmatch(name))
    }
    try:
        return eval(
            _compiled(formula), {"__builtins__": {}, "min": min, "max": max, "log2": math.log2}, values
        )
    except (NameError, TypeError) as error:
        raise InputError(f"a library call's sizes are damaged ({error})") from None


def read_table(name: str) -> dict[str, Any]:
    return read_mapping(RESOURCES / "routines" / f"{name}.yaml", "table of routines")


@cache
def real_kinds() -> dict[str, str]:
    """FFTW's real-to-real kinds in the order of their numbers, each with the transform that computes it."""
    return dict(read_table("fftw")["kinds"])


def _transform(kind: str) -> RoutineEntry:
    """FFTW's own convention is 5 N log2 N flops, and half as many for real data."""
    whole = "points * howmany"
    half = "points / length * (length // 2 + 1) * 2 * howmany"
    sides = {"c2c": (f"2 * {whole}",) * 2, "r2c": (whole, half), "c2r": (half, whole), "r2r": (whole, whole)}
    given, made = sides[kind]
    return RoutineEntry(
        library="FFTW",
        precisions="sd",
        names={"s": f"fftwf_{kind}", "d": f"fftw_{kind}"},
        reads={"input": given},
        writes={"output": made},
        multiply_adds=f"{2.5 if kind == 'c2c' else 1.25} * {whole} * log2(max(2, points))",
        model="fft",
    )


@cache
def routines() -> dict[str, Routine]:
    """By name, such as `dgemm` or `fftw_r2c`."""
    entries = {stem: RoutineEntry(**fields) for stem, fields in read_table("algebra").items()}
    entries |= {kind: _transform(kind) for kind in TRANSFORMS}
    found = (
        Routine(entry.names.get(precision, precision + stem), stem, precision, entry)
        for stem, entry in entries.items()
        for precision in entry.precisions
    )
    return {routine.name: routine for routine in found}


def routine_named(name: str) -> Routine:
    if name not in routines():
        raise InputError(
            f"the profile has a call of {name!r}, which this release does not know. Upgrade portcast."
        )
    return routines()[name]
