"""Where each part of a nest runs under a mapping."""

from dataclasses import dataclass

from portcast.forecast.mappings import ThreadMapping
from portcast.profiler.profile import Nest
from portcast.profiler.profile.tree import NestTree


@dataclass(frozen=True)
class Placement:
    """Where a nest's own code runs."""

    nest: Nest
    loops: list[Nest]  # those that are shared out around it; neighbouring threads differ in the last
    threads: float
    sequential: bool  # whether a thread makes several of its trips
    lanes: float  # of a team, that have work in it; 0 outside teams


def places_of(tree: NestTree, mapping: ThreadMapping) -> list[Placement]:
    chain_of = {nest.id: chain for chain in mapping.inner for nest in tree.within(tree.nests[chain[0]])}
    in_teams, places = mapping.form == "teams", []
    threads_of = {chain: mapping.threads(tree, chain) for chain in ((), *mapping.inner)}
    for nest in tree.within(tree.nests[mapping.top]):
        chain = chain_of.get(nest.id, ())
        threads = threads_of[chain]
        if mapping.form == "split" and not chain:  # every thread repeats the scalar code
            threads = max(threads_of.values())
        strides_over = in_teams and nest.id in chain[-1:]
        sequential = strides_over or nest.id not in (*mapping.grid, *chain)
        if mapping.top not in mapping.grid and nest.id in (mapping.top, *mapping.grid):
            sequential = nest.id == mapping.grid[-1]  # its body runs once for each trip of the top loop
        loops = [tree.nests[id] for id in (*mapping.grid, *chain)]
        places.append(
            Placement(nest, loops, threads, sequential, threads / threads_of[()] if in_teams else 0.0)
        )
    return places
