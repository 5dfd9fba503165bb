"""Which files the build compiled, and which of their lines and macros counted."""

import ast
import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable
from functools import cache
from pathlib import Path
from typing import Literal

from portcast.profiler.profile import SourceFile
from portcast.profiler.profile.languages import code_of

_LANGUAGES: dict[str, Literal["c", "c++", "fortran"]] = {"cc1": "c", "cc1plus": "c++", "f951": "fortran"}
_MARKER = re.compile(r'\s*# (\d+) "(.*)"([ \d]*)')
_MACRO = re.compile(r"\s*#(define|undef) ")


def source_files(outputs: Path, work: Path, built: Path) -> tuple[list[SourceFile], dict[str, bytes]]:
    """Each with its text.

    From the preprocessor's `outputs` for a build in `work`, which is now at `built`.
    """
    files: dict[str, SourceFile] = {}
    shown: dict[str, dict[int, str]] = defaultdict(dict)
    texts: dict[str, bytes] = {}

    @cache
    def name_of(folder: str, named: str) -> str | None:
        """None outside the tree. A link is known by its target, as it is to the loops."""
        path = Path(os.path.normpath(Path(folder, named)))
        if not path.is_relative_to(work):
            return None
        real = (built / path.relative_to(work)).resolve()
        return str(real.relative_to(built) if real.is_relative_to(built) else path.relative_to(work))

    for output in sorted(outputs.glob("*.i")):
        first = _read_unit(output, name_of, files, shown)
        if first and output.with_suffix(".text").exists():
            texts[first] = output.with_suffix(".text").read_bytes()
        # The instrumented build's copy lacks the file's directives, so it serves only if the file is gone.
        elif first and output.with_suffix(".blanked").exists() and not (built / first).is_file():
            texts[first] = output.with_suffix(".blanked").read_bytes()
    for name, file in files.items():
        file.includes, file.macros = sorted(set(file.includes)), sorted(set(file.macros))
        if name not in texts and (built / name).is_file():
            texts[name] = (built / name).read_bytes()
        if name in texts:
            file.sha256 = hashlib.sha256(texts[name]).hexdigest()
            file.code_sha256, file.code_lines = code_of(texts[name], name, file.options)
            lines = dict(enumerate(map(str.strip, texts[name].decode("utf-8-sig", "replace").split("\n")), 1))
            # Outside directives, C comes out as it went in. If not, the line numbers cannot be trusted.
            code = (pair for pair in shown[name].items() if file.language != "fortran" and pair[1][0] != "#")
            if shown[name] and all(line in lines.get(number, "") for number, line in code):
                file.skipped = _skipped(filter(lines.get, lines), shown[name])
    return [file for name, file in sorted(files.items()) if name in texts or file.macros], texts


def _read_unit(
    output: Path,
    name_of: Callable[[str, str], str | None],
    files: dict[str, SourceFile],
    shown: dict[str, dict[int, str]],
) -> str | None:
    """Gives the name of the file that was compiled."""
    heading, *lines = output.read_bytes().decode(errors="replace").split("\n")
    unit = ast.literal_eval(heading)
    language = _LANGUAGES[unit["program"]]
    opened: list[SourceFile | None] = [None]  # None stands for a file that is not the program's own
    number, names = 0, list[str | None]()
    for line in lines:
        if marker := _MARKER.fullmatch(line):
            number, named = int(marker[1]), re.sub(r"\\(.)", r"\1", marker[2])
            name = name_of(unit["folder"], named)
            if named.startswith("<") or named.endswith("//"):
                name = "" if named == "<command-line>" else None
            opened = opened[: max(1, len(opened) - ("2" in marker[3]))] + ([None] if "1" in marker[3] else [])
            opened[-1] = None
            names.append(name)
            if name is not None:
                new = SourceFile(file=name, language=language, is_header=True, options=unit["form"])
                opened[-1] = file = files.setdefault(name, new)
                file.is_header &= len(opened) > 1 or not name
                for outer in filter(None, opened[:-1]):
                    outer.includes.append(name)
            continue
        if (current := opened[-1]) and _MACRO.match(line):
            current.macros.append((number, line.strip()))
        elif current and line.strip():
            shown[current.file][number] = line.strip()
        number += 1
    return next(iter(names), None)


def _skipped(written: Iterable[int], shown: Container[int]) -> list[tuple[int, int]]:
    ranges: list[tuple[int, int]] = []
    goes_on = False
    for number in written:
        if number not in shown:
            ranges.append((ranges.pop()[0] if goes_on else number, number))
        goes_on = number not in shown
    return ranges
