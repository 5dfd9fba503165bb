"""What the user asks of a patch, beside the device."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Literal

from portcast.errors import InputError
from portcast.port.flags import Compiler
from portcast.port.patch import MemoryMode, Style
from portcast.profiler.profile import Nest
from portcast.profiler.profile.tree import NestTree


@dataclass(frozen=True)
class Wishes:
    model: Style = "openmp"
    memory: MemoryMode | None = None  # by default, unified on a device that shares the host's memory
    only: Sequence[str] = ()
    skip: Sequence[str] = ()
    assume_parallel: Sequence[str] = ()
    size: float | None = None
    compiler: Compiler | Literal["installed"] | None = None  # by default, the best for the device


def _matches(place: str, nest: Nest) -> bool:
    """A file, a folder, a function, or FILE:LINE. A path may lack its leading folders."""
    file, _, line = place.strip().rpartition(":")
    if file and line.strip().isdecimal():
        return _is_in(file.strip(), nest) and nest.line == int(line)
    names = [nest.function, nest.function.rpartition("::")[2], nest.function.partition("<")[0]]
    return _is_in(place.strip(), nest) or place.strip().lower() in [one.lower() for one in names]


def _is_in(path: str, nest: Nest) -> bool:
    mine, parts = PurePath(path).parts, PurePath(nest.file).parts
    return bool(mine) and any(parts[at : at + len(mine)] == mine for at in range(len(parts)))


def excluded(wishes: Wishes, tree: NestTree) -> dict[int, str]:
    """The nests that may not be kernels, each with the option that says so."""
    nests = list(tree.nests.values())
    for option, place in (
        *(("--only", one) for one in wishes.only),
        *(("--skip", one) for one in wishes.skip),
    ):
        if not any(_matches(place, one) for one in nests):
            hottest = dict.fromkeys(
                f"{one.file}:{one.line} in {one.function}"
                for one in sorted(nests, key=lambda one: -one.time_share)
            )
            raise InputError(
                f"{option} {place}: no loop of the profile is in such a file or function, or "
                "starts on such a "
                f"line (it has {', '.join(list(hottest)[:5]) or 'none'})"
            )

    def is_under(places: Sequence[str], nest: Nest) -> bool:
        return any(
            _matches(place, one)
            for place in places
            for one in tree.around(nest)
            if one is nest or ":" in place.replace("::", "")
        )

    found = {
        one.id: "--only leaves it out" for one in nests if wishes.only and not is_under(wishes.only, one)
    }
    skipped = [one for one in nests if is_under(wishes.skip, one)]
    return found | {outer.id: "--skip leaves it out" for one in skipped for outer in tree.around(one)}
