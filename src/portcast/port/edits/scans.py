"""Writes a scan. Each thread takes one run of the iterations, and the host adds up the runs' sums."""

from portcast.port.edits.directives import BOTH, DirectiveClauses
from portcast.port.edits.editor import Layer
from portcast.port.edits.locals import Locals
from portcast.port.edits.ordinals import Ordinals
from portcast.port.kernel.kernel import PortedLoop
from portcast.port.refusal import RefusalError

_RUNS = 8000  # their sums fit in the 64 KB that gfortran lets a variable have on the stack


def write_scan(own: Locals, ordinals: Ordinals, kernel: PortedLoop, clauses: DirectiveClauses) -> None:
    """The first sweep finds each run's sum. In the second, each starts from the sum of those before it."""
    launch, editor, is_fortran = kernel.launches[0], own.editor, own.is_fortran
    if not any(one.roles.scan for one in kernel.launches):
        return
    if not (scan := launch.roles.scan) or len(kernel.launches) > 1 or len(launch.loops) > 1 or kernel.pools:
        raise RefusalError("its scan does not follow this mapping")
    (loop,), name, end = launch.loops, scan.name, "" if is_fortran else ";"
    axis, count = ordinals.axis(loop), ordinals.count(loop)
    if (is_fortran and loop.head[1].text.isdecimal()) or loop.head[1].text == ":" or launch.roles.atomics:
        raise RefusalError("it is a scan, and has a label or an atomic update")
    length = ordinals.variable("run_length", f"({count} + {_RUNS - 1}) / {_RUNS}")
    sweep, run, sums, part = (
        own.new_name(one, "own") for one in ("sweep", "run", f"{name}_sums", f"{name}_part")
    )
    kind = scan.type.name if is_fortran else f"__typeof__({name})"
    total = own.variable(own.new_name(f"{name}_total", "own"), kind, name)
    mine = f"{sums}({run})" if is_fortran else f"{sums}[{run}]"
    for statement, step in scan.stores.items():
        indent = editor.indent(statement)
        before = f"if ({sweep} == 2) {'then' if is_fortran else '{'}"
        after = "end if" if is_fortran else f"}} else {{ {step} }}" if step else "}"
        editor.around([statement], [indent + before], [indent + after], Layer.LOCALS)
    last = ordinals.most(f"({run} + 1) * {length}", count, True) + (" - 1" if axis.reaches_limit else "")
    bounds = [ordinals.counter_at(loop, one) for one in (f"{run} * {length}", last)]
    first, limit = (own.new_name(f"{axis.counter}_{one}", "run") for one in ("from", "to"))
    editor.replace(axis.first, first)
    editor.replace(axis.limit, limit)
    if is_fortran:
        own.variable(sums, f"{kind}, dimension(0:{_RUNS - 1})", "0")
        own.variable(part, kind)
        clauses.private += [own.variable(one, ordinals.counter_type(loop)) for one in (first, limit)]
        sweeps, runs = (
            f"do {own.variable(sweep, 'integer')} = 1, 2",
            f"do {own.variable(run, 'integer')} = 0, {_RUNS - 1}",
        )
        limits = [
            f"{one} = int({value}, kind({one}))" for one, value in zip((first, limit), bounds, strict=True)
        ]
        closing, adding = "end do", [runs, f"{part} = {mine}"]
    else:
        own.declare([f"{kind} {sums}[{_RUNS}] = {{0}};"])
        sweeps, runs = (
            f"for (int {sweep} = 1; {sweep} <= 2; {sweep}++) {{",
            f"for (int {run} = 0; {run} < {_RUNS}; {run}++) {{",
        )
        limits = [f"const {ordinals.counter_type(loop)} {first} = {bounds[0]}, {limit} = {bounds[1]};"]
        closing, adding = "}", [runs, f"const {kind} {part} = {mine};"]
    clauses.private += [name, *([] if axis.declares else [axis.counter])]
    clauses.copied = clauses.copied | {sums: BOTH}
    skip = f"if ({run} * {length} >= {count}) {'cycle' if is_fortran else 'continue;'}"
    opening = own.lines([runs, skip, *limits, f"{name} = {mine}{end}", editor.one_line(loop.head)])
    editor.rewrite(loop, loop.head, opening)
    editor.around([loop], [], own.lines([f"{mine} = {name}{end}", closing]), Layer.DIRECTIVE, is_one=True)
    stop = f"if ({sweep} == 2) {'exit' if is_fortran else 'break;'}"
    adding += [f"{mine} = {total}{end}", f"{total} = {total} + {part}{end}", closing]
    editor.around(
        [loop], own.lines([sweeps]), own.lines([stop, *adding, closing]), Layer.SYNCHRONISATION, is_one=True
    )
    own.last.append(f"{name} = {total}{end}")
