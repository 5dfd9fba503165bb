"""The statements of one procedure, with its included files, by the scope that they belong to."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from portcast.files import read_limited
from portcast.port.refusal import RefusalError
from portcast.port.source.files import LARGEST_SOURCE_BYTES, Source
from portcast.port.source.fortran_lines import LogicalLine, statements
from portcast.port.source.fortran_statements import END_OF_PROCEDURE, INTERFACE, TYPE

# These lie outside the program's folder, and declare nothing but their libraries' own names.
_LIBRARY_FILE = re.compile(r"mpif\.h|(omp|openacc)_lib\.h|fftw3[\w-]*\.f(03)?|p?netcdf\.inc")
_DEEPEST_INCLUDE = 10
_BRACKETS = re.compile(r"\([^()\[\]]*\)|\[[^()\[\]]*\]")


@dataclass(frozen=True)
class Placed:
    statement: LogicalLine
    path: Path
    origin: LogicalLine  # itself, or the `include` in the procedure's own file that brings it in


@dataclass
class Procedure:
    heading: str = ""  # empty for a main program without a `program` statement
    first_line: int = 0
    last_line: int = 0  # before its internal procedures
    scopes: list[list[Placed]] = field(default_factory=lambda: [[]])  # its own, then that of each `block`

    @property
    def is_main(self) -> bool:
        return not self.heading or self.heading.startswith("program")


def outside_brackets(words: str) -> str:
    while (shorter := _BRACKETS.sub("", words)) != words:
        words = shorter
    return words


class Procedures:
    """Those of one file. A `RefusalError` says that one cannot be read with certainty."""

    def __init__(self, folder: Path, source: Source) -> None:
        self._folder, self._path = folder, (folder / source.name).resolve()
        self.source, self.written_in = source, source.written_in
        self._statements = statements(source.lines, self.written_in, source.skipped)
        self._read: dict[int, Procedure] = {}

    def at(self, line: int) -> Procedure:
        """The one whose first statement is on this line."""
        if line not in self._read:
            self._read[line] = self._procedure(line)
        return self._read[line]

    def _procedure(self, line: int) -> Procedure:
        rest = [one for one in self._statements if one.last_line >= line]
        if not rest or not rest[0].starts_line:
            raise RefusalError(f"no procedure starts at {self.source.name}:{line}")
        procedure = Procedure(first_line=rest[0].first_line)
        words = outside_brackets(rest[0].words)
        if "::" not in words and re.search(r"^program|^moduleprocedure|subroutine|function", words):
            procedure.heading = outside_brackets(rest.pop(0).words)
        opened, interfaces, is_in_type = [procedure.scopes[0]], 0, False
        for placed in (placed for one in rest for placed in self._expanded(one, self._path, one, 0)):
            words = placed.statement.words
            if INTERFACE.fullmatch(words) and "=" not in outside_brackets(words):
                interfaces += 1
            elif interfaces:
                interfaces -= words.startswith("endinterface")
            elif is_in_type or TYPE.fullmatch(words):
                is_in_type = not words.startswith("endtype")
            elif END_OF_PROCEDURE.fullmatch(words):
                procedure.last_line = placed.origin.last_line
                return procedure
            elif re.fullmatch(r"([\w$]+:)?block", words):
                procedure.scopes.append([])
                opened.append(procedure.scopes[-1])
            elif re.fullmatch(r"endblock[\w$]*", words) and len(opened) > 1:
                opened.pop()
            else:
                opened[-1].append(placed)
        raise RefusalError(f"the procedure at {self.source.name}:{line} has no end")

    def _expanded(
        self, statement: LogicalLine, path: Path, origin: LogicalLine, depth: int
    ) -> Iterator[Placed]:
        if not statement.included:
            yield Placed(statement, path, origin)
            return
        name = statement.included
        found = self._candidates(name, path)
        if not found and _LIBRARY_FILE.fullmatch(name):
            return
        if len(found) != 1 or depth > _DEEPEST_INCLUDE:
            raise RefusalError(f"the included file {name} is not one file in the program's folder")
        content = read_limited(found[0], LARGEST_SOURCE_BYTES, "No patch can be written for this program.")
        for one in statements(content.decode("latin-1").split("\n"), self.written_in):
            yield from self._expanded(one, found[0], origin, depth + 1)

    def _candidates(self, name: str, including: Path) -> Sequence[Path]:
        """The build's -I options are not known, so a file that is not beside the source may be anywhere."""
        beside = {one.resolve() for path in (self._path, including) if (one := path.parent / name).is_file()}
        return sorted(beside or {one.resolve() for root in self._folders if (one := root / name).is_file()})

    @cached_property
    def _folders(self) -> list[Path]:
        return [self._folder, *self._folder.rglob("*/")]
