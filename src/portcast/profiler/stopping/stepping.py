"""Whether the loop in which a run was stopped does step through time, now that it has been traced."""

from portcast.errors import InputError
from portcast.profiler.analysis.trace import Closure
from portcast.profiler.analysis.tree import Executed, LoopNode
from portcast.profiler.analysis.verdicts import judge
from portcast.profiler.stopping.cut import SHORTEN
from portcast.profiler.stopping.scouting import FEWEST_SWEEPS, place_of


def refuse_unless_steps(node: LoopNode) -> None:
    stores = [one for one in node.all_sites if one.site.kind == "store" and one.arrays]
    if why := _why_items(node, stores):
        raise InputError(
            f"--stop-after found the run in the loop at {place_of(node)}, which does not step through time: "
            f"{why}. If it is set-up, give more seconds. If it is the program's work, a part of it cannot be "
            "judged: profile a smaller input without --stop-after, and forecast the real one with --size."
        )
    # Unroll-and-jam and interchange need a perfect nest, and buffers that do not swap.
    is_perfect = all(
        isinstance(one, LoopNode) and len(one.children) <= 1 and not one.calls for one in node.walk()
    )
    if is_perfect and all(len(one.arrays) == 1 for one in stores):
        raise InputError(
            f"the loop at {place_of(node)} holds nothing but one nest that works in place. An optimiser may "
            f"merge its steps, so --stop-after cannot count them. {SHORTEN}"
        )


def _why_items(node: LoopNode, stores: list[Executed]) -> str:
    is_serial = any(one.verdict == "serial" and not one.message for one in judge(node).findings)
    if not is_serial and node.tracing.closure == Closure.STILL_OPEN:
        return "none of its first iterations needs another"

    def repeats(store: Executed) -> bool:
        if (use := node.tracing.uses.get(store.key)) and not use.moves:
            return True
        # Buffers that swap move too. But so does a row that is summed into, and that loop is not serial.
        is_swept = store.total_bytes >= FEWEST_SWEEPS * sum(array.size_bytes for array in store.arrays)
        return is_swept and (is_serial or not use)

    if 2 * sum(one.total_bytes for one in stores if repeats(one)) < sum(one.total_bytes for one in stores):
        return "each of its iterations writes another part of the arrays"
    return ""
