"""Which differences in a program's output count."""

import io
import re

import h5py
import netCDF4
import numpy as np
import pytest

from portcast.running.comparing import lines
from portcast.running.comparing.reference import Reference, compare
from portcast.running.comparing.result import Tolerance, Witnesses
from portcast.running.comparing.text import Rules
from portcast.running.processes import Outcome
from portcast.running.runs import ERRORS, PRINTED, Run

VALUES = np.random.default_rng(0).normal(size=400)


def run(content, name=PRINTED, **fields):
    output = content if isinstance(content, dict) else {name: content}
    return Run(
        Outcome(0, 1, 1, None),
        {key: one.encode() if isinstance(one, str) else one for key, one in output.items()},
        **fields,
    )


def compared(first, ported, name=PRINTED, in_step=True, rules=None, **witnesses):
    seen = Witnesses(**{kind: [run(one, name) for one in some] for kind, some in witnesses.items()})
    other = run(ported, name, readings={} if in_step else {"0": b"more"})
    return compare(run(first, name), other, seen, rules or Rules(Tolerance()))


def passes(found):
    return not found.difference and not found.unjudged


@pytest.mark.parametrize(
    ("first", "ported"),
    [
        ("energy 1.234567", "energy   1.234568\r\n\n"),
        ("energy 0.1234D+03", "energy 0.1235D+03"),
        ("drift -0.000", "drift 0.000"),
        ("value nan", "value -nan"),
        ("at 0x7ffe12345678: 5", "at 0x55fe87654321: 5"),
    ],
)
def test_spacing_a_last_digit_and_addresses_pass(first, ported):
    assert passes(compared(first, ported))


@pytest.mark.parametrize(
    ("first", "ported"),
    [
        ("energy 1.234567", "energy 1.234599"),
        ("charge 2.969708e-19 C", "charge 1.602000e-19 C"),
        ("checksum 0x3ffda8f3c0000001", "checksum 0x3ff0000000000000"),
        ("md5 9e107d9d372bb682", "md5 9e107d9d372bb683"),
        ("decay time: 37.1 s", "decay time: 20.0 s"),
        ("rate 3.5 GB/s", "rate 4.5 GB/s"),
        ("at 12:00:01", "at 12:00:09"),
        ("energy 0.5", "energy 0.6"),
        ("energy 1.5", "energy -1.5"),
        ("energy 1.5", "energy -nan"),
        ("energy 1.5", "energy inf"),
        ("energy 1.5", "energy ***"),
        ("checksum 123456789012345678901", "checksum 123456789012345678902"),
        ("VERIFIED", "FAILED"),
        ("1\n2\n", "1\n"),
        ("1\n", "1\n2\n"),
        ("first\nsecond", "second\nfirst"),
        ("rank 0: 1.5\nrank 1: 2.5", "rank 1: 2.5\nrank 0: 1.5"),
    ],
)
def test_a_changed_result_fails_whatever_its_label(first, ported):
    assert compared(first, ported, in_step=False, slower=[first], again=[first], rounded=[first]).difference


def test_a_long_line_is_quoted_where_it_differs():
    row = "1.000 " * 100
    shown = compared(f"{row}2.000 {row}", f"{row}2.500 {row}").difference
    assert all(part in shown for part in ("by a relative 0.2:", "1.000 2.000 1.000", "1.000 2.500 1.000"))


def test_what_follows_the_clock_is_listed_and_its_neighbour_is_compared():
    first, slower = "4 1.500 0.12", ["4 1.500 91.3"]
    found = compared(first, "4 1.500 0.98", in_step=False, slower=slower)
    assert (passes(found), found.numbers, found.left_out) == (True, 2, {first: "timers"})
    assert compared(first, "4 1.600 0.98", in_step=False, slower=slower).difference


def test_a_result_that_is_seeded_by_the_clock_counts_when_the_clocks_agreed():
    assert compared("pi 3.1412", "pi 3.1377", slower=["pi 3.1431"]).difference


def test_an_unsteady_number_is_no_pass_unless_it_follows_the_real_time():
    found = compared("x 0.31", "x 0.98", again=["x 0.35"], stalled=["x 0.29"])
    assert (found.difference, "is no timer" in found.unsteady[0]) == ("", True)
    assert passes(compared("x 0.31", "x 0.98", again=["x 0.35"], stalled=["x 1.62"]))


@pytest.mark.parametrize(
    ("first", "rounded", "right", "wrong"),
    [
        ("357 iterations", "355 iterations", "353 iterations", "200 iterations"),
        ("residual 3.1e-15", "residual 9.4e-15", "residual -8e-15", "residual 2.0e-9"),
        ("sum 1000.412", "sum 1000.301", "sum 1000.250", "sum 1010.250"),
        ("r 1.0\n" * 50, "r 1.0\n" * 51, "r 1.0\n" * 48, "r 1.0\n" * 20),
    ],
)
def test_rounding_is_judged_by_how_far_the_original_moves(first, rounded, right, wrong):
    assert compared(first, right, rounded=[first]).difference
    assert passes(compared(first, right, rounded=[rounded]))
    assert compared(first, wrong, rounded=[rounded]).difference


def test_a_checksum_that_rounding_changes_cannot_be_compared():
    assert compared("crc 0xdeadbeef", "crc 0x12345678", rounded=["crc 0x0badf00d"]).chaotic


def test_ranks_may_print_in_any_order():
    first, rules = "rank 0: 1.5\nrank 1: 2.5", Rules(Tolerance(), ordered=False)
    assert passes(compared(first, "rank 1: 2.5\nrank 0: 1.5", rules=rules))
    assert compared(first, "rank 1: 1.5\nrank 0: 2.5", rules=rules).difference


def test_the_error_output_counts_without_the_runtimes_own_warnings():
    assert passes(compared("1.5", "OMP: Warning #96: Cannot form a team\n1.5", name=ERRORS))
    assert compared("1.5", "2.5", name=ERRORS).difference


def test_what_the_user_ignores_is_listed():
    rules = Rules(Tolerance(), ignored=[re.compile("RSS|[.]log$")])
    found = compared(
        {PRINTED: "RSS 5\n1", "the file a.log": "1"},
        {PRINTED: "RSS 9\n1", "the file a.log": "2"},
        rules=rules,
    )
    assert passes(found) and found.left_out["the file a.log"] == "--ignore"


def test_files_are_compared_even_if_their_names_vary():
    first, again = {"the file out.81.txt": "1.5"}, [{"the file out.7.txt": "1.5"}]
    assert passes(compared(first, {"the file out.93.txt": "1.5"}, again=again))
    assert "differs" in compared(first, {"the file out.93.txt": "2.5"}, again=again).difference
    assert compared(first, {}).difference == "the file out.81.txt was not written."


def as_numpy(values, tmp_path):
    np.save(content := io.BytesIO(), values)
    return content.getvalue()


def as_npz(values, tmp_path):
    np.savez_compressed(content := io.BytesIO(), u=values)
    return content.getvalue()


def as_hdf5(values, tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("group/u", data=values, compression="gzip").attrs["unit"] = "m"
    return (tmp_path / "a.h5").read_bytes()


def as_netcdf(form):
    def write(values, tmp_path):
        with netCDF4.Dataset(tmp_path / "a.nc", "w", format=form) as file:
            file.createDimension("x", len(values))
            file.createVariable("u", "f8", ["x"], zlib=form == "NETCDF4")[:] = values
        return (tmp_path / "a.nc").read_bytes()

    return write


def as_raw(kind, header):
    return lambda values, tmp_path: header + values.astype(kind).tobytes()


@pytest.mark.parametrize(
    "write",
    [
        *(as_numpy, as_npz, as_hdf5, as_netcdf("NETCDF3_CLASSIC"), as_netcdf("NETCDF4")),
        *(
            as_raw(kind, header)
            for kind in ("<f4", ">f4", "<f8", ">f8")
            for header in (b"RAW\0", b"ODD\0\0\0\0")
        ),
    ],
)
def test_a_binary_file_may_differ_by_rounding_alone(write, tmp_path):
    noise = np.random.default_rng(1).normal(size=(2, 400)) * 1e-6

    def judged(values):
        first, rounded = write(VALUES, tmp_path), write(VALUES * (1 + noise[0]), tmp_path)
        return compared(first, write(values, tmp_path), "the file a", rounded=[rounded])

    right = VALUES * (1 + noise[1])
    assert passes(judged(right))
    for wrong in (-VALUES, VALUES * 1.01, np.where(np.arange(400) == 7, np.nan, right), right[:-1]):
        assert judged(wrong).difference
    for half in (0, 1):
        assert judged(np.where(np.arange(400) % 2 == half, VALUES * 1.5, VALUES)).difference


def test_a_little_padding_in_a_large_binary_file_is_left_out():
    def judged(changed_by_itself, wrong=()):
        first, again, ported = (np.arange(4000.0) for _ in range(3))
        again[changed_by_itself], ported[changed_by_itself], ported[list(wrong)] = -1, -2, -3
        return compared(first.tobytes(), ported.tobytes(), "the file a", again=[again.tobytes()])

    assert passes(judged([5, 9]))
    assert "16 bytes of the file a" in judged([5, 9]).left_out
    assert judged([5, 9], wrong=[700]).difference
    assert judged(list(range(5))).unsteady


def test_whole_numbers_in_a_binary_file_are_not_taken_for_rounding():
    first, ported = ((np.arange(400, dtype="i4") + more).tobytes() for more in (0, 1))
    assert compared(first, ported, "the file a", rounded=[first]).difference


def test_a_step_number_that_equals_a_process_id_names_the_same_file():
    first = run({"the file step_4200.txt": "1.5", "the file step_4300.txt": "2.5"})

    def judged(text):
        ported = run({"the file step_4200.txt": "1.5", "the file step_PID.txt": text})
        return compare(first, ported, Witnesses(), Rules(Tolerance()))

    assert passes(judged("2.5"))
    assert "step_4300.txt differs" in judged("3.5").difference


def test_a_long_text_is_parsed_once_however_many_witnesses_it_takes():
    def printed(seed):
        noise = np.random.default_rng(seed).normal(size=(3, 400)) * 1e-6 * bool(seed)
        return run("\n".join(f"u {one:.9e}" for one in (VALUES * (1 + noise)).ravel()))

    lines._parsed.cache_clear()
    reference = Reference(printed(0), Rules(Tolerance()), lambda _: printed(0), printed)
    for _ in range(2):
        found = reference.compare(printed(99))
        assert passes(found) and found.rounded > 1000
    assert lines._parsed.cache_info().misses == 2 + len(reference.witnesses.rounded)
