"""What the method runs on: one set of counters, and the times of some platforms."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class PlatformPair:
    """A part of the study.

    rows: one for each timing, with the `counters` (each per unit of work, or a pure ratio) and
        platform, seconds;
        benchmark, size: one kernel, and a number that orders its inputs;
        work: a machine-independent count of what the input asks for;
        program, case: the names in the predictions file;
        group: what is held out together.
    pairs: (source, target). There is none where only step 1 is possible.
    stand_in: for the captions: what takes the place of the paper's Phi, its counters and its Tesla.
    per_benchmark: whether to fit each benchmark across its own sizes too.
    """

    dataset: str
    rows: pd.DataFrame
    counters: tuple[str, ...]
    pairs: tuple[tuple[str, str], ...]
    work_unit: str
    stand_in: str
    per_benchmark: bool = True

    @property
    def platforms(self) -> list[str]:
        return list(self.rows.platform.unique())

    def on(self, platform: str) -> pd.DataFrame:
        return self.rows[self.rows.platform == platform].reset_index(drop=True)
