"""The manual is true to the code: its reference, its links, and the files that it names."""

import json
import re
from collections import defaultdict
from pathlib import Path

import pytest
from pydantic import BaseModel
from typer.testing import CliRunner

import manual
import reference
from portcast.cli import app
from portcast.clocks.advice import ClockAdvice
from portcast.errors import PortcastError
from portcast.paths import BUNDLE

DOCS = BUNDLE / "docs"
FOLDERS = ("src", "tests", "tools", "scripts", "workflow", "profiles", "resources", "examples", ".ci")
FILES = [
    path
    for path in (*BUNDLE.iterdir(), *(path for name in FOLDERS for path in (BUNDLE / name).rglob("*")))
    if path.is_file()
    and path.suffix not in (".pyc", ".gz", ".jsonl", ".json")
    and "released" not in path.parts
]
PAGES = [*DOCS.rglob("*.md"), *(path for path in FILES if path.suffix == ".md")]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def links(page):
    """Each as its file and its anchor."""
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        name, _, anchor = target.partition("#")
        yield (page.parent / name).resolve() if name else page, anchor


def resolves(path, anchor):
    if not anchor or not path.exists():
        return path.exists()
    return anchor in map(reference.anchor, re.findall(r"^#+ (.*)", prose(path), re.MULTILINE))


def test_every_link_leads_to_a_file_and_a_heading():
    assert [(page.name, *link) for page in PAGES for link in links(page) if not resolves(*link)] == []


def test_every_page_is_in_a_table_of_contents():
    indexes = [BUNDLE / "README.md", *DOCS.rglob("README.md")]
    assert set(DOCS.rglob("*.md")) - {path for index in indexes for path, _ in links(index)} == set()


def test_every_page_that_the_code_names_exists():
    """A page of another project is named by its address, or is followed by `of` and the project's name."""
    named = [
        (path.name, page, anchor)
        for path in FILES
        if path.suffix != ".md" and path.name != "test_manual.py"  # that one makes up its own pages
        for page, anchor in re.findall(
            r"(?<![\w/])(docs/[\w/-]+\.md)(?:#([\w-]+))?(?! of [A-Z])", path.read_text(errors="replace")
        )
    ]
    assert len(named) > 10
    assert [one for one in named if not resolves(BUNDLE / one[1], one[2])] == []


def test_every_source_file_that_the_manual_names_exists():
    paths = "".join(f"{path}\n" for path in FILES)
    made_up = {"app.c", "mpif.h", "portcast_gpu/calls.c", "resources/benchmarks/row_norms.cpp"}
    names = {
        name
        for page in DOCS.rglob("*.md")
        for name in re.findall(r"(?:`|python |sh )([\w/]+\.(?:py|c|cc|cpp|h|sh))[`\s]", page.read_text())
    }
    assert {name for name in names - made_up - {"kit/run.sh"} if f"/{name}\n" not in paths} == set()


@pytest.mark.parametrize("part", reference.PARTS)
def test_the_reference_is_what_the_code_gives(part):
    pages = (path.read_text() for path in reference.PAGES.glob("*.md"))
    [page] = (page for page in pages if f"<!-- generated: {part} -->" in page)
    assert reference.generated(page) == page, "run python tools/reference.py"


class Inner(BaseModel):
    #: A speedup, from `low`
    #: upwards
    speedup: float
    low: float


class Outer(BaseModel):
    parts: dict[str, Inner | None]  #: By name


class Undescribed(Outer):
    late: int  # an ordinary comment


def test_fields_are_described_by_their_comments():
    assert list(reference.Tables(Outer)) == [
        "## Top level",
        "| Field | Value | Meaning |\n| --- | --- | --- |\n"
        "| `parts` | map of [parts.NAME](#partsname) or null | By name |",
        "## parts.NAME",
        "| Field | Value | Meaning |\n| --- | --- | --- |\n"
        "| `speedup`, `low` | number | A speedup, from `low` upwards |",
    ]
    with pytest.raises(PortcastError, match=r"Undescribed\.late has no description"):
        list(reference.Tables(Undescribed))


def keys(value, maps=()):
    """The keys at any depth, less those of the `maps`, which are the user's own names."""
    if isinstance(value, list):
        return set().union(*(keys(item, maps) for item in value))
    if not isinstance(value, dict):
        return set()
    inner = [
        list(item.values()) if key in maps and isinstance(item, dict) else item for key, item in value.items()
    ]
    return set(value) | keys(inner, maps)


def undocumented(names, page):
    text = (reference.PAGES / page).read_text()
    return {name for name in names if not re.search(rf"`{name}[`:]|^ +{name}:", text, re.MULTILINE)}


def printed(*arguments):
    return json.loads(CliRunner().invoke(app, [*arguments, "--json"], catch_exceptions=False).stdout)


def test_the_json_of_fit_is_documented(tmp_path):
    rows = (f"{n},{400 / n + n + 1},{400 / n},{n}\n" for n in (1, 2, 4, 8, 16))
    (tmp_path / "runs.csv").write_text("nodes,total,compute,comm\n" + "".join(rows) + "32,,1,1\n")
    found = keys(printed("fit", str(tmp_path / "runs.csv"), "--target", "total"), ("models", "setting"))
    assert found >= {"phases", "largest_timer", "lines", "ties"}
    assert undocumented(found, "fit.md") == set()


def test_the_json_of_devices_is_documented(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found = keys(printed("devices"), ("devices",))
    assert "warp_width" in found
    assert undocumented(found, "devices.md") == set()


def test_the_json_of_clocks_is_documented():
    schema = ClockAdvice.model_json_schema()
    found = {name for model in (schema, *schema["$defs"].values()) for name in model["properties"]}
    assert undocumented(found, "clocks.md") == set()


@pytest.mark.parametrize("page", [BUNDLE / "README.md", DOCS / "validation.md"], ids=lambda page: page.stem)
def test_each_seeded_passage_is_on_its_page(page, monkeypatch):
    """Its figures need a run of the workflow, but its words do not."""
    monkeypatch.setattr(manual, "table_row", lambda *_, **__: defaultdict(lambda: 1))
    passages = manual.passages(DOCS / "figures" / f"{page.stem}.j2", Path())
    assert passages
    assert [passage for passage in passages if manual.mend(page.read_text(), passage) is None] == []
