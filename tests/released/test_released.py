"""Each folder here holds files that a released commit wrote. They are never edited, and always open whole."""

import json
from pathlib import Path

import pytest
import yaml

from portcast.advice.result import Hint
from portcast.clocks.calibration import read_calibration as read_clock_calibration
from portcast.devices.files import read_device
from portcast.errors import InputError
from portcast.forecast import read_calibration
from portcast.measure.timings import read_timings
from portcast.profiler.profile import Profile, read_profile
from portcast.store.files import read_records
from portcast.versioned import Format


@pytest.fixture(params=sorted(path.parent.name for path in Path(__file__).parent.glob("*/profile.json")))
def release(request):
    return Path(__file__).parent / request.param


def lost(stored, opened, where=""):
    """The places of the stored values that the opened file lacks, or holds otherwise."""
    if isinstance(stored, list) and isinstance(opened, list) and len(stored) == len(opened):
        stored, opened = dict(enumerate(stored)), dict(enumerate(opened))
    if isinstance(stored, dict) and isinstance(opened, dict):
        keys = stored.keys() - {"format"}
        return [place for key in keys for place in lost(stored[key], opened.get(key), f"{where}/{key}")]
    return [] if opened in (stored, as_number(stored)) else [where]


def as_number(value):
    """PyYAML takes 3.35e12 for text."""
    try:
        return float(value)
    except (TypeError, ValueError):
        return value


def fields(value):
    if isinstance(value, dict):
        return {(key, *rest) for key, inner in value.items() for rest in {(), *fields(inner)}}
    return {path for inner in value for path in fields(inner)} if isinstance(value, list) else set()


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("profile.json", read_profile),
        ("speedup.json", read_calibration),
        ("clocks.json", read_clock_calibration),
        ("devices/h100.yaml", read_device),
        ("devices/knl.yaml", read_device),
    ],
)
def test_a_file_opens_whole(release, name, read):
    stored = (json.loads if name.endswith("json") else yaml.safe_load)((release / name).read_text())
    assert not lost(stored, read(release / name).model_dump(mode="json", by_alias=True))


@pytest.mark.parametrize("topic", ["suite", "parameters"])
def test_every_record_opens_whole(release, topic):
    opened = read_records(release / "store", topic)
    for line in (release / "store" / topic / "records.jsonl").read_text().splitlines():
        assert any(not lost(json.loads(line), record) for record in opened)


def test_the_public_names_read_them(release):
    assert isinstance(read_profile(release / "profile.json"), Profile)
    timings = read_timings(release / "store")
    row = timings.query("benchmark == 'triad' and device == 'serial' and size == 1048576").iloc[0]
    assert row.seconds == pytest.approx(0.00382994)


@pytest.mark.quick_cases
def test_advice_from_them_has_every_field_that_it_had(release, portcast, tmp_path):
    settings = {"device_folders": [str(release / "devices")], "store": str(release / "store")}
    settings["advice"] = {"calibration": str(release / "speedup.json")}
    (tmp_path / "config.yaml").write_text(json.dumps(settings))
    arguments = ("--device", "h100", "--target-speedup", "10", "--json")
    result = portcast("advise", release / "profile.json", *arguments, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    # Its hint, to fuse launches across dependent steps, was wrong. Other hints still have those fields.
    hints = {("devices", "h100", "hints", name) for name in Hint.model_fields}
    now = fields(json.loads(result.stdout)) | hints
    assert fields(json.loads((release / "advice.json").read_text())) <= now


@pytest.mark.parametrize(
    ("name", "read"), [("mpi_and_blas.json", read_profile), ("speedup.json", read_calibration)]
)
def test_the_fields_and_formats_of_the_second_release_open_whole(name, read):
    path = Path(__file__).parent / "7cbe200" / name
    assert not lost(json.loads(path.read_text()), read(path).model_dump(mode="json", by_alias=True))


def test_migrations_run_in_order_from_the_stored_version():
    stored = Format("thing", [lambda old: old | {"n": old["n"] + 1}, lambda old: old | {"n": old["n"] * 10}])
    upgraded = [stored.upgraded({"format": version, "n": 1}, "here") for version in (1, 2, 3)]
    assert upgraded == [{"format": 3, "n": n} for n in (20, 10, 1)]
    with pytest.raises(InputError, match="here has format 4, newer than this release's 3"):
        stored.upgraded({"format": 4}, "here")
