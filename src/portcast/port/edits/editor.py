"""Puts whole lines around statements, and replaces pieces of them."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import pairwise

from portcast.port.flow.code import Listing
from portcast.port.patch import Edit, Precedence, insert
from portcast.port.refusal import RefusalError
from portcast.port.source.files import Source
from portcast.port.source.statements import Directive, Statement, Token, Tokens

WIDTHS = {"c": 10_000, "free": 132, "fixed": 72}


class Layer(IntEnum):
    """Of the lines around one statement, from the outermost."""

    BRACES = 0
    REGION = 1
    UPDATE = 2
    LOCALS = 3
    SYNCHRONISATION = 4
    DIRECTIVE = 5


class Editor:
    """For one file."""

    def __init__(self, source: Source) -> None:
        self.source, self.edits = source, list[Edit]()
        self._rewrites: dict[tuple[int, int], str] = {}
        self.several: set[Statement] = set()  # that other statements of C have joined
        self.atomic: set[Statement] = set()  # several kernels may reach one
        self._removed: set[Directive] = set()
        self._indents: dict[int, str] = {}  # of the tokens that start a new line
        self._starts = [one.start for one in source.parsed.tokens]

    def indent(self, statement: Statement) -> str:
        source, line = self.source, self.source.line_of(statement)
        before = source.text[source.starts[line - 1] : statement.start]
        if statement.is_bare and statement.parent and source.line_of(statement.parent) == line:
            return self.indent(statement.parent) + self.step
        is_labelled = source.form != "c" and re.fullmatch(r"\s*\d+\s+", before)
        return (
            re.sub(r"\d", " ", before)
            if is_labelled
            else source.indent(line).ljust(6 * (source.form == "fixed" and "\t" not in before))
        )

    @property
    def step(self) -> str:
        return "  " if self.source.form != "c" else "\t" if "\n\t" in self.source.text else "    "

    def remove(self, directive: Directive) -> None:
        self._removed.add(directive)

    def text(self, tokens: Tokens) -> str:
        """With the rewrites so far."""
        start, end = tokens[0].start, tokens[-1].end
        code = self.source.text[start:end]
        for first, last in sorted(
            (one for one in self._rewrites if start <= one[0] and one[1] <= end), reverse=True
        ):
            code = code[: first - start] + self._rewrites[first, last] + code[last - start :]
        return code

    def one_line(self, tokens: Tokens) -> str:
        """The same, without comments and continuations."""
        pieces, done, rewrites = (
            [],
            tokens[0].start,
            sorted(one for one in self._rewrites if tokens[0].start <= one[0] and one[1] <= tokens[-1].end),
        )
        for token in (*tokens, Token("", tokens[-1].end, tokens[-1].end)):
            while rewrites and rewrites[0][0] <= token.start:
                pieces.append((" " if rewrites[0][0] > done else "") + self._rewrites[rewrites[0]])
                done = max(done, rewrites.pop(0)[1])
            if token.start >= done:
                pieces.append((" " if token.start > done else "") + self.source.text[token.start : token.end])
                done = token.end
        return "".join(pieces)

    def replace(self, tokens: Tokens, new: str) -> None:
        """It takes the place of the rewrites inside it."""
        start, end = tokens[0].start, tokens[-1].end
        for one in [
            one
            for one in self._rewrites
            if start <= one[0] and one[1] <= end and (start < end or one == (start, end))
        ]:
            del self._rewrites[one]
        self._rewrites[start, end] = new

    def rewrite(self, statement: Statement, tokens: Tokens, lines: Sequence[str]) -> None:
        """With lines that have their indentation."""
        self.replace(
            tokens, self.source.newline.join(lines).removeprefix(self.indent(statement)).lstrip(" \t")
        )
        self._check_margin(tokens)

    def _check_margin(self, tokens: Tokens) -> None:
        source = self.source
        last = source.line_at(tokens[-1].end - 1)
        if (
            source.form == "fixed" and len(source.lines[last - 1].rstrip()) > source.written_in.columns
        ):  # numbers of cards
            self._rewrites[
                tokens[-1].end, source.starts[last - 1] + len(source.lines[last - 1].rstrip("\r\n"))
            ] = ""

    def comments_in(self, statement: Statement) -> list[str]:
        """Those between the tokens of a Fortran statement that is written anew."""
        source, found = self.source, list[str]()
        for before, token in pairwise(statement.tokens if source.form != "c" else ()):
            first, *others = source.text[before.end : token.start].replace("\r", "").split("\n")
            if any(one.startswith("#") or re.match(r"\s*[!cC*]\$(?!omp|acc|OMP|ACC)", one) for one in others):
                raise RefusalError(
                    f"{source.name}:{source.line_of(statement)} has lines that only some builds compile"
                )
            is_fixed = source.form == "fixed"
            whole = [one for one in others[:-1] if one.strip() and (is_fixed or one.lstrip()[0] == "!")]
            trailing = [self.indent(statement) + first[first.index("!") :]] if "!" in first and others else []
            found += [one for one in (*trailing, *whole) if not re.match(r"\s*[!cC*]\$", one)]
        return found

    def cut(self, statement: Statement) -> list[str]:
        """Takes it out, and gives its lines without their indentation."""
        source, indent = self.source, self.indent(statement)
        lines = self.text(statement.tokens).replace("\r", "").split("\n")
        if any(one.lstrip().startswith("#") for one in lines):
            raise RefusalError(
                "the preprocessor has a line inside "
                f"{source.name}:{source.line_of(statement)}, which must move"
            )
        first, last = source.line_of(statement), source.line_at(statement.end - 1)
        is_alone = not (
            source.text[source.starts[first - 1] : statement.start]
            + source.text[statement.end : source.starts[last]]
        ).strip()
        span = (
            Token("", source.starts[first - 1], source.starts[last])
            if is_alone
            else Token("", statement.start, statement.end)
        )
        self.replace([span], "")
        return [lines[0], *(one.removeprefix(indent) for one in lines[1:])]

    def statement_lines(self, indent: str, said: str) -> list[str]:
        """A statement of our own. In Fortran it is broken at blanks if it is too long."""
        form = self.source.form
        if form == "c":
            return [indent + said]
        indent = " " * 6 if form == "fixed" and len(indent.expandtabs()) > 24 else indent
        rows, width = [indent], min(110, WIDTHS[form]) - 2
        pieces = [
            it
            for word in re.findall(r"""(?:'[^']*'|"[^"]*"|\S)+ ?""", said)
            for it in (re.split(r"(?<=[,)])(?!\s)", word) if len(word) > 40 and "'" not in word else [word])
        ]
        for word in pieces:
            if len((rows[-1] + word).expandtabs()) > width and rows[-1].strip():
                rows[-1] = rows[-1].rstrip() + (" &" if form == "free" else "")
                rows.append("     &  " if form == "fixed" else indent + "    ")
            rows[-1] += word
        if any(len(row.rstrip()) > WIDTHS[form] for row in rows):
            raise RefusalError("a name is too long for a line")
        return [row.rstrip() for row in rows]

    def around(
        self,
        span: Sequence[Statement],
        before: Sequence[str],
        after: Sequence[str],
        layer: Layer,
        is_one: bool = False,
    ) -> None:
        """`is_one` if, with these lines, the statements still make one statement of C."""
        first, last = span[0], span[-1]
        if not before and not after:
            return
        if first.is_bare and layer is not Layer.BRACES and (not is_one or self.source.form != "c"):
            self._brace(first)
        self.several.update([] if is_one else [first, last])
        size = last.end - first.start
        if before and self.source.form == "c" and not is_one:
            self._end_label(first)
        if before:
            self._put(self._opening(first, layer), before, (Precedence.OPENING, -size, layer))
        if after:
            self._put(self._closing(last), after, (Precedence.CLOSING, size, -layer))

    def _end_label(self, statement: Statement) -> None:
        """A label must have a statement, and a directive that stands alone is none."""
        previous = self.source.parsed.tokens[bisect_left(self._starts, statement.start) - 1]
        if previous.text == ":":
            self.edits.append(Edit(self.source, previous.end, previous.end, ";", (Precedence.CLOSING, -1)))

    def may_start_a_block(self, statement: Statement) -> bool:
        """Whether a `block` of the user's or of ours may be its first line."""
        return statement.keyword == "block" or any(
            one.start == self._opening(statement, Layer.LOCALS) and one.new.lstrip().startswith("block")
            for one in self.edits
        )

    def include(self, header: str, listing: Listing) -> None:
        if f"<{header}>" not in self.source.text:
            self.after_an_include(listing, [f"#include <{header}>"])

    def after_an_include(self, listing: Listing, lines: Sequence[str]) -> None:
        """After the file's first `#include` outside any `#if`, which may set feature macros."""
        depth, line = 0, 1
        for number, text in enumerate(self.source.lines[: self.source.line_of(listing.root)], 1):
            depth += bool(re.match(r"\s*#\s*if", text)) - bool(re.match(r"\s*#\s*endif", text))
            if (
                re.match(r"\s*#\s*include", text)
                and depth <= self.source.record.is_header
                and "/*" not in text.rpartition("*/")[2]
            ):
                line = number + 1
                break
        self.before_line(line, lines, (Precedence.CLOSING, -9))

    def make_room(self, statement: Statement) -> None:
        """For more statements beside it."""
        self.several.add(statement)
        if statement.is_bare:
            self._brace(statement)

    def give_lines(self, statement: Statement) -> None:
        """It then shares none with other code."""
        self._opening(statement, Layer.DIRECTIVE)
        self._closing(statement)

    def _put(self, at: int, lines: Sequence[str], order: tuple[float, ...]) -> None:
        is_open = at == len(self.source.text) and not self.source.text.endswith("\n")
        self.edits.append(
            Edit(
                self.source,
                at,
                at,
                (self.source.newline if is_open else "")
                + "".join(one + self.source.newline for one in lines),
                order,
            )
        )

    def _brace(self, statement: Statement) -> None:
        assert statement.parent
        indent, tokens = self.indent(statement.parent), self.source.parsed.tokens
        previous = tokens[bisect_left(self._starts, statement.start) - 1]
        self.edits.append(
            Edit(
                self.source,
                previous.end,
                previous.end,
                " {" if self.source.form == "c" else " then",
                (Precedence.CLOSING, -1),
            )
        )
        self.around([statement], [], [indent + ("}" if self.source.form == "c" else "end if")], Layer.BRACES)

    def _break(self, index: int, indent: str) -> int:
        """Starts a new line at this token."""
        tokens, source = self.source.parsed.tokens, self.source
        gap = source.text[tokens[index - 1].end : tokens[index].start]
        kept = gap.rstrip() if source.form == "c" else ""
        self.edits.append(Edit(source, tokens[index - 1].end, tokens[index].start, kept + source.newline))
        self._indents.setdefault(tokens[index].start, indent)
        return tokens[index].start

    def _opening(self, statement: Statement, layer: Layer) -> int:
        source, line, index = (
            self.source,
            self.source.line_of(statement),
            bisect_left(self._starts, statement.start),
        )
        is_short_if = statement.is_bare and source.form != "c"
        if is_short_if or (index and source.line_at(source.parsed.tokens[index - 1].end - 1) == line):
            return self._break(index, self.indent(statement))
        own = [
            one
            for one in statement.directives
            if one not in self._removed
            and not one.is_end
            and (one.is_half_of_a_pair or one.is_on_a_loop or not one.is_parallel or "atomic" in one.names)
        ]
        line = own[0].first_line if own and layer is not Layer.DIRECTIVE else line
        while own and source.lines[line - 2].lstrip().startswith("#if"):
            line -= 1
        return source.starts[line - 1]

    def _closing(self, statement: Statement) -> int:
        source, tokens = self.source, self.source.parsed.tokens
        line, index = source.line_at(statement.end - 1), bisect_left(self._starts, statement.end)
        following = source.line_at(tokens[index].start) if index < len(tokens) else len(source.lines) + 1
        if following == line:
            return self._break(index, source.indent(line).ljust(6 * (source.form == "fixed")))
        ends = (
            [one for one in source.parsed.directives if line < one.first_line < following]
            if source.form != "c"
            else []
        )
        for one in (one for one in ends if one not in self._removed):
            if not one.is_end or "data" in one.names:
                break
            line = one.last_line
        rest = source.text[statement.end : source.starts[line]]
        return (
            source.starts[source.line_at(source.text.index("*/", statement.end))]
            if source.form == "c" and "/*" in rest and "*/" not in rest
            else source.starts[line]
        )

    def before_line(
        self, line: int, lines: Sequence[str], order: tuple[float, ...] = (Precedence.CLOSING, 1e9)
    ) -> None:
        self.edits.append(insert(self.source, line, lines, order))

    def _without_card_numbers(self) -> Iterator[Edit]:
        """A rewrite would shift them, and they would become code."""
        source = self.source
        for line in {source.line_at(end - 1) for _, end in self._rewrites if source.form == "fixed"}:
            first, text = source.starts[line - 1], source.lines[line - 1].rstrip("\r\n")
            start, end = first + source.written_in.columns, first + len(text)
            is_free = not any(one < end and start < other for one, other in self._rewrites)
            if start < end and is_free and "\t" not in text[:6]:
                yield Edit(source, start, end, "")

    def finish(self) -> Iterator[Edit]:
        source = self.source
        yield from self.edits
        yield from (Edit(source, at, at, indent) for at, indent in self._indents.items())
        yield from (
            Edit(
                source, *span, new, (Precedence.CLOSING, -2) if span[0] == span[1] else (Precedence.REWRITE,)
            )
            for span, new in self._rewrites.items()
        )
        yield from self._without_card_numbers()
        for one in self._removed:
            yield Edit(source, source.starts[one.first_line - 1], source.starts[one.last_line], "")


class Editors(dict[Source, Editor]):
    def __missing__(self, source: Source) -> Editor:
        return self.setdefault(source, Editor(source))
