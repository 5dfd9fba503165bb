"""A patch's file is replaced only if portcast wrote it and it is not applied."""

import difflib
import subprocess

import pytest

from portcast.errors import InputError
from portcast.port.patch_file import claim, is_applied, write

LOOP = "  for (int i = 0; i < n; i++) {\n    a[i] = 2 * b[i];\n  }\n"
FILLER = "".join(f"int unused{number};\n" for number in range(9))
OLD = f"void f(int n) {{\n{LOOP}}}\n{FILLER}void g(int n) {{\n{LOOP}}}\n{FILLER}void h(int n) {{\n{LOOP}}}\n"
DIRECTIVE = "  #pragma omp target teams distribute parallel for \\\n    map(to: b[0:n])\n"
NEW = OLD.replace(LOOP, DIRECTIVE + LOOP, 2)


def diff_of(old, new):
    lines = difflib.unified_diff(old.splitlines(True), new.splitlines(True), "a/my app.c\t", "b/my app.c\t")
    return "".join(lines).encode()


DIFF = diff_of(OLD, NEW)


@pytest.fixture
def source(tmp_path):
    (tmp_path / "program").mkdir()
    (tmp_path / "program/my app.c").write_text(OLD)
    return tmp_path / "program"


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("tool", ["patch -sp1 -i", "git apply"])
def test_the_file_applies_and_is_kept_until_it_is_reversed(source, tool, ending):
    old, new = (text.replace("\n", ending) for text in (OLD, NEW))
    path, file = source.parent / "port.diff", source / "my app.c"
    file.write_bytes(old.encode())
    write(path, diff_of(old, new), "this patch is\nUNCHECKED", source)
    content = path.read_bytes()
    assert content.startswith(b"# portcast: this patch is UNCHECKED\n")
    subprocess.run([*tool.split(), path], cwd=source, check=True)
    assert file.read_bytes() == new.encode()
    for diff in (b"", DIFF):
        with pytest.raises(InputError, match="is applied in"):
            write(path, diff, "new", source)
    assert path.read_bytes() == content
    subprocess.run([*tool.split(), path, "-R"], cwd=source, check=True)
    assert file.read_bytes() == old.encode()
    write(path, DIFF, "new", source)
    assert path.read_bytes().startswith(b"# portcast: new\n")
    write(path, b"", "new", source)
    assert path.read_bytes() == b""


def test_an_empty_diff_makes_no_file(source):
    write(source / "new/port.diff", b"", "empty", source)
    assert not (source / "new").exists()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text.replace(b"map(to:", b"map(tofrom:"), "edited after"),
        (lambda text: text.replace(b"# Apply", b"# Mine.\n# Apply"), "edited after"),
        (lambda _: DIFF, "without portcast's digest"),
        (lambda _: b"all:\n\tcc app.c\n", "is not a patch"),
    ],
)
def test_what_somebody_wrote_or_edited_is_kept(source, change, cause):
    path = source / "port.diff"
    write(path, DIFF, "checked", source)
    path.write_bytes(content := change(path.read_bytes()))
    with pytest.raises(InputError, match=cause):
        write(path, b"", "empty", source)
    assert path.read_bytes() == content


def test_a_patch_that_is_applied_in_its_own_folder_is_kept(source):
    write(source.parent / "port.diff", DIFF, "checked", source)
    (source.parent / "my app.c").write_text(NEW)
    with pytest.raises(InputError, match=f"applied in {source.parent},"):
        claim(source.parent / "port.diff", source)


EDITS = {
    "none": lambda text: text,
    "lines above": lambda text: "// one\n// two\n" + text,
    "indentation": lambda text: text.replace("  ", "\t").replace("\n", "\r\n"),
    "every loop": lambda text: text.replace("int i", "long i").replace("int n", "long n"),
    "clauses": lambda text: text.replace("parallel for \\\n   ", "simd").replace("2 *", "3 *"),
    "braces": lambda text: text.replace(" {", "\n{").replace("\\\n", ""),
}


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("loops", [0, 1, 2])
def test_a_patch_is_applied_if_any_of_it_is_there_under_later_edits(source, edit, loops):
    (source / "my app.c").write_text(EDITS[edit](OLD.replace(LOOP, DIRECTIVE + LOOP, loops)))
    assert is_applied(DIFF, source) == bool(loops)


@pytest.mark.parametrize(
    "new", [OLD + "int added;\n", OLD.replace("int unused4;\n", "", 1), OLD.replace("2 *", "4 *", 1)]
)
def test_a_patch_without_directives_is_found_too(source, new):
    assert not is_applied(diff_of(OLD, new), source)
    (source / "my app.c").write_text(new)
    assert is_applied(diff_of(OLD, new), source)
