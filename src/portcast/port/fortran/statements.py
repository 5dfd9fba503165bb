"""Splits Fortran in either source form into statements, without parsing them."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from portcast.port.directives import Form

_FIXED_SUFFIXES = (".f", ".for", ".ftn", ".fpp")
_TOKEN = re.compile(r"""'[^']*'?|"[^"]*"?|!.*|;|[^'"!;]+""")
_INCLUDE = re.compile(r"""\s*(?:#\s*)?include\s*["'<](.+?)["'>]\s*(?:!.*|/[*/].*)?""", re.IGNORECASE)


@dataclass(frozen=True)
class SourceForm:
    form: Form
    columns: int = 72  # that count in fixed form


@dataclass(frozen=True)
class Statement:
    words: str  # in lower case, without its label, blanks, comments and the text of its strings
    first_line: int
    last_line: int
    starts_line: bool = True
    ends_line: bool = True
    included: str = ""  # the file that it names, if it is an `include` or `#include`


def source_form(file: str, options: Sequence[str]) -> SourceForm:
    """From the file's name and gfortran's options."""
    is_fixed, columns = file.lower().endswith(_FIXED_SUFFIXES), 72
    for option in options:
        if option in ("-ffixed-form", "-ffree-form"):
            is_fixed = option == "-ffixed-form"
        elif option.startswith("-ffixed-line-length-"):
            length = option.rpartition("-")[2]
            columns = int(length) if length.isdecimal() and int(length) else 10_000
    return SourceForm("fixed" if is_fixed else "free", columns)


def statements(lines: Iterable[str], written_in: SourceForm, skipped: Container[int] = ()) -> list[Statement]:
    """`skipped` are the lines that the preprocessor left out. Lines after `!$` count as code."""
    found: list[Statement] = []
    pieces: list[tuple[int, str]] = []  # the lines of one statement, or of several with semicolons between
    quote, is_open = "", False
    for number, whole in enumerate(lines, 1):
        line = whole.rstrip("\r\n").removeprefix("\xef\xbb\xbf")
        if line.startswith("#") or number in skipped:
            code, is_marked = line if line.startswith("#") and _INCLUDE.fullmatch(line) else "", False
        else:
            code, is_marked = (
                _fixed_code(line, written_in) if written_in.form == "fixed" else _free_code(line)
            )
        if not code.strip():
            continue
        if not (is_open or is_marked):
            found += _split(pieces)
            pieces, quote = [], ""
        if include := _INCLUDE.fullmatch(code):
            found.append(Statement("include", number, number, included=include[1]))
            continue
        code, quote = _without_text(quote + code)
        is_open = written_in.form == "free" and (bool(quote) or code.endswith("&"))
        pieces.append((number, code.strip("&")))
    return found + list(_split(pieces))


def _free_code(line: str) -> tuple[str, bool]:
    line = re.sub(r"^\s*!\$(?=[\s&])", "", line)
    return "" if line.lstrip().startswith("!") else line, False


def _fixed_code(line: str, written_in: SourceForm) -> tuple[str, bool]:
    """What stands between the margins, and whether it continues the line before."""
    line = re.sub(r"^[!cC*]\$(?=[ \d]{3})", "  ", line)
    if re.match(r"[cCdD*]|(?! {5}!)\s*!", line):
        return "", False
    if tabbed := re.match(r"[ \d]{0,5}\t([1-9]?)", line):
        return line[tabbed.end() :][: written_in.columns - 6], bool(tabbed[1])
    if _INCLUDE.fullmatch(line[: written_in.columns]):  # it may start in any column
        return line[: written_in.columns], False
    return line[6 : written_in.columns], line[5:6] not in " 0"


def _without_text(code: str) -> tuple[str, str]:
    """Also gives the quote that is still open at its end."""
    tokens = [token for token in _TOKEN.findall(code) if token[0] != "!"]
    last = tokens[-1] if tokens else " "
    quote = last[0] if last[0] in "'\"" and (len(last) == 1 or last[-1] != last[0]) else ""
    return "".join("'" if one[0] in "'\"" else "".join(one.lower().split()) for one in tokens), quote


def _split(pieces: Sequence[tuple[int, str]]) -> Iterator[Statement]:
    parts: list[list[tuple[int, str]]] = [[]]
    for number, code in pieces:
        first, *others = code.split(";")
        parts[-1].append((number, first))
        parts += [[(number, other)] for other in others]
    parts = [part for part in parts if any(code for _, code in part)]
    for part in parts:
        words = "".join(code for _, code in part).lstrip("0123456789")
        statement = Statement(words, part[0][0], part[-1][0])
        yield replace(statement, starts_line=part is parts[0], ends_line=part is parts[-1])
