import csv

import numpy as np
import pandas as pd
import pytest

from portcast.report.style import figure_bytes, label, new_figure
from portcast.report.tables import cell_text, plain_csv, write_table


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (1.2, "1.20"),
        (123.4, "123"),
        (999.7, "1,000"),
        (2.5e-7, "2.50e-07"),
        (np.nan, ""),
        (7, "7"),
        ("a\nb", "a b"),
    ],
)
def test_cells_have_three_digits(value, text):
    assert cell_text(value) == text


def test_names_from_users_stay_text_in_every_format(tmp_path):
    names = ["=SUM(A1)", "a|b <i>*c*</i>", r"\input{x} 50% a_b"]
    write_table(pd.DataFrame({"@name": names, "value": [-1.5, 2.0, np.nan]}), tmp_path / "t")
    rows = list(csv.reader((tmp_path / "t.csv").read_text().splitlines()))
    assert rows[:2] == [["'@name", "value"], ["'=SUM(A1)", "-1.5"]]
    assert r"| a\|b \<i\>\*c\*\</i\> | 2.00 |" in (tmp_path / "t.md").read_text()
    assert r"\textbackslash{}input\{x\} 50\% a\_b &  \\" in (tmp_path / "t.tex").read_text()


def test_a_csv_file_has_the_digits_that_pandas_gives_it():
    table = pd.DataFrame(
        {"a": [1 / 3, np.nan, 1e20, -np.inf], "b": [1234567, 2, 3, 4], "c": ["x", None, "", "y"]}
    )
    for rows in (table, table[:0]):
        assert plain_csv(rows) == rows.to_csv(index=False, float_format="%.6g")


@pytest.mark.parametrize("suffix", ["png", "pdf"])
def test_equal_figures_are_equal_files_whatever_their_labels_hold(suffix):
    def drawn():
        figure, (panel,) = new_figure()
        panel.plot([1, 2], [3, 4])
        panel.set_title(label(r"$\nosuchcommand$"))
        return figure_bytes(figure, suffix)

    assert drawn() == drawn()
