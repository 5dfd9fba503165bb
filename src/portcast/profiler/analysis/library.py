"""What a loop's use of libraries says of it: their calls, their state, and the allocator."""

import re
from collections.abc import Iterator

from portcast.profiler.analysis.findings import Finding, at, quoted
from portcast.profiler.analysis.tree import Called, Executed, LoopNode, order_of
from portcast.profiler.analysis.unseen_code import may_run_unseen_code
from portcast.profiler.calls.nodes import calls_within
from portcast.profiler.profile.output_libraries import OUTPUT_CALL

# glibc's malloc and free take about this many instructions for a small block. A loop that does less than that
# for each block spends most of its time in them, and a port cannot speed that up.
ALLOCATOR_OPERATIONS = 100
_INPUT_OUTPUT = re.compile(
    r"_*(isoc\d+_)?(v?[fd]?printf|f?scanf|f?puts|f?putc|putchar|f?getc|fgets|getchar|getline|f?read|f?write"
    r"|f?open|f?close|fflush|fseek)(_chk|_unlocked|64)?|_gfortran_(st|transfer)_.*|std::.*([io]stream|endl).*"
)
_CLOCK = re.compile(
    r"clock|clock_gettime|gettimeofday|omp_get_wtime_?|(?i:p?mpi_wtime_?)|std::chrono::.*now.*"
    r"|_gfortran_(cpu_time|system_clock)_\d+"
)
_RANDOM = re.compile(r"s?rand(om)?|[dlm]rand48|_gfortran_a?i?rand.*")
_MESSAGES = re.compile(r"p?mpi_.*", re.IGNORECASE)
_HARMLESS = re.compile(r"__cxa_(guard_\w+|atexit)")  # the first use of a local static


def _calls_in(node: LoopNode) -> list[Called]:
    return [called for scope in node.walk() for called in scope.calls]


def _opaque_calls(node: LoopNode) -> Iterator[Finding]:
    for called in _calls_in(node):
        name, where = called.call.name, at(node, called.position)
        if called.is_recursive:
            yield Finding("unknown", f"it runs the recursive function {quoted(name, 'called')} at {where}")
        elif not called.is_opaque and may_run_unseen_code(node, called):
            yield Finding("unknown", f"the call at {where} may lead to a file that is not instrumented")
        elif not called.is_opaque or _HARMLESS.fullmatch(name) or called.call.prints:
            continue
        elif _INPUT_OUTPUT.fullmatch(name) or OUTPUT_CALL.fullmatch(name):
            yield Finding("serial", f"it does input or output (`{name}` at {where})")
        elif _CLOCK.fullmatch(name):
            yield Finding("serial", f"it reads a clock (`{name}` at {where})", message=called)
        elif _RANDOM.fullmatch(name):
            yield Finding("serial", f"`{name}` at {where} keeps the generator's state from call to call")
        elif _MESSAGES.fullmatch(name):
            yield Finding("serial", f"it communicates (`{name}` at {where})")
        elif called.call.hidden:
            yield Finding("unknown", f"the effects of {name} at {where} cannot be seen")
        else:
            yield Finding(
                "unknown",
                f"it calls {quoted(name, 'a function pointer')} at {where}, which is not instrumented",
            )


def _messages(node: LoopNode) -> Iterator[Finding]:
    """One for each line that prints. Fortran's `write` to a string is no message: the program uses it."""
    lines = {}
    for called in reversed(_calls_in(node)):
        if called.call.prints and called.is_opaque:
            lines[called.position] = called
    to_strings = (
        {one.position for one in node.all_sites if one.site.name.endswith("internal_unit")}
        if lines
        else set()
    )
    for position, called in sorted(lines.items()):
        text = f"it does input or output (`{called.call.name}` at {at(node, position)})"
        yield Finding("serial", text, message=None if position in to_strings else called)


def first_allocations(node: LoopNode) -> list[Called]:
    """Those that allocate a Fortran array in the first iteration, after which it keeps its shape."""
    counters = node.context.counters
    shapes = [
        (value.name, value.change_counter) for value in node.facts.carried if value.change_counter is not None
    ]
    settled = {name for name, _ in shapes if name} - {name for name, first in shapes if counters[first + 1]}
    return [
        called
        for called in node.calls
        if called.context is node.context
        and called.call.name == "malloc"
        and called.call.result in settled
        and called.times <= node.invocations
    ]


def _allocator_calls(node: LoopNode) -> list[Called]:
    first = first_allocations(node)
    return [one for one in _calls_in(node) if (one.call.allocation or one.blocks_taken) and one not in first]


def _frees_older_block(node: LoopNode, called: Called) -> bool:
    """Is the pointer that it frees loaded from a different place in each iteration, as `row[i]` is?"""
    given = called.context.function.flow.inputs[called.call.node]
    loads = (
        one
        for one in node.all_sites
        if one.context is called.context and one.site.node in given and one.site.operand_of is None
    )
    return any((use := node.tracing.uses.get(load.key)) and use.moves for load in loads)


def _keeps_blocks(node: LoopNode, calls: list[Called]) -> bool:
    """Do blocks outlive the iteration that allocates them? Otherwise they are its scratch space."""
    freeing = [called for called in calls if called.call.frees]
    taken = sum(called.blocks_taken for called in calls)
    if not freeing or taken != sum(called.times for called in freeing):
        return True
    return any(_frees_older_block(node, called) for called in freeing)


def host_only(node: LoopNode) -> str:
    """Why a loop is no kernel, whatever its dependences; empty if it may be one."""
    if not (calls := _allocator_calls(node)):
        return ""
    first = f"`{calls[0].call.name}` at {at(node, calls[0].position)}"
    if _keeps_blocks(node, calls):
        return (
            f"it allocates or frees memory that outlives an iteration ({first}), which only the host can do"
        )
    blocks = sum(called.times for called in calls if called.call.frees)
    if node.operations.total() < ALLOCATOR_OPERATIONS * blocks:
        return f"most of its work is allocating and freeing memory ({first})"
    return ""


def _allocations(node: LoopNode) -> Iterator[Finding]:
    for called in first_allocations(node):
        text = f"its first iteration allocates `{called.call.result}` at {at(node, called.position)}"
        yield Finding("parallel", f"{text}, so a port must run that one beforehand", rewrite=True)
    calls = _allocator_calls(node)
    if calls and _keeps_blocks(node, calls):
        yield Finding("serial", host_only(node))
        return
    for called in calls:
        call = f"`{called.call.name}` at {at(node, called.position)}"
        yield Finding("parallel", f"it allocates or frees memory ({call}), which a port must hoist out")


def _state(node: LoopNode) -> Iterator[Finding]:
    """Maths functions set `errno` and `signgam`. That matters only to a program that looks at them."""
    program = [node, *node.around()][-1].parent
    if not program or not program.library_state_sites:
        return
    blocks = (
        (context, block) for scope in node.walk() for context, code in scope.code for block in code.blocks
    )
    for state in sorted(
        {state for context, block in blocks if context.counters[block.counter] for state in block.sets}
    ):
        uses = [one for one in program.library_state_sites if one.site.library_state == state]
        inside = [one for one in uses if one in node.library_state_sites]

        def order(executed: Executed) -> tuple[int, ...]:
            return order_of(executed.context, executed.site.place)

        after = sorted((one for one in uses if order(one) > node.order), key=order)
        if inside:
            text = f"`{state}` is used at {at(node, inside[0].position)}"
            yield Finding("serial", f"{text}, and the maths library keeps it from call to call")
        elif after and after[0].site.kind != "store":
            text = f"its maths calls set `{state}`, which is read afterwards at {at(node, after[0].position)}"
            yield Finding("unknown", text)


def library_findings(node: LoopNode) -> Iterator[Finding]:
    yield from _opaque_calls(node)
    yield from _messages(node)
    for call in calls_within(node):
        text = f"it calls `{call.routine.name}` at {at(node, call.position)}, which a port must batch"
        yield Finding("parallel", text, rewrite=True)
    yield from _allocations(node)
    yield from _state(node)
