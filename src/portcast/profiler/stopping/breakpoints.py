"""Chooses the instructions of the native build at which sampler/breakpoints.c counts a loop's steps.

Only conditional branches and calls are used. An optimiser moves other instructions far from their lines, but
keeps these in the order of the source. The *opening* ones are those from the top of the body to the end of
its first inner loop, or call of one. The *closing* ones are the loop's own test, and all that come later.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from portcast.profiler.analysis.sources import source_lines
from portcast.profiler.analysis.tree import LoopNode, Node, position_of
from portcast.profiler.calls.nodes import CallNode
from portcast.profiler.gcc.facts import ExitKind, InlinedPosition
from portcast.profiler.stopping.machine_code import MachineFunction, functions_at, modules

Side = Literal["opening", "closing"]
SKIPPED_SHARE = 0.05  # of a step's operations, the most that may come before its opening
# Compilers differ in whether a loop's test is at its first line, or at one of these.
_ONLY_CLOSES = re.compile(r"[\s};]*(\d+\s+)?(end\s*do\b.*|continue\s*|(!|//).*)?", re.IGNORECASE)
# An OpenMP region becomes a function of its own. GCC gives its calls of libgomp no lines of their own.
_REGION = re.compile(r"_omp_fn\.|omp_outlined|\.omp_par|DIR\.OMP")
_LIBGOMP = re.compile(r"gomp_|omp_get_")


class Breakpoint(NamedTuple):
    side: Side
    address: int
    module: Path  # within a state of the scratch
    line: int  # in the loop's own body
    callee: str  # if it is a direct call
    is_shared: bool  # it is the entry of an OpenMP region, which other threads pass too


class _Control(NamedTuple):
    address: int
    line: int  # in the loop's own body
    is_inlined: bool  # from a function that is called at that line
    is_call: bool
    target: int = 0
    callee: str = ""
    is_shared: bool = False


class _Statement(NamedTuple):
    """One that is a loop, or calls a function with one."""

    start: int
    end: int
    callee: str = ""  # in lower case
    calls: int = 1  # how often the line calls it


class _Body:
    """The lines of the loop over steps."""

    def __init__(self, node: LoopNode, tree: Path) -> None:
        self._node, self.file, first = node, node.position.file, node.position.line
        self._text = source_lines(tree / self.file)
        self.lines = range(first, max(first, node.facts.last_line) + 1)
        exits = [(exit.kind, position_of(node.context, exit.place)) for exit in node.facts.exits]
        self.tests = {
            at.line
            for kind, at in exits
            if at.file == self.file
            and at.line in self.lines
            and (kind == ExitKind.COUNTED or at.line == first)
        }

    def _end_of(self, line: int) -> int:
        while line < len(self._text) and _ONLY_CLOSES.fullmatch(self._text[line]):
            line += 1
        return line

    def _statement(self, inner: Node, place: InlinedPosition) -> _Statement | None:
        """`place` leads from this body to the inner loop."""
        if not place or place[0].file != self.file or (line := place[0].line) not in self.lines:
            return None
        if len(place) > 1:
            names = re.findall(r"\w+", re.split(r"[(<]", place[1].function)[0].lower())
            return _Statement(line, line, names[-1] if names else "")
        if isinstance(inner, CallNode):
            return _Statement(line, line, inner.called.call.symbol.lower())
        if line in self.tests:  # two loops on one line cannot be told apart
            return None
        if isinstance(inner, LoopNode) and not inner.in_library:
            return _Statement(line, max(line, min(self.lines[-1], inner.facts.last_line)))
        return _Statement(line, line)

    def first_statements(self) -> Iterator[_Statement]:
        """Those that may open a step. A small one may have left no branch or call in the native build."""
        node = self._node
        depth = len(node.context.user_place(node.place)) - 1
        places = {inner: inner.context.user_place(inner.place)[depth:] for inner in node.children}
        calls, skipped = Counter(places.values()), 0
        for inner, place in places.items():
            if statement := self._statement(inner, place):
                yield statement._replace(calls=calls[place])
            skipped += inner.operations.total()
            if isinstance(inner, CallNode) or skipped > SKIPPED_SHARE * node.operations.total():
                return

    def controls(self, function: MachineFunction) -> Iterator[_Control]:
        lines = range(self.lines.start, self._end_of(self.lines[-1]) + 1)
        for one in function.instructions:
            own = (
                depth for depth, (file, line) in enumerate(one.chain) if file == self.file and line in lines
            )
            if (depth := next(own, None)) is not None:
                is_inlined = depth + 1 < len(one.chain)
                if is_inlined or not _LIBGOMP.match(one.callee):
                    yield _Control(one.address, one.chain[depth][1], is_inlined, *one[2:])

    def side(self, one: _Control, statement: _Statement) -> Side | None:
        start, end = statement[:2]
        if one.line in self.tests and not (one.line == start and (one.is_call or one.is_inlined)):
            return "closing"
        if one.line < max((line for line in self.tests if line < start), default=0):
            return None  # the step's work comes after its test
        closed = self._end_of(end)
        # If nothing follows the statement, its last lines cannot be told from those of the step.
        if one.line <= (closed if closed < self.lines[-1] else end):
            return "opening"
        return "closing" if one.line > closed else None


def find_breakpoints(
    node: LoopNode, state: Path, tree: Path, programs: frozenset[Path], tool: Callable[[str], str]
) -> list[Breakpoint]:
    """`state` holds the native build, which was made at `tree`. `programs` are those of it that ran."""
    body = _Body(node, tree)
    return [
        Breakpoint(side, one.address, module.relative_to(state), one.line, one.callee, one.is_shared)
        for module in modules(state)
        if module in programs or ".so" in module.suffixes
        for one, side in _sides(body, list(functions_at(module, body.file, body.lines, tree, tool))).items()
    ]


def _sides(body: _Body, functions: list[MachineFunction]) -> dict[_Control, Side]:
    """The first statement for which a function has both sides decides."""
    found = [(one, controls) for one in functions if (controls := list(body.controls(one)))]
    hosts = [controls for one, controls in found if not _REGION.search(one.symbol)]
    regions = [
        _Control(one.address, min(it.line for it in controls), True, False, is_shared=True)
        for one, controls in found
        if hosts and _REGION.search(one.symbol)
    ]
    for statement in body.first_statements():
        chosen: dict[_Control, Side] = {}
        for controls in hosts or [controls for _, controls in found]:
            sides = {one: side for one in (*controls, *regions) if (side := body.side(one, statement))}
            has_test = not body.tests or any(one.line in body.tests for one in controls)
            if has_test and len(set(sides.values())) == 2:
                if not (parted := _with_copies_parted(sides, statement)):
                    return {}
                chosen |= parted
        if chosen:
            return chosen
    return {}


def _with_copies_parted(sides: dict[_Control, Side], statement: _Statement) -> dict[_Control, Side]:
    """A loop of mere calls may be unrolled, with no test between its copies. Then the callee closes a step.

    The result is empty if that may be so, and the call that each step makes once cannot be told.
    """
    on_line = [one for one, side in sides.items() if side == "opening" and one.line == statement.start]
    calls = [one for one in on_line if one.is_call]
    named = [one for one in calls if one.target and statement.callee and statement.callee in one.callee]
    copies = len(named) or min(Counter(one.target for one in calls).values(), default=0)
    has_loop = any(not one.is_call and (one.is_inlined or not statement.callee) for one in on_line)
    if copies <= statement.calls or (has_loop and not named):
        return sides
    if statement.calls > 1 or len({one.callee.partition(".")[0] for one in named}) != 1:
        return {}
    others = {one for one in on_line if (one.is_call or one.is_inlined) and one not in named}
    entries: dict[_Control, Side] = {named[0]._replace(address=one.target): "closing" for one in named}
    return {one: side for one, side in sides.items() if one not in others} | entries
