"""A mapping by the places of its loops, and what it takes in the source."""

from collections.abc import Iterable

from portcast.advice.result import MappingAdvice, Place
from portcast.advice.text.units import listed
from portcast.forecast.mappings import ThreadMapping
from portcast.profiler.profile.tree import NestTree


def describe(tree: NestTree, mapping: ThreadMapping) -> MappingAdvice:
    def places(ids: Iterable[int]) -> list[Place]:
        return [Place(file=tree.nests[id].file, line=tree.nests[id].line) for id in ids]

    return MappingAdvice(
        form=mapping.form,
        grid=places(mapping.grid),
        inner=[places(chain) for chain in mapping.inner],
        change=_change(tree, mapping),
    )


def _change(tree: NestTree, mapping: ThreadMapping) -> str:
    top = tree.nests[mapping.top]

    def at(ids: Iterable[int]) -> str:
        nests = [tree.nests[id] for id in ids]
        lines = [str(one.line) if one.file == top.file else f"{one.file}:{one.line}" for one in nests]
        lines = list(dict.fromkeys(lines))
        return f"the loops at lines {listed(lines)}" if len(lines) > 1 else f"the loop at line {lines[0]}"

    grid, inner = at(mapping.grid), [chain[0] for chain in mapping.inner]
    match mapping.form:
        case "plain":
            return f"a thread for each iteration of {grid}"
        case "collapse":
            return f"collapse {grid}: move code between them inwards, and test changing bounds inside"
        case "interchange" if mapping.top in mapping.grid:
            return f"interchange {grid} so that {at(mapping.grid[-1:])} is innermost, and collapse them"
        case "interchange":
            return f"move {at([top.id])} inside {grid}, so that each thread has a sum of its own"
        case "split":
            return f"repeat {grid} around each of {at(inner)}, and collapse each into a kernel"
        case "teams":
            lanes = at(id for chain in mapping.inner for id in chain)
            return f"a team for each iteration of {grid}, with its lanes on {lanes}"
