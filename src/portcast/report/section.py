"""How a study's script writes its tables, figures and predictions."""

from collections.abc import Iterable
from pathlib import Path
from typing import Self

import pandas as pd
from matplotlib.figure import Figure

from portcast.files import write_file
from portcast.paths import RESULTS
from portcast.report.contents import Contents, Item, Score
from portcast.report.layout import section_path
from portcast.report.style import write_figure
from portcast.report.tables import csv_text, numeric_columns, text_rows, write_table


class ReportSection:
    """One part of a study. Its contents file is written last, when the `with` block ends without an error."""

    def __init__(self, name: str, study: str, title: str, datasets: Iterable[str] = ()) -> None:
        self._path = Path(section_path(name))
        self._contents = Contents(study=study, title=title, datasets=list(datasets))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure is None:
            write_file(self._path, self._contents.model_dump_json(indent=1))

    def table(self, name: str, table: pd.DataFrame, caption: str) -> None:
        write_table(table, RESULTS / "tables" / name)
        self._contents.items.append(
            Item(
                kind="table",
                name=name,
                caption=caption,
                cells=text_rows(table),
                numeric=numeric_columns(table),
            )
        )

    def figure(self, name: str, figure: Figure, caption: str) -> None:
        write_figure(figure, RESULTS / "figures" / name)
        self._contents.items.append(Item(kind="figure", name=name, caption=caption))

    def predictions(self, name: str, predictions: pd.DataFrame) -> None:
        write_file(RESULTS / "predictions" / f"{name}.csv", csv_text(predictions))

    def score(self, score: Score) -> None:
        """Add a line to the scoreboard, unless there was nothing to score."""
        if score.cases:
            self._contents.scores.append(score)

    def leave_out(self, what_and_why: str) -> None:
        """Say what is missing from this section, and how to get it."""
        self._contents.left_out.append(what_and_why)
