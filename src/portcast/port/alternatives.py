"""The mappings to fall back on, where the source does not allow the one that was forecast."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from portcast.forecast.mappings import ThreadMapping
from portcast.profiler.profile.tree import NestTree


def alternatives(tree: NestTree, mappings: Iterable[ThreadMapping]) -> list[ThreadMapping]:
    """These, and the simpler ones that each holds."""
    found = [one for mapping in mappings for one in (mapping, *_simpler(mapping))]
    return list(dict.fromkeys([*found, *(it for one in found for it in _in_one_function(tree, one))]))


def _in_one_function(tree: NestTree, mapping: ThreadMapping) -> Iterator[ThreadMapping]:
    """No directive in a callee can share a loop among a team's lanes, so one of them runs it."""
    top = tree.nests[mapping.top]
    own = tuple(
        chain
        for chain in mapping.inner
        if all((tree.nests[one].file, tree.nests[one].function) == (top.file, top.function) for one in chain)
    )
    if mapping.form == "teams" and own:
        yield replace(mapping, inner=own)


def _simpler(mapping: ThreadMapping) -> Iterator[ThreadMapping]:
    """A team's lanes can take any loop that cannot be collapsed or split off."""
    top, grid, inner = mapping.top, mapping.grid, mapping.inner
    if mapping.form == "interchange":
        return
    for length in range(len(grid), 0, -1):
        outer, rest = grid[:length], grid[length:]
        for chains in filter(None, (inner, (rest,) if rest else ())):
            yield ThreadMapping(top, "teams", outer, chains)
            yield ThreadMapping(top, "teams", outer, tuple(chain[:1] for chain in chains))
