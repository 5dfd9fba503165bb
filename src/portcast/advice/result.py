"""The advice, as `--json` prints it. The `#:` comments make `docs/reference/advice-json.md`."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from portcast.forecast.kernel import MappingKind
from portcast.profiler.profile import Profile, Verdict

Recommendation = Literal["port", "uncertain", "do not port"]


class Place(BaseModel):
    file: str  #: The source file and `line`
    line: int

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"


class MappingAdvice(BaseModel):
    """How a loop's iterations become threads."""

    form: MappingKind  #: The kind of mapping
    #: The loops that are shared out over threads or teams. Neighbouring threads differ in the last
    grid: list[Place]
    inner: list[list[Place]]  #: The loops that a team's lanes share out, or that get a launch each
    change: str  #: What it takes in the source. For a batch, this names all the routines


class Offloaded(Place):
    """A source loop that becomes a kernel, or a library call, over all its offloaded callers."""

    #: Whether it is a loop or a library call. A batch of calls stands at its loop's line
    kind: Literal["loop", "call"] = "loop"
    routine: str | None = None  #: Of a call: its routine, such as `dgemm`. Of a batch, the largest
    gpu_call: str | None = None  #: Of a call: the GPU library's call that replaces it
    batch: float | None = None  #: Of a call: how many calls become one
    function: str  #: The function that holds it
    time_share: float  #: Its share of the time on one core
    verdict: Verdict  #: Its verdict
    assumed: bool  #: Whether `--assume-parallel` gave that verdict
    sampled: bool  #: Whether the verdict rests on only some of its invocations
    speedup: float  #: Its own speedup over one core, with its share of the transfers
    bound_by: str  #: `memory`, `arithmetic`, `too few threads`, `launches`, `atomics` or `transfers`
    kernel_seconds: float  #: Its time on the device
    plain_kernel_seconds: float  #: That time with the plain mapping in place of the advised one
    transfer_seconds: float  #: Its share of the time for copies
    launches: float  #: How often it is launched
    threads: float  #: The threads of a mean launch
    mapping: MappingAdvice  #: How its iterations become threads
    flops: float  #: Its floating-point operations
    bytes: float  #: The bytes that it reads and writes
    fp64: bool  #: Whether most of those operations are in double precision
    warning: str  #: The model's doubt about it, or empty


class OnHost(Place):
    function: str  #: The function that holds the loop
    time_share: float  #: Its share of the time on one core
    own_share: float  #: That share, less the listed loops inside it
    verdict: Verdict  #: Its verdict
    why: str  #: Why it stays on the host


class Cause(BaseModel):
    """Host code that makes an array cross the link again and again."""

    where: str  #: The place of the host code
    copies: float  #: How many copies it forces, with their `bytes` and `seconds`
    bytes: float
    seconds: float


class DeviceArray(BaseModel):
    name: str  #: The array's name, and its size in `bytes`
    bytes: float
    resident: bool  #: Whether keeping it on the device saves copies
    scratch: bool  #: Whether no value in it enters or leaves a kernel
    copies: float  #: How often it is copied, with the totals `copied_bytes` and `transfer_seconds`
    copied_bytes: float
    transfer_seconds: float
    copied_for: list[Cause]  #: The host code that forces repeated copies


class Hint(Place):
    kind: Literal["interchange", "layout", "fp32", "launches", "pinning"]  #: The kind of change
    text: str  #: The change, in words
    kernel_gain: float  #: How many times as fast the kernel gets. For `pinning`, the copies
    speedup: float  #: The whole program's speedup after the change


class Target(BaseModel):
    speedup: float  #: The wanted speedup over one core
    reachable: bool  #: Whether it is below both ceilings
    met: bool  #: Whether the forecast reaches it
    amdahl_ceiling: float  #: The speedup if kernels and copies took no time
    transfer_ceiling: float  #: The speedup if only the kernels took no time
    #: The speedup that the kernels need, beside `kernel_speedup_forecast`
    kernel_speedup_needed: float | None = None
    kernel_speedup_forecast: float | None = None
    threads_needed: float | None = None  #: The concurrent threads that this takes, beside `threads_available`
    threads_available: float | None = None
    bottleneck: str | None = None  #: What is in the way


class BreakEven(BaseModel):
    """The size from which the device wins, or None if it does not within `searched`."""

    one_core: float | None  #: The size from which the port beats one core, or null if it never does
    all_cores: float | None  #: The same against all cores
    searched: tuple[float, float]  #: The least and the largest size that were tried


class Seconds(BaseModel):
    """The parts of a ported run, which follow one another. `kernels` leaves out their launches."""

    host: float  #: The code that stays on the host
    kernels: float  #: The kernels, without their launches
    launches: float  #: The launches
    transfers: float  #: The copies

    @property
    def total(self) -> float:
        return self.host + self.kernels + self.launches + self.transfers


class LongRun(Place):
    """The speedup that the run tends to as this loop gets more iterations."""

    speedup: float  #: The speedup that the run tends to as this loop gets more iterations


class Remaining(BaseModel):
    """The time that one function keeps on the host."""

    function: str  #: A function, and the `seconds` that it keeps on the host
    seconds: float
    repeated: bool  #: Whether that time is in the loop that runs the kernels, or is spent once


class CannotJudge(BaseModel):
    """Time that portcast cannot see into, and that could change the recommendation."""

    time_share: float  #: The share of the time that is in doubt
    what: list[str]  #: The unseen code and the `unknown` loops
    speedup_without: float  #: The speedup if that code took no time, and those loops were parallel


class Blocker(Place):
    """A hot loop that stays on the host, and what the run would gain if it were parallel."""

    function: str  #: The function that holds the loop
    time_share: float  #: Its share of the time on one core
    verdict: Verdict  #: Its verdict
    evidence: str  #: All that keeps it on the host
    speedup: float  #: The run's speedup if the loop were parallel
    needs_new_order: bool  #: Whether that takes another order of iterations, as in a wavefront


class Remedy(BaseModel):
    kind: str  #: The kind of obstacle, and `where` it is
    where: str
    text: str  #: The remedy, in words


class MpiAdvice(BaseModel):
    ranks: int  #: The ranks in the profile
    ranks_per_gpu: int  #: The ranks that share one GPU
    slowest_rank: int  #: The number of the slowest rank
    gpu_aware: bool  #: Whether the device's `speedup` is the one with GPU-aware MPI
    speedup_through_host: float  #: The speedup with messages copied through the host
    speedup_gpu_aware: float  #: The speedup with GPU-aware MPI
    communication_seconds: float  #: One rank's communication, which is part of the host's time
    #: The longest that any rank waited as profiled. It is part of no other figure
    longest_wait_seconds: float


class AllCores(BaseModel):
    seconds: float  #: The run's time on all these cores
    speedup: float  #: Their speedup over one core, with the 90% interval from `low` to `high`
    low: float
    high: float
    #: Where that time comes from. A node's is `extrapolated`
    basis: Literal["measured", "forecast", "extrapolated"]
    unusable: str = ""  #: Why a measured run on all cores was set aside, or empty


class Baseline(AllCores):
    """What a port has to beat: all cores of the profiled machine, or of a node."""

    name: str  #: `host` or the node's name, with its full `title` and its number of `cores`
    title: str
    cores: int


class LargerInput(Place):
    """The hottest kernel, and a guess at the run with `factor` times its iterations and data."""

    threads: float  #: The threads of the hottest kernel, which is at that place
    bytes: float  #: The data of all loops that could be ported
    factor: int  #: How many times the iterations and data to try
    size: float | None = None  #: The problem size that has so many, if profiles at several sizes show it
    #: A guess at the speedup over the rival there, from `low_baseline` to `high_baseline`
    speedup_baseline: float
    low_baseline: float
    high_baseline: float


class SuggestedEdit(Place):
    """A small change to the loop at this place."""

    kind: Literal["message", "temporaries"]  #: What to take out of the loop at that place
    where: str  #: The place of the message, or of the first allocation


class AfterEdit(SuggestedEdit):
    speedup: float  #: The speedup over one core after the edit
    speedup_baseline: float  #: The same over the rival, from `low_baseline` to `high_baseline`
    low_baseline: float
    high_baseline: float


class Bill(BaseModel):
    hours: float  #: The time of a production run
    watts: float | None  #: The rated power on the data sheet
    kwh: float | None  #: The energy at that power
    money: float | None  #: The cost at the given prices


class RunningCost(BaseModel):
    baseline: Bill  #: On the rival
    device: Bill  #: On the device


class Production(BaseModel):
    """The long run at full size, which the recommendation follows."""

    speedup: float  #: The speedup over one core, with the 90% interval from `low` to `high`
    low: float
    high: float
    baseline: Baseline  #: This device's rival
    speedup_baseline: float  #: The speedup over the rival, from `low_baseline` to `high_baseline`
    low_baseline: float
    high_baseline: float
    repeats: Literal["main loop", "batch", "nothing"]  #: What a long run is taken to repeat
    main: Place | None  #: The loop that repeats
    one_off_seconds: float  #: The profiled run's time on one core that is spent once, and so left out
    size: float | None  #: The problem size, if it is known
    offloaded: list[Place]  #: The loops to port
    too_small: bool  #: Whether the input is too small to judge
    larger_input: LargerInput | None  #: An input that would get a clearly better answer
    after_edit: AfterEdit | None  #: A small edit that would get a better answer
    speedup_any_device: float  #: The most that any faster device could give over one core
    speedup_tuned: float  #: The most that a tuned port could give over one core
    cost: RunningCost  #: The time, energy and money of a run. What is not known is null


class DeviceForecast(BaseModel):
    title: str  #: The device's full name
    #: The advice for production. "Cannot judge", "blocked" and "too small to judge" are all `uncertain`
    recommendation: Recommendation
    why: str = ""  #: The reason for it
    #: The whole run's speedup over one core, copies included, with the 90% interval from `low` to `high`
    speedup: float
    low: float
    high: float
    speedup_all_cores: float  #: The same over all cores, from `low_all_cores` to `high_all_cores`
    low_all_cores: float
    high_all_cores: float
    speedup_baseline: float  #: The same over the advice's `baseline`, from `low_baseline` to `high_baseline`
    low_baseline: float
    high_baseline: float
    #: The speedup over one core if no data stays on the device. It can be below 1
    speedup_copy_each_call: float
    speedup_with_startup: float  #: The speedup over one core with the device's start-up
    basis: str  #: What the kernels' forecast rests on: `calibrated` or `data sheet`
    transfer_basis: str  #: What the copies' forecast rests on: `measured`, `data sheet` or `shared memory`
    bound_by: str  #: The largest cost of the ported run
    seconds: Seconds  #: The parts of the ported run
    startup_seconds: float  #: The assumed time to start the device
    footprint_bytes: float  #: The data of the ported loops or, if none pays, of all that could be ported
    memory_bytes: float  #: The device's memory
    exceeds_memory: bool  #: Whether the data does not fit in it
    offloaded: list[Offloaded]  #: The loops and library calls to port
    on_host: list[OnHost]  #: The loops with 1% of the time or more that stay on the host
    remainder: list[Remaining]  #: The host's time, by function
    #: Time that portcast cannot see into, and that could change the recommendation
    cannot_judge: CannotJudge | None = None
    arrays: list[DeviceArray]  #: The arrays that the kernels use
    hints: list[Hint]  #: Changes that would make the port faster
    warnings: list[str]  #: Caveats about this device
    long_run: LongRun | None  #: The main loop
    mpi: MpiAdvice | None = None  #: The figures of an MPI program
    #: Only with `--target-speedup`: what that speedup takes. What does not apply is null
    target: Target | None = None
    break_even: BreakEven | None = None  #: Only with several profiles: the sizes from which the port wins


class DeviceAdvice(DeviceForecast):
    production: Production  #: The long run at full size, which `recommendation` follows


class GrowthLaw(Place):
    """Loops whose work grows as size ** power * log2(size) ** logarithms, and the hottest of them."""

    function: str  #: The function of the hottest loop that follows this law, which is at that place
    time_share: float  #: The share of the time in all loops that follow it
    power: float  #: The work grows as the size to this power, times its logarithm to the power `logarithms`
    logarithms: int
    exact: bool  #: Whether the law gives the profiled counts exactly


class GrowthCheck(BaseModel):
    """What the smaller profiles predict for the largest, over what it had."""

    size: float  #: The largest profiled size. Each ratio is what the others predict for it, over what it had
    work_ratio: float  #: For the whole run's work
    seconds_ratio: float  #: For the whole run's time
    host_work_ratio: float  #: For the work that a port of the outermost cleared loops leaves on the host
    #: For the time of that work. It is 1 if the samples' error explains the difference
    host_seconds_ratio: float
    bytes_ratio: float  #: For the bytes of that port's kernels
    launches_ratio: float  #: For their launches


class Extrapolation(BaseModel):
    laws: list[GrowthLaw]  #: How the work of the hot loops grows
    check: GrowthCheck | None  #: With three or more profiles: how well the smaller ones predict the largest
    doubt: float  #: The factor by which the CPU time may be off
    #: The part of that factor which allows for a slower memory, and can only favour a port
    memory_doubt: float
    #: A factor for each part of a device's `seconds`, from what the check missed
    part_doubts: dict[str, float]
    anchor: dict[str, float] | None  #: The run that `--anchor` gave


class Advice(BaseModel):
    profile: Profile  #: The profile, whose fields the JSON has at its top level
    recommendation: Recommendation  #: The advice for the first device
    why: str  #: The reason for it
    best_device: str  #: The name of the first device
    margin: float  #: How many times as fast as the rival a port must be
    amdahl_ceiling: float  #: The speedup over one core if every loop that could be ported took no time
    all_cores: AllCores  #: The run on all cores of the profiled machine
    baseline: Baseline  #: The rival that `--baseline` names, or else `host`
    typical_node: Baseline | None  #: A CPU node for comparison, if that baseline is a small machine
    blockers: list[Blocker]  #: The hot loops that stay on the host with the first device
    ways_out: list[Remedy]  #: Known remedies for them
    extrapolation: Extrapolation | None  #: How `--size` was reached. It is null at a profiled size
    profiled_sizes: list[float]  #: The sizes of the given profiles
    notes: list[str]  #: Caveats, in words
    devices: dict[str, DeviceAdvice]  #: The advice for each device, the leading one first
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
