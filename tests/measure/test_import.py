import json

import pytest

from portcast.errors import InputError
from portcast.measure.importing import import_records
from portcast.measure.timings import read_timings
from portcast.store.suite_records import read_suite

TIMINGS = 12  # three sizes of triad and one of a generated kernel, on three devices


@pytest.fixture
def records(recorded):
    return [json.loads(line) for line in recorded.out.read_text().splitlines()]


@pytest.fixture
def add(tmp_path, monkeypatch):
    monkeypatch.setattr("portcast.store.files.SHIPPED", tmp_path / "no recordings")

    def add(content):
        if isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content).encode()
        (tmp_path / "in.jsonl").write_bytes(content)
        return import_records(tmp_path / "in.jsonl", add.store)

    add.store = tmp_path / "store"
    return add


def contents(store):
    return {path: path.read_bytes() for path in store.rglob("*") if path.is_file()}


def test_records_bring_their_device_and_pair_with_their_own_machine(add, records):
    other = [record | {"machine": "other"} for record in records if record["device"] != "serial"]
    add(records + other)
    timings = read_timings(add.store)
    assert read_suite(add.store).devices["workstation"].title == "A workstation"
    assert timings["serial_seconds"].notna().eq(timings["machine"] == "elsewhere").all()
    assert set(timings.loc[timings["generated"], "benchmark"]) == {"generated_0_000"}


def test_importing_twice_changes_nothing_however_the_file_was_saved(add, recorded, records):
    assert sum(add(recorded.out.read_bytes()).added.values()) == TIMINGS
    before = contents(add.store)
    from_windows = b"\xef\xbb\xbf" + recorded.out.read_bytes().replace(b"\n", b"\r\n\r\n")
    for again in (records[::-1], from_windows):
        done = add(again)
        assert (done.added, done.already_there, done.broken_lines) == ({}, TIMINGS, [])
    assert contents(add.store) == before


def test_a_file_cut_short_keeps_its_whole_records_and_says_so(site, recorded):
    site.out.write_bytes(recorded.out.read_bytes()[:-50])
    run = site.portcast("import", site.out)
    assert run.returncode == 0
    assert f"added {TIMINGS - 1} timings" in run.stdout
    assert "cut short" in run.stdout
    assert "added 1 timings" in site.portcast("import", recorded.out).stdout


def test_the_newest_timing_counts_and_another_revision_is_kept_as_stale(add, records):
    first = next(record for record in records if record.get("benchmark") == "triad")
    later = first | {
        "taken_at": "2999-01-01T00:00:00Z",
        "result": first["result"] | {"samples_seconds": [7.0]},
    }
    stale = later | {
        "revision": first["revision"] + 1,
        "result": first["result"] | {"samples_seconds": [9.0]},
    }
    assert add([later, *records, stale, first | {"benchmark": "retired"}]).stale == 2
    timings = read_timings(add.store)
    assert (len(timings), timings["seconds"].max()) == (TIMINGS, 7.0)
    assert b'"retired"' in b"".join(contents(add.store).values())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "format 2, newer than this release's 1"),
        ({"device": "h100"}, "filed under h100, but its build is openmp"),
        ({"device": "knl"}, "filed under knl, but it ran on"),
        ({"device": "mi300a"}, "its build is openmp, not hip"),
        ({"device": "mystery"}, "neither a device file nor a record"),
        ({"device": "../up"}, "device: String should match"),
        ({"kind": "clocks.sweep"}, "no kit writes"),
        ({"taken_at": "yesterday"}, "taken_at"),
        ({"size": 5}, "its size is 5"),
        ({"result": {"samples_seconds": [-1.0]}}, "greater than 0"),
        ({"result": {"samples_seconds": [float("nan")]}}, "finite"),
        ({"result": {"check": None}}, "not checked against the serial build"),
    ],
)
def test_one_bad_record_is_named_and_nothing_is_added(add, records, change, message):
    good = next(record for record in records if "result" in record and record["device"] == "openmp")
    bad = good | change | {"result": good["result"] | change.get("result", {})}
    with pytest.raises(InputError, match=f"in.jsonl, line {len(records) + 1}, .*{message}"):
        add([*records, bad])
    assert not add.store.exists()


@pytest.mark.parametrize(
    "content",
    [b"", b"a,b\n1,2\n", b'{"level": "info"}\n', b"[1]\n", b"\x1f\x8b\xff\x00", b"[" * 10**5, b"x\n" * 10**4],
    ids=lambda content: repr(content[:8]),
)
def test_a_foreign_file_is_refused_by_name(add, content):
    with pytest.raises(InputError, match=r"in\.jsonl is not a file of portcast's measurements"):
        add(content)


def test_commands_in_a_record_are_never_run(site, records):
    for record in records:
        if record.get("description", {}).get("name") == "workstation":
            record["description"]["detect"] = {"command": "touch ran; echo x", "pattern": "."}
            record["description"]["build"]["compiler"] = "$(touch ran)"
    site.out.write_text("".join(json.dumps(record) + "\n" for record in records))
    assert site.portcast("import", site.out).returncode == 0
    assert "workstation" in site.portcast("devices").stdout
    assert site.portcast("kit", "--device", "workstation").returncode == 2
    assert not (site.folder / "ran").exists()
