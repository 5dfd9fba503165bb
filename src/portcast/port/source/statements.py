"""Tokens, statements and directives, as the parsers of both languages give them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Literal, NamedTuple

Kind = Literal["simple", "declaration", "loop", "branch", "block"]
DEEPEST_STATEMENT = 200
INERT = "inert"  # the first word of a directive that the patch's flags leave a comment
_REGIONS = {
    "parallel",
    "single",
    "master",
    "critical",
    "workshare",
    "sections",
    "task",
    "target",
    "data",
    "kernels",
    "serial",
}
_OPENING, _CLOSING = ("(", "[", "{"), (")", "]", "}")


class Token(NamedTuple):
    text: str  # in lower case, in Fortran
    start: int
    end: int

    @property
    def is_name(self) -> bool:
        return self.text[0].isalpha() or self.text[0] in "_$"


Tokens = Sequence[Token]


@cache
def _bare(words: str) -> str:
    """A directive without its commas, and without what it has in brackets."""
    while (shorter := re.sub(r"\([^()]*\)", " ", words)) != words:
        words = shorter
    return words.replace(",", " ")


class Directive(NamedTuple):
    first_line: int
    last_line: int
    words: str  # from `omp`, `acc` or another pragma's first word on

    @property
    def is_parallel(self) -> bool:
        """Whether it is OpenMP's or OpenACC's."""
        return self.words.startswith(("omp ", "acc "))

    @property
    def names(self) -> list[str]:
        """Those of its construct and clauses, after any `end`."""
        return _bare(self.words).split()[1 + self.is_end :]

    @property
    def is_end(self) -> bool:
        return self.words.split()[1:2] == ["end"]

    @property
    def is_on_a_loop(self) -> bool:
        return self.is_parallel and bool({"for", "do", "loop", "simd", "distribute"} & set(self.names))

    @property
    def is_half_of_a_pair(self) -> bool:
        """Whether it opens or ends a construct around any code, and is no loop's own."""
        stands_alone = {"update", "enter", "exit"} & set(self.names)
        return (
            self.is_parallel
            and bool(_REGIONS & set(self.names[:1]))
            and not (self.is_on_a_loop or stands_alone)
        )

    @property
    def offloads(self) -> bool:
        return self.words.startswith(("omp target", "acc "))

    def listed(self, clause: str) -> list[str]:
        """The items of each such clause, after any operator or modifier."""
        lists = re.findall(rf"\b{clause}\s*\(((?:[^()]|\([^()]*\))*)\)", self.words)
        return [item.strip() for one in lists for item in re.sub(r"^[^(\[]*?:", "", one).split(",")]


@dataclass(eq=False)
class Statement:
    kind: Kind
    tokens: Tokens  # all of it
    head: Tokens  # what comes before its first arm; all of a simple statement
    arms: list[list["Statement"]] = field(default_factory=list)  # a body, or the ways of a branch
    parent: "Statement | None" = field(default=None, repr=False)
    is_bare: bool = False  # it is a whole arm, without braces or `then`
    is_pinned: bool = False  # a label or the like leaves no room for lines around it
    labels: tuple[str, ...] = ()  # its own and that of its end, if anything may jump to them
    shares_end: bool = False  # its last statement also ends the loop around it
    directives: list[Directive] = field(default_factory=list)  # the user's own, just before it

    def __post_init__(self) -> None:
        for child in self.children:
            child.parent = self

    @cached_property
    def start(self) -> int:
        return self.tokens[0].start

    @property
    def end(self) -> int:
        return self.tokens[-1].end

    @cached_property
    def children(self) -> list["Statement"]:
        return [one for arm in self.arms for one in arm]

    @property
    def keyword(self) -> str:
        """Its first word, after the name of a construct."""
        is_named = len(self.head) > 2 and self.head[1].text == ":" and self.kind != "simple"
        return self.head[2 * is_named].text if self.head else ""

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(one.text for one in self.tokens if one.is_name)

    def walk(self) -> Iterator["Statement"]:
        """Itself, and all inside it."""
        yield self
        for child in self.children:
            yield from child.walk()

    def around(self) -> Iterator["Statement"]:
        """Those that hold it, the innermost first."""
        if self.parent:
            yield self.parent
            yield from self.parent.around()

    def holds(self, other: "Statement") -> bool:
        return other is self or self in other.around()


def closing(tokens: Tokens, opening: int) -> int:
    """The index of the bracket that matches the one at `opening`, or else the last index."""
    depth = 0
    for index in range(opening, len(tokens)):
        depth += (tokens[index].text in _OPENING) - (tokens[index].text in _CLOSING)
        if depth == 0:
            return index
    return len(tokens) - 1


def outer(tokens: Tokens) -> Iterator[int]:
    """The indices of those outside all brackets, with the brackets that open there."""
    index = 0
    while index < len(tokens):
        yield index
        index = (closing(tokens, index) if tokens[index].text in _OPENING else index) + 1


def split(tokens: Tokens, *marks: str) -> list[Tokens]:
    """At these marks, where they are outside all brackets."""
    cuts = [-1, *(index for index in outer(tokens) if tokens[index].text in marks), len(tokens)]
    return [tokens[cuts[number] + 1 : cuts[number + 1]] for number in range(len(cuts) - 1)]


def bracketed(tokens: Tokens, opening: int) -> Tokens:
    return tokens[opening + 1 : closing(tokens, opening)]


def words(tokens: Tokens) -> str:
    """Their text without blanks, so that two pieces of code can be compared."""
    return "".join(one.text for one in tokens)


def joints(is_fortran: bool) -> tuple[str, ...]:
    """The marks that come before a member's name."""
    return ("%",) if is_fortran else (".", "->", "::")


def occurrences(tokens: Tokens, wanted: str, is_fortran: bool) -> Iterator[Tokens]:
    """The runs of tokens with these `words` that are not the tail of a longer name."""
    for first, token in enumerate(tokens):
        if wanted.startswith(token.text) and not (first and tokens[first - 1].text in joints(is_fortran)):
            last, found = first, token.text
            while len(found) < len(wanted) and last + 1 < len(tokens):
                found += tokens[last := last + 1].text
            if found == wanted:
                yield tokens[first : last + 1]
