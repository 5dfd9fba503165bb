"""What a check showed, as `--json` and the screen give it."""

import textwrap
from typing import Literal

from pydantic import BaseModel, Field, computed_field

from portcast.port.patch import MemoryMode
from portcast.running.comparing.result import Tolerance

Status = Literal["passed", "failed", "inconclusive", "not checked"]
StepName = Literal["host", "gcc", "races", "clang", "flang", "intel", "concurrent", "device", "gpu"]
WIDTH, MOST_LEFT_OUT = 100, 12


class Step(BaseModel):
    """One way of building and running the patch."""

    name: StepName  #: The step's name, and its `title` on the screen
    title: str
    status: Status  #: How it ended
    text: str  #: What it found
    separate_memory: bool = False  #: Whether its kernels ran where they could not see the host's arrays
    suspects: tuple[tuple[str, int], ...] = Field(default=(), exclude=True)  # kernels, in the patched source
    overflows_stack: bool = Field(default=False, exclude=True)


class LeftOut(BaseModel):
    """A line or file of the output that was not compared in full. A line stands for all like it."""

    what: str  #: A line or file, and `why` it was left out. A line stands for all like it
    why: str


class DeviceCode(BaseModel):
    """What a compiler has made of one kernel for the device."""

    name: str  #: The kernel's name
    #: A thread's registers and `spilled_bytes`. They need CUDA's `ptxas` and `nvlink`. With GCC's OpenMP,
    #: each kernel gets the registers of the largest
    registers: int | None
    spilled_bytes: int | None
    allocates: bool  #: Whether the kernel or one of its callees asks for memory as it runs
    #: Whether Clang cannot run it in SPMD mode, so that one thread of each team hands out the work
    is_generic: bool
    overflows: bool = Field(default=False, exclude=True)  # a stack of fixed size, in GCC's OpenMP
    lines: tuple[tuple[str, int], ...] = Field(default=(), exclude=True)  # of the patched source


class PortTiming(BaseModel):
    """A port timed on a GPU. Speedups are of the whole process, so they include the device's start-up."""

    device: str  #: The GPU, and the `compiler` that built for it
    compiler: str
    original_seconds: list[float]  #: The time of each run of the original
    ported_seconds: list[float]  #: The time of each run of the port
    measured: float  #: The ratio of their medians. It is of the whole process, with the device's start-up
    forecast: float  #: The forecast of that ratio, with the 90% interval from `low` to `high`
    low: float
    high: float


class Check(BaseModel):
    commands: list[str]  #: The runs that were compared
    tolerance: Tolerance  #: The `relative` and the `absolute` difference up to which real numbers agree
    #: The ways in which the patch was built and run. Find one by its name, not by its position
    steps: list[Step]
    memory: MemoryMode = "explicit"  #: Whether the patch copies its data, or leaves that to unified memory
    left_out: list[LeftOut] = []  #: The output that was not compared in full
    kernels: list[DeviceCode] = []  #: What the compiler made of each kernel for an NVIDIA card
    timing: PortTiming | None = None  #: The times on the GPU, if it is in this machine

    @property
    def failed_step(self) -> Step | None:
        return next((step for step in self.steps if step.status == "failed"), None)

    @property
    def ran_kernels(self) -> bool:
        return any(
            step.name in ("gcc", "races", "clang", "flang", "intel", "gpu") and step.status != "not checked"
            for step in self.steps
        )

    @computed_field  # type: ignore[prop-decorator]
    @property
    def verdict(self) -> Literal["passed", "failed", "inconclusive"]:
        """A patch passes only if its copies and its races were checked, and no step left a doubt."""
        if self.failed_step:
            return "failed"
        has_no_race = any(step.name == "races" and step.status == "passed" for step in self.steps)
        is_doubted = any(step.status == "inconclusive" for step in self.steps)
        has_run = any(step.name == "gcc" and step.status == "passed" for step in self.steps)
        has_its_data = has_run if self.memory == "unified" else self.copies_checked
        return "passed" if has_its_data and has_no_race and not is_doubted else "inconclusive"

    @computed_field  # type: ignore[prop-decorator]
    @property
    def copies_checked(self) -> bool:
        """Whether a step passed whose kernels ran in separate memory."""
        return any(step.separate_memory and step.status == "passed" for step in self.steps)

    def text(self) -> str:
        head = f"Check: {self.verdict}"
        if (
            self.verdict == "inconclusive"
            and self.ran_kernels
            and self.memory == "explicit"
            and not any(one.separate_memory and one.status != "not checked" for one in self.steps)
        ):
            head += ", since the copies were not checked"
        if all(step.status == "not checked" for step in self.steps):
            return " ".join([f"{head}.", *(step.text for step in self.steps)])
        head += (
            f". The output of {' and '.join(f'`{one}`' for one in self.commands)} was compared with the "
            "original's."
        )
        if len(self.commands) == 1 and self.memory == "explicit":
            head += " Add an input of another size with --also, to check the array sections for it."
        lines = [_filled(head, "", "")]
        for step in self.steps:
            first, *quoted = step.text.split("\n")
            lines += [_filled(f"{step.title}: {step.status}. {first}", "  ", "    ")]
            lines += [f"  {line}" for line in quoted]
        lines += [f"  Left out ({one.why}): {one.what}" for one in self.left_out[:MOST_LEFT_OUT]]
        if rest := self.left_out[MOST_LEFT_OUT:]:
            lines.append(f"  Left out: {len(rest):,} more, which --json lists.")
        return "\n".join(lines)


def _filled(text: str, first: str, rest: str) -> str:
    return textwrap.fill(
        text,
        WIDTH,
        initial_indent=first,
        subsequent_indent=rest,
        break_on_hyphens=False,
        break_long_words=False,
    )
