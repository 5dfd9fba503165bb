"""The profile format. It is compiler-neutral. The `#:` comments make `docs/reference/profile-json.md`.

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

    fp32_add: Count = 0  #: Adds and subtracts in single precision, with `fp32_mul` and `fp32_div` likewise
    fp32_mul: Count = 0
    fp32_div: Count = 0
    fp32_special: Count = 0  #: Square roots and other maths calls in single precision
    fp64_add: Count = 0  #: The same in double precision, with `fp64_mul`, `fp64_div` and `fp64_special`
    fp64_mul: Count = 0
    fp64_div: Count = 0
    fp64_special: Count = 0
    fp_other: Count = 0  #: Comparisons, minima, maxima, signs and conversions
    integer: Count = 0  #: Integer operations, with divisions in `integer_div`
    integer_div: Count = 0
    loads: Count = 0  #: Loads, `stores`, `branches` and `atomics`
    stores: Count = 0
    branches: Count = 0
    atomics: Count = 0

    @property
    def flops(self) -> int:
        return self.fp32_add + self.fp32_mul + self.fp32_div + self.fp64_add + self.fp64_mul + self.fp64_div


class ClauseVariable(Record):
    """A scalar, struct or array that a loop's iterations may not simply share."""

    name: str  #: Its name in the loop's own body. It is empty if the source's name is not known
    line: Count = 0  #: The line in the loop's body that changes it
    #: Of a reduction, scan or atomic: `sum`, `product`, `minimum`, `maximum`, or `and`, `or` and `xor` on
    #: bits or truth values. `store` means that several iterations store one value, and a `position` is set
    #: whenever a minimum or maximum is
    operator: str = ""
    is_array: bool = False  #: Whether it is an array, or is reached through a pointer
    live_after: bool = True  #: False only if nothing reads its value after the loop
    conditional: bool = False  #: Of a last value: whether only some iterations set it
    #: Of an induction variable: what each iteration adds, as source text. It is empty if the variable follows
    #: the counter in another way
    step: str = ""
    in_callee: bool = False  #: Whether a called function uses it by name, where no clause reaches
    only_kept: bool = False  #: Whether it is first-private only so that copying out keeps the unused elements


class Clauses(Record):
    """What must be done to each variable for the iterations to run side by side. All others are shared.

    Variables declared inside the loop are private already, and are not listed.
    """

    counter: str = ""  #: The variable that the loop's own test counts
    #: Variables that each iteration sets before it reads them, and that nothing reads afterwards
    private: list[ClauseVariable] = []
    #: Private variables whose copies must start from the value before the loop
    first_private: list[ClauseVariable] = []
    #: Private variables whose value afterwards comes from the last iteration that sets them
    last_value: list[ClauseVariable] = []
    reduction: list[ClauseVariable] = []  #: Variables that accumulate
    scan: list[ClauseVariable] = []  #: Variables that accumulate, and whose running value the iterations use
    atomic: list[ClauseVariable] = []  #: Arrays with elements that several iterations update
    induction: list[ClauseVariable] = []  #: Variables that follow the counter, and must be computed from it
    #: False if clauses are not enough: a variable has no usable name or is used through an alias, or an early
    #: exit must be rewritten
    complete: bool = True


class Section(Record):
    """The part of one array that an invocation of a loop reads or writes."""

    name: str  #: The array's name in the loop's own body. It is empty if that is not known
    read: bool = False  #: Whether the loop reads it, and whether it is `written`
    written: bool = False
    #: The lowest and highest value of each subscript, as source text that holds just before the loop. An
    #: empty list means the whole array
    bounds: list[tuple[str, str]] = []
    #: False only if nothing reads what was written, so that it need not be copied out
    live_after: bool = True
    arrays: list[int] = []  #: The ids of the arrays that it was in this run


class Sampling(Record):
    """A verdict that rests on only some of a loop's invocations."""

    traced: Count  #: How many of the loop's `invocations` were traced
    invocations: Count


class WayOut(Record):
    """A well-known obstacle in a loop that is not portable. Each kind has a well-known remedy."""

    #: The kind of obstacle. A `message` is listed only if output or a timer is the only one
    kind: Literal["generator", "wavefront", "stale scalar", "temporaries", "message"]
    name: str  #: The variable, or the function that is called
    where: str  #: Its place, as `FILE:LINE`


class Loop(Record):
    """A loop of the source, over all its callers. Counts are totals and include inner loops and callees."""

    file: str  #: The file and `line` of its `for`, `while` or `do`
    line: Count
    function: str  #: The function that holds it
    time_share: Share  #: Its share of `cpu_seconds`, from 0 to 1
    invocations: Count  #: How often it was entered
    iterations: Count  #: Its trips, over all invocations
    flops: Count  #: Floating-point adds, subtracts, multiplies and divides
    bytes_in: Count  #: The distinct bytes that a mean invocation reads before it writes them
    bytes_out: Count  #: The distinct bytes that a mean invocation writes
    verdict: Verdict  #: Whether its iterations could run side by side
    evidence: str  #: The reasons for the verdict, with their lines
    basis: Literal["proven", "observed"] = "observed"  #: What the verdict rests on
    end_line: Count = 0  #: Its last line
    operations: Operations = Operations()  #: The operations that it executed, by kind
    source: str = ""  #: The text of its first lines
    #: What a cleared loop needs done to its variables. A loop that only a `message` keeps serial has them
    #: too, for the rest of its body
    clauses: Clauses | None = None
    sections: list[Section] = []  #: The parts of arrays that a cleared loop uses
    sampled: Sampling | None = None  #: It is set if a cleared verdict rests on only some of the invocations
    host_only: str = ""  #: Why it can be no kernel, whatever its verdict, or empty
    ways_out: list[WayOut] = []  #: Its obstacles that have a known remedy


class Stride(Record):
    """How an access moves between neighbouring iterations of one loop around it."""

    loop: int  #: The id of a nest around the access
    typical_bytes: int  #: The commonest step between neighbouring iterations of that nest, with its sign
    regular: Share  #: The share of steps that are the commonest
    same: Share  #: The share of steps of zero
    mean_bytes: Amount  #: The mean length of a step, with each counted as at most 128
    reach: Share = 1  #: The part of the array within which its long, irregular steps fall


class Access(Record):
    """A load or store in a nest's own code: its body and callees, less its inner loops.

    An `update` is the store of a read-modify-write such as `a[k] += x`; its load is listed too.
    """

    #: An `update` is the store of something like `a[k] += x`, whose load is listed too
    kind: Literal["load", "store", "update"]
    name: str  #: What is accessed, and on which `line`
    line: Count
    size_bytes: Count  #: The size of one access
    count: Count  #: How often it ran
    arrays: list[int] = []  #: The ids of the arrays that it reached
    strides: list[Stride] = []  #: How it moves. A loop is missing if no two neighbouring iterations were seen
    is_integer: bool = False  #: Whether it is of an integer


class Reduction(Record):
    """A value accumulated across a loop's iterations."""

    name: str  #: What accumulates, and with which `operator`
    operator: str
    cells: Count  #: Its distinct locations in one invocation: 1 for a scalar, or the bins of a histogram
    updates: Count  #: Its updates in total
    in_memory: bool  #: False for a scalar that the compiler keeps in a register


class ArrayUse(Record):
    """What one mean invocation of a nest, inner loops included, does to an array, in distinct bytes."""

    array: int  #: The array's id
    bytes_in: Count  #: As for the loop, but of this array alone. So is `bytes_out`
    bytes_out: Count
    live_after: bool = True  #: False only if nothing outside the nest reads what it wrote


class Touch(Record):
    """Use of an array by code that is in no listed inner nest: `visits` times, with these bytes each."""

    array: int  #: The array's id
    visits: Count  #: How often the code ran, with the `bytes_read` and `bytes_written` of each time
    bytes_read: Count
    bytes_written: Count
    where: str  #: Its place, as `FILE:LINE`
    follows: Count = 0  #: How many of the listed inner nests come before it in the source
    call: str = ""  #: The library function that was handed the array, if that is taken to use all of it


class Shape(Record):
    """Calls of a library routine with these sizes. `flops` and `bytes` are those of one call."""

    sizes: dict[str, Count]  #: The sizes, by the names of the routine's arguments
    #: Options such as `transa`. A transform may have a real-to-real `kind`, `input` (`preserved`) and
    #: `arrays` (`split`, or `nested` if its batch has several steps)
    options: dict[str, str] = {}
    calls: Amount  #: How many calls had this shape
    flops: Amount  #: The operations and `bytes` of one call
    bytes: Amount


class Operand(Record):
    """An array that a library routine is given, and the bytes that a mean call reads and writes of it."""

    role: str  #: The routine's own name for the array
    argument: Count | None  #: Its position in the call, from 0. It is null if a plan holds it
    name: str  #: Its name in the source, if that is known
    arrays: list[int]  #: The ids of the arrays that it was
    bytes_in: Count  #: What a mean call reads of it, with what it writes in `bytes_out`
    bytes_out: Count


class Call(Record):
    """What makes a nest a call of BLAS, LAPACK or FFTW, and no loop."""

    routine: str  #: The routine, such as `dgemm`, through whichever interface
    symbol: str  #: The function that was called, such as `cblas_dgemm`
    #: The sizes of a mean call, by the routine's argument names. A transform has `points`, `rank`, `howmany`
    #: and the `length` of its contiguous dimension
    sizes: dict[str, Count]
    #: Up to 16 groups of calls. If there were more shapes, each stands for several
    shapes: list[Shape] = Field(min_length=1)
    distinct_shapes: Count = 1  #: How many shapes there were
    operands: list[Operand] = []  #: The arrays that the routine is given


class Nest(Loop):
    """A loop or a library call under one chain of callers. Nests form a tree; parents come first."""

    id: int  #: Its number, and that of its `parent`
    parent: int | None = None
    #: Whether it is the parent's only inner loop, with fixed bounds and no stores beside it
    perfectly_nested: bool = False
    footprint_exact: bool = True  #: False if its bytes are extrapolated from a part of an invocation
    divergence: Share = 0  #: The share of branches inside it that go the other way in the next iteration
    #: The longest inner trip count over the mean, among 32 neighbouring iterations
    imbalance: Annotated[float, Field(ge=1)] = 1
    masked_operations: Count = 0  #: The operations that 32 neighbouring threads would sit out at its branches
    live_words: Count = 0  #: The most 32-bit words of values that it holds at once, callees included
    #: Shares of a count of `operations`, such as `fp64_special/exp` or `integer/mul64`
    kinds: dict[str, Share] = {}
    accesses: list[Access] = []  #: The loads and stores of its body and callees, less its inner loops
    reductions: list[Reduction] = []  #: The values that it accumulates
    arrays: list[ArrayUse] = []  #: What a mean invocation does to each array, inner loops included
    touches: list[Touch] = []  #: The use of arrays by its code outside the listed inner nests
    #: It is set for a call of BLAS, LAPACK or FFTW. Such a nest is not among `loops`, and its `iterations`
    #: are the 8-byte words of its operands
    call: Call | None = None


class Buffer(Record):
    """One array as one argument of an MPI call, with totals over the calls that used it."""

    direction: Literal["send", "receive"]  #: Whether it is sent or received
    argument: Count  #: Its position in the call, from 0
    name: str  #: Its name in the source, if that is known
    array: int | None  #: The array's id. It is null if no listed nest uses the array
    calls: Count  #: The calls that used it, with their `total_bytes`
    total_bytes: Count


class Message(Record):
    """An MPI call under one chain of callers, with totals over all ranks."""

    routine: str  #: The MPI routine, as C spells it
    kind: MessageKind  #: The kind of call
    file: str  #: The file, `line` and `function` of the call
    line: Count
    function: str
    nest: int | None  #: The innermost listed nest around it
    follows: Count  #: How many of the nests inside that one come before it in the source
    calls: Count  #: Its calls, over all ranks
    seconds: Amount  #: Its communication, which is part of `cpu_seconds`
    waiting_seconds: Amount  #: Its waits for other ranks, or for MPI to start or stop, which are not
    buffers: list[Buffer] = []  #: Each array that it was given, for each argument


class Part(NamedTuple):
    """One rank's part in a nest or a message."""

    seconds: Amount
    times: Count  # invocations or calls
    amount: Count  # iterations or bytes


class Rank(Record):
    rank: Count  #: The rank's number
    cpu_seconds: Amount  #: Its work and communication
    waiting_seconds: Amount  #: Its waits for other ranks
    startup_seconds: Amount  #: Its time to start and stop MPI
    nests: list[Part]  #: Its seconds, invocations and iterations in each of the profile's nests
    messages: list[Part]  #: Its seconds, calls and bytes in each of the profile's messages


class Array(Record):
    """A static or stack array, or all blocks allocated at one place."""

    id: int  #: Its number, its `name` and its `size_bytes`
    name: str
    size_bytes: Count


class Spent(Record):
    """The time of one function within one nest, less that of the listed nests inside it."""

    nest: int | None  #: A nest's id, or null outside every listed nest
    function: str  #: The function. It is empty if none of the program's own code was on the stack
    time_share: Share  #: Its share of the time within that nest, less the listed nests inside it
    library: str = ""  #: Where the processor was, if not in instrumented code
    #: The uninstrumented function that was called there, if there is only one, and its `calls`
    call: str = ""
    calls: Count = 0


class SourceFile(Record):
    """A file of the program's own that the build compiled or included, as the preprocessor saw it."""

    file: str  #: The file. It is empty for the macros of the compiler's command line
    language: Literal["c", "c++", "fortran"]  #: Its language
    sha256: str = ""  #: The hash of the file
    code_sha256: str = ""  #: The hash of its code, without comments and blanks
    code_lines: list[tuple[Count, Count]] = []  #: The first and last line of each stretch of that code
    is_header: bool = False  #: Whether it is included, and not compiled
    options: list[str] = []  #: The options that set Fortran's source form
    includes: list[str] = []  #: The files that it includes, directly or through others
    #: The first and last lines of preprocessor directives, and of what they switch off
    skipped: list[tuple[Count, Count]] = []
    macros: list[tuple[Count, str]] = []  #: The line and text of each `#define` and `#undef` that took effect


class LineCounts(Record):
    """How often the lines of one file ran, over all processes."""

    file: str  #: The file
    #: How often each line ran, over all processes. A missing line never ran, or left no code
    counts: dict[int, Count]
    partly: list[Count] = []  #: The lines that ran, but for one of their loads or stores


class StaticLocal(Record):
    """A large local variable of Fortran that is in static storage, and has no initial value."""

    name: str  #: The variable's name, with its `file`, `line` and size in `bytes`
    file: str
    line: Count
    bytes: Count
    #: The file and `procedure_line` of its procedure. The files differ if the declaration is included
    procedure_file: str
    procedure_line: Count
    equivalenced: list[str] = []  #: The other variables that share its bytes


class Stopped(Record):
    """The run was cut short at the end of a step. All of the profile is of the part that ran."""

    nest: int  #: The id of the loop over steps
    steps: Annotated[int, Field(ge=1, le=10**30)]  #: The steps that each process did
    planned_steps: Count | None = None  #: The most that the loop would have done, if its counter tells
    setup_seconds: Amount  #: The part of the profiled `cpu_seconds` that is outside that loop


class Profile(Record):
    format: int  #: The version of the format
    #: The native run's time on one core, summed over processes. A lone process's waits are included, but not
    #: MPI's waiting and start-up
    cpu_seconds: Annotated[float, Field(gt=0)]
    #: The source loops, hottest first: those that cover 99% of the time in loops, and those around, inside
    #: and between them
    loops: list[Loop]
    #: The same loops, once for each chain of callers, as a tree in which parents come first
    nests: list[Nest] = []
    #: The arrays that the nests use. All blocks allocated at one place are one array
    arrays: list[Array] = []
    touches: list[Touch] = []  #: The use of those arrays outside every nest
    unanalysed_share: Share = 0  #: The share of the time outside the listed loops
    #: The share of the time inside each uninstrumented library, less that of recorded calls
    libraries: dict[str, Share] = {}
    spent: list[Spent] = []  #: The sampled time, by nest and function
    #: The measured time on all cores, if the program uses OpenMP. Of a stopped run, it is the steps' time on
    #: all cores plus `setup_seconds`
    all_cores_seconds: Annotated[float, Field(gt=0)] | None = None
    cores: Annotated[int, Field(ge=1)] = 1  #: The machine's cores, and its `cpu`
    cpu: str = ""
    processes: Count = 1  #: How many processes ran
    mpi: bool = False  #: Whether they were MPI ranks
    messages: list[Message] = []  #: Each MPI call, under each chain of callers
    ranks: list[Rank] = []  #: Each MPI rank's part
    reference_blas: bool = False  #: Whether the program's BLAS is the unoptimised one
    samples: Count = 0  #: How many call stacks were sampled
    size: Annotated[float, Field(gt=0)] | None = None  #: The problem size, as it was given
    #: It is set if the run was stopped early. All else is then of the part that ran
    stopped: Stopped | None = None
    command: list[str] = []  #: The run, and the `build` command, as they were given
    build: str = ""
    sources: list[SourceFile] = []  #: The program's files that the build compiled or included
    #: How often each line ran. Without this, a patch takes more lines to have never run
    lines: list[LineCounts] = []
    #: Fortran's local variables of over 64 KB that are static unless the build uses OpenMP. Those with an
    #: initial value, a finaliser or allocatable components are left out
    static_locals: list[StaticLocal] = []
    compiler: str = ""  #: The compiler that was found
    cost: dict[str, Amount] = {}  #: The seconds and peak bytes of profiling
    warnings: list[str] = []  #: What to distrust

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
