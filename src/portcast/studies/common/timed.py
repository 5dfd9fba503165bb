"""The mapping that a benchmark was timed with, read from the layer's macros in its source.

A timing can only test the forecast of the same port. Counts, strides and trips still come from the profile.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from portcast.forecast.mappings import ThreadMapping, mappings
from portcast.profiler.profile import Nest
from portcast.profiler.profile.tree import NestTree
from portcast.suite.catalogue import Benchmark
from portcast.suite.generator import kernel_source, mix_named

_MACRO = re.compile(r"\s*(PARALLEL_\w+|LANES_\w+)\(")
_RESULTS = re.compile(r"^\s*(?:outputs|updated)\(([^)]*)\)", re.MULTILINE)
_JOINED = ("PARALLEL_MIDDLE", "PARALLEL_INNER")


class TimedPort:
    def __init__(self, benchmark: Benchmark) -> None:
        self.benchmark = benchmark
        self._lines: dict[str, list[str]] = {}

    def mappings(self, tree: NestTree, parent: int | None) -> Iterator[ThreadMapping]:
        """One for each parallel nest below `parent`. Other loops ran on the host, and only launched these."""
        for nest in tree.children[parent]:
            if not self._macro(nest).startswith("PARALLEL_"):
                yield from self.mappings(tree, nest.id)
            elif nest.invocations:
                yield self._mapping(tree, nest)

    def results(self) -> set[str]:
        """The arrays that the harness reads after a repetition, which a profile does not see."""
        sources = "".join(self._source(path.name) for path in self._paths)
        return {name.strip() for names in _RESULTS.findall(sources) for name in names.split(",")}

    @cached_property
    def _paths(self) -> list[Path]:
        return self.benchmark.sources()

    def _mapping(self, tree: NestTree, top: Nest) -> ThreadMapping:
        inside = sorted(tree.within(top), key=lambda nest: nest.id)
        grid = (top.id, *(nest.id for nest in inside if self._macro(nest).startswith(_JOINED)))
        lanes = tuple((nest.id,) for nest in inside if self._macro(nest).startswith("LANES_"))
        atomic_lines = frozenset(
            access.line
            for nest in inside
            for access in nest.accesses
            if "ATOMIC_ADD(" in self._line(nest, access.line)
        )
        same = (one.form for one in mappings(tree, top) if (one.grid, one.inner) == (grid, lanes))
        return ThreadMapping(top.id, next(same, "teams" if lanes else "plain"), grid, lanes, atomic_lines)

    def _line(self, nest: Nest, number: int) -> str:
        if nest.file not in self._lines:
            self._lines[nest.file] = self._source(Path(nest.file).name).split("\n")
        return "".join(self._lines[nest.file][number - 1 : number])

    def _source(self, name: str) -> str:
        benchmark = self.benchmark
        if mix := benchmark.kind == "generated" and mix_named(benchmark.name):
            return kernel_source(mix) if name == benchmark.path.name else ""
        paths = [benchmark.path] if name == benchmark.path.name else self._paths
        path = next((path for path in paths if path.name == name), None)
        return path.read_text(encoding="utf-8-sig", errors="replace") if path else ""

    def _macro(self, nest: Nest) -> str:
        return match[1] if (match := _MACRO.match(self._line(nest, nest.line))) else ""
