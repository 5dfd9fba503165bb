"""Reading unified diffs."""

import difflib
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from portcast.port.diffs import added_lines, original_line


@pytest.mark.parametrize("name", ["a.c", "src/two words.c", 'größe "1".c'])
def test_a_diff_from_git_is_read(tmp_path, name):
    path = tmp_path / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(b"one\r\n-- a/gone\r\nthree\r\nfour")
    (tmp_path / "deleted").write_text("text\n")
    subprocess.run("git init -q && git add .", shell=True, cwd=tmp_path, check=True)
    path.write_bytes(b"new\r\none\r\n++ b/come\r\nthree\r\nfour\r\nfive")
    (tmp_path / "deleted").unlink()
    diff = subprocess.check_output(["git", "diff"], cwd=tmp_path)
    assert added_lines(diff) == {name: [b"new", b"++ b/come", b"four", b"five"], "deleted": []}
    assert [original_line(diff, name, line) for line in (1, 2, 3, 4)] == [1, 1, 3, 3]
    assert original_line(diff, "other.c", 7) == 7


@given(st.lists(st.sampled_from("kkkkkard"), max_size=40), st.integers(0, 3))
def test_each_kept_line_maps_to_its_old_number(fates, context):
    old = [f"{number}\n" for number, fate in enumerate(fates) if fate != "a"]
    new = [f"{number}{'+' if fate != 'k' else ''}\n" for number, fate in enumerate(fates) if fate != "d"]
    diff = "".join(difflib.unified_diff(old, new, "a/f", "b/f", n=context)).encode()
    following = len(old) + 1
    for number, line in reversed(list(enumerate(new, 1))):
        following = old.index(line) + 1 if line in old else following
        assert original_line(diff, "f", number) == following
