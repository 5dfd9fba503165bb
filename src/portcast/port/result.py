"""What `portcast port --json` prints. The `#:` comments make `docs/reference/port-json.md`."""

from pydantic import BaseModel

from portcast.advice.result import Place, Seconds
from portcast.forecast.kernel import MappingKind
from portcast.port.check.result import Check
from portcast.port.flags import Compiler
from portcast.port.patch import MemoryMode, Style


class Speedup(BaseModel):
    """Of the whole run against one core, with its 90% interval."""

    speedup: float  #: The whole run's speedup over one core, with the 90% interval from `low` to `high`
    low: float
    high: float
    seconds: Seconds  #: The parts of the ported run


class Ported(Place):
    function: str  #: The function that holds the loop
    time_share: float  #: Its share of the time on one core
    basis: str  #: Whether its verdict is `proven`, or was `observed` in the profiled run
    mapping: MappingKind  #: The mapping that was written
    #: The advised one. It is null if the loop stands in for an advised loop around it
    advised_mapping: MappingKind | None
    why_simpler: str = ""  #: Why the two differ, or empty
    routine: str = ""  #: The routine of a library call, or empty
    #: A thread's registers and `spilled_bytes`, if the check has read the code that the patch's compiler made
    registers: int | None = None
    spilled_bytes: int | None = None


class Left(Place):
    """An advised loop that stays on the host."""

    function: str  #: The function that holds the loop
    time_share: float  #: Its share of the time on one core
    reason: str  #: Why it stays on the host
    by_hand: str  #: What you can do about it


class DataRegion(Place):
    arrays: list[str]  #: The arrays that are held on the device there


class ReportedUpdate(Place):
    to_host: list[str]  #: The arrays that are copied to the host there
    to_device: list[str]  #: The arrays that are copied to the device there


class Port(BaseModel):
    device: str  #: The device's name, and its full `title`
    title: str
    model: Style  #: What the patch is written in
    #: The compiler that it is written for. It is null if none is known for the device
    compiler: Compiler | None = None
    memory: MemoryMode = "explicit"  #: Whether the patch copies its data, or leaves that to unified memory
    files: list[str]  #: The files that the patch changes
    why: str  #: Why there is no patch, or empty
    advised_share: float  #: The share of the run's time that is in the advised loops
    ported_share: float  #: The share that is in the ported loops
    share_of_advised: float  #: The part of the advised time that is ported
    forecast: Speedup  #: The forecast for the patch as it is written
    advice: Speedup  #: The forecast for the full advice
    ported: list[Ported]  #: The ported loops and library calls
    left: list[Left]  #: The advised loops that stay on the host
    regions: list[DataRegion]  #: Where arrays are held on the device
    updates: list[ReportedUpdate]  #: Where arrays are copied for the host's code
    notes: list[str]  #: What to distrust
    flags: dict[str, str]  #: The flags for each compiler that can build the patch, its own first
    #: For each of those, the command that compiles the file of library calls, if there is one
    compile_first: dict[str, str] = {}
    check: Check | None = None  #: The result of the check, if there was one
