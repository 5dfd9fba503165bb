"""The words of each directive in OpenMP and OpenACC, and their layout in each form of source."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from portcast.port.patch import Model
from portcast.port.refusal import RefusalError
from portcast.port.source.files import SourceForm

Ways = tuple[bool, bool]  # whether an array goes to the device, and whether it comes back
IN, BOTH = (True, False), (True, True)
_MAPS = {IN: "map(to: ", BOTH: "map(tofrom: ", (False, True): "map(from: ", (False, False): "map(alloc: "}
_COPIES = {IN: "copyin(", BOTH: "copy(", (False, True): "copyout(", (False, False): "create("}
_WIDTHS = {"c": 110, "free": 110, "fixed": 72}
_DEEPEST_INDENT = 40


@dataclass
class DirectiveClauses:
    """What the directive on one loop has to say."""

    level: Literal["threads", "teams", "lanes", "single"] = "threads"
    collapse: int = 1
    private: list[str] = field(default_factory=list)
    reductions: dict[str, str] = field(default_factory=dict)  # each variable's operator
    copied: dict[str, Ways] = field(default_factory=dict)  # unless they are on the device already
    pointers: list[str] = field(
        default_factory=list
    )  # to held arrays. GCC's OpenACC would not translate them
    is_present: bool = False  # all other arrays are


def clause(opening: str, items: Iterable[str]) -> list[str]:
    listed = ", ".join(dict.fromkeys(items))
    return [f"{opening}{listed})"] if listed else []


def _copies(model: Model, items: Mapping[str, Ways]) -> list[str]:
    names = _MAPS if model == "openmp" else _COPIES
    return [
        word
        for ways, name in names.items()
        for word in clause(name, (k for k, v in items.items() if v == ways))
    ]


def loop(model: Model, form: SourceForm, clauses: DirectiveClauses) -> list[str]:
    parallel = "parallel for" if form == "c" else "parallel do"
    openmp, openacc = {
        "threads": (f"target teams distribute {parallel}", "parallel loop gang vector"),
        "teams": ("target teams distribute", "parallel loop gang"),
        "lanes": (parallel, "loop vector"),
        "single": ("target", "serial"),
    }[clauses.level]
    words = [openmp if model == "openmp" else openacc]
    words += ([f"collapse({clauses.collapse})"] if clauses.collapse > 1 else []) + clause(
        "private(", clauses.private
    )
    for symbol in dict.fromkeys(clauses.reductions.values()):
        words += clause(f"reduction({symbol}: ", (k for k, v in clauses.reductions.items() if v == symbol))
    if clauses.level == "lanes":
        return words
    words += _copies(model, clauses.copied | dict.fromkeys(clauses.reductions, BOTH))
    return words + (
        clause("present(", clauses.pointers) + (["default(present)"] if clauses.is_present else [])
    ) * (model == "openacc")


def end_single(model: Model) -> list[str]:
    return ["end target" if model == "openmp" else "end serial"]


def atomic(is_store: bool) -> list[str]:
    return ["atomic write" if is_store else "atomic update"]


def declare_variable(model: Model, name: str, is_constant: bool, is_unified: bool) -> list[str]:
    """A constant gets its value as the program starts.

    With unified memory, a link leads to the host's own.
    """
    if model == "openmp":
        return [f"declare target{' link' if is_unified and not is_constant else ''}({name})"]
    return [f"declare {'copyin' if is_constant else 'create'}({name})"]


def region(model: Model, items: Mapping[str, Ways]) -> list[str]:
    return ["target data" if model == "openmp" else "data", *_copies(model, items)]


def end_region(model: Model) -> list[str]:
    return ["end target data" if model == "openmp" else "end data"]


def enter_data(model: Model, items: Mapping[str, Ways]) -> list[str]:
    entering = {item: (goes_in, False) for item, (goes_in, _) in items.items()}
    return ["target enter data" if model == "openmp" else "enter data", *_copies(model, entering)]


def exit_data(model: Model, items: Mapping[str, Ways]) -> list[str]:
    back, dropped = ([item for item, ways in items.items() if ways[1] == way] for way in (True, False))
    if model == "openmp":
        return ["target exit data", *clause("map(from: ", back), *clause("map(release: ", dropped)]
    return ["exit data", *clause("copyout(", back), *clause("delete(", dropped)]


def release(model: Model, items: Iterable[str]) -> list[str]:
    """However often they have entered."""
    if model == "openmp":
        return ["target exit data", *clause("map(delete: ", items)]
    return ["exit data", *clause("delete(", items), "finalize"]


def update(model: Model, to_device: bool, items: Iterable[str]) -> list[str]:
    """OpenMP skips an array that is not on the device, and OpenACC must be told to."""
    if model == "openmp":
        return ["target update", *clause("to(" if to_device else "from(", items)]
    return [
        "update",
        *clause("device(" if to_device else "self(", items),
        "if_present",
    ]


def comment(form: SourceForm, indent: str, words: str) -> str:
    return {"c": f"{indent}/* {words} */", "free": f"{indent}! {words}", "fixed": f"C     {words}"}[form]


def lay_out(model: Model, form: SourceForm, indent: str, words: Sequence[str]) -> list[str]:
    """A directive's lines. A clause is broken only if it does not fit on a line of its own."""
    if not words:
        return []
    name, indent = "omp" if model == "openmp" else "acc", indent[:_DEEPEST_INDENT]
    first, later, ending = {
        "c": (f"{indent}#pragma {name} ", f"{indent}    ", " \\"),
        "free": (f"{indent}!${name} ", f"{indent}!${name}& ", " &"),
        "fixed": (f"!${name} ", f"!${name}& ", ""),
    }[form]
    room = _WIDTHS[form] - len(first) - len(ending) - 1
    rows: list[str] = []
    for word in words:
        if rows and len(rows[-1]) + len(word) < room:
            rows[-1] += f" {word}"
        else:
            whole_items = word.replace(" ", "\0").replace(",\0", ", ")
            pieces = textwrap.wrap(whole_items, room, break_long_words=False, break_on_hyphens=False)
            rows += [piece.replace("\0", " ") for piece in pieces]
    if form != "c" and max(map(len, rows)) > room:
        raise RefusalError("a name is too long for a line of its directive")
    lines = [(later if index else first) + row for index, row in enumerate(rows)]
    return [one + ending for one in lines[:-1]] + lines[-1:]
