"""What MPI adds to a forecast: the copies that messages force, and ranks that share a GPU."""

from collections import Counter
from collections.abc import Iterable, Iterator

from portcast.profiler.profile import Profile, Rank, Touch
from portcast.profiler.profile.ranks import work_seconds


def message_touches(profile: Profile) -> Iterator[tuple[int | None, Touch]]:
    """Without GPU-aware MPI, a send is a read by the host and a receive is a write. Each has its nest."""
    between_two = [one for one in profile.messages if one.kind != "collective"]
    moved: Counter[str] = Counter()
    for buffer in (buffer for message in between_two for buffer in message.buffers):
        moved[buffer.direction] += buffer.total_bytes
    # A receive states only how much its buffer can hold. No more can arrive than was sent.
    filled = min(1, moved["send"] / moved["receive"]) if moved["send"] and moved["receive"] else 1
    for message in profile.messages:
        for buffer in message.buffers:
            if buffer.array is not None and buffer.calls:
                each, sends = buffer.total_bytes / buffer.calls, buffer.direction == "send"
                touch = Touch(
                    array=buffer.array,
                    visits=buffer.calls,
                    bytes_read=round(each * sends),
                    bytes_written=0
                    if sends
                    else round(each * (1 if message.kind == "collective" else filled)),
                    where=f"{message.file}:{message.line}",
                    follows=message.follows,
                    call=message.routine,
                )
                yield message.nest, touch


def sends(profile: Profile) -> Counter[int]:
    """How often each array is sent."""
    found: Counter[int] = Counter()
    for buffer in (buffer for message in profile.messages for buffer in message.buffers):
        if buffer.array is not None and buffer.direction == "send":
            found[buffer.array] += buffer.calls
    return found


class Sharing:
    """The ranks of a profile from `on_one_gpu`. Their kernels take turns, and host code runs at once."""

    def __init__(self, profile: Profile, ranks: int) -> None:
        self.ranks, self._all = ranks, profile.ranks
        self._places = {nest.id: index for index, nest in enumerate(profile.nests)}

    def host_share(self, plan: Iterable[int]) -> float:
        """The longest host time of any rank, over the sum of those on the GPU.

        It need not be the slowest rank's: after a port, the others wait for one that writes the output.
        """
        if len(self._all) < 2 or not (places := [self._places[nest_id] for nest_id in plan]):
            return 1

        def left(rank: Rank) -> float:
            return max(0, work_seconds(rank) - sum(rank.nests[place].seconds for place in places))

        # A rank that always waits hides its own cost of communication, so all get that of these ranks.
        talking = sum(part.seconds for rank in self._all[: self.ranks] for part in rank.messages)
        total = talking + sum(map(left, self._all[: self.ranks]))
        return (talking / self.ranks + max(map(left, self._all))) / total if total else 1 / self.ranks
