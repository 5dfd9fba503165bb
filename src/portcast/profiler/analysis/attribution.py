"""Gives each sampled stack's time to a loop.

The native and the instrumented build share nothing but source lines. So the loop tree is indexed by the
chain of the user's lines that leads to each statement, and a stack is followed down that index. Where one
line belongs to several loops, its time is shared by the statements that each ran there.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from portcast.profiler.analysis.samples import Line, Samples
from portcast.profiler.analysis.tree import CopyNode, Scope
from portcast.profiler.calls.nodes import CallNode
from portcast.profiler.gcc.facts import Position
from portcast.profiler.profile.languages import COMPILED_FILE

NEARBY_LINES = 2  # optimisers and OpenMP file some instructions under a neighbouring line
_SINCOS_LINES = 8


@dataclass
class _Branch:
    below: dict[Line, _Branch] = field(default_factory=lambda: defaultdict(_Branch))
    statements: Counter[Scope] = field(default_factory=Counter)


class _Index:
    def __init__(self, program: Scope) -> None:
        self.root, self._maths = _Branch(), cache(_own_maths)
        self.anywhere: dict[Line, Counter[Scope]] = defaultdict(Counter)
        self.functions: dict[Line, str] = {}
        for scope in program.walk():
            if isinstance(scope, CopyNode | CallNode):
                self._add(scope, scope.context.user_place(scope.place), scope.iterations)
            for context, code in scope.code:
                places: Counter[int] = Counter()
                for block in code.blocks:
                    for place, statements in block.lines:
                        places[place] += statements * context.counters[block.counter]
                for place, statements in places.items():
                    if statements and context.function.places[place]:
                        self._add(scope, context.user_place(place), statements)
        self.files = {file for file, _ in self.anywhere}

    def _add(self, scope: Scope, place: Sequence[Position], statements: int) -> None:
        branch, lines = self.root, [at[:2] for at in place]
        self.functions.update((at[:2], at.function) for at in place)
        for line in lines:
            branch = branch.below[line]
        if lines:
            branch.statements[scope] += statements
            self.anywhere[lines[-1]][scope] += statements

    def find(self, lines: list[Line]) -> tuple[Counter[Scope], bool]:
        """The scopes at the end of a stack, and whether its last line was known."""
        path = [self.root]
        found = False
        for line in lines:
            # A line may continue from further up: after a recursive call, or in an outlined OpenMP region.
            depth = next((d for d in reversed(range(len(path))) if line in path[d].below), None)
            if found := depth is not None:
                path[depth + 1 :] = [path[depth].below[line]]
        file, number = lines[-1]
        if not found and (file, number) in self.anywhere:
            return self.anywhere[file, number], True
        nearby = [(file, number + sign * gap) for gap in range(1, NEARBY_LINES + 1) for sign in (1, -1)]
        for branch in [] if found else reversed(path):
            if close := next((line for line in nearby if line in branch.below), None):
                return _statements(branch.below[close]), True
        # Another compiler's stack lacks gfortran's `main`, and so follows no branch.
        if len(path) == 1 and (close := next((line for line in nearby if line in self.anywhere), None)):
            return self.anywhere[close], True
        return (_statements(path[-1]) if len(path) > 1 else Counter()), found

    def of_maths_call(self, scopes: Counter[Scope], line: Line) -> Counter[Scope]:
        """GCC joins `sin(x)` and `cos(x)` in a call without a line, which so gets that of earlier code."""
        if any(map(self._maths, scopes)):
            return scopes
        file, number = line
        for later in range(number, number + _SINCOS_LINES + 1):
            its = self.anywhere.get((file, later), Counter())
            if found := Counter({one: its[one] for one in its if self._maths(one) >= {"sin", "cos"}}):
                return found
        return scopes


def _own_maths(scope: Scope) -> set[str]:
    """What it may call of libm outside its inner loops. `floor` and the like are not told apart."""
    blocks = [block for _, code in scope.code for block in code.blocks]
    found = {name.rpartition("/")[2] for block in blocks for name in block.kinds if "_special/" in name}
    return found | {"other" for block in blocks if block.operations.get("fp_other")}


def _statements(branch: _Branch) -> Counter[Scope]:
    """At a line that is only an inlined call, what the call ran."""
    return branch.statements or sum(map(_statements, branch.below.values()), Counter())


class Spender(NamedTuple):
    """Where a sample was taken. `line` is the last of the user's on its stack."""

    scope: Scope
    function: str
    line: Line | None
    library: str


@dataclass
class Unattributed:
    """Native time that the instrumented run does not explain."""

    unreached_seconds: float = 0  # at lines that it never reached
    seconds_by_unseen_file: dict[str, float] = field(default_factory=lambda: defaultdict(float))


def attribute(samples: Samples, program: Scope) -> tuple[dict[Spender, float], Unattributed]:
    """Set each scope's own seconds, and say in more detail where they went."""
    index, left = _Index(program), Unattributed()
    spent: dict[Spender, float] = defaultdict(float)
    for stack, seconds in samples.seconds.items():
        lines = [line for line in stack.lines if line[0] in index.files]
        scopes, known = index.find(lines) if lines else (Counter(), True)
        if scopes and stack.library.startswith("libm.so") and not stack.in_routine:
            scopes = index.of_maths_call(scopes, lines[-1])
        # A call shares its line with the code that prepares its arguments.
        scopes = (
            Counter({s: n for s, n in scopes.items() if isinstance(s, CallNode) == stack.in_routine})
            or scopes
        )
        left.unreached_seconds += 0 if known else seconds
        # Files outside the tree have absolute paths, and a header may be a system header inside it.
        compiled = [
            file for file, _ in stack.lines if not Path(file).is_absolute() and COMPILED_FILE.fullmatch(file)
        ]
        library = stack.library
        if compiled and compiled[-1] not in index.files:
            left.seconds_by_unseen_file[compiled[-1]] += seconds
            library = library or f"{compiled[-1]} (not instrumented)"
        named = next((line for line in reversed(lines) if line in index.functions), None)
        for scope, statements in scopes.items():
            scope.own_seconds += (part := seconds * statements / scopes.total())
            scope.rank_seconds[stack.rank] = scope.rank_seconds.get(stack.rank, 0) + part
        for scope, weight in (scopes or {program: 1}).items():
            spender = Spender(scope, index.functions[named] if named else "", named, library)
            spent[spender] += seconds * weight / (scopes.total() or 1)
    return spent, left
