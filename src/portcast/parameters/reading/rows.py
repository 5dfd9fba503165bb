"""The rows of a sheet that are measurements, and why the others are not."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from portcast.errors import InputError
from portcast.parameters.reading import kernel_tuner, names
from portcast.parameters.reading.failures import failure_codes
from portcast.parameters.reading.sheet import MOST_CELLS, MOST_ROWS, Sheet
from portcast.parameters.reading.values import is_unread, numbers_of
from portcast.parameters.runs import MOST_LINES_NAMED, Skipped

BLANK = "(blank)"
MOST_REPEATS = 4 * MOST_ROWS
_FAILED = re.compile(
    r"(?i)fail\w*|error|time[d _-]*out|oom|out.of.mem\w*|crash\w*|cancel\w*|killed|abort\w*|skip\w*"
)
_DENIED = re.compile(r"(?i)false|no|invalid|incorrect|wrong")


class Rows:
    """The rows that are still in use, as text and as numbers. `lines` has each row's line, by its index."""

    def __init__(self, sheet: Sheet, columns: list[str], target: str) -> None:
        self.path, self.target, self.lines = sheet.path, target, sheet.lines
        self.text = sheet.cells[columns]
        self.numbers, self.units = numbers_of(sheet, columns, target)
        self.skipped: list[Skipped] = []
        self.notes = [f"{target} is in {self.units[target]}."] if target in self.units else []
        self._unusable = pd.Series(sheet.unusable, dtype=object)
        self._count = len(self.text)

    def skip(self, faulty: pd.Series, reason: str) -> None:
        if faulty.any():
            lines = np.unique(self.lines[faulty.index[faulty]])[:MOST_LINES_NAMED]
            self.skipped.append(Skipped(reason, int(faulty.sum()), lines.tolist()))
            self.text, self.numbers = self.text[~faulty], self.numbers[~faulty]

    def stack(self, repeats: list[str]) -> None:
        """Make a row of each cell in the columns that repeat the target."""
        if not repeats:
            return
        columns = [self.target, *repeats]
        count = len(columns) * self._count
        if count > MOST_REPEATS or count * (self.text.shape[1] - len(repeats)) > 2 * MOST_CELLS:
            raise InputError(
                f"{self.path} is above the limit of {MOST_REPEATS:,} runs and {2 * MOST_CELLS:,} cells when "
                f"each repeat is a row: --ignore some of {', '.join(repeats)}"
            )
        again = np.tile(np.arange(self._count), len(columns))
        text = union_categoricals([self.text[name] for name in columns])
        numbers = self.numbers[columns].to_numpy().T.ravel()
        self.text = self.text.drop(columns=repeats).iloc[again].reset_index(drop=True)
        self.numbers = self.numbers.drop(columns=repeats).iloc[again].reset_index(drop=True)
        self.text[self.target], self.numbers[self.target], self.lines = text, numbers, self.lines[again]

    def first_of_each_row(self) -> pd.Index:
        """One run from each of the file's rows, lest stacked repeats make every column look chosen."""
        return self.text.index[~pd.Index(self.text.index % max(self._count, 1)).duplicated()]

    def in_unit_of_target(self, columns: list[str]) -> pd.DataFrame:
        seconds = {name: names.SECONDS_IN.get(unit, 0.0) for name, unit in self.units.items()}
        own = seconds.get(self.target)
        return self.numbers[columns] * [(seconds.get(name) or own) / own if own else 1 for name in columns]

    def skip_failures(self, *, profiled: bool, settings: Collection[str]) -> None:
        target = self.target
        for reason, rows in self._unusable.groupby(self._unusable, sort=False):
            self.skip(
                pd.Series((self.text.index % self._count).isin(rows.index), self.text.index), str(reason)
            )
        for failure in kernel_tuner.FAILURES:
            self.skip(self.text[target] == failure, f"the failure {failure}")
        for name in self.text.columns.difference([target, *settings]):
            self._skip_by_outcome(name)
        self.skip(self.numbers[target].isna(), f"a missing or non-numeric {target}")
        if profiled:
            self.skip(self.numbers[target] == 0, f"a {target} of 0")
        faulty = self.numbers[target].isin(failure_codes(self.numbers[target].to_numpy()))
        codes = self.text[target][faulty].astype(str).unique()
        shown = ", ".join(codes[:3]) + (", ..." if len(codes) > 3 else "")
        self.skip(faulty, f"a {target} of {shown}, taken as the code of a failed run")
        if (faulty := self.numbers[target] <= 0).any():
            first = faulty.idxmax()
            raise InputError(
                f"{self.path}, line {self.lines[first]}: {target} is {self.text[target][first]}, and "
                f"it must be positive, as errors are relative to it (rows like this: {faulty.sum():,}). "
                "Leave the cell empty where a run failed."
            )

    def _skip_by_outcome(self, name: str) -> None:
        """A column such as status or exit_code. One that fails every row must mean something else."""
        words, text = names.words(name), self.text[name]
        if re.fullmatch(r"(?i)(exit|return)[_ ]?(code|status)|rc", name):
            failed = ~is_unread(self.numbers[name]) & (self.numbers[name] != 0)
        elif words and words[-1] in names.OUTCOMES:
            failed = text.isin([t for t in text.cat.categories if _FAILED.match(t) or _DENIED.fullmatch(t)])
        else:
            return
        if not failed.all():
            self.skip(failed, f"a failure in the column {name}")


def typed(text: pd.DataFrame, numbers: pd.DataFrame, numeric: Collection[str]) -> pd.DataFrame:
    """Each column as numbers if it is `numeric`, and otherwise as choices."""
    columns = {
        name: numbers[name].mask(is_unread(numbers[name])) if name in numeric else _choices(text[name])
        for name in text
    }
    return pd.DataFrame(columns, index=text.index)


def _choices(column: pd.Series) -> pd.Series:
    # An apostrophe before -O2 only keeps a spreadsheet from taking it for a formula, as in our own tables.
    return column.astype(str).str.replace(r"^'(?=[=+\-@])", "", regex=True).replace("", BLANK)
