"""Splits Fortran in either source form into statements of tokens, without parsing them."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

from portcast.port.source.statements import Directive, Token, words
from portcast.profiler.profile.languages import is_fixed_form

FREE_COLUMNS = 132
_TOKEN = re.compile(
    r"""'[^']*'?|"[^"]*"?|!.*|[a-z_$][\w$]*|\.[a-z]+\.
    |(?:\d+(?:\.(?![a-z]+\.)\d*)?|\.\d+)(?:[edq][+-]?\d+)?(?:_\w+)?|\*\*|//|=>|::|[=/<>]=|\S""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_INCLUDE = re.compile(r"""\s*(?:#\s*)?include\s*["'<](.+?)["'>]\s*(?:!.*|/[*/].*)?""", re.IGNORECASE)
_DIRECTIVE = re.compile(r"(?:\s*!|[c*])\$(omp|acc)([^!]*)", re.IGNORECASE)
# The compiler read it with a blank for its `$`.
_DEFINITION = re.compile(r"(?m)^[ \t]*#[ \t]*define[ \t]+(\w+)(?:\((.*?)\))?[ \t]+![$ ]((?i:omp)\b.*)")
_MACRO_LINE = re.compile(r"\s*(\w+)\s*(?:\((.*)\))?\s*")


@dataclass(frozen=True)
class SourceForm:
    form: Literal["free", "fixed"]
    columns: int = 72  # that count in fixed form


@dataclass(eq=False)
class LogicalLine:
    """One statement, which may share a line or go on over several. Its strings have no text."""

    first_line: int
    last_line: int
    tokens: list[Token] = field(default_factory=list)
    label: str = ""
    starts_line: bool = True
    ends_line: bool = True
    is_conditional: bool = False  # it follows `!$`, and is code only under OpenMP
    included: str = ""  # the file that it names, if it is an `include` or `#include`

    @property
    def words(self) -> str:
        return "include" if self.included else words(self.tokens)


DirectiveMacros = Mapping[str, tuple[str, str]]  # the parameter, if any, and the words of each


def directive_macros(texts: Iterable[bytes]) -> DirectiveMacros:
    """Under any `#if`, since a patch's flags may switch them on."""
    found = (one for text in texts for one in _DEFINITION.findall(text.decode("latin-1")))
    return {name: (parameter.strip(), said.strip()) for name, parameter, said in found}


def expanded(lines: Sequence[str], macros: DirectiveMacros) -> dict[int, str]:
    """The directive for each line that is such a macro."""
    found = {}
    for number, line in enumerate(lines if macros else (), 1):
        if (used := _MACRO_LINE.fullmatch(line)) and used[1] in macros:
            parameter, said = macros[used[1]]
            pieces = re.split(r"(\w+)", said)
            found[number] = "!$" + "".join(used[2] if used[2] and one == parameter else one for one in pieces)
    return found


def source_form(file: str, options: Sequence[str]) -> SourceForm:
    """From the file's name and gfortran's options."""
    lengths = [one.rpartition("-")[2] for one in options if one.startswith("-ffixed-line-length-")] or ["72"]
    columns = int(lengths[-1]) if lengths[-1].isdecimal() and int(lengths[-1]) else 10_000
    return SourceForm("fixed" if is_fixed_form(file, options) else "free", columns)


def statements(
    lines: Iterable[str], written_in: SourceForm, skipped: Container[int] = ()
) -> list[LogicalLine]:
    """`skipped` are the lines that the preprocessor left out. Each line comes with its end, if it has one."""
    found: list[LogicalLine] = []
    quote, is_open, start = "", False, 0
    for number, whole in enumerate(lines, 1):
        at, start = start, start + len(whole)
        line = whole.rstrip("\r\n").replace("\xef\xbb\xbf", "   ")
        if (include := _INCLUDE.fullmatch(line[: written_in.columns * 2])) and not is_open:
            if line.startswith("#") or number not in skipped:
                found.append(
                    LogicalLine(number, number, [Token("include", at, at + len(line))], included=include[1])
                )
            continue
        if line.startswith("#") or number in skipped:
            continue
        code, label, is_marked = (
            _fixed(line, written_in) if written_in.form == "fixed" else _free(line, is_open)
        )
        if not code.strip():
            continue
        if not (found and (is_open or is_marked)):
            is_conditional = line.lstrip()[1:2] == "$" and line.lstrip()[0] in "!cC*"
            found.append(LogicalLine(number, number, label=label, is_conditional=is_conditional))
            quote = ""
        quote, goes_on = _add_tokens(found, code, quote, at, number)
        is_open = written_in.form == "free" and (bool(quote) or goes_on)
    for one in found:
        if one.tokens and one.tokens[0].text.isdecimal() and not one.label:
            one.label = one.tokens.pop(0).text.lstrip("0")
    return [one for one in found if one.tokens]


def _add_tokens(found: list[LogicalLine], code: str, quote: str, at: int, number: int) -> tuple[str, bool]:
    """Gives the quote that is still open at the end, and whether the line ends in an ampersand."""
    if quote:
        if quote not in code:
            return quote, True
        code = " " * (code.index(quote) + 1) + code[code.index(quote) + 1 :]
        found[-1].tokens.append(
            Token("'", at + len(code) - len(code.lstrip()) - 1, at + len(code) - len(code.lstrip()))
        )
        found[-1].last_line = number
    text = ""
    for token in (one for one in _TOKEN.finditer(code) if one[0][0] != "!"):
        text = token[0]
        if text == ";":
            found.append(
                LogicalLine(number, number, starts_line=False, is_conditional=found[-1].is_conditional)
            )
        elif text != "&":
            if len(found) > 1 and not found[-1].starts_line:
                found[-2].ends_line = False
            found[-1].tokens.append(
                Token("'" if text[0] in "'\"" else text.lower(), at + token.start(), at + token.end())
            )
            found[-1].last_line = number
    is_unclosed = text[:1] in ("'", '"') and (len(text) == 1 or text[-1] != text[0])
    return text[0] if is_unclosed else "", text == "&"


def _free(line: str, is_open: bool) -> tuple[str, str, bool]:
    """Its code in place. `!$` is a sentinel only before a blank, or on a continued line."""
    line = re.sub(r"^(\s*)!\$(?=[\s&])" if is_open else r"^(\s*)!\$(?=\s)", r"\1  ", line)
    return "" if line.lstrip().startswith("!") else line, "", False


def _fixed(line: str, written_in: SourceForm) -> tuple[str, str, bool]:
    """What stands between the margins, in place; its label; and whether it continues the line before."""
    line = re.sub(r"^[!cC*]\$(?=[ \d]{3})", "  ", line)
    if re.match(r"[cCdD*]|(?! {5}!)\s*!", line):
        return "", "", False
    tabbed = re.match(r"([ \d]{0,5})\t([1-9]?)", line)
    margin, label, is_marked = (
        (tabbed.end(), tabbed[1], bool(tabbed[2])) if tabbed else (6, line[:5], line[5:6] not in " 0")
    )
    return (
        " " * margin + line[margin:][: written_in.columns - 6],
        label.replace(" ", "").lstrip("0"),
        is_marked,
    )


def breaks(line: str, form: str, width: int) -> Iterator[tuple[int, str]]:
    """Where a line whose code has outgrown this width can go on in another, and what then comes first."""
    code = (_fixed(line, SourceForm("fixed", len(line) + 6)) if form == "fixed" else _free(line, False))[0]
    tokens = [] if line.startswith("#") else [one for one in _TOKEN.finditer(code) if one[0][0] != "!"]
    indent = " " * min(len(code) - len(code.lstrip()) + 2, width // 3)
    start = "     &" + indent[6:] if form == "fixed" else indent
    room = width - (2 if form == "free" else 0)
    shift = 6 - line.index("\t") - 1 if form == "fixed" and "\t" in line[:6] else 0
    if tokens and tokens[-1].end() + shift <= width:
        return
    for before, one in pairwise(tokens):
        if one.end() + shift > (width if one[0] == "&" else room):
            at = before.start() if one[0] in "(),&" and before is not tokens[0] else one.start()
            yield at, start
            shift = len(start) - at


def directives(lines: Iterable[str], written_in: SourceForm, skipped: Container[int]) -> list[Directive]:
    found, goes_on = list[Directive](), False
    for number, line in enumerate(lines, 1):
        said = _DIRECTIVE.match(
            line.rstrip("\r\n")[: written_in.columns if written_in.form == "fixed" else None]
        )
        if not said or (number in skipped and re.search(r"(?i)acc|target", line)):
            continue
        rest = said[2].lower()
        if found and (goes_on if written_in.form == "free" else rest[:1].strip(" 0")):
            more = rest[written_in.form == "fixed" :].replace("&", " ").split()
            found[-1] = Directive(found[-1].first_line, number, " ".join([found[-1].words, *more]))
        else:  # these blanks may be left out
            spaced = re.sub(r"^end", "end ", rest.lstrip(" 0")).replace("paralleldo", "parallel do")
            found.append(
                Directive(number, number, " ".join([said[1].lower(), *spaced.replace("&", " ").split()]))
            )
        goes_on = rest.rstrip().endswith("&")
    return found
