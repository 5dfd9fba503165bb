"""The symbols by which a program calls BLAS, LAPACK and FFTW, and what each of their arguments is."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Literal

from portcast.profiler.profile.routines import Routine, read_table, routines

WORKSPACE = ("work", "lwork", "rwork", "lrwork", "iwork", "liwork")
_PLAN_ARRAYS = ("input", "output", "input_imaginary", "output_imaginary")


@dataclass(frozen=True, eq=False)
class Algebra:
    """A routine of BLAS or LAPACK, through one interface."""

    symbol: str
    routine: Routine
    style: Literal["fortran", "cblas", "lapacke"]

    @cached_property
    def arguments(self) -> list[str]:
        """Without the lengths that Fortran adds for its letters."""
        entry = self.routine.entry
        names = entry.arguments.split()
        if self.style == "fortran":
            return names
        has_layout = any(one.startswith("ld") for one in names)
        kept = [one for one in names if one not in (*WORKSPACE, "info")]
        return (["layout"] if has_layout else []) + kept + ([entry.c_result] if entry.c_result else [])

    @property
    def arrays(self) -> list[str]:
        return [one for one in self.arguments if one in self.routine.inputs | self.routine.outputs]

    def writes(self, argument: str) -> bool:
        results = ("work", "rwork", "iwork", "info", self.routine.entry.c_result)
        return argument in self.routine.outputs or argument in results


@dataclass(frozen=True)
class Transform:
    """A function of FFTW's that makes a plan, executes one or destroys one."""

    symbol: str
    name: str  # such as `plan_dft_1d`
    is_fp64: bool
    is_legacy: bool  # it takes everything by reference, and a new plan as its first argument
    in_c: tuple[str, ...]

    @property
    def plans(self) -> bool:
        return self.name.startswith("plan_")

    @property
    def executes(self) -> bool:
        return self.name.startswith("execute")

    @property
    def arguments(self) -> list[str]:
        return (["plan"] if self.plans and self.is_legacy else []) + list(self.in_c)

    @property
    def arrays(self) -> list[str]:
        return [one for one in self.in_c if one in _PLAN_ARRAYS]

    @property
    def library(self) -> str:
        return "fftw" if self.is_fp64 else "fftwf"

    def writes(self, argument: str) -> bool:
        """Planning may try out both arrays, and some transforms destroy their input."""
        if argument not in self.arrays:
            return argument == "plan" and self.plans
        return argument.startswith("output") or self.plans or "c2r" in self.name or "r2r" in self.name


@cache
def algebra() -> dict[str, Algebra]:
    found = []
    for one in (one for one in routines().values() if one.entry.library != "FFTW"):
        found.append(Algebra(f"{one.name}_", one, "fortran"))
        if one.entry.library == "BLAS":
            found.append(Algebra(f"cblas_{one.name}{one.entry.c_suffix}", one, "cblas"))
        else:
            found.append(Algebra(f"LAPACKE_{one.name}", one, "lapacke"))
    return {one.symbol: one for one in found}


@cache
def transforms() -> dict[str, Transform]:
    table = read_table("fftw")
    names = table["plans"] | table["executions"] | {"destroy_plan": "plan"}
    names |= {name.replace("guru", "guru64"): said for name, said in names.items()}
    prefixes = {"fftw_{}": (True, False), "fftwf_{}": (False, False)}
    prefixes |= {"dfftw_{}_": (True, True), "sfftw_{}_": (False, True)}
    found = (
        Transform(pattern.format(name), name, is_fp64, is_legacy, tuple(said.split()))
        for name, said in names.items()
        for pattern, (is_fp64, is_legacy) in prefixes.items()
    )
    return {one.symbol: one for one in found}


def interface_of(symbol: str) -> Algebra | Transform | None:
    return algebra().get(symbol) or transforms().get(symbol)
