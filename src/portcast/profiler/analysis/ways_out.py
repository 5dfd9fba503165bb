"""Recognises the obstacles that have a well-known remedy. They change no verdict."""

import re
from collections.abc import Iterator

from portcast.profiler.analysis.findings import Carrier
from portcast.profiler.analysis.tree import Executed, LoopNode
from portcast.profiler.analysis.verdicts import judge
from portcast.profiler.profile import WayOut

# A generator is known by what people and libraries call it, its functions or its state.
_GENERATOR = re.compile(
    r"(?<![a-z])([sdlmenjiv]?rand(om|lc|n|u|f)?|v?ran\d?|vranlc|p?rng|lcg|pcg|i?seed|xorshift|mt19937)(?![a-z])"
    r"|mersenne_twister|linear_congruential|^_M_gen_rand",
    re.IGNORECASE,
)
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")
REGULAR_SHARE = 0.9  # of an access's steps that are the same
FEWEST_STEPS = 8  # a loop with fewer trips is no time loop


def _carriers(node: LoopNode) -> list[Carrier]:
    return [finding.carrier for finding in judge(node).findings if finding.carrier]


def _sounds_random(*names: str) -> bool:
    return any(_GENERATOR.search(_WORD_START.sub("_", name)) for name in names)


def _sweeps(node: LoopNode, site: Executed | None) -> bool:
    use = site and node.tracing.uses.get(site.key)
    return bool(use and use.common_step and use.agreeing >= REGULAR_SHARE * use.steps)


def _serial_inner_loops(node: LoopNode) -> list[LoopNode]:
    loops = (inner for inner in node.children if isinstance(inner, LoopNode))
    return [inner for inner in loops if judge(inner).verdict in ("serial", "scan")]


def _is_edge(node: LoopNode, carrier: Carrier) -> bool:
    """Is it one row of values that each row of a grid hands to the next? A time loop has no such grid."""
    use = carrier.site and node.tracing.uses.get(carrier.site.key)
    return bool(use and not use.moves) and any(
        _sweeps(inner, carrier.site)
        and any(one.site.is_access and _sweeps(inner, one) and _sweeps(node, one) for one in inner.all_sites)
        for inner in _serial_inner_loops(node)
    )


def _generators(node: LoopNode) -> Iterator[WayOut]:
    for called in (called for scope in node.walk() for called in scope.calls):
        if called.is_opaque and _sounds_random(called.call.name):
            yield WayOut(kind="generator", name=called.call.name, where=str(called.position))
    for carrier in _carriers(node):
        # A long routine may have "random" in its name for another reason.
        is_routine = carrier.position.function == node.position.function and node.children
        helper = "" if is_routine else carrier.position.function
        if _sounds_random(carrier.name, helper):
            yield WayOut(kind="generator", name=carrier.name or helper, where=str(carrier.position))


def _wavefront(node: LoopNode) -> Iterator[WayOut]:
    """Two nested loops sweep one array, and each needs the neighbour that it has just computed."""
    findings = [finding for finding in judge(node).findings if not finding.is_side_issue]
    carriers = [finding.carrier for finding in findings if finding.carrier]
    if len(carriers) < len(findings) or not all(
        _sweeps(node, one.site) or _is_edge(node, one) for one in carriers
    ):
        return
    for inner in _serial_inner_loops(node):
        for carrier in (carrier for carrier in carriers if _sweeps(inner, carrier.site)):
            yield WayOut(kind="wavefront", name=carrier.name, where=str(carrier.position))


def _messages(node: LoopNode) -> Iterator[WayOut]:
    findings = judge(node).findings
    if findings and all(finding.message for finding in findings) and (called := findings[0].message):
        yield WayOut(kind="message", name=called.call.name, where=str(called.position))


def _stale_scalars(node: LoopNode) -> Iterator[WayOut]:
    for carrier in _carriers(node):
        if carrier.sometimes:
            yield WayOut(kind="stale scalar", name=carrier.name, where=str(carrier.position))


def _temporaries(node: LoopNode) -> Iterator[WayOut]:
    """Each step allocates blocks that its inner loops work on, and frees them again."""
    if node.iterations < FEWEST_STEPS * node.invocations or not any(call.call.frees for call in node.calls):
        return
    used = {
        (array.context, array.index)
        for inner in node.children
        for one in inner.all_sites
        for array in one.arrays
        if not array.declared
    }
    for called in node.calls:
        if (
            called.call.allocation
            and 2 * called.times >= node.iterations
            and (called.context, called.call.index) in used
        ):
            yield WayOut(kind="temporaries", name=called.call.result, where=str(called.position))


def ways_out(node: LoopNode) -> list[WayOut]:
    """The first of each kind, from the deepest obstacle down."""
    finders = (_wavefront, _generators, _stale_scalars, _temporaries, _messages)
    found = (next(finder(node), None) for finder in finders)
    return [way for way in found if way]
