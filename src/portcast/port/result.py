"""What `portcast port` reports, as `--json` prints it. `docs/port.md` describes each field."""

from pydantic import BaseModel

from portcast.advice.result import Place, Seconds
from portcast.forecast.kernel import MappingKind
from portcast.port.check.result import Check
from portcast.port.flags import Compiler
from portcast.port.patch import MemoryMode, Style


class Speedup(BaseModel):
    """Of the whole run against one core, with its 90% interval."""

    speedup: float
    low: float
    high: float
    seconds: Seconds


class Ported(Place):
    function: str
    time_share: float
    basis: str  # of its verdict
    mapping: MappingKind
    advised_mapping: MappingKind | None  # None if it stands in for an advised loop around it
    why_simpler: str = ""
    routine: str = ""  # if it is a library call
    registers: int | None = None  # of a thread, if the check has read the code of the patch's compiler
    spilled_bytes: int | None = None


class Left(Place):
    """An advised loop that stays on the host."""

    function: str
    time_share: float
    reason: str
    by_hand: str


class DataRegion(Place):
    arrays: list[str]


class ReportedUpdate(Place):
    to_host: list[str]
    to_device: list[str]


class Port(BaseModel):
    device: str
    title: str
    model: Style
    compiler: Compiler | None = None  # that it is written for; none if no compiler is known for the device
    memory: MemoryMode = "explicit"
    files: list[str]  # that the patch changes
    why: str  # if there is no patch
    advised_share: float  # of the run's time
    ported_share: float
    share_of_advised: float
    forecast: Speedup  # of the patch as written
    advice: Speedup
    ported: list[Ported]
    left: list[Left]
    regions: list[DataRegion]
    updates: list[ReportedUpdate]
    notes: list[str]
    flags: dict[str, str]  # for each compiler that builds it, its own first
    compile_first: dict[str, str] = {}  # for each of those, the command for the file of its library calls
    check: Check | None = None
