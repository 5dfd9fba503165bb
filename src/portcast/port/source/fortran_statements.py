"""Nests the statements of a Fortran procedure. One that is not known is a simple statement."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from portcast.port.refusal import RefusalError
from portcast.port.source import fortran_lines
from portcast.port.source.fortran_lines import LogicalLine, SourceForm
from portcast.port.source.statements import (
    DEEPEST_STATEMENT,
    Directive,
    Kind,
    Statement,
    Token,
    closing,
    outer,
)

_OPENS: dict[str, Kind] = {
    r"do(\d+,?)?([\w$]+=[^,]+,.*|while\(\)|concurrent\(\).*)?": "loop",
    r"if\(\)then|select(case|type|rank)\(\)": "branch",
    r"block|critical|(associate|where|forall)\(\)": "block",
}
_NEXT_ARM = re.compile(
    r"else(if\(\)then|where(\(\))?)?[\w$]*|(case|rank|typeis|classis)\(\)[\w$]*|(case|class|rank)default[\w$]*"
)
_ENDS = re.compile(r"end(do|if|select|block|critical|associate|where|forall)[\w$]*")
END_OF_PROCEDURE = re.compile(r"contains|end((subroutine|function|program|procedure)[\w$]*)?")
INTERFACE = re.compile(r"(abstract)?interface[\w$]*(\(.*\))?")
TYPE = re.compile(r"type(?!is\()(,.*::|::)?[\w$]+(\([\w$,]*\))?")
_SPECIFICATION = re.compile(
    r"integer|real|double|complex|logical|character|byte|type|class|dimension|parameter|common|equivalence"
    r"|data|save|external|intrinsic|namelist|target|pointer|allocatable|volatile|implicit|use|format|import"
    r"|intent|optional|procedure|value|contiguous|enum|endenum|include"
)


def shape(tokens: Sequence[Token]) -> str:
    """Their words, with nothing inside brackets."""
    return "".join(
        {"(": "()", "[": "[]"}.get(tokens[index].text, tokens[index].text) for index in outer(tokens)
    )


def jump_targets(said: str) -> list[str]:
    """The labels in the words of one statement."""
    jumps = re.search(r"goto(\d+$|\([\d,]+\))|^if\(.*\)(\d+,\d+,\d+)$", said)
    found = re.findall(r"\d+", jumps[1] or jumps[2]) if jumps else []
    return [one.lstrip("0") for one in found + re.findall(r"[(,](?:err=|end=|eor=|\*)(\d+)", said)]


def is_specification(line: LogicalLine) -> bool:
    said = shape(line.tokens)
    return bool(_SPECIFICATION.match(said)) and (
        "::" in said or line.tokens[0].text == "use" or not re.search("[=:]", said)
    )


def _strays(lines: Sequence[LogicalLine]) -> Iterator[LogicalLine]:
    """The `!$` lines that end a construct which none has opened. With OpenMP, they would stop the build."""
    depth = 0
    for one in (one for one in lines if one.is_conditional):
        said = re.sub(r"^[\w$]+:(?!:)", "", shape(one.tokens))
        depth += any(re.fullmatch(pattern, said) for pattern in _OPENS) - bool(_ENDS.fullmatch(said))
        if depth < 0:
            depth = 0
            yield one


@dataclass
class _Open:
    kind: Kind
    first: int  # among the file's tokens
    line: LogicalLine
    label: str = ""  # of the statement that ends it
    arms: list[list[Statement]] = field(default_factory=lambda: [[]])


class FortranFile:
    def __init__(
        self,
        lines: Sequence[str],
        written_in: SourceForm,
        skipped: set[int],
        as_built: Callable[[Directive], Directive],
        macros: fortran_lines.DirectiveMacros,
    ) -> None:
        made = fortran_lines.expanded(lines, macros)
        every = fortran_lines.statements(lines, written_in, skipped | made.keys())
        lines = [made.get(number, line) for number, line in enumerate(lines, 1)]
        self.strays = list(_strays(every))
        self.lines = [one for one in every if one not in self.strays]
        self.directives = list(map(as_built, fortran_lines.directives(lines, written_in, skipped)))
        self.tokens = [token for one in self.lines for token in one.tokens]
        self._starts, self._ends = [one.start for one in self.tokens], [one.last_line for one in self.lines]
        self._directive_lines = [one.first_line for one in self.directives]

    def _index(self, token: Token) -> int:
        return bisect_left(self._starts, token.start)

    def body(self, line: int) -> Statement:
        """Of the procedure that starts on this line. Its heading and specifications are declarations."""
        first = bisect_left(self._ends, line)
        if first == len(self.lines):
            raise RefusalError("its procedure is not found")
        opened = [_Open("block", self._index(self.lines[first].tokens[0]), self.lines[first])]
        interfaces, is_in_type, targets = 0, False, self._targets(first)
        for index in range(first, len(self.lines)):
            one = self.lines[index]
            said = re.sub(r"^[\w$]+:(?!:)", "", shape(one.tokens))
            if interfaces or is_in_type or INTERFACE.fullmatch(said) or TYPE.fullmatch(said):
                interfaces += bool(INTERFACE.fullmatch(said)) - said.startswith("endinterface")
                is_in_type = (is_in_type or bool(TYPE.fullmatch(said))) and not said.startswith("endtype")
                opened[-1].arms[-1].append(Statement("declaration", one.tokens, one.tokens))
            elif END_OF_PROCEDURE.fullmatch(said):
                if len(opened) > 1:
                    break
                return self._closed(opened[0], one, set())
            else:
                self._add(opened, index, said, targets, is_heading=index == first)
        raise RefusalError("the constructs of its procedure do not match")

    def end_of_declarations(self, line: int) -> LogicalLine:
        """The `contains` or the `end` of the module that has a declaration, or its heading, on this line."""
        interfaces, is_in_type = 0, False
        for one in self.lines[bisect_left(self._ends, line) :]:
            said = shape(one.tokens)
            interfaces += bool(INTERFACE.fullmatch(said)) - said.startswith("endinterface")
            is_in_type = (is_in_type or bool(TYPE.fullmatch(said))) and not said.startswith("endtype")
            if not interfaces and not is_in_type and re.fullmatch(r"contains|end((sub)?module[\w$]*)?", said):
                return one
        raise RefusalError("its module has no end")

    def _targets(self, first: int) -> set[str]:
        """The labels that may be jumped to, in this procedure and those inside it."""
        found, interfaces = set[str](), 0
        for index in range(first, len(self.lines)):
            said = self.lines[index].words
            interfaces += bool(INTERFACE.fullmatch(said)) - said.startswith("endinterface")
            if said != "contains" and END_OF_PROCEDURE.fullmatch(said) and not interfaces:
                break
            found.update(jump_targets(said))
        return found - {""}

    def _add(self, opened: list[_Open], index: int, said: str, targets: set[str], is_heading: bool) -> None:
        one = self.lines[index]
        if kind := next((kind for pattern, kind in _OPENS.items() if re.fullmatch(pattern, said)), None):
            label = re.match(r"do0*(\d+)", said)
            opened.append(_Open(kind, self._index(one.tokens[0]), one, label[1] if label else ""))
            if len(opened) > DEEPEST_STATEMENT:
                raise RefusalError("the statements of its procedure are nested too deeply")
            return
        is_end, is_last = bool(_ENDS.fullmatch(said)), bool(one.label) and one.label == opened[-1].label
        if _NEXT_ARM.fullmatch(said):
            opened[-1].arms.append([])
        elif not is_end and not (is_last and said == "continue"):
            made = self._simple(one, said, is_heading and not opened[0].arms[0])
            made.is_pinned = is_last or one.label in targets or one.is_conditional
            made.labels = tuple(targets & {one.label})
            opened[-1].arms[-1].append(self._with_directives(made, one))
        while len(opened) > 1 and (is_end or (one.label and one.label == opened[-1].label)):
            done, is_end = opened.pop(), False
            made = self._with_directives(self._closed(done, one, targets), done.line)
            made.shares_end = bool(done.label) and done.label == opened[-1].label
            opened[-1].arms[-1].append(made)

    def _closed(self, done: _Open, last: LogicalLine, targets: set[str]) -> Statement:
        tokens = self.tokens[done.first : self._index(last.tokens[-1]) + 1]
        is_pinned = done.line.label in targets or done.line.is_conditional
        return Statement(
            done.kind,
            tokens,
            done.line.tokens,
            done.arms,
            is_pinned=is_pinned,
            labels=tuple(targets & {done.line.label, last.label}),
        )

    @staticmethod
    def _simple(one: LogicalLine, said: str, is_first: bool) -> Statement:
        tokens = one.tokens
        if re.match(r"if\(\)[a-z]", said):
            end = closing(tokens, 1) + 1
            inner = Statement("simple", tokens[end:], tokens[end:], is_bare=True)
            return Statement("branch", tokens, tokens[:end], [[inner]])
        is_heading = is_first and "=" not in said and re.search("program|procedure|subroutine|function", said)
        return Statement("declaration" if is_heading or is_specification(one) else "simple", tokens, tokens)

    def _with_directives(self, made: Statement, line: LogicalLine) -> Statement:
        above = bisect_left(self._ends, line.first_line) - 1
        first = bisect_left(self._directive_lines, self._ends[above] if above >= 0 else 0)
        last = bisect_left(self._directive_lines, line.first_line)
        made.directives = self.directives[first:last] if line.starts_line else []
        return made
