"""Finds the statements of a C or C++ function. The compiler says where it ends, and the rest is brackets."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Container, Iterable, Mapping, Sequence

from portcast.port.refusal import RefusalError
from portcast.port.source.statements import (
    DEEPEST_STATEMENT,
    Directive,
    Kind,
    Statement,
    Token,
    Tokens,
    closing,
)

_TOKEN = re.compile(
    r"""(?P<remark>//(?:\\\r?\n|[^\n])*|/\*.*?\*/)
    |(?P<directive>(?:^|(?<=^\xef\xbb\xbf))[ \t]*\#(?:\\\r?\n|/\*.*?\*/|[^\n])*)
    |(?:u8|[uUL])?R"(?P<mark>\w*)\(.*?\)(?P=mark)"
    |"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'
    |[A-Za-z_$][\w$]*|\.?\d(?:[eEpP][+-]|[\w.]|'\w)*
    |->|\+\+|--|<<=?|>>=?|::|&&|\|\||[-+*/%&|^<>=!]=|[^\s\\]""",
    re.VERBOSE | re.DOTALL | re.MULTILINE | re.ASCII,
)
_PRAGMA = re.compile(r"\s*#\s*pragma\s+(.*)", re.DOTALL)
_GUARD = re.compile(r"\s*#\s*if(def\s+|\s+defined[\s(]+|\s+)_OPEN(MP|ACC)[\s)]*(/[/*].*)?")
_NOISE = re.compile(r"\\\r?\n|/\*.*?\*/|//.*", re.DOTALL)
_MACRO_LINE = re.compile(r"[ \t]*\w+[ \t]*(?:\((.*)\))?[ \t]*(?=//|\r?$)", re.MULTILINE)
_DEFINE = r"(?m)^[ \t]*#[ \t]*define[ \t]+"
_WITH_WORDS = re.compile(_DEFINE + r"""(\w+).*(?:_Pragma\s*\(\s*"|#pragma )((?:omp|acc) [^"\r\n]*)""")
_TAKES_WORDS = re.compile(_DEFINE + r"(\w*(?i:omp|acc)\w*)\(.*(?i:pragma)")
_NOT_TYPES = {"return", "delete", "goto", "throw", "new", "sizeof", "co_return"}


def pragma_macros(texts: Iterable[bytes]) -> dict[str, str]:
    """Under any `#if`, since a patch's flags may switch them on.

    One that takes its words as arguments has none.
    """
    some = [one.decode("latin-1") for one in texts if b"pragma" in one.lower()]
    found = {name: "" for one in some for name in _TAKES_WORDS.findall(one)}
    return found | {name: said.strip() for one in some for name, said in _WITH_WORDS.findall(one)}


class CFile:
    def __init__(
        self,
        text: str,
        starts: Sequence[int],
        skipped: Container[int],
        as_built: Callable[[Directive], Directive],
        pragmas: Mapping[str, str],
    ) -> None:
        """`pragmas` are the macros that make a directive, with its words."""
        self.tokens: list[Token] = []
        self.directives: list[Directive] = []
        self._before: dict[int, list[Directive]] = {}  # by the start of the token that follows them
        waiting: list[Directive] = []
        done, is_guarded = 0, False
        for found in _TOKEN.finditer(text):
            if found["remark"] or found.start() < done:
                continue
            line = bisect_right(starts, found.start())
            pragma = _PRAGMA.match(found[0]) if found["directive"] else None
            is_guarded = is_guarded if pragma else bool(found["directive"] and _GUARD.fullmatch(found[0]))
            is_macro = (found[0] in pragmas or found[0] == "_Pragma") and line not in skipped
            if is_macro and (alone := _MACRO_LINE.match(text, starts[line - 1])):
                given = " ".join((alone[1] or "").replace('"', " ").split())
                said = pragmas.get(found[0]) or given
                waiting.append(
                    as_built(Directive(line, line, said if said[:4] in ("omp ", "acc ") else f"omp {said}"))
                )
                done = alone.end()
            elif not found["directive"]:
                if line not in skipped:
                    self.tokens.append(Token(found[0], *found.span()))
                    self.directives += waiting
                    self._before |= {found.start(): waiting} if waiting else {}
                waiting = []
            elif pragma:
                said = " ".join(_NOISE.sub(" ", pragma[1]).split())
                # The offload flag may switch on what `#ifdef _OPENMP` hid from this build.
                if line not in skipped or is_guarded or (said.startswith("omp") and "target" not in said):
                    waiting.append(as_built(Directive(line, bisect_right(starts, found.end() - 1), said)))
        self._starts = [one.start for one in self.tokens]

    def body(self, first: int, last: int) -> Statement:
        """Of the function whose name is at the offset `first`, and whose closing brace is at `last`."""
        end, depth = bisect_left(self._starts, last), 0
        if end >= len(self.tokens) or self.tokens[end] != ("}", last, last + 1):
            raise RefusalError("a macro makes its function")
        for index in range(end, -1, -1):
            depth += (self.tokens[index].text == "}") - (self.tokens[index].text == "{")
            if depth == 0 and self.tokens[index].start >= first:
                return self._statement(self.tokens[index : end + 1], 0, 0)
            if depth == 0:
                break
        raise RefusalError("the braces of its function do not match")

    def _statement(self, tokens: Tokens, at: int, depth: int) -> Statement:
        if depth > DEEPEST_STATEMENT or at >= len(tokens) - 1:
            raise RefusalError("the statements of its function are nested too deeply, or a macro hides some")
        made = self._unlabelled(tokens, at, depth + 1)
        made.directives = self._before.get(made.start, [])
        return made

    def _unlabelled(self, tokens: Tokens, at: int, depth: int) -> Statement:
        word, following = tokens[at].text, tokens[at + 1].text
        if word == "{":
            arm, end = self._braced(tokens, at, depth)
            return Statement("block", tokens[at:end], tokens[at : at + 1], [arm])
        if word == "case" or (following == ":" and tokens[at].is_name):
            end = next(index for index in range(at, len(tokens)) if tokens[index].text == ":") + 1
            return Statement("simple", tokens[at:end], tokens[at:end], is_pinned=True, labels=(word,))
        opening = at + 1 + (following == "constexpr")
        has_brackets = tokens[opening].text == "("
        head = closing(tokens, opening) + 1 if has_brackets and word != "do" else at + 1
        is_macro = (
            has_brackets and tokens[at].is_name and tokens[min(head, len(tokens) - 1)].text in ("{", "for")
        )
        if word not in ("if", "for", "while", "switch", "do", "try") and not is_macro:
            return self._simple(tokens, at)
        arms, end = [], head
        while True:
            arm, end = self._arm(tokens, end, depth)
            arms.append(arm)
            if word == "if" and len(arms) == 1 and tokens[end].text == "else":
                end += 1
            elif word == "try" and tokens[end].text == "catch":
                end = closing(tokens, end + 1) + 1
            else:
                break
        end = closing(tokens, end + 1) + 2 if word == "do" else end
        kind: Kind = "branch" if word in ("if", "switch", "try") else "loop"
        return Statement(kind, tokens[at:end], tokens[at:head], arms)

    def _arm(self, tokens: Tokens, at: int, depth: int) -> tuple[list[Statement], int]:
        if at < len(tokens) and tokens[at].text == "{" and tokens[at].start not in self._before:
            return self._braced(tokens, at, depth)
        only = self._statement(tokens, at, depth)
        only.is_bare = True
        return [only], at + len(only.tokens)

    def _braced(self, tokens: Tokens, at: int, depth: int) -> tuple[list[Statement], int]:
        arm, at = [], at + 1
        while at < len(tokens) and tokens[at].text != "}":
            arm.append(self._statement(tokens, at, depth))
            at += len(arm[-1].tokens)
        return arm, at + 1

    @staticmethod
    def _simple(tokens: Tokens, at: int) -> Statement:
        end = at
        while end < len(tokens) - 1 and tokens[end].text not in (";", "}"):
            if end > at and tokens[end].text in ("for", "while", "if", "do", "switch"):
                break  # after a macro that needs no semicolon
            end = (closing(tokens, end) if tokens[end].text in ("(", "[", "{") else end) + 1
        found = tokens[at : end + (tokens[end].text == ";")] if end < len(tokens) else tokens[at:-1]
        if not found:
            raise RefusalError("the braces of its function do not match")
        shape = " ".join("name" if one.is_name else one.text for one in found[:24])
        declares = re.match(r"(:: )?name( :: name)*( <.*>>?( :: name)*)?( [*&]| &&)* name", shape)
        kind: Kind = "declaration" if declares and found[0].text not in _NOT_TYPES else "simple"
        return Statement(kind, found, found)
