import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from portcast.errors import InputError
from portcast.parameters.reading import sheet
from portcast.parameters.reading.numbers import decimal_marks, parse
from portcast.parameters.reading.tables import read_runs, read_settings
from portcast.parameters.runs import Column
from portcast.report.tables import csv_text

ROWS = [(1024 * (1 + i % 5), ["a", "b", "c"][i % 3], 0.25 + i * 0.625) for i in range(15)]
CLEAN = "size,mode,time\n" + "".join(f"{size},{mode},{time}\n" for size, mode, time in ROWS)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def read(content, *ignore):
        path = tmp_path / "runs.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_runs(path, "time", ignore)

    return read


def with_column(name, values):
    lines = zip(CLEAN.splitlines(), [name, *values], strict=True)
    return "".join(f"{value},{line}\n" for line, value in lines)


SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "aligned with spaces": "# " + CLEAN.replace(",", "   "),
    "decimal commas": GERMAN,
    "decimal commas and tabs": GERMAN.replace(";", "\t"),
    "quoted decimal commas": "".join('"' + line.replace(";", '","') + '"\n' for line in GERMAN.splitlines()),
    "grouped thousands": GERMAN.replace("1024", "1.024").replace("2048", "2 048"),
    "quoted thousands": CLEAN.replace("1024", '"1,024"'),
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "case and padding": CLEAN.replace("size,mode,time", " Size , MODE,  Time "),
    "blank rows": "\n,,\n" + CLEAN.replace("\n", "\n\n , ,\n"),
    "title": "Solver runs, March, node 4, two sockets\ntime\n\n" + CLEAN,
    "title naming the target": "sep=;\nsize, time and mode\nMeasured;time\n" + GERMAN,
    "a row of totals": CLEAN + "Total,,69.375\n",
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "joined outputs": CLEAN.replace("\n3072,c", "\nsize,mode,time\n3072,c"),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(read, form):
    runs = read(SAVED[form])
    assert [name.lower() for name in runs.settings] == ["size", "mode"]
    assert list(pd.concat([runs.settings, runs.measured], axis=1).itertuples(index=False)) == ROWS
    assert runs.skipped == runs.warnings == []


@given(st.floats(-1e12, 1e12), st.sampled_from([",.3f", ".6e", "g"]))
def test_numbers_round_trip_with_either_mark(value, style):
    text = format(value, style)
    expected = float(text.replace(",", ""))
    assert parse([text], ".")[0] == parse([text.translate(str.maketrans(".,", ",."))], ",")[0] == expected


def fortran(value, letter):
    """As E14.6 and D14.6 write it: 0.dddddd, with no letter before an exponent of three digits."""
    digits, exponent = f"{abs(value):.5e}".replace(".", "").split("e")
    power = int(exponent) + 1
    return f"{'-' if value < 0 else ''}0.{digits}{letter * (abs(power) < 100)}{power:+03d}"


WRITERS = [
    *(
        f"%{flags}{precision}{kind}".__mod__
        for flags in ("", "+", "#", "012")
        for precision in ("", ".3")
        for kind in "eEfgG"
    ),
    *("%.0e".__mod__, "%#.0e".__mod__, "%.17g".__mod__, repr, float.hex, "{:_.4f}".format, "{:,.4f}".format),
]


@given(st.lists(st.floats(-1e300, 1e300, allow_subnormal=False), min_size=1, max_size=4))
def test_any_number_that_a_program_writes_is_read(values):
    def read_column(texts):
        return parse(texts, decimal_marks({"x": texts}, ",")["x"]).tolist()

    for write in WRITERS:
        texts = [write(value) for value in values]
        python = float.fromhex if write is float.hex else lambda text: float(text.replace(",", ""))
        assert read_column(texts) == list(map(python, texts))
    assert read_column([repr(np.float64(value)) for value in values]) == values
    for letter in "EDQ":
        assert read_column([fortran(value, letter) for value in values]) == [
            float(f"{v:.5e}") for v in values
        ]


@pytest.mark.parametrize(
    "text", ["10-100", "2024-101", "1.2.3", "0xff", "1.5e", "1,234e", "12,34.5", "*****"]
)
def test_text_that_only_resembles_a_number_is_not_one(text):
    assert np.isnan(parse([text], ".")[0])


@pytest.mark.parametrize(
    "code",
    ["1e+20", "9999", "99999.9", "1e6", "-1", "-999", "2147483647", "3.40282e+38", "1.7976931348623157e308"],
)
@pytest.mark.parametrize("count", [1, 40])
def test_failure_codes_are_named_and_left_out(read, code, count):
    runs = read(CLEAN + "".join(f"{size},a,{code}\n" for size in range(1, count + 1)))
    assert runs.measured.tolist() == [time for *_, time in ROWS]
    assert [(code in skipped.reason, skipped.count, skipped.lines[0]) for skipped in runs.skipped] == [
        (True, count, 17)
    ]
    assert runs.failed["size"].tolist() == list(range(1, count + 1))


@pytest.mark.parametrize("code", ["1e+20", "9999"])
def test_a_code_among_whole_seconds_is_left_out(read, code):
    times = [1, 2, 3, 5, 8, code, code]
    runs = read("size,time\n" + "".join(f"{n},{time}\n" for n, time in enumerate(times, 1)))
    assert (runs.measured.max(), runs.skipped[0].lines) == (8, [7, 8])


def test_a_rate_that_was_computed_from_a_code_is_left_out(read):
    assert read(CLEAN + "8,a,2.1e-11\n16,a,4.2e-11\n").skipped[0].lines == [17, 18]


@pytest.mark.parametrize(
    "times",
    [
        [10.0 ** (3 * n) for n in range(6)],
        [10.0 ** (9 * n) for n in range(6)],
        [0.002, 0.03, 0.41, 7.7, 130, 1000],
        [1.2, 1.5, 1.9, 2.4, 950.3],
    ],
)
def test_a_wide_range_is_no_failure(read, times):
    assert read("size,time\n" + "".join(f"{n},{time}\n" for n, time in enumerate(times, 1))).skipped == []


def test_a_time_limit_is_pointed_out(read):
    assert "3 rows have the largest time, exactly 60" in read(CLEAN + "8,a,60\n8,b,60\n8,c,60\n").warnings[0]


def test_speedup_and_efficiency_do_not_spoil_a_scaling_study(read):
    times = {1: 101.3, 2: 52.9, 4: 27.4, 8: 15.2, 16: 9.1}
    rows = "".join(f"{p},{time},{101.3 / time:.3f},{101.3 / time / p:.3f}\n" for p, time in times.items())
    assert list(read("p,time,speedup,efficiency\n" + rows).settings) == ["p"]


def test_a_size_that_the_time_is_proportional_to_is_no_leak(read, solver_runs):
    rows, seconds = solver_runs(200, scatter=0)
    runs = read(rows.assign(cells=rows["size"] ** 2, time=seconds).to_csv(index=False))
    assert (list(runs.settings), runs.warnings) == ([*rows], [])
    assert Column("cells", "follower", ["size"]) in runs.columns


def test_a_result_that_shares_the_noise_of_the_target_is_left_out(read, solver_runs):
    rows, seconds = solver_runs(200, scatter=0.1)
    joules = seconds * np.random.default_rng(1).normal(200, 8, 200)
    for name in ("joules", "e"):
        assert (
            Column(name, "result")
            in read(rows.assign(**{name: joules}, time=seconds).to_csv(index=False)).columns
        )


def test_unusable_rows_are_counted_with_their_lines(read):
    runs = read(CLEAN + "8,a,\n8,b,crashed\n8,c,inf\n8,a\n,a,3.5\n1O24,b,3.5\n")
    assert len(runs.measured) == 15
    assert [str(skipped) for skipped in runs.skipped] == [
        "4 rows with a missing or non-numeric time (lines 17, 18, 19, 20)",
        "2 rows with a missing or non-numeric size (lines 21, 22)",
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("size,mode,time\n", "too few rows: 0 usable"),
        ("size,time\n" + "1,2\n2,3\n" * 20, "40 usable, at 2 distinct settings"),
        ("size,time\n0,9\n1,8\n2,4\n4,2\n8,1\n", "A law cannot have size=0"),
        ("size,time\n" + "1,2\n" * 20, "no parameter that varies"),
        (CLEAN.replace("size,mode,time", "size,time"), "line 2: the header is shorter"),
        (CLEAN.replace("size,mode,time", "size,time,"), "line 2: the header is shorter"),
        (CLEAN.replace("time", "seconds"), "no column time; its columns are size, mode, seconds"),
        (CLEAN.replace("mode", "size"), "size twice"),
        (CLEAN + "8,a,0\n", "line 17: time is 0, and it must be positive"),
        (CLEAN + "8,a,\N{MINUS SIGN}2\n", "must be positive"),
        (GERMAN + "8;a;0.5\n", "one decimal mark"),
        ("size\ttime\n" + "".join(f"{n}\t{n},250\n" for n in range(1, 20)), "decimals or group thousands"),
        ("size;time\n1;1.210\n2;619\n4;341\n8;201\n", "decimals or group thousands"),
        (CLEAN.replace("\n1024,c", '\n1024,"c'), "quote"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
    ids=lambda value: repr(value[-24:]),
)
def test_a_bad_table_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


@pytest.mark.parametrize("limit", ["MOST_ROWS", "MOST_CELLS", "MOST_BYTES", "MOST_COLUMNS"])
def test_limits_are_enforced(read, monkeypatch, limit):
    monkeypatch.setattr(sheet, limit, 2)
    with pytest.raises(InputError, match="above the limit"):
        read(CLEAN)


@pytest.mark.parametrize(
    ("name", "values", "kept", "warning"),
    [
        ("", range(15), False, "no name"),
        ("job", [f"job-{i}" for i in range(15)], False, "labels runs"),
        ("level", [*range(7), *range(8, 15), 7], True, "counts the rows"),
        ("x", [1 / time for *_, time in ROWS], True, "may be a setting or a result"),
        ("kind", ["ab"] * 5 + ["cd"] * 5 + ["AB"] * 5, True, "ab, AB, which are taken as different"),
        ("tile", ["auto"] * 5 + [8] * 5 + [16] * 5, True, "unordered choices"),
    ],
)
def test_columns_that_are_doubtful_parameters_are_pointed_out(read, name, values, kept, warning):
    runs = read(with_column(name, values))
    assert (len(runs.settings.columns) == 3) == kept
    assert [warning in line for line in runs.warnings] == [True]


def test_choices_come_back_from_our_own_tables_unchanged(read):
    table = pd.DataFrame({"size": range(-12, 12, 2), "flag": ["-O2", "-O3"] * 6, "time": 1.5})
    assert read(csv_text(table)).settings.to_dict("list") == table[["size", "flag"]].to_dict("list")


def test_ignoring_a_column(read):
    assert list(read(with_column("run", range(15)), "Run").settings) == ["size", "mode"]
    with pytest.raises(InputError, match="no column host"):
        read(CLEAN, "host")


def test_settings_to_predict_follow_the_fitted_columns(read, tmp_path):
    runs, path = read(CLEAN), tmp_path / "new.csv"
    path.write_text("Ideas\nnote;MODE;Size\nbig;7;1,5\n")
    assert read_settings(path, runs).to_dict("records") == [{"size": 1.5, "mode": "7"}]
    for content, cause in [
        ("size\n8\n", "no column mode"),
        ("size,mode\nhuge,a\n", "line 2: size is 'huge'"),
    ]:
        path.write_text(content)
        with pytest.raises(InputError, match=cause):
            read_settings(path, runs)
