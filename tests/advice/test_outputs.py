"""What the advice writes beside its screen: plain tables, SARIF, and the page's listings."""

import json
import random
import re
from pathlib import Path

import pytest

from portcast.advice.advisor import Question
from portcast.advice.text.page import page
from portcast.advice.text.sarif import sarif
from portcast.port.changes import changes
from portcast.profiler.profile import write_profile
from portcast.report.plain_text import table


@pytest.mark.parametrize("seed", range(20))
def test_a_table_keeps_every_word_whole_and_in_order(seed):
    chance = random.Random(seed)

    def words(most):
        return " ".join(
            "".join(chance.choices("ab/-.", k=chance.randint(1, 30))) for _ in range(chance.randint(0, most))
        )

    rows = [[words(1), words(1), words(12)] for _ in range(5)]
    width = chance.randint(66, 100)
    for row, lines in zip(rows, table(rows, width, right=[1]), strict=True):
        assert " ".join(lines).split() == " ".join(row).split()
        assert max(map(len, lines)) <= width


def results(advisor, profile):
    log = json.loads(sarif(advisor.advise([profile], Question(), ["h100"]), Path("/my code")))
    [run] = log["runs"]
    assert (log["version"], run["originalUriBaseIds"]) == (
        "2.1.0",
        {"SRCROOT": {"uri": "file:///my%20code/"}},
    )
    rules = run["tool"]["driver"]["rules"]
    assert all(rules[one["ruleIndex"]]["id"] == one["ruleId"] for one in run["results"])
    return run["results"]


def place(location):
    found = location["physicalLocation"]
    return found["artifactLocation"]["uri"], found["region"]["startLine"]


def test_sarif_has_the_answer_and_each_verdict_at_its_line(stencil, advisor):
    stencil.nests[0].evidence = "`a` is written at line 14 and read at a.c:15; `b` is written at b.c:16"
    found = results(advisor, stencil.profile())
    assert [(one["ruleId"], *place(one["locations"][0])) for one in found] == [
        ("advice", "src/a.c", 10),
        ("serial", "src/a.c", 10),
        ("parallel", "src/a.c", 11),
        ("parallel", "src/a.c", 12),
    ]
    assert [*map(place, found[1]["relatedLocations"])] == [("src/a.c", 14), ("src/a.c", 15)]
    assert "Port it" in found[2]["message"]["text"]


def test_names_stay_text_in_sarif(stencil, advisor):
    stencil.nests[1].file, stencil.nests[2].file = "a:b #1.c", "/usr/include/x y.h"
    stencil.nests[1].evidence = "`f[i](0)` and {0}"
    found = results(advisor, stencil.profile())
    assert [place(one["locations"][0])[0] for one in found[2:]] == [
        "a%3Ab%20%231.c",
        "file:///usr/include/x%20y.h",
    ]
    assert r"`f\[i\](0)` and {{0}}" in found[2]["message"]["text"]


def test_sarif_replaces_only_portcasts_own(stencil, portcast, tmp_path):
    write_profile(stencil.profile(), tmp_path / "p.json")
    command = ["advise", "p.json", "--device", "h100", "--sarif", "out.sarif"]
    assert [portcast(*command, cwd=tmp_path).returncode for _ in range(2)] == [0, 0]
    foreign = (tmp_path / "out.sarif").read_text().replace('"name": "portcast"', '"name": "other"')
    (tmp_path / "out.sarif").write_text(foreign)
    assert "another tool" in portcast(*command, cwd=tmp_path).stderr
    assert (tmp_path / "out.sarif").read_text() == foreign


def test_the_page_leads_with_the_loops_and_has_each_hunk_once_beside_its_loop(stencil, advisor):
    stencil.nests[0].end_line, stencil.nests[0].time_share = 13, 0.95
    stencil.nests[1].source, stencil.nests[1].evidence = "for (;;)", "`s` is a sum reduction at line 11"
    diff = b"--- a/src/a.c\n+++ b/src/a.c\n@@ -11,1 +11,2 @@\n+#pragma <kernel>\n for (;;)\n"
    diff += b"@@ -90,1 +91,2 @@\n+#pragma <data>\n done\n"
    text = page(advisor.advise([stencil.profile()], Question()), advisor.devices, changes(diff))
    marks = ['class="answer', 'href="#loop-0"', "<mark>`s` is a sum", "&lt;kernel&gt;", 'id="loop-1"']
    marks += ["The rest of the patch", "&lt;data&gt;", "Speedup by device"]
    assert [text.index(mark) for mark in marks] == sorted(text.index(mark) for mark in marks)
    assert re.findall(r"<ins>\+#pragma &lt;(\w+)", text) == ["kernel", "data"]
