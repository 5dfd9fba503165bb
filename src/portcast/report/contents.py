"""What a section of the report holds: the file that a study leaves for the report and the closing summary."""

from typing import Literal

from pydantic import BaseModel

IN_VIEW = "The model was designed with these timings in view, which flatters it."


class Item(BaseModel):
    """A table or a figure. A table carries its cells as text, the header first."""

    kind: Literal["table", "figure"]
    name: str
    caption: str
    cells: list[list[str]] = []
    numeric: list[bool] = []


class Scored(BaseModel):
    """One case of a score. `platforms` are named as in the tables. `case` labels it, if they do not."""

    platforms: list[str]
    ours: float
    baseline: float | None
    paper: float | None = None
    case: str = ""


class Score(BaseModel):
    """How well one thing was forecast. Its texts are for a reader who has not seen the study."""

    measure: str
    unit: Literal["% right", "% error", "error factor"]
    cases: list[Scored]
    rule: str  # the simple rule that gives the baseline
    datasets: list[str] = []  # published ones; with none, the timings are the store's
    paper_range: tuple[float, float] | None = None
    note: str = ""  # how the data or the protocol differs from the paper's, and what flatters the figure
    place: int = 9  # in its study; the first one opens the report


class Contents(BaseModel):
    study: str
    title: str
    items: list[Item] = []
    scores: list[Score] = []
    left_out: list[str] = []
    datasets: list[str] = []
