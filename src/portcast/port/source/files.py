"""The user's own file behind each one that the compiler read, and the lines that they share."""

import difflib
import hashlib
import io
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import accumulate
from pathlib import Path
from typing import Literal

from portcast.errors import InputError
from portcast.files import read_limited
from portcast.port.refusal import RefusalError
from portcast.port.source.c_statements import CFile, pragma_macros
from portcast.port.source.fortran_lines import DirectiveMacros, directive_macros, source_form
from portcast.port.source.fortran_statements import FortranFile
from portcast.port.source.statements import INERT, Directive, Statement, Tokens
from portcast.profiler.profile import SourceFile

SourceForm = Literal["c", "free", "fixed"]
LARGEST_SOURCE_BYTES = 8_000_000
_LEAST_LIKENESS = 0.7  # the share of a made file's lines that its original must have, or include
_LEAST_KEPT = 0.1  # the share of the original's lines that the preprocessor must have left
_MOST_ORIGINALS = 5


def split_lines(content: bytes) -> list[str]:
    """At line feeds alone, as compilers and `patch` count lines. Each byte is one character."""
    return [line.decode("latin-1") for line in io.BytesIO(content).readlines()]


def _comparable(lines: Sequence[str]) -> list[str]:
    """The compiler read Fortran without the `$` of its directives."""
    return ["".join(line.replace("$", "").split()) for line in lines]


class Source:
    """A file in the user's folder."""

    def __init__(
        self,
        folder: Path,
        name: str,
        record: SourceFile,
        model: str,
        pragmas: Mapping[str, str],
        macros: DirectiveMacros,
    ) -> None:
        """`pragmas` are the macros of C that make a directive, and `macros` those of Fortran."""
        self._pragmas, self._macros = pragmas, macros
        self._inert = "acc " if model == "openmp" else "omp target"
        self.record, self.name, path = record, name, folder / name
        content = read_limited(path, LARGEST_SOURCE_BYTES, "No patch can be written for this program.")
        if b"\r" in content.replace(b"\r\n", b"").rstrip():
            raise RefusalError(
                f"{name} has lines that end in a carriage return alone, which `patch` does not count",
                "Save it with Unix or Windows line ends.",
            )
        if path.resolve() != folder.resolve() / name:
            raise RefusalError(f"{name} is behind a symbolic link")
        self.text, self.lines = content.decode("latin-1"), split_lines(content)
        self.starts = [0, *accumulate(map(len, self.lines))]
        self.newline = "\r\n" if self.lines and self.lines[0].endswith("\r\n") else "\n"
        self.skipped = {line for first, last in record.skipped for line in range(first, last + 1)}
        self.written_in = source_form(record.file, record.options)
        self.form: SourceForm = self.written_in.form if record.language == "fortran" else "c"
        self._compiled: dict[int, int] | None = None  # its own line for each of the compiler's

    def align(self, compiled: bytes) -> int:
        """With the text that the build made of it. Gives how many lines it explains; 0 if unlike."""
        theirs, mine = _comparable(split_lines(compiled)), _comparable(self.lines)
        if theirs == mine:
            return len(mine) + 1
        kept = [
            [number for number, line in enumerate(side, 1) if line and line[0] != "#"]
            for side in (theirs, mine)
        ]
        texts = [
            [side[number - 1] for number in some] for side, some in zip((theirs, mine), kept, strict=True)
        ]
        self._compiled, same, included, bounds = {}, 0, 0, [0, *kept[1], len(mine) + 1]
        for kind, first, end, own_first, own_end in difflib.SequenceMatcher(
            None, texts[0], texts[1], False
        ).get_opcodes():
            same += (end - first) * (kind == "equal")
            around = mine[bounds[own_first] : bounds[own_end + 1] - 1]
            if kind != "equal" and any(one.startswith("#include") for one in around):
                included += end - first
            elif end - first == own_end - own_first:
                self._compiled.update(zip(kept[0][first:end], kept[1][own_first:own_end], strict=True))
        used = {own for line, own in self._compiled.items() if line not in self.skipped}
        self.skipped = set(kept[1]) - used
        is_alike = same >= max(_LEAST_LIKENESS * (len(texts[0]) - included), _LEAST_KEPT * len(texts[1]))
        return same + included if is_alike else 0

    @property
    def is_as_compiled(self) -> bool:
        return self._compiled is None

    def own_line(self, compiled: int) -> int:
        """Zero if the build made that line."""
        return compiled if self._compiled is None else self._compiled.get(compiled, 0)

    def offset(self, line: int, column: int) -> int | None:
        own = self.own_line(line)
        if not 0 < own <= len(self.lines):
            return None
        return self.starts[own - 1] + min(max(0, column - 1), len(self.lines[own - 1]) - 1)

    @cached_property
    def parsed(self) -> CFile | FortranFile:
        if self.form == "c":
            return CFile(self.text, self.starts, self.skipped, self._as_built, self._pragmas)
        return FortranFile(self.lines, self.written_in, self.skipped, self._as_built, self._macros)

    def _as_built(self, one: Directive) -> Directive:
        """The patch's flags do not switch on the other model's directives, which stay where they are."""
        is_inert = one.words.replace(" end ", " ", 1).startswith(self._inert)
        return one._replace(words=f"{INERT} {one.words.partition(' ')[2]}") if is_inert else one

    @cached_property
    def regions(self) -> list[list[Directive]]:
        """Fortran's outermost pairs such as `parallel` and `end parallel`, with those between them."""
        found, opened, every = [], list[Directive](), self.parsed.directives if self.form != "c" else []
        for index, one in enumerate(every):
            before, opened = opened, self.opened_after(opened, one)
            if before and not opened:
                found.append(every[every.index(before[0]) : index + 1])
        return found

    def opened_after(self, opened: list[Directive], one: Directive) -> list[Directive]:
        """The constructs that are open. Each arm of an `#if` may have its own half of the same pair."""
        if not one.is_half_of_a_pair:
            return opened
        kinds = [it.names[0] for it in opened]
        if one.is_end:
            alike = [at for at, kind in enumerate(kinds) if kind == one.names[0]]
            return opened[: alike[-1]] if alike else opened
        is_other_arm = kinds[-1:] == one.names[:1] and bool(
            {one.first_line, opened[-1].first_line} & self.skipped
        )
        return opened if is_other_arm else [*opened, one]

    def region_around(self, statement: Statement) -> list[Directive]:
        """The directives of the outermost construct that holds it, such as a parallel region."""
        line = self.line_of(statement)
        if self.form != "c":
            return next((one for one in self.regions if one[0].first_line < line < one[-1].first_line), [])
        opening = [
            one
            for one in (statement, *statement.around())
            if any(it.is_half_of_a_pair for it in one.directives)
        ]
        return (
            [it for one in opening[-1].walk() for it in one.directives if it.is_parallel] if opening else []
        )

    def line_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset)

    def line_of(self, statement: Statement) -> int:
        return self.line_at(statement.start)

    def indent(self, line: int) -> str:
        whole = self.lines[line - 1]
        return whole[: len(whole) - len(whole.lstrip(" \t"))]

    def spelling(self, tokens: Tokens) -> str:
        """As the user wrote them, on one line."""
        gaps = [""] + [" " if one.start > tokens[at].end else "" for at, one in enumerate(tokens[1:])]
        return "".join(gap + self.text[one.start : one.end] for gap, one in zip(gaps, tokens, strict=False))


class Sources:
    def __init__(
        self, folder: Path, records: Sequence[SourceFile], texts: dict[str, bytes], model: str
    ) -> None:
        self._model, self._pragmas = model, pragma_macros(texts.values())
        self._macros = directive_macros(texts.values())
        self.folder, self.records, self.texts = folder, {one.file: one for one in records}, texts
        self._opened: dict[str, Source | RefusalError] = {}
        self._lines_of = cache(self._distinct_lines)

    def __getitem__(self, compiled: str) -> Source:
        if compiled not in self._opened:
            try:
                self._opened[compiled] = self._open(compiled)
            except RefusalError as error:
                self._opened[compiled] = error
        if isinstance(found := self._opened[compiled], RefusalError):
            raise found
        return found

    def get(self, compiled: str) -> Source | None:
        try:
            return self[compiled]
        except RefusalError:
            return None

    def _open(self, compiled: str) -> Source:
        if Path(compiled).is_absolute():
            raise RefusalError(
                f"{compiled} is outside the program's folder",
                "Profile from a folder that holds all the source, with a `cd` in the build and in the run.",
            )
        if compiled not in self.texts or compiled not in self.records:
            raise RefusalError(
                f"{compiled} is included by Fortran's `include`", "Put its lines in the including file."
            )
        record, found = self.records[compiled], list[tuple[int, Source]]()
        for name in self._originals(compiled):
            source = Source(self.folder, name, record, self._model, self._pragmas, self._macros)
            found.append((source.align(self.texts[compiled]), source))
            if name == compiled and source.is_as_compiled:
                break
        shared, best = max(found, key=lambda pair: pair[0], default=(0, None))
        if not best or not shared:
            raise RefusalError(f"{compiled} is made by the build, and no file of the program's is like it")
        return best

    def _originals(self, compiled: str) -> Iterator[str]:
        """Itself, and the files that the build did not compile: those with its name, or the most alike."""
        if (self.folder / compiled).is_file():
            yield compiled
        stem = re.split(r"[._]", Path(compiled).name.lower())[0]
        named = self._uncompiled.get(stem) or [one for some in self._uncompiled.values() for one in some]
        lines = set(_comparable(split_lines(self.texts[compiled])))
        yield from sorted(named, key=lambda one: -len(lines & self._lines_of(one)))[:_MOST_ORIGINALS]

    def _distinct_lines(self, name: str) -> set[str]:
        with (self.folder / name).open("rb") as file:
            return set(_comparable(split_lines(file.read(LARGEST_SOURCE_BYTES))))

    @cached_property
    def _uncompiled(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = defaultdict(list)
        for path in sorted(self.folder.rglob("*")):
            name = str(path.relative_to(self.folder))
            is_code = re.fullmatch(r"(?i)\.(f\w*|c|cc|cpp|cxx|h|hpp|in)", path.suffix)
            if is_code and name not in self.records and path.is_file() and not path.is_symlink():
                found[re.split(r"[._]", path.name.lower())[0]].append(name)
        return found

    def moved_lines(self, profiled: SourceFile) -> dict[int, int]:
        """Where the lines of a profiled file are now, if comments have moved them."""
        now = self.records.get(profiled.file)
        if (
            not now
            or not profiled.sha256
            or (now.code_lines == profiled.code_lines and now.code_sha256 == profiled.code_sha256)
        ):
            return {}
        if now.code_sha256 == profiled.code_sha256:
            old, new = (
                [at for first, last in one.code_lines for at in range(first, last + 1)]
                for one in (profiled, now)
            )
            return dict(zip(old, new, strict=True))
        path = self.folder / profiled.file
        if not path.is_file() or hashlib.sha256(path.read_bytes()).hexdigest() == profiled.sha256:
            return {}
        raise InputError(f"the code in {path} has changed since it was profiled: profile the program again")
