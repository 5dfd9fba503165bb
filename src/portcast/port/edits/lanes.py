"""GCC's form of OpenMP. It runs each thread on a whole warp, and uses the other lanes only for `simd`."""

import re
from collections.abc import Iterator

from portcast.port.edits.directives import clause
from portcast.port.edits.drafts import SharedLoop, put_directive
from portcast.port.edits.editor import Editor
from portcast.port.facts.types import Variable
from portcast.port.kernel.body import Body
from portcast.port.kernel.kernel import PortedLoop
from portcast.port.observed import Observed
from portcast.port.source.statements import Statement

# On NVIDIA's cards GCC gives a lane 128 bytes of stack, and does not test that they suffice. They hold its
# private arrays and the frames of its callees, so some are left for padding. A flag can ask for more, but
# that comes out of the 1 KB that the driver gives a thread, and then overflows it.
LANE_STACK_BYTES = 96
_WORD_BYTES = 8
# These reduce an angle, for which the device's library takes up to 624 bytes if the angle is huge.
_TAKES_AN_ANGLE = re.compile(
    r"(__builtin_|_gfortran_bessel_)?(c?(sin|cos|tan)|sincos|c(expi?|pow|sinh|cosh|tanh)|[jy][01n])([fl]|_r\d+)?"
)


def _in_memory(kernel: PortedLoop, observed: Observed, private: set[str]) -> Iterator[Variable]:
    """The variables of an iteration and of its callees that may be on its stack."""
    body = Body(kernel.listing, kernel.statement, observed)
    for node in (one for event in body.events for one in (*event.nodes, event.call.into) if one):
        while (node := node.plain).operation in ("member", "index", "pointer_plus"):
            node = node.inputs[0]
        if node.operation == "variable" and (node.detail.name in private or body.declares(node.detail)):
            yield node.detail
    yield from (one for routine in kernel.routines for one in routine.variables if not one.symbol)


def why_one_lane(kernel: PortedLoop, observed: Observed) -> str:
    """Empty if its loops may have `simd`."""
    function = kernel.listing.function
    private = {
        name
        for one in kernel.launches
        for name in (*one.roles.private, *(it.text for it in one.roles.restored))
    }
    if dummies := [one.name for one in function.parameters if function.is_fortran and one.name in private]:
        return f"its temporary `{dummies[0]}` is a dummy argument"
    held = [one for one in dict.fromkeys(_in_memory(kernel, observed, private)) if not one.is_register]
    sizes = {one: max(_WORD_BYTES, one.type.bytes or LANE_STACK_BYTES + 1) for one in held}
    if sum(sizes.values()) > LANE_STACK_BYTES:
        largest = max(held, key=lambda one: (bool(one.name), sizes[one])).name
        return f"its temporaries{f', such as `{largest}`,' if largest else ''} may not fit a lane's stack"
    # A member of a common block is no variable to the compiler.
    if any(one.roles.private_bytes > LANE_STACK_BYTES for one in kernel.launches):
        return "its private arrays may not fit a lane's stack"
    return ""


def why_too_deep(kernel: PortedLoop, observed: Observed) -> str:
    """Empty unless a function of GCC's own library may overflow a lane's stack."""
    own = Body(kernel.listing, kernel.statement, observed).events
    calls = (*own, *(one for routine in kernel.routines for one in routine.calls))
    angle = next(filter(None, (_TAKES_AN_ANGLE.fullmatch(one.symbol) for one in calls)), None)
    return f"`{angle[2]}` may not fit a lane's stack" if angle else ""


def _give_own_end(editor: Editor, loop: Statement) -> bool:
    """Flang rejects a directive between loops that end at one label. False if they must keep it."""
    last = loop.children[-1] if loop.children else loop
    if loop.labels or last.end == loop.end or loop.tokens[-1].text != "continue":
        return False
    head, indent = (
        re.sub(r"(?i)^(d\s*o)[\d\s]+,?\s*", r"\1 ", editor.one_line(loop.head)),
        editor.indent(loop),
    )
    editor.rewrite(loop, loop.head, editor.statement_lines(indent, head))
    editor.before_line(editor.source.line_at(loop.tokens[-1].start), editor.statement_lines(indent, "end do"))
    return True


def add_lanes(editor: Editor, loop: SharedLoop, has_rows: bool) -> str:
    """Gives the reason if it cannot. `has_rows` if a nest's outer loops alone can keep the warps busy.

    GCC gives no lanes to a collapsed loop, so the innermost leaves the collapse and gets a `simd` of its own.
    """
    if not (nest := loop.nest):
        return "its loops are not plainly nested"
    if len(nest) > 1 and not has_rows:
        return "`simd` needs the innermost loop for itself, and the others are too short"
    if any(one.startswith("omp_get_") for one in loop.statement.names):
        return "lanes would share the number of their thread"
    inner, control = nest[-1]
    if inner.shares_end and not _give_own_end(editor, inner):
        return "its innermost loop shares its last statement with the one around it"
    # The counter of a `simd` loop would otherwise be copied back after each launch.
    private = clause("private(", [*loop.items("private"), *([] if control.declares else [control.counter])])
    others = [one for one in loop.clauses if one not in loop.given("collapse", "private")]
    editor.remove(loop.directive)
    if len(nest) == 1:
        put_directive(editor, inner, [f"{loop.construct} simd", *private, *others])
    else:
        collapse = [f"collapse({len(nest) - 1})"] if len(nest) > 2 else []
        put_directive(editor, loop.statement, [loop.construct, *collapse, *private, *others])
        put_directive(editor, inner, ["simd", *private, *loop.given("reduction")])
    return ""


def team_as_warp(editor: Editor, loop: SharedLoop, why_one: str) -> str:
    """Makes a thread of each team, and `simd` of its loops. Gives the reason if this one keeps to one lane.

    GCC would allocate memory for each parallel loop inside a team, which takes microseconds.
    """
    editor.remove(loop.directive)
    if loop.construct.startswith("target"):
        construct = f"{loop.construct} parallel {'for' if editor.source.form == 'c' else 'do'}"
        put_directive(editor, loop.statement, [construct, *loop.clauses])
        return why_one
    if not (nest := loop.nest):
        put_directive(editor, loop.statement, [loop.construct, *loop.clauses])
        return "its loops are not plainly nested"
    counters = [one.counter for _, one in nest if not one.declares]
    others = [one for one in loop.clauses if one not in loop.given("collapse", "private")]
    inner, control = nest[-1]
    # Fortran makes the counters of the loops around it private by itself.
    is_alone = editor.source.form != "c" or all(one.declares for _, one in nest[:-1])
    if why_one or (len(nest) > 1 and (inner.shares_end or not is_alone)):
        private = clause("private(", [*loop.items("private"), *counters])
        put_directive(
            editor, loop.statement, ["simd", "safelen(1)", *loop.given("collapse"), *private, *others]
        )
        return why_one or "its inner loops must stay collapsed"
    own = [one for one in loop.items("private") if one not in counters]
    private = clause("private(", [*own, *([] if control.declares else [control.counter])])
    put_directive(editor, inner, ["simd", *private, *others])
    return ""
