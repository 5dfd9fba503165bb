"""The recipes of MPI's calls, in C and in its three Fortran bindings."""

from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

from portcast.profiler.calls.recipes import Recipe, compiled, word
from portcast.profiler.profile import MessageKind
from portcast.profiler.profile.routines import read_table
from portcast.schema import Settings

_ARRAYS = ("buf", "counts", "displs")
_HANDLES = ("type", "comm", "op")


class MpiBuffer(NamedTuple):
    direction: Literal["send", "receive"]
    argument: int
    elements: str
    type: str


class MpiEntry(Settings):
    kind: MessageKind
    arguments: str = ""
    send: dict[str, tuple[str, str]] = {}
    receive: dict[str, tuple[str, str]] = {}
    in_place: bool = False  # MPI_IN_PLACE makes it send from the buffer that it receives in

    @property
    def buffers(self) -> list[MpiBuffer]:
        place = self.arguments.split().index
        sent = [MpiBuffer("send", place(name), *size) for name, size in self.send.items()]
        return sent + [MpiBuffer("receive", place(name), *size) for name, size in self.receive.items()]


@cache
def entries() -> dict[str, MpiEntry]:
    return {f"MPI_{name}": MpiEntry(**fields) for name, fields in read_table("mpi").items()}


def recipes() -> Iterator[Recipe]:
    for name, entry in entries().items():
        yield _recipe(Recipe(name, "M", name), entry)
        for suffix in ("_", "_f08_", "_f08ts_"):
            yield _recipe(Recipe(name.lower() + suffix, "F", name), entry)


def _recipe(recipe: Recipe, entry: MpiEntry) -> Recipe:
    """For each buffer, it keeps the array and the bytes."""
    in_c, given, values = recipe.kind == "M", entry.arguments.split(), {"no_rank": "x"}
    for position, name in enumerate(given):
        is_array, is_handle = name.endswith(_ARRAYS), name.endswith(_HANDLES)
        recipe.passed += "p" if is_array or not in_c else "." if is_handle else "v"
        values[name] = word(position) + ("" if is_array or is_handle else "i" if in_c else "I")
        if name.endswith("buf") and recipe.symbol.endswith("ts_"):
            values[name] += "P"  # an array descriptor, which starts with the data's address
    if "comm" in values:
        values |= {"rank": f"{values['comm']}q", "ranks": f"{values['comm']}n"}
    for buffer in entry.buffers:
        recipe.keep("array", f"{values[given[buffer.argument]]}o")
        recipe.keep("bytes", f"{compiled(buffer.elements, values)}{values[buffer.type]}t")
    return recipe
