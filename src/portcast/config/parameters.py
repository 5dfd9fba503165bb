"""The `parameters:` section of `config.yaml`."""

import keyword
import math
import random
import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Discriminator, Field, Tag, field_validator, model_validator

from portcast.config.expressions import Setting, Value, check_constraint, check_template, holds
from portcast.schema import Settings

TUNABLE = ("lu", "multigrid")
MOST_SAMPLES = 100_000
MOST_CHOSEN_SAMPLES = 1000
MOST_PARAMETERS = 40
RESULT_COLUMNS = ("seconds", "failure")

SweepGoal = Literal["learn", "best"]


class ValueRange(Settings):
    """Whole numbers if both ends and the step are, else real ones. `log` makes each octave as likely."""

    min: int | float  #: The least value. Whole ends give whole numbers, so write `0.0` for real ones
    max: int | float  #: The largest value
    step: Annotated[int | float, Field(gt=0)] | None = None  #: The distance between values
    log: bool = False  #: Make each doubling equally likely

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.min > self.max:
            raise ValueError(f"min ({self.min}) is above max ({self.max})")
        if self.log and self.min <= 0:
            raise ValueError("log needs a min above 0")
        return self

    def at(self, share: float) -> Value:
        """The value that lies this share of the way along, 0 <= share < 1."""
        step = self.step or (1 if isinstance(self.min, int) and isinstance(self.max, int) else 0)
        last = math.floor((self.max - self.min) / step + 1e-9) if step else 0
        end = self.min + (last + 1) * step if step else self.max
        value = self.min * (end / self.min) ** share if self.log else self.min + share * (end - self.min)
        if not step:
            return min(max(float(f"{value:.6g}"), self.min), self.max)
        value = self.min + min(int((value - self.min) / step), last) * step
        return value if isinstance(value, int) else float(f"{value:.12g}")

    def __contains__(self, value: object) -> bool:
        return isinstance(value, int | float) and self.min <= value <= self.max


def _with_exponents(value: Value) -> Value:
    """YAML 1.1 reads 1e-3 as a word, for want of a decimal point."""
    if isinstance(value, str) and re.fullmatch(r"[-+]?\d+\.?\d*[eE][-+]?\d\d?", value):
        return int(float(value)) if float(value).is_integer() else float(value)
    return value


def _kind_of_values(given: Any) -> str:
    return "list" if isinstance(given, list) else "range"


Values = Annotated[
    Annotated[list[Annotated[Value, AfterValidator(_with_exponents)]], Field(min_length=1), Tag("list")]
    | Annotated[ValueRange, Tag("range")],
    Discriminator(_kind_of_values),
]


class Sweep(Settings):
    """A program, and the settings to time it at."""

    #: The command, which `sh` runs in the working folder. `{name}` is a parameter's value, always as one word
    #: of plain text. `${NAME}` is left to the shell
    command: str
    #: For each parameter, a list of its values or a range
    parameters: dict[str, Values] = Field(min_length=1, max_length=MOST_PARAMETERS)
    #: Python expressions that a setting must meet, with arithmetic, comparisons, `and`, `or`, `not`, `in`,
    #: `min`, `max` and `abs`. Words need quotes, as in `mode != 'fast'`
    constraints: list[Annotated[str, Field(max_length=400)]] = []
    samples: int = Field(default=200, gt=0, le=MOST_SAMPLES)  #: How many distinct settings to run
    repeats: int = Field(default=1, gt=0, le=100)  #: How often to run each setting
    #: A regular expression with one group, such as `'time: (\S+)'`. Its last match in the output is the time.
    #: Without it, the wall time is used
    seconds_pattern: str | None = None
    #: A run that takes longer is ended with all its processes, and has failed
    timeout_seconds: float = Field(default=600, gt=0, le=1e6)
    retry_failed: bool = False  #: Try the failed runs again
    jobs: int = Field(default=1, gt=0, le=100)  #: How many cluster jobs share the runs
    #: Raise it when the program or the machine changes, so that earlier runs no longer count
    revision: int = 1
    #: Draw the settings uniformly, or choose them from the runs so far
    sampling: Literal["random", "learn", "best"] = "random"

    @field_validator("parameters", mode="before")
    @classmethod
    def _names_and_values(cls, given: Any) -> Any:
        for name, values in given.items() if isinstance(given, dict) else ():
            if not re.fullmatch(r"[A-Za-z]\w*", str(name), re.ASCII):
                raise ValueError(f"{name!r} is not a name of letters, digits and underscores")
            if keyword.iskeyword(name) or name.lower() in RESULT_COLUMNS:
                raise ValueError(f"{name} is a reserved word: give the parameter another name")
            if not isinstance(values, list | dict | ValueRange):
                raise ValueError(f"{name} needs a list of values, or min and max")
            if isinstance(values, list) and any(isinstance(value, bool) for value in values):
                raise ValueError(f"YAML reads on, off, yes, no, true and false in {name} alike: quote them")
        return given

    @field_validator("seconds_pattern")
    @classmethod
    def _one_group(cls, pattern: str | None) -> str | None:
        try:
            if pattern is not None and re.compile(pattern).groups != 1:
                raise ValueError(r"needs one group around the number, as in 'time: (\S+)'")
        except re.error as error:
            raise ValueError(f"is not a regular expression: {error}") from None
        return pattern

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        check_template(self.command, self.parameters)
        for constraint in self.constraints:
            check_constraint(constraint, self.parameters)
        if self.sampling != "random" and self.jobs > 1:
            raise ValueError(f"sampling: {self.sampling} chooses from the runs so far, so it needs jobs: 1")
        if self.sampling != "random" and self.samples > MOST_CHOSEN_SAMPLES:
            raise ValueError(f"sampling: {self.sampling} chooses at most {MOST_CHOSEN_SAMPLES:,} samples")
        return self

    def draw(self, generator: random.Random) -> dict[str, Value]:
        """One setting, whatever the constraints say. Only `random()` is the same in every Python."""
        setting = {}
        for name, values in sorted(self.parameters.items()):
            share = generator.random()
            setting[name] = (
                values.at(share) if isinstance(values, ValueRange) else values[int(share * len(values))]
            )
        return setting

    def allows(self, setting: Setting) -> bool:
        return all(setting[name] in values for name, values in self.parameters.items()) and all(
            holds(constraint, setting) for constraint in self.constraints
        )


class ParametersSettings(Settings):
    #: How many settings of each of the study's own two programs to time
    samples: int = Field(default=400, ge=20, le=MOST_SAMPLES)
    sweeps: dict[str, Sweep] = {}  #: Your own programs to time over their parameters, by name

    @field_validator("sweeps", mode="before")
    @classmethod
    def _names(cls, given: Any) -> Any:
        for name in given if isinstance(given, dict) else ():
            if not re.fullmatch(r"[A-Za-z0-9][\w-]{0,59}", str(name), re.ASCII):
                raise ValueError(f"{name!r} is not a name of letters, digits, hyphens and underscores")
        return {} if given is None else given
