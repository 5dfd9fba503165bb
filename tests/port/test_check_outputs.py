"""Which differences in a program's output count."""

import numpy as np
import pytest
from portcast.port.check.outputs import ERRORS, PRINTED, compare

from portcast.port.check.result import Tolerance


def compared(first, ported, second=None, name=PRINTED, **options):
    outputs = [{name: text.encode()} for text in (first, second or first, ported)]
    return compare(*outputs, Tolerance(), **options)


@pytest.mark.parametrize(
    ("first", "ported"),
    [
        ("energy 1.234567", "energy   1.234599\r\n\n"),
        ("energy 0.1234D+03", "energy 0.1235D+03"),
        ("energy 1.25", "energy 1.249"),
        ("residual 3.1e-15", "residual -8e-14"),
        ("drift -0.000", "drift 0.000"),
        ("value nan", "value -nan"),
        ("[12:00:01] at 0x7ffe12345678: 5", "[12:00:09] at 0x7ffe87654321: 5"),
        ("Time in seconds = 0.01", "Time in seconds = 0.35"),
        ("step 3 took 12 ms", "step 3 took 340 ms"),
        ("Mop/s total = 1234.56", "Mop/s total = 77.10"),
        ("0.051 s, 1.69e+05 atom steps a second", "0.273 s, 3.16e+04 atom steps a second"),
        ("12.5 million cell-updates/sec", "1.3 million cell-updates/sec"),
    ],
)
def test_rounding_and_timers_pass(first, ported):
    found = compared(first, ported)
    assert (found.difference, found.doubts) == ("", [])


@pytest.mark.parametrize(
    ("first", "ported"),
    [
        ("energy 1.234567", "energy 1.235567"),
        ("energy 0.5", "energy 0.6"),
        ("wind 3.2 m/s", "wind 3.9 m/s"),
        ("3.2 metres per second", "3.9 metres per second"),
        ("energy 1.5", "energy -1.5"),
        ("energy 1.5", "energy -nan"),
        ("energy 1.5", "energy inf"),
        ("energy 1.5", "energy ***"),
        ("checksum 123456789012345678901", "checksum 123456789012345678902"),
        ("time step 4 energy 1.5", "time step 4 energy 2.5"),
        ("energy 1.5 after 0.1 s", "energy 2.5 after 0.1 s"),
        ("energy at the final time: 1.23456", "energy at the final time: 7.23456"),
        ("speed 3.5 m/s", "speed 4.5 m/s"),
        ("time 0.01", "time nan"),
        ("VERIFIED", "FAILED"),
        ("1\n2\n", "1\n"),
        ("1\n", "1\n2\n"),
        ("rank 0: 1.5\nrank 1: 2.5", "rank 1: 2.5\nrank 0: 1.5"),
    ],
)
def test_a_changed_result_fails(first, ported):
    assert compared(first, ported).difference


def test_a_long_line_is_quoted_where_it_differs():
    row = "1.000 " * 100
    shown = compared(f"{row}2.000 {row}", f"{row}2.500 {row}").difference
    assert all(part in shown for part in ("by a relative 0.2:", "1.000 2.000 1.000", "1.000 2.500 1.000"))
    assert "FAILED" in compared(f"{row}VERIFIED", f"{row}FAILED").difference


def test_only_the_unsteady_numbers_of_a_line_are_left_out():
    first, second = "4 1.500 0.1234", "4 1.500 0.1391"
    found = compared(first, "4 1.500 9.8", second)
    assert (found.difference, found.numbers, found.unsteady) == ("", 2, 1)
    assert compared(first, "4 1.600 9.8", second).difference
    assert compared(first, "4 1.500 nan", second).difference


def test_a_result_that_the_original_rounds_unsteadily_still_counts():
    assert compared("1.2345678901234", "1.3", "1.2345678901235").difference


def test_a_timers_column_is_excused_but_not_its_neighbour():
    first, second = (f"step  energy  time\n----\n1 1.5 0.01\n2 2.5 {last}" for last in ("0.02", "0.03"))
    found = compared(first, first.replace("0.01", "0.40"), second)
    assert (found.difference, found.timers) == ("", ["1 1.5 0.40"])
    assert compared(first, first.replace("1.5", "1.9"), second).difference


def test_ranks_may_print_in_any_order():
    first = "rank 0: 1.5\nrank 1: 2.5"
    assert not compared(first, "rank 1: 2.5\nrank 0: 1.5", ordered=False).difference
    assert compared(first, "rank 1: 1.5\nrank 0: 2.5", ordered=False).difference


def test_the_error_output_counts_without_the_runtimes_own_warnings():
    assert not compared("1.5", "OMP: Warning #96: Cannot form a team\n1.5", name=ERRORS).difference
    assert compared("1.5", "2.5", name=ERRORS).difference


def test_what_cannot_be_judged_is_a_doubt():
    assert compared("\0\1", "\0\1").identical_files == 1
    assert "is not text" in compared("\0\1", "\0\2").doubts[0]
    assert "1 and 2 lines" in compared("1", "1", "1\n2").doubts[0]


@pytest.mark.parametrize("kind", ["<f4", ">f4", "<f8", ">f8"])
@pytest.mark.parametrize("header", [b"CDF\0", b"HDF\0\0\0\0\0"])
def test_a_binary_file_may_differ_by_rounding_alone(kind, header):
    values = np.random.default_rng(0).normal(size=400)

    def doubts(changed, start=header):
        first, ported = header + values.astype(kind).tobytes(), start + changed.astype(kind).tobytes()
        return compare({"a": first}, {"a": first}, {"a": ported}, Tolerance()).doubts

    rounded = values * (1 + (1e-6 if "4" in kind else 1e-13))
    assert not doubts(rounded)
    assert doubts(rounded, header.lower())
    for wrong in (-values, values * 4, values * 1.01, np.where(np.arange(400) == 7, np.nan, rounded)):
        assert doubts(wrong)
    for half in (0, 1):
        assert doubts(np.where(np.arange(400) % 2 == half, values * 1.5, values))


def test_whole_numbers_in_a_binary_file_are_not_taken_for_rounding():
    first, ported = ({"a": (np.arange(400, dtype="i4") + more).tobytes()} for more in (0, 1))
    assert compare(first, first, ported, Tolerance()).doubts


def test_a_file_that_is_not_written_fails():
    output = {"the file out.txt": b"1"}
    assert compare(output, output, {}, Tolerance()).difference == "the file out.txt was not written."
