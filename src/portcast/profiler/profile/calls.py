"""Keeps library and MPI calls in step with their nests, when those are scaled to another size or rank."""

from collections import defaultdict

from portcast.profiler.profile import Loop, Nest, Profile, Spent

MESSAGE_BYTES_PER_SECOND = 10e9  # sent and received together: a judgement, for one rank's share of a node


def refit(nest: Nest) -> None:
    """The shapes keep their proportions. They take their totals from the nest, and sizes from the call."""
    if not (call := nest.call) or not (calls := sum(shape.calls for shape in call.shapes)):
        return

    def factor(wanted_mean: float, values: list[float]) -> float:
        total = sum(shape.calls * value for shape, value in zip(call.shapes, values, strict=True))
        return wanted_mean * calls / total if total else 1

    flops = factor(nest.flops / max(1, nest.invocations), [shape.flops for shape in call.shapes])
    # The nest counts a transform's destroyed input as written, but that is no part of the transform's work.
    lost = sum(one.bytes_out for one in call.operands if one.role == "input")
    useful = 1 - lost / max(1, sum(one.bytes_in + one.bytes_out for one in call.operands))
    moved = factor(useful * (nest.bytes_in + nest.bytes_out), [shape.bytes for shape in call.shapes])
    sizes = {
        name: factor(mean, [shape.sizes.get(name, 0) for shape in call.shapes])
        for name, mean in call.sizes.items()
    }
    for shape in call.shapes:
        shape.calls *= nest.invocations / calls
        shape.flops *= flops
        shape.bytes *= moved
        shape.sizes = {name: round(size * sizes.get(name, 1)) for name, size in shape.sizes.items()}


def rescale_calls(profile: Profile, base: Profile) -> None:
    """For a profile with the counts and times of another size than `base`.

    A loop's time has grown with its own operations, so the time that its larger messages take is added.
    """
    for nest in profile.nests:
        refit(nest)
    parents, extra = {nest.id: nest.parent for nest in profile.nests}, defaultdict[int, float](float)
    seconds = profile.cpu_seconds
    for message, old in zip(profile.messages, base.messages, strict=True):
        oftener = message.calls / max(1, old.calls)
        now, before = (sum(buffer.total_bytes for buffer in one.buffers) for one in (message, old))
        longer = max(0, now - oftener * before) / MESSAGE_BYTES_PER_SECOND * (message.nest is not None)
        message.seconds = oftener * old.seconds + longer
        if longer:
            profile.spent.append(Spent(nest=message.nest, function=message.function, time_share=0))
            profile.spent[-1].time_share = longer / seconds
            profile.cpu_seconds += longer
        around = message.nest
        while around is not None:
            extra[around] += longer / seconds
            around = parents[around]
    for nest in profile.nests:
        nest.time_share += extra[nest.id]
    parts: list[Loop | Spent] = [*profile.nests, *profile.loops, *profile.spent]
    for part in parts:
        part.time_share = min(1, part.time_share * seconds / profile.cpu_seconds)
