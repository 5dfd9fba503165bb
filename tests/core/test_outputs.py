"""An output replaces only an earlier one of its own kind, and a bad path is refused before any work."""

import gzip
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from portcast.errors import InputError
from portcast.measure.kit_archive import KIT_OUTPUT, archive
from portcast.outputs import claim_output, write_output
from portcast.profiler.profile.output import PROFILE_OUTPUT
from portcast.report.page_outputs import ADVICE_PAGE, FIT_PAGE

RELEASED = Path(__file__).parents[1] / "released/689358b"
PROFILE = (RELEASED / "profile.json").read_bytes()
KIT = dict.fromkeys(["run.sh", "settings.sh", "plan.txt", "benchmarks/add.cpp"], b"text")


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def tree():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("folder", "is a folder"),
        ("notes/a/p.json", "notes is a file"),
        ("missing/../notes", "is not a profile"),
        ("x" * 300, "too long"),
        ("missing/" + "x" * 300, "too long"),
        ("loop", "form a loop"),
        ("loop/p.json", "form a loop"),
        ("link", "link to .*notes, which exists and is not a profile"),
        ("empty.F90", "name of a source"),
        ("link_to_empty", "name of a source"),
        ("Makefile", "name of a source"),
        ("/proc/p.json", "read-only"),
        ("/dev/fd/999", "bad file descriptor"),
    ],
)
def test_a_bad_path_is_refused_with_its_cause(name, cause):
    Path("folder").mkdir()
    Path("notes").write_text("mine")
    Path("empty.F90").touch()
    for link, target in {"loop": "loop", "link": "notes", "link_to_empty": "empty.F90"}.items():
        Path(link).symlink_to(target)
    before = tree()
    with pytest.raises(InputError, match=f"{cause}.*Name another file"):
        write_output(Path(name), PROFILE, PROFILE_OUTPUT)
    assert tree() == before


@pytest.mark.parametrize(
    ("function", "stand_in", "cause"),
    [
        ("access", lambda path, _: not path.is_dir(), "no permission to write in"),
        ("access", lambda path, _: path.is_dir(), "no permission to replace"),
        ("statvfs", lambda _: SimpleNamespace(f_namemax=255, f_flag=os.ST_RDONLY), "read-only"),
        ("geteuid", lambda: os.getuid() + 1, "another user"),
    ],
)
def test_what_the_system_forbids_is_refused(function, stand_in, cause, monkeypatch):
    """The system's answers are stood in for, since root may write anywhere."""
    Path("p.json").write_bytes(PROFILE)
    Path("link").symlink_to("p.json")
    monkeypatch.setattr(os, function, stand_in)
    with pytest.raises(InputError, match=cause):
        claim_output(Path("link"), PROFILE_OUTPUT)


@pytest.mark.parametrize(
    ("kind", "content", "cause"),
    [
        (PROFILE_OUTPUT, (RELEASED / "advice.json").read_bytes(), "more than a profile"),
        (PROFILE_OUTPUT, (RELEASED / "speedup.json").read_bytes(), "is not a profile"),
        (PROFILE_OUTPUT, PROFILE.replace(b'"format": 1', b'"format": 99'), "newer"),
        (PROFILE_OUTPUT, PROFILE[:500], "not a whole profile"),
        (ADVICE_PAGE, b"<!doctype html>\n<title>Mine</title></html>", "not a page of advice"),
        (KIT_OUTPUT, archive(KIT | {"out.jsonl": b"{}"}), "more than a kit, such as out.jsonl"),
        (KIT_OUTPUT, archive(KIT) + gzip.compress(b"more"), "changed"),
        (KIT_OUTPUT, archive(KIT)[:40], "not a kit"),
        (KIT_OUTPUT, gzip.compress(b"data"), "not a kit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_of_another_kind_is_kept(kind, content, cause):
    Path("out").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        write_output(Path("out"), "new", kind)
    assert Path("out").read_bytes() == content


def test_a_huge_file_is_refused_unread():
    Path("out").write_bytes(PROFILE)
    os.truncate("out", 10**11)
    with pytest.raises(InputError, match="is not a profile"):
        claim_output(Path("out"), PROFILE_OUTPUT)
    Path("out").unlink()


@pytest.mark.parametrize("earlier", [b"", PROFILE], ids=["empty", "released"])
def test_an_earlier_output_is_replaced_and_keeps_its_permissions(earlier):
    path = Path("p" * 255)
    path.write_bytes(earlier)
    path.chmod(0o640)
    write_output(path, "new", PROFILE_OUTPUT)
    assert (tree(), path.stat().st_mode & 0o777) == ({path: b"new"}, 0o640)


def test_a_claim_writes_nothing():
    for name in ("new/folder/p.json", "/dev/null"):
        claim_output(Path(name), PROFILE_OUTPUT)
    assert tree() == {}


def test_standard_output_is_written_in_order_even_if_it_is_a_file():
    Path("log").write_text("earlier\n")
    shutil.copy(RELEASED / "profile.json", "p.json")
    command = [sys.executable, "-m", "portcast", "advise", "p.json", "--device", "h100", "--json"]
    with Path("log").open("a") as log:
        subprocess.run([*command, "--html", "/dev/stdout"], stdout=log, check=True)
    before, page = Path("log").read_text().split("<!doctype html>")
    assert before.startswith("earlier\n{")
    assert page.endswith("</html>")


@pytest.mark.parametrize(
    "arguments",
    [
        ["profile", "--build", "false", "-o", "kit.tar.gz", "--", "./app"],
        ["advise", "--build", "false", "--html", "kit.tar.gz", "--", "./app"],
        ["fit", "missing.csv", "--html", "kit.tar.gz"],
        ["kit", "--device", "unknown"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_each_command_refuses_before_it_starts(arguments, portcast):
    Path("kit.tar.gz").write_text("mine")
    done = portcast(*arguments)
    assert (done.returncode, done.stdout, Path("kit.tar.gz").read_text()) == (2, "", "mine")
    assert done.stderr.startswith("portcast: cannot write")


def test_each_page_is_known_as_its_own_kind_alone(portcast):
    Path("runs.csv").write_text("n,seconds\n" + "".join(f"{n},{n * n}\n" for n in range(1, 9)))
    portcast("fit", "runs.csv", "--target", "seconds", "--html", "fit.html")
    portcast("advise", RELEASED / "profile.json", "--device", "h100", "--html", "advice.html")
    for name, own, other in [("fit.html", FIT_PAGE, ADVICE_PAGE), ("advice.html", ADVICE_PAGE, FIT_PAGE)]:
        claim_output(Path(name), own)
        with pytest.raises(InputError, match="is not a page"):
            claim_output(Path(name), other)


def test_a_kit_is_replaced_until_it_is_packed_again(portcast):
    make = ["kit", "--device", "serial", "--quick"]
    assert [portcast(*make).returncode for _ in range(2)] == [0, 0]
    with tarfile.open("kit.tar.gz") as tar:
        tar.extractall("kit", filter="data")
    Path("kit/plan.txt").write_text("my own plan")
    subprocess.run("tar czf ../kit.tar.gz *", shell=True, cwd="kit", check=True)
    assert portcast(*make).returncode == 2


def test_a_kit_adds_no_records_to_a_profile(portcast):
    portcast("kit", "--device", "serial", "--quick")
    subprocess.run(["tar", "xzf", "kit.tar.gz"], check=True)
    Path("p.json").write_bytes(PROFILE)
    done = subprocess.run(["./run.sh", "p.json", "1"], capture_output=True, check=False)
    assert (done.returncode, Path("p.json").read_bytes()) == (2, PROFILE)
