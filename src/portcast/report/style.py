"""The one figure style."""

import io
from pathlib import Path
from typing import Any

import matplotlib as mpl
import seaborn as sns
from matplotlib.figure import Figure

from portcast.files import write_file
from portcast.report.layout import FIGURE_FORMATS

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness. Ours is the first.
PALETTE = ["#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#000000", "#F0E442"]
GREY = "#777777"
SEQUENTIAL = "cividis"
_DOTS_PER_INCH = 130
# Minor ticks have no marks in this style, and no labels on a logarithmic axis this long. Yet they are slow.
_UNLABELLED_SPAN = 100


def new_figure(
    rows: int = 1, columns: int = 1, *, panel_inches: tuple[float, float] = (4.4, 3.4), **options: Any
) -> tuple[Figure, Any]:
    """A figure and its panels, as a flat array. `options` go to `Figure.subplots`."""
    sns.set_theme("paper", "whitegrid", PALETTE, rc={"image.cmap": SEQUENTIAL})
    mpl.rcParams["pdf.fonttype"] = 42
    inches = panel_inches[0] * columns, panel_inches[1] * rows
    figure = Figure(figsize=inches, dpi=_DOTS_PER_INCH, layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **options).ravel()


def note_figure(note: str) -> Figure:
    """In place of a figure that has no data."""
    figure, (panel,) = new_figure(panel_inches=(6, 1))
    panel.set_axis_off()
    panel.text(0.5, 0.5, note, ha="center", va="center")
    return figure


def label(text: str) -> str:
    """A name from a user, safe as a label: dollar signs would start mathematics."""
    return text.replace("$", r"\$")


def _lay_out(figure: Figure) -> None:
    """Once for all formats, since it takes longer than drawing."""
    if not (engine := figure.get_layout_engine()):
        return
    for axis in (axis for panel in figure.axes for axis in (panel.xaxis, panel.yaxis)):
        low, high = sorted(axis.get_view_interval()) if axis.get_scale() == "log" else (1, 1)
        if high > _UNLABELLED_SPAN * low:
            axis.minorticks_off()
    engine.execute(figure)
    figure.set_layout_engine(None)


def figure_bytes(figure: Figure, suffix: str) -> bytes:
    """The figure as PNG or PDF, without a date, so that equal figures are equal files."""
    undated = {"png": {}, "pdf": {"CreationDate": None}}[suffix]
    buffer = io.BytesIO()
    _lay_out(figure)
    figure.savefig(buffer, format=suffix, dpi=_DOTS_PER_INCH, metadata=undated)
    return buffer.getvalue()


def write_figure(figure: Figure, stem: Path) -> None:
    for suffix in FIGURE_FORMATS:
        write_file(stem.with_name(f"{stem.name}.{suffix}"), figure_bytes(figure, suffix))
