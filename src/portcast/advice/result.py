"""The advice, as `--json` prints it. `docs/advice.md` describes each field."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from portcast.forecast.kernel import MappingKind
from portcast.profiler.profile import Profile, Verdict

Recommendation = Literal["port", "uncertain", "do not port"]


class Place(BaseModel):
    file: str
    line: int

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"


class MappingAdvice(BaseModel):
    """How a loop's iterations become threads."""

    form: MappingKind
    grid: list[Place]  # loops shared over threads, or over teams; neighbours differ in the last
    inner: list[list[Place]]  # loops that a team's lanes share out, or that get a launch each
    change: str  # what it takes in the source


class Offloaded(Place):
    """A source loop that becomes a kernel, or a library call, over all its offloaded callers."""

    kind: Literal["loop", "call"] = "loop"
    routine: str | None = None  # of a call, such as `dgemm`
    gpu_call: str | None = None  # what replaces it
    batch: float | None = None  # how many calls become one
    function: str
    time_share: float
    verdict: Verdict
    assumed: bool
    sampled: bool  # its verdict rests on only some of its invocations
    speedup: float  # with its share of the transfers
    bound_by: str
    kernel_seconds: float
    plain_kernel_seconds: float  # with the plain mapping in place of the advised one
    transfer_seconds: float
    launches: float
    threads: float
    mapping: MappingAdvice
    flops: float
    bytes: float
    fp64: bool
    warning: str


class OnHost(Place):
    function: str
    time_share: float
    own_share: float  # less the loops inside it that are listed too
    verdict: Verdict
    why: str


class Cause(BaseModel):
    """Host code that makes an array cross the link again and again."""

    where: str
    copies: float
    bytes: float
    seconds: float


class DeviceArray(BaseModel):
    name: str
    bytes: float
    resident: bool  # whether keeping it on the device saves copies
    scratch: bool  # no value in it enters or leaves a kernel
    copies: float
    copied_bytes: float
    transfer_seconds: float
    copied_for: list[Cause]


class Hint(Place):
    kind: Literal["interchange", "layout", "fp32", "launches", "pinning"]
    text: str
    kernel_gain: float
    speedup: float  # of the whole program, after the change


class Target(BaseModel):
    speedup: float
    reachable: bool  # under both ceilings
    met: bool  # by the forecast
    amdahl_ceiling: float
    transfer_ceiling: float
    kernel_speedup_needed: float | None = None
    kernel_speedup_forecast: float | None = None
    threads_needed: float | None = None
    threads_available: float | None = None
    bottleneck: str | None = None


class BreakEven(BaseModel):
    """The size from which the device wins, or None if it does not within `searched`."""

    one_core: float | None
    all_cores: float | None
    searched: tuple[float, float]


class Seconds(BaseModel):
    """The parts of a ported run, which follow one another. `kernels` leaves out their launches."""

    host: float
    kernels: float
    launches: float
    transfers: float

    @property
    def total(self) -> float:
        return self.host + self.kernels + self.launches + self.transfers


class LongRun(Place):
    """The speedup that the run tends to as this loop gets more iterations."""

    speedup: float


class Remaining(BaseModel):
    """The time that one function keeps on the host."""

    function: str
    seconds: float
    repeated: bool  # in the loop that runs the kernels, and not once for each run


class CannotJudge(BaseModel):
    """Time that portcast cannot see into, and that could change the recommendation."""

    time_share: float
    what: list[str]
    speedup_without: float  # if unseen code took no time, and the unknown loops were parallel


class Blocker(Place):
    """A hot loop that stays on the host, and what the run would gain if it were parallel."""

    function: str
    time_share: float
    verdict: Verdict
    evidence: str  # all that keeps it there
    speedup: float
    needs_new_order: bool  # a wavefront: no change to the loop as it stands gives that speedup


class Remedy(BaseModel):
    kind: str
    where: str
    text: str


class MpiAdvice(BaseModel):
    ranks: int  # in the profile
    ranks_per_gpu: int
    slowest_rank: int
    gpu_aware: bool  # which of the two speedups is the device's own
    speedup_through_host: float
    speedup_gpu_aware: float
    communication_seconds: float  # of one rank; part of the host's time
    longest_wait_seconds: float  # of any rank; part of no other figure


class AllCores(BaseModel):
    seconds: float
    speedup: float
    low: float
    high: float
    basis: Literal["measured", "forecast", "extrapolated"]
    unusable: str = ""  # why the measured run on all cores was set aside


class Baseline(AllCores):
    """What a port has to beat: all cores of the profiled machine, or of a node."""

    name: str
    title: str
    cores: int


class LargerInput(Place):
    """The hottest kernel, and a guess at the run with `factor` times its iterations and data."""

    threads: float
    bytes: float  # of all candidates
    factor: int
    size: float | None = None  # that has so many, if profiles at several sizes show it
    speedup_baseline: float
    low_baseline: float
    high_baseline: float


class SuggestedEdit(Place):
    """A small change to the loop at this place."""

    kind: Literal["message", "temporaries"]
    where: str  # the message, or the first allocation


class AfterEdit(SuggestedEdit):
    speedup: float  # over one core
    speedup_baseline: float
    low_baseline: float
    high_baseline: float


class Bill(BaseModel):
    hours: float
    watts: float | None  # from the data sheet
    kwh: float | None
    money: float | None


class RunningCost(BaseModel):
    baseline: Bill
    device: Bill


class Production(BaseModel):
    """The long run at full size, which the recommendation follows."""

    speedup: float  # over one core
    low: float
    high: float
    baseline: Baseline
    speedup_baseline: float
    low_baseline: float
    high_baseline: float
    repeats: Literal["main loop", "batch", "nothing"]
    main: Place | None  # the loop that repeats
    one_off_seconds: float  # on one core, of the profiled run
    size: float | None
    offloaded: list[Place]
    too_small: bool  # to judge
    larger_input: LargerInput | None  # that would get a clearly better answer
    after_edit: AfterEdit | None
    speedup_any_device: float
    speedup_tuned: float
    cost: RunningCost


class DeviceForecast(BaseModel):
    title: str
    recommendation: Recommendation
    why: str = ""
    speedup: float
    low: float
    high: float
    speedup_all_cores: float
    low_all_cores: float
    high_all_cores: float
    speedup_baseline: float
    low_baseline: float
    high_baseline: float
    speedup_copy_each_call: float
    speedup_with_startup: float
    basis: str
    transfer_basis: str
    bound_by: str
    seconds: Seconds
    startup_seconds: float
    footprint_bytes: float
    memory_bytes: float
    exceeds_memory: bool
    offloaded: list[Offloaded]
    on_host: list[OnHost]
    remainder: list[Remaining]
    cannot_judge: CannotJudge | None = None
    arrays: list[DeviceArray]
    hints: list[Hint]
    warnings: list[str]
    long_run: LongRun | None
    mpi: MpiAdvice | None = None
    target: Target | None = None
    break_even: BreakEven | None = None


class DeviceAdvice(DeviceForecast):
    production: Production


class GrowthLaw(Place):
    """Loops whose work grows as size ** power * log2(size) ** logarithms, and the hottest of them."""

    function: str
    time_share: float
    power: float
    logarithms: int
    exact: bool


class GrowthCheck(BaseModel):
    """What the smaller profiles predict for the largest, over what it had."""

    size: float
    work_ratio: float
    seconds_ratio: float
    # The parts of a port of the outermost portable loops.
    host_work_ratio: float
    host_seconds_ratio: float  # 1 where the two differ by no more than the samples' error
    bytes_ratio: float
    launches_ratio: float


class Extrapolation(BaseModel):
    laws: list[GrowthLaw]
    check: GrowthCheck | None
    doubt: float  # the factor by which the CPU time may be off
    memory_doubt: float  # the part of that which a slower memory gives, and which can only favour a port
    part_doubts: dict[str, float]  # a factor for each part of `Seconds`, from what the check missed
    anchor: dict[str, float] | None


class Advice(BaseModel):
    profile: Profile
    recommendation: Recommendation
    why: str
    best_device: str
    margin: float
    amdahl_ceiling: float
    all_cores: AllCores
    baseline: Baseline
    typical_node: Baseline | None  # where the baseline is a small machine
    blockers: list[Blocker]  # on the first device
    ways_out: list[Remedy]
    extrapolation: Extrapolation | None
    profiled_sizes: list[float]
    notes: list[str]
    devices: dict[str, DeviceAdvice]  # the best first
    # The same advice for the work that repeats, against each device's own rival. It is what people are shown.
    in_production: "Advice | None" = Field(default=None, exclude=True)

    @property
    def shown(self) -> "Advice":
        return self.in_production or self

    @property
    def best(self) -> DeviceAdvice:
        return self.devices[self.best_device]

    def as_json(self) -> dict[str, Any]:
        """The profile's fields, then the advice's. A part that was not asked for is left out."""
        content = self.model_dump(mode="json")
        for device in content["devices"].values():
            for name in ("target", "break_even"):
                if device[name] is None:
                    del device[name]
        targets = {name: device.target for name, device in self.devices.items() if device.target}
        if targets:
            nearest = max(targets, key=lambda name: (targets[name].met, targets[name].reachable))
            content["target"] = content["devices"][nearest]["target"] | {"device": nearest}
        content["production"] = content["devices"][self.best_device]["production"]
        return {**content.pop("profile"), **content}
