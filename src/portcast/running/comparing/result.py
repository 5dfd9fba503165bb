"""What a comparison allows, and what it found."""

from dataclasses import dataclass, field

from pydantic import BaseModel, Field

from portcast.running.runs import Run


class Tolerance(BaseModel, frozen=True, allow_inf_nan=False):
    """Two real numbers agree if either holds. Beyond that, the original's own rounding decides."""

    relative: float = Field(default=1e-10, ge=0, lt=1)
    absolute: float = Field(default=0, ge=0)


@dataclass
class Witnesses:
    """Other runs of the original. What changes in each kind of them tells what a number is."""

    slower: list[Run] = field(default_factory=list)  # its clocks ran faster: what changes is a timer
    again: list[Run] = field(default_factory=list)  # nothing differed: what changes is unsteady
    stalled: list[Run] = field(default_factory=list)  # it really took longer: what follows suit is a timer
    rounded: list[Run] = field(default_factory=list)  # its arithmetic was rounded otherwise


@dataclass
class Comparison:
    numbers: int = 0  # compared
    identical_files: int = 0  # that are not text
    largest: float = 0  # relative difference, among the numbers that agreed
    rounded: int = 0  # numbers that agreed only as far as the original's own rounding moves them
    left_out: dict[str, str] = field(default_factory=dict)  # each line or file, and why
    unsteady: list[str] = field(default_factory=list)  # differs, as it does between runs of the original
    chaotic: list[str] = field(default_factory=list)  # differs, and any rounding changes it altogether
    doubts: list[str] = field(default_factory=list)  # whatever else could not be judged
    difference: str = ""  # the first
    excess: float = 0  # how many times its allowance that difference is, if rounding moves the number at all

    @property
    def unjudged(self) -> list[str]:
        return self.doubts + self.unsteady + self.chaotic
