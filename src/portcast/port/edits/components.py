"""Loops that put a component of each element of a Fortran array on the device, and attach it there.

GCC 12 takes no variable with allocatable components in OpenMP's `map`, and later compilers would copy all of
them. So the array goes as plain bytes.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePath

from portcast.port.data.arrays import MappedArray
from portcast.port.edits import directives
from portcast.port.edits.directives import IN, Ways
from portcast.port.edits.locals import Locals, type_name
from portcast.port.flow.scope import Named
from portcast.port.patch import Model

_PURPOSES = {
    "enter": "Puts an array on the device, without its components.",
    "exit": "Takes an array off the device.",
    "fetch": "Brings a part of an array back from the device.",
}


class ComponentWriter:
    def __init__(self, own: Locals, model: Model, action: str) -> None:
        self._own, self._editor, self._model, self._action = own, own.editor, model, action
        self._form, self._depth = own.editor.source.form, 0

    def lines(self, ways: Mapping[MappedArray, Ways]) -> list[str]:
        found = []
        for table in dict.fromkeys(one.table for one in ways if one.table):
            found += self._of_table(table, {k: v for k, v in ways.items() if k.table == table})
        return found

    def _say(self, *rows: str) -> list[str]:
        """Indents what follows a statement that opens a construct."""
        found = []
        for row in rows:
            self._depth -= row.startswith("end ")
            found += self._editor.statement_lines(self._indent, row)
            self._depth += bool(re.match(r"(do|block|associate|interface|subroutine)\b|if .* then$", row))
        return found

    @property
    def _indent(self) -> str:
        return self._own.indent + "  " * self._depth

    def _direct(self, words: list[str]) -> list[str]:
        return directives.lay_out(self._model, self._form, self._indent, words)

    def _of_table(self, table: MappedArray, ways: Mapping[MappedArray, Ways]) -> list[str]:
        text, counters = table.text, next(iter(ways)).counter.split(", ")
        is_allocatable = table.named.descriptor and table.named.descriptor.is_allocatable
        is_attached = self._action == "enter" and self._model == "openmp"
        found = self._say(f"if (allocated({text})) then" if is_allocatable else f"if (size({text}) > 0) then")
        found += self._say("block", f"integer(kind=8) :: {', '.join(counters)}")
        if is_attached:
            headings = dict(map(self._attaching, ways))
            found += self._say(
                "interface", *(row for one in headings.values() for row in one), "end interface"
            )
        found += self._as_bytes("enter", table.named) if self._action == "enter" else []
        for dimension, one in reversed(list(enumerate(counters, 1))):
            found += self._say(f"do {one} = lbound({text}, {dimension}), ubound({text}, {dimension})")
        for array, way in ways.items():
            is_there = f"{'allocated' if _is_allocatable(array) else 'associated'}({array.text})"
            if is_attached:
                found += self._say(f"if ({is_there}) call {self._attaching(array)[0]}({array.text})")
            else:
                found += self._say(f"if ({is_there}) then", f"if (size({array.text}) > 0) then")
                found += self._of_component(array.text, way) + self._say("end if", "end if")
        for result in table.results if self._action == "exit" else ():
            found += self._as_bytes("fetch", result)
        found += self._say(*["end do"] * len(counters))
        found += self._as_bytes("exit", table.named) if self._action == "exit" else []
        return found + self._say("end block", "end if")

    def _of_component(self, text: str, way: Ways) -> list[str]:
        """GCC 12's OpenACC attaches one component in a directive, and its `update` of one undoes that."""
        model, action = self._model, self._action
        if action in ("fetch", "send"):
            return self._by_a_name(text, lambda name: directives.update(model, action == "send", [name]))
        if model == "openmp":
            return self._by_a_name(text, lambda name: directives.exit_data(model, {name: way}))
        words = directives.enter_data if action == "enter" else directives.exit_data
        return self._direct(words(model, {text.replace(" ", ""): way}))

    def _by_a_name(self, text: str, words: Callable[[str], list[str]]) -> list[str]:
        name = self._own.new_name(text, "part", False)
        found = self._say(f"associate ({name} => {text})")
        return found + self._direct(words(name)) + self._say("end associate")

    def _as_bytes(self, action: str, named: Named) -> list[str]:
        """It also serves one number, which gfortran's `update` does not find behind an `associate`."""
        model, text, name = self._model, named.text, self._name(f"{action}_bytes")
        words = {
            "enter": directives.enter_data(model, {"bytes": IN}),
            "exit": directives.exit_data(model, {"bytes": IN}),
            "fetch": directives.update(model, False, ["bytes"]),
        }
        rows = [
            f"subroutine {name}(address, n)",
            "use, intrinsic :: iso_c_binding",
            "integer(kind=8) :: address, n",
            "integer(kind=1), pointer, contiguous, save :: bytes(:)",
            "if (n == 0) return",
            "call c_f_pointer(transfer(address, c_null_ptr), bytes, [n])",
        ]
        self._add(_PURPOSES[action], [*rows, words[action], "end subroutine"])
        count = f"size({text}, kind=8) * " if named.descriptor or named.type.kind == "array" else ""
        return self._say(f"call {name}(loc({text}), {count}storage_size({text}, kind=8) / 8)")

    def _attaching(self, array: MappedArray) -> tuple[str, list[str]]:
        """The name and the interface of the subroutine that does it.

        The region sets the address in the device's descriptor. The static pointer keeps the elements there.
        GCC sets it only with `always`, so elements that another hold has there already are fetched first.
        """
        kind, rank = (
            type_name(array.named.type, "fortran", ""),
            (array.named.descriptor or array.named.type).rank,
        )
        shape, word = ", ".join(":" * rank), "allocatable, target" if _is_allocatable(array) else "pointer"
        name = self._name(f"attach_{word[0]}{rank}_{kind.replace('kind=', '')}")
        heading = [f"subroutine {name}(a)", f"{kind}, {word} :: a({shape})"]
        rows: list[str | list[str]] = [
            f"{kind}, pointer, save :: elements({shape})",
            "if (size(a) == 0) return",
            "elements => a",
            directives.update(self._model, False, ["elements"]),
            ["target data", "map(always, to: a)"],
            directives.enter_data(self._model, {"elements": IN}),
            directives.end_region(self._model),
        ]
        self._add("Puts a component on the device, and attaches it.", [*heading, *rows, "end subroutine"])
        return name, [*heading, "end subroutine"]

    def _name(self, start: str) -> str:
        return re.sub(r"\W+", "_", f"{start} {PurePath(self._editor.source.name).stem}")[:48]

    def _add(self, comment: str, rows: Sequence[str | list[str]]) -> None:
        """A subroutine at the end of the file. Each list is a directive."""
        editor, margin = self._editor, " " * (6 if self._form == "fixed" else 0)
        lines = ["", directives.comment(self._form, "", comment)]
        for at, row in enumerate(rows):
            indent = margin + ("  " if 0 < at < len(rows) - 1 else "")
            lines += (
                editor.statement_lines(indent, row)
                if isinstance(row, str)
                else directives.lay_out(self._model, self._form, indent, row)
            )
        editor.before_line(len(editor.source.lines) + 1, lines)


def _is_allocatable(array: MappedArray) -> bool:
    return bool(array.named.descriptor and array.named.descriptor.is_allocatable)
