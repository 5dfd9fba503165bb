"""The one table writer: CSV, Markdown and LaTeX. Text from users stays text in each."""

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from portcast.files import write_file
from portcast.report.layout import TABLE_FORMATS

_LATEX_WORDS = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
    "\N{MICRO SIGN}": r"\textmu{}",
}


def cell_text(value: object) -> str:
    """A cell as people read it: three significant digits, and nothing for a missing value."""
    if pd.isna(value):
        return ""
    if isinstance(value, float | np.floating):
        return f"{value:,.0f}" if 999.5 <= abs(float(value)) < 1e7 else f"{value:#.3g}".rstrip(".")
    return " ".join(str(value).split())


def csv_text(table: pd.DataFrame) -> str:
    def inert(value: object) -> object:
        # A spreadsheet runs a cell that starts like a formula; the apostrophe marks it as text.
        return f"'{value}" if isinstance(value, str) and re.match(r"\s*[=+\-@]", value) else value

    def inert_column(column: pd.Series) -> pd.Series:
        if isinstance(column.dtype, pd.StringDtype):  # a long column repeats a few texts
            return column.map({text: inert(text) for text in column.unique()})
        return column if pd.api.types.is_numeric_dtype(column) else column.map(inert)

    safe = table.apply(inert_column).rename(columns=inert)
    return plain_csv(safe)


def plain_csv(table: pd.DataFrame) -> str:
    """With six significant digits. pandas' own `float_format` takes several times as long."""

    def digits(column: pd.Series) -> pd.Series:
        is_float = pd.api.types.is_float_dtype(column)
        return column.map("{:.6g}".format, na_action="ignore") if is_float else column

    return str(table.apply(digits).to_csv(index=False, lineterminator="\n"))


def write_table(table: pd.DataFrame, stem: Path) -> None:
    """Write `stem.csv`, `stem.md` and `stem.tex`. The index is not written."""
    for suffix, render in zip(TABLE_FORMATS, (csv_text, _markdown, _latex), strict=True):
        write_file(stem.with_name(f"{stem.name}.{suffix}"), render(table))


def text_rows(table: pd.DataFrame, escape: Callable[[str], str] = str) -> list[list[str]]:
    """The header and every row, as text."""
    return [
        [escape(cell_text(cell)) for cell in row] for row in [table.columns, *table.itertuples(index=False)]
    ]


def numeric_columns(table: pd.DataFrame) -> list[bool]:
    return [pd.api.types.is_numeric_dtype(kind) for kind in table.dtypes]


def aligned(rows: list[list[str]], to_right: list[bool]) -> list[str]:
    """Lines for a terminal, which are never wrapped or cut."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    layout = "  ".join(
        f"{{:{'>' if right else '<'}{width}}}" for right, width in zip(to_right, widths, strict=True)
    )
    return [layout.format(*row).rstrip() for row in rows]


def _markdown(table: pd.DataFrame) -> str:
    special = r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])"  # an underscore inside a word is not emphasis
    header, *rows = text_rows(table, lambda text: re.sub(special, r"\\\g<0>", text))
    rule = ["---:" if numeric else "---" for numeric in numeric_columns(table)]
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, rule, *rows])


def _latex(table: pd.DataFrame) -> str:
    def escape(text: str) -> str:
        return "".join(
            _LATEX_WORDS.get(letter, "\\" + letter if letter in "&%$#_{}" else letter) for letter in text
        )

    header, *rows = [" & ".join(row) + r" \\" for row in text_rows(table, escape)]
    columns = "".join("r" if numeric else "l" for numeric in numeric_columns(table))
    lines = [
        rf"\begin{{tabular}}{{{columns}}}",
        r"\hline",
        header,
        r"\hline",
        *rows,
        r"\hline",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"
