"""NVIDIA's form of OpenMP, whose `loop` leaves it to the compiler how to share out the iterations."""

from portcast.port.edits.directives import clause
from portcast.port.edits.drafts import SharedLoop, put_directive
from portcast.port.edits.editor import Editor


def write_loop(editor: Editor, loop: SharedLoop) -> bool:
    """False if it holds another construct or calls OpenMP's routines, which `loop` does not allow."""
    statement, nest = loop.statement, loop.nest
    has_constructs = any(one.is_parallel for it in [*statement.walk()][1:] for one in it.directives)
    asks = any(one.startswith("omp_") for one in statement.names)
    if (
        not loop.construct.startswith("target teams distribute parallel")
        or not nest
        or has_constructs
        or asks
    ):
        return False
    # The counters would otherwise be copied back after each launch.
    private = clause(
        "private(", [*loop.items("private"), *(one.counter for _, one in nest if not one.declares)]
    )
    others = [one for one in loop.clauses if one not in loop.given("collapse", "private")]
    editor.remove(loop.directive)
    put_directive(editor, statement, ["target teams loop", *loop.given("collapse"), *private, *others])
    return True
