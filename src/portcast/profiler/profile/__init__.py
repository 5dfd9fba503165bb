"""The profile format. It is compiler-neutral; `docs/formats.md` describes it for users.

The modules of this package hold a profile's tree of nests, and its scaling to other problem sizes.
"""

from pathlib import Path
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from portcast.files import write_file
from portcast.versioned import Format

PROFILE = Format("profile")
FORMAT = PROFILE.version

Verdict = Literal["parallel", "reduction", "scan", "serial", "unknown"]
MessageKind = Literal["blocking", "non-blocking", "collective", "wait", "poll", "start-up"]
PORTABLE: tuple[Verdict, ...] = ("parallel", "reduction", "scan")
OPERATORS = ("sum", "product", "minimum", "maximum", "and", "or", "xor")
Count = Annotated[int, Field(ge=0, le=10**30)]
Amount = Annotated[float, Field(ge=0)]
Share = Annotated[float, Field(ge=0, le=1)]


class Record(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class Operations(Record):
    """Operations executed. Adds include subtracts; `special` is square roots and other maths calls."""

    fp32_add: Count = 0
    fp32_mul: Count = 0
    fp32_div: Count = 0
    fp32_special: Count = 0
    fp64_add: Count = 0
    fp64_mul: Count = 0
    fp64_div: Count = 0
    fp64_special: Count = 0
    fp_other: Count = 0  # comparisons, minima, maxima, signs and conversions
    integer: Count = 0
    integer_div: Count = 0
    loads: Count = 0
    stores: Count = 0
    branches: Count = 0
    atomics: Count = 0

    @property
    def flops(self) -> int:
        return self.fp32_add + self.fp32_mul + self.fp32_div + self.fp64_add + self.fp64_mul + self.fp64_div


class ClauseVariable(Record):
    """A scalar, struct or array that a loop's iterations may not simply share."""

    name: str  # as the loop's own body names it; empty if the source's name is not known
    line: Count = 0  # of the statement in the loop's body that changes it
    operator: str = ""  # of a reduction, scan or atomic: one of OPERATORS, "store" or "position"
    is_array: bool = False
    live_after: bool = True  # false only if nothing reads its value after the loop
    conditional: bool = False  # a last value that only some iterations give
    step: str = ""  # what each iteration adds to an induction variable, in the source's terms, if known
    in_callee: bool = False  # a called function uses it under this name, where no clause reaches
    only_kept: bool = (
        False  # first-private only so that copying out keeps the elements that no iteration uses
    )


class Clauses(Record):
    """What must be done to each variable for the iterations to run side by side. All others are shared.

    Variables declared inside the loop are private already, and are not listed.
    """

    counter: str = ""  # the variable that the loop's own test counts
    private: list[
        ClauseVariable
    ] = []  # each iteration sets it before reading it, and nothing reads it afterwards
    first_private: list[ClauseVariable] = []  # private, but each copy starts from the value before the loop
    last_value: list[
        ClauseVariable
    ] = []  # private, and the last iteration to set it gives its value afterwards
    reduction: list[
        ClauseVariable
    ] = []  # one place that accumulates; a "position" follows a minimum or maximum
    scan: list[ClauseVariable] = []  # accumulates, and iterations use the running value
    atomic: list[ClauseVariable] = []  # elements that several iterations update, or "store" one value in
    induction: list[ClauseVariable] = []  # follows the counter, and must be computed from it
    complete: bool = True  # false if some variable has no name that a clause on this loop could use


class Section(Record):
    """The part of one array that an invocation of a loop reads or writes."""

    name: str  # as the loop's own body names it; empty if only `arrays` tells which it is
    read: bool = False
    written: bool = False
    # The lowest and highest index of each subscript, in the source's order, variables and language. They hold
    # for any input, but may include elements that a condition skips. Empty if they cannot be named.
    bounds: list[tuple[str, str]] = []
    live_after: bool = True  # false only if nothing reads what was written, so that it need not be copied out
    arrays: list[int] = []


class Sampling(Record):
    """A verdict that rests on only some of a loop's invocations."""

    traced: Count
    invocations: Count


class WayOut(Record):
    """A well-known obstacle in a loop that is not portable. Each kind has a well-known remedy."""

    kind: Literal["generator", "wavefront", "stale scalar", "temporaries", "message"]
    name: str  # of the variable, or of the function that is called
    where: str  # file:line


class Loop(Record):
    """A loop of the source, over all its callers. Counts are totals and include inner loops and callees."""

    file: str
    line: Count
    function: str
    time_share: Share
    invocations: Count
    iterations: Count
    flops: Count
    bytes_in: Count  # of a mean invocation: distinct bytes read before being written
    bytes_out: Count  # of a mean invocation: distinct bytes written
    verdict: Verdict
    evidence: str
    basis: Literal["proven", "observed"] = "observed"
    end_line: Count = 0
    operations: Operations = Operations()
    source: str = ""  # its first lines, as text
    clauses: Clauses | None = None  # of a loop whose verdict is portable
    sections: list[Section] = []  # likewise
    sampled: Sampling | None = None  # None if the verdict is proven, or rests on every invocation
    host_only: str = ""  # why it is no kernel, whatever its dependences: it allocates or frees memory
    ways_out: list[WayOut] = []


class Stride(Record):
    """How an access moves between neighbouring iterations of one loop around it."""

    loop: int  # the id of that nest
    typical_bytes: int  # the commonest step, signed
    regular: Share  # the share of steps that are the commonest
    same: Share  # the share of steps of zero
    mean_bytes: Amount  # mean of min(|step|, 128)
    reach: Share = 1  # of its array, the part within which its long, irregular steps fall


class Access(Record):
    """A load or store in a nest's own code: its body and callees, less its inner loops.

    An `update` is the store of a read-modify-write such as `a[k] += x`; its load is listed too.
    """

    kind: Literal["load", "store", "update"]
    name: str
    line: Count
    size_bytes: Count
    count: Count
    arrays: list[int] = []
    strides: list[Stride] = []  # a loop is missing if no two neighbouring iterations were seen
    is_integer: bool = False


class Reduction(Record):
    """A value accumulated across a loop's iterations."""

    name: str
    operator: str
    cells: Count  # distinct locations in one invocation: 1 for a scalar, the bins of a histogram
    updates: Count  # in total
    in_memory: bool


class ArrayUse(Record):
    """What one mean invocation of a nest, inner loops included, does to an array, in distinct bytes."""

    array: int
    bytes_in: Count
    bytes_out: Count
    live_after: bool = True  # false only if nothing outside the nest reads what it wrote


class Touch(Record):
    """Use of an array by code that is in no listed inner nest: `visits` times, with these bytes each."""

    array: int
    visits: Count
    bytes_read: Count
    bytes_written: Count
    where: str  # file:line
    follows: Count = 0  # how many of the listed inner nests come before it in the source
    call: str = ""  # the library function that was handed the array, if it is assumed to use all of it


class Shape(Record):
    """Calls of a library routine with these sizes. `flops` and `bytes` are those of one call."""

    sizes: dict[str, Count]  # by the names of the routine's arguments
    options: dict[str, str] = {}  # such as `transa`
    calls: Amount
    flops: Amount
    bytes: Amount


class Operand(Record):
    """An array that a library routine is given, and the bytes that a mean call reads and writes of it."""

    role: str  # the routine's own name for it
    argument: Count | None  # its position in the call, from 0; None if a plan holds it
    name: str  # in the source, if known
    arrays: list[int]
    bytes_in: Count
    bytes_out: Count


class Call(Record):
    """What makes a nest a call of BLAS, LAPACK or FFTW, and no loop."""

    routine: str  # such as `dgemm`, through whichever interface
    symbol: str  # such as `cblas_dgemm`
    sizes: dict[str, Count]  # of a mean call
    shapes: list[Shape] = Field(min_length=1)  # if there were many, each stands for several
    distinct_shapes: Count = 1
    operands: list[Operand] = []


class Nest(Loop):
    """A loop or a library call under one chain of callers. Nests form a tree; parents come first."""

    id: int
    parent: int | None = None
    perfectly_nested: bool = False  # the parent's only inner loop, with no stores beside it and fixed bounds
    footprint_exact: bool = True  # false if the bytes are extrapolated from part of an invocation
    divergence: Share = 0  # share of branches inside that go the other way in the next iteration
    imbalance: Annotated[float, Field(ge=1)] = 1  # longest over mean inner trips, among 32 neighbours
    masked_operations: Count = 0  # what lanes of 32 neighbours would sit out, at branches inside
    live_words: Count = 0  # the most 32-bit words of values that it holds at once, callees included
    kinds: dict[str, Share] = {}  # shares of a count of `operations`, such as "fp64_special/exp"
    accesses: list[Access] = []
    reductions: list[Reduction] = []
    arrays: list[ArrayUse] = []
    touches: list[Touch] = []
    call: Call | None = None  # then `iterations` counts the 8-byte words of its operands


class Buffer(Record):
    """One array as one argument of an MPI call, with totals over the calls that used it."""

    direction: Literal["send", "receive"]
    argument: Count  # its position in the call, from 0
    name: str  # in the source, if known
    array: int | None  # None if no listed nest uses it
    calls: Count
    total_bytes: Count


class Message(Record):
    """An MPI call under one chain of callers, with totals over all ranks."""

    routine: str  # as C spells it
    kind: MessageKind
    file: str
    line: Count
    function: str
    nest: int | None  # the innermost listed nest around it
    follows: Count  # how many of the nests inside that come before it in the source
    calls: Count
    seconds: Amount  # of communication, which is part of `cpu_seconds`
    waiting_seconds: Amount  # for other ranks, or to start and stop MPI, which is not
    buffers: list[Buffer] = []


class Part(NamedTuple):
    """One rank's part in a nest or a message."""

    seconds: Amount
    times: Count  # invocations or calls
    amount: Count  # iterations or bytes


class Rank(Record):
    rank: Count
    cpu_seconds: Amount  # work and communication
    waiting_seconds: Amount
    startup_seconds: Amount
    nests: list[Part]  # in the order of the profile's
    messages: list[Part]


class Array(Record):
    """A static or stack array, or all blocks allocated at one place."""

    id: int
    name: str
    size_bytes: Count


class Spent(Record):
    """The time of one function within one nest, less that of the listed nests inside it."""

    nest: int | None  # None outside every listed nest
    function: str  # empty if none of the user's code was on the stack
    time_share: Share
    library: str = ""  # where the processor was, if not in code that was instrumented
    call: str = ""  # the uninstrumented function that `function` called at that line, if there is only one
    calls: Count = 0  # how often it did


class SourceFile(Record):
    """A file of the program's own that the build compiled or included, as the preprocessor saw it."""

    file: str  # empty for the macros of the compiler's command line
    language: Literal["c", "c++", "fortran"]
    sha256: str = ""
    code_sha256: str = ""  # of its code, without comments and blanks
    code_lines: list[tuple[Count, Count]] = []  # the first and last line of each stretch of that code
    is_header: bool = False
    options: list[str] = []  # those that set Fortran's source form
    includes: list[str] = []  # directly or through others
    skipped: list[tuple[Count, Count]] = []  # first and last lines of directives, and of what they switch off
    macros: list[tuple[Count, str]] = []  # each `#define` and `#undef` that took effect, with its line


class LineCounts(Record):
    """How often the lines of one file ran, over all processes."""

    file: str
    counts: dict[int, Count]  # a line that is missing never ran, or left no code
    partly: list[Count] = []  # lines that ran, but for one of their loads or stores


class StaticLocal(Record):
    """A large local variable of Fortran that is in static storage, and has no initial value."""

    name: str
    file: str
    line: Count
    bytes: Count
    procedure_file: str  # another than `file` if the declaration is included
    procedure_line: Count
    equivalenced: list[str] = []  # the other variables that share those bytes


class Stopped(Record):
    """The run was cut short at the end of a step. All of the profile is of the part that ran."""

    nest: int  # the loop over steps
    steps: Annotated[int, Field(ge=1, le=10**30)]  # of each process
    planned_steps: Count | None = None  # the most that the loop would have done, if it has a counter
    setup_seconds: Amount  # the part of the profiled `cpu_seconds` that is outside that loop


class Profile(Record):
    format: int
    cpu_seconds: Annotated[float, Field(gt=0)]  # on one core; summed over processes
    loops: list[Loop]  # hottest first
    nests: list[Nest] = []
    arrays: list[Array] = []
    touches: list[Touch] = []  # by code outside every nest
    unanalysed_share: Share = 0  # time outside the listed loops
    libraries: dict[str, Share] = {}  # time inside each uninstrumented library
    spent: list[Spent] = []  # the sampled time, by nest and function
    all_cores_seconds: Annotated[float, Field(gt=0)] | None = None  # measured, for OpenMP programs
    cores: Annotated[int, Field(ge=1)] = 1
    cpu: str = ""
    processes: Count = 1
    mpi: bool = False
    messages: list[Message] = []
    ranks: list[Rank] = []
    reference_blas: bool = False  # its BLAS is the unoptimised one
    samples: Count = 0
    size: Annotated[float, Field(gt=0)] | None = None  # the problem size, as the user states it
    stopped: Stopped | None = None
    command: list[str] = []
    build: str = ""
    sources: list[SourceFile] = []
    lines: list[LineCounts] = []
    static_locals: list[StaticLocal] = []
    compiler: str = ""
    cost: dict[str, Amount] = {}  # seconds and peak bytes of the passes
    warnings: list[str] = []

    @model_validator(mode="after")
    def _linked(self) -> Self:
        arrays = {array.id for array in self.arrays}
        seen: set[int | None] = {None}
        for nest in self.nests:
            if nest.id in seen or nest.parent not in seen:
                raise ValueError(f"nest {nest.id} is repeated or comes before its parent")
            seen.add(nest.id)
        if unlisted := {part.nest for part in self.spent} - seen:
            raise ValueError(f"time is spent in nest {unlisted.pop()}, which is not listed")
        if self.stopped and self.stopped.nest not in seen:
            raise ValueError(f"the run was stopped in nest {self.stopped.nest}, which is not listed")
        used = [use.array for nest in self.nests for use in nest.arrays]
        used += [touch.array for nest in self.nests for touch in nest.touches]
        used += [touch.array for touch in self.touches]
        used += [one.array for message in self.messages for one in message.buffers if one.array is not None]
        if unlisted := {message.nest for message in self.messages} - seen:
            raise ValueError(f"an MPI call is in nest {unlisted.pop()}, which is not listed")
        for rank in self.ranks:
            if (len(rank.nests), len(rank.messages)) != (len(self.nests), len(self.messages)):
                raise ValueError(f"rank {rank.rank} does not list every nest and message")
        if missing := set(used) - arrays:
            raise ValueError(f"array {min(missing)} is used but not listed")
        return self


def read_profile(path: Path) -> Profile:
    """Open a stored profile, or say why it is not one."""
    remedy = "`portcast profile` makes one."
    return PROFILE.read(path, Profile, key="loops", remedy=remedy)


def write_profile(profile: Profile, path: Path) -> None:
    write_file(path, profile.model_dump_json(indent=1) + "\n")
