"""Runs a compiler, or restores what it wrote when it last had the same command and the same files.

The cache has a folder for each command, and in it an entry for each state of the files. The guard lets no
build write there, so new entries are left in the scratch folder, from which ../cache.py takes them.
"""

import marshal
import os
import re
import zlib

from portcast.running.building.shim import commands, journal
from portcast.running.building.shim.commands import CommandResult
from portcast.running.building.shim.plan import ShimPlan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# Any other variable may steer a compiler. These describe the session or the job, or repeat the command.
# SOURCE_DATE_EPOCH matters only to a file that names the time, and such a file is never kept.
_INDIFFERENT = (
    r"(PORTCAST|SSH|SLURM|SLURMD|PBS|LSB|XDG|DBUS|TERM|TMUX|VSCODE|PYTEST|KITTY|GNOME|KONSOLE|ITERM)(_.*)?"
    r"|_|OLDPWD|SHLVL|STY|WINDOW(ID)?|DISPLAY|COLUMNS|LINES|HOST(NAME)?|SOURCE_DATE_EPOCH"
    r"|M(AKE)?FLAGS|MAKE(LEVEL|OVERRIDES|_TERM...)|OMP_(NUM_THREADS|WAIT_POLICY)"
)
_TEMPORARY = r"(?:-cpp=)?(/.*/cc[A-Za-z0-9]{6}\.\w+)"  # as GCC's driver names them
_states: dict[journal.Input, str] = {}  # a file's preprocessing and its compilation look at the same ones


def _state(way: str, path: str) -> str:
    if (way, path) not in _states:
        _states[way, path] = journal.state_of(way, path)
    return _states[way, path]


def _temporaries(line: list[str]) -> dict[str, str]:
    """The outputs with random names, by a name that stays the same."""
    outputs = (
        word for before, word in zip(["", *line], line, strict=False) if before == "-o" or word[:5] == "-cpp="
    )
    paths = [found[1] for word in outputs if (found := re.fullmatch(_TEMPORARY, word))]
    return {f"\0{number}": path for number, path in enumerate(paths)}


def reads_a_pipe(line: list[str]) -> bool:
    return any(
        word == "/dev/stdin" or word.startswith(("/dev/fd/", "/proc/")) or (word == "-" and before != "-o")
        for before, word in zip(["", *line], line, strict=False)
    )


def _key(plan: ShimPlan, program: str, line: list[str], temporaries: dict[str, str]) -> str:
    for name, path in temporaries.items():
        line = [word.replace(path, name) for word in line]
    variables = sorted(one for one in os.environ.items() if not re.fullmatch(_INDIFFERENT, one[0]))
    return journal.digest(ascii((plan.identity, program, line, os.getcwd(), variables)).encode())


def _write(path: str, content: bytes, mode: int) -> None:
    """In one step, since another compilation may be reading the module that this replaces."""
    partial = f"{path}.{os.getpid()}.partial"
    with open(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, mode), "wb") as file:
        file.write(content)
    os.replace(partial, path)


def _find(folder: str) -> tuple[str, bytes] | None:
    """The entry whose inputs are as they were, and its outputs."""
    for name in os.listdir(folder) if os.path.isdir(folder) else []:
        try:
            content = journal.read(f"{folder}/{name}")
        except OSError:  # it has just been cleared
            continue
        if journal.digest(content) == name:
            inputs, outputs = marshal.loads(content)
            if all(_state(*looked_at) == state for looked_at, state in inputs.items()):
                return f"{folder}/{name}", outputs
    return None


def _restore(plan: ShimPlan, key: str, outputs: bytes, temporaries: dict[str, str]) -> CommandResult:
    printed, errors, files = marshal.loads(zlib.decompress(outputs))
    for path, content, mode in files:
        if path.startswith(f"{plan.folder}/facts/"):  # named after a process, whose id may be in use again
            path = f"{plan.folder}/facts/{key}{journal.digest(content)}{os.path.splitext(path)[1]}"
        _write(temporaries.get(path, path), content, mode)
    return CommandResult(0, printed, errors)


def _keep(plan: ShimPlan, key: str, record: str, result: CommandResult, temporaries: dict[str, str]) -> None:
    inputs, outputs = journal.inputs_and_outputs(record, f"{plan.folder}/facts/")
    names = {path: name for name, path in temporaries.items()}
    files = [(names.get(path, path), journal.read(path), os.stat(path).st_mode & 0o777) for path in outputs]
    # The user's own files are the likeliest to differ, so they are compared first.
    inputs = dict(sorted(inputs.items(), key=lambda one: one[0][0] != "content"))
    entry = marshal.dumps((inputs, zlib.compress(marshal.dumps((result.printed, result.errors, files)), 1)))
    _write(f"{plan.folder}/new/{key}-{journal.digest(entry)}", entry, 0o600)


def run(
    plan: ShimPlan, program: str, line: list[str], shorten: "Callable[[bytes], bytes] | None" = None
) -> CommandResult:
    """`shorten` makes of what it prints the part that is wanted. Such a run counts as no compilation."""
    temporaries = _temporaries(line)
    key, record = _key(plan, program, line, temporaries), f"{plan.folder}/journals/{os.getpid()}"
    is_cached = (
        plan.cache and not reads_a_pipe(line) and not journal.names_the_time(os.fsencode(" ".join(line)))
    )
    if is_cached and (found := _find(f"{plan.cache}/{key}")):
        try:
            result = _restore(plan, key, found[1], temporaries)
        except OSError:  # such as a missing folder, which the compiler will name
            pass
        else:
            plan.note("used" if shorten else "reused", entry=found[0])
            return result
    if is_cached:
        os.close(os.open(record, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600))
    result = commands.run(program, line)
    if shorten:
        result.printed = shorten(result.printed)
    else:
        plan.note("compiled")
    if is_cached:
        try:
            if not result.status:
                _keep(plan, key, record, result, temporaries)
        except (journal.UncacheableError, OSError):
            pass
        if os.path.exists(record):
            os.unlink(record)
    return result
