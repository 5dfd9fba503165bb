import subprocess
import sys

import pytest

from portcast.errors import InputError
from portcast.measure.timings import read_timings
from portcast.store.files import Recorder, listing, read_records
from portcast.store.perf import counts_per_repetition, parse_perf

WRITER = """
import sys
from portcast.store.files import Recorder
recorder = Recorder(sys.argv[1], "tests.run")
for number in range(25):
    recorder.add({"writer": sys.argv[2], "number": number, "padding": "x" * 20000})
"""


def test_writers_at_once_lose_nothing(tmp_path):
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, tmp_path, name]) for name in "abcd"]
    assert [writer.wait() for writer in writers] == [0] * 4
    found = [(record["writer"], record["number"]) for record in read_records(tmp_path, "tests.run")]
    assert sorted(found) == [(name, number) for name in "abcd" for number in range(25)]


def test_a_cut_line_costs_only_itself_and_a_copied_file_counts_once(tmp_path, caplog):
    recorder = Recorder(tmp_path, "tests.run")
    kept = recorder.add({"number": 1})
    recorder.add({"number": 2})
    Recorder(tmp_path, "tests.other").add({"number": 3})
    recorder.path.with_name("copy.jsonl").write_bytes(recorder.path.read_bytes()[:-4])
    recorder.path.write_bytes(recorder.path.read_bytes()[:-4])
    assert read_records(tmp_path, "tests.run") == [kept]
    assert "line 2, is not a whole record" in caplog.text


def test_a_newer_format_is_refused_by_name(tmp_path):
    (tmp_path / "tests").mkdir()
    (tmp_path / "tests/later.jsonl").write_text('{"format": 2}\n')
    with pytest.raises(InputError, match=r"later\.jsonl, line 1, has format 2"):
        read_records(tmp_path, "tests.run")


def test_the_list_changes_only_when_its_topic_does(tmp_path):
    recorder = Recorder(tmp_path, "tests.run")
    recorder.add({})
    first = listing(tmp_path, "tests")
    Recorder(tmp_path, "others.run").add({})
    assert listing(tmp_path, "tests") == first
    recorder.add({})
    assert listing(tmp_path, "tests") != first


def test_an_empty_store_is_an_empty_table_with_its_columns(tmp_path, monkeypatch):
    monkeypatch.setattr("portcast.store.files.SHIPPED", tmp_path)
    assert {"device", "seconds", "serial_seconds"} <= set(read_timings(tmp_path))


def test_perf_counts_leave_out_set_up_and_what_was_not_counted():
    few = "# started\n\n100,,cycles,1,100.00,,\n<not counted>,,branches,0,0.00,,\n9,,faults,1,100.00,,\n"
    many = "600,,cycles,1,100.00,,\n7,,branches,1,100.00,,\n8,,faults,1,100.00,,\n,,,,,0.5,stalled cycles\n"
    assert counts_per_repetition((1, few), (11, many)) == {"cycles": 50, "faults": 0}


def test_perf_output_from_other_machines(samples):
    counted, unsupported, repeated = (
        parse_perf((samples / f"perf/{name}.csv").read_text())
        for name in ("counted", "not_supported", "local_repeat")
    )
    assert (counted["cycles"], counted["instructions"]) == (387471188, 1087045178)
    assert unsupported == {"page-faults": 725, "context-switches": 31}
    assert repeated == {"task-clock": 1.27, "page-faults": 55}
