"""When a timing is disturbed. It is then kept, but not used. `runner/record.sh` has the same rule."""

import math
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean, median, stdev
from typing import Literal

from portcast.config.measure import NOISE_LIMIT, Timing
from portcast.store.files import StoredRecord

Disturbance = Literal["", "busy", "noisy"]  # empty if the timing can be used
REASONS = {"busy": "other programs took the processors", "noisy": "the samples scattered too widely"}
MOST_NOISY_TAKES = 3  # a case that scatters this often with nothing in its way is noisy by nature
SHORT_SPELL_SHARE = 0.2  # if no more of a run was disturbed, that part is taken again at once
RETAKES_VARIABLE = "PORTCAST_RETAKES"

# The median noise of a timing and its neighbours was at most 0.021 on quiet machines, and 0.049 to 0.49
# where the threads had to share their processors.
NEIGHBOURS, FEWEST_IN_A_SPELL, SPELL_NOISE = 10, 5, 0.04


def noise_of(samples: Sequence[float]) -> float:
    """The standard error of the samples' mean, over that mean. One sample shows no scatter."""
    return stdev(samples) / math.sqrt(len(samples)) / fmean(samples) if len(samples) > 1 else 0


def judge(noise: float, waiting_share: float | None, limits: Timing) -> Disturbance:
    if waiting_share is not None and waiting_share > limits.busy_limit:
        return "busy"
    return "noisy" if noise > limits.noise_limit else ""


def judge_by_scatter(noises: Sequence[float]) -> list[Disturbance]:
    """For timings that have no mark, given the noises of one device in the order that they were taken.

    Competition can make a time wrong and leave its own noise low, but it raises that of most timings near it.
    """

    def in_a_spell(place: int) -> bool:
        around = noises[max(0, place - NEIGHBOURS) : place + NEIGHBOURS + 1]
        return len(around) >= FEWEST_IN_A_SPELL and median(around) > SPELL_NOISE

    return ["noisy" if noise > NOISE_LIMIT or in_a_spell(place) else "" for place, noise in enumerate(noises)]


def is_disturbed(record: StoredRecord) -> bool:
    return bool(record.get("disturbed"))


def reasons_text(marks: Iterable[str | None]) -> str:
    """Such as `in 3, other programs took the processors`."""
    counts = Counter(marks)
    return "; ".join(f"in {counts[mark]:,}, {reason}" for mark, reason in REASONS.items() if counts[mark])


def note_retakes(count: int) -> None:
    """Tell the workflow, if it started this job, that the job has timings to take again."""
    if count and (path := os.environ.get(RETAKES_VARIABLE)):
        Path(path).write_text(f"{count} to take again\n")
