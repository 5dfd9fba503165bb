"""Where results go. The rules import this, so it imports nothing heavy."""

from collections.abc import Iterable

from portcast.paths import RESULTS

TABLE_FORMATS = ("csv", "md", "tex")
FIGURE_FORMATS = ("png", "pdf")
STUDIES = ("applications", "speedup", "advice", "clocks", "platforms", "parameters")
PAPER_STUDIES = STUDIES[1:]
SUMMARY = f"{RESULTS}/sections/summary.txt"


def section_path(name: str) -> str:
    return f"{RESULTS}/sections/{name}.json"


def section_files(
    name: str, tables: Iterable[str] = (), figures: Iterable[str] = (), predictions: Iterable[str] = ()
) -> list[str]:
    """Every file that a section with these contents writes."""
    return [
        section_path(name),
        *(f"{RESULTS}/tables/{table}.{suffix}" for table in tables for suffix in TABLE_FORMATS),
        *(f"{RESULTS}/figures/{figure}.{suffix}" for figure in figures for suffix in FIGURE_FORMATS),
        *(f"{RESULTS}/predictions/{stem}.csv" for stem in predictions),
    ]
