"""The page, as a browser lays it out."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

from portcast.advice.advisor import Question
from portcast.advice.text.page import page

HOSTILE = '</pre><script>document.title = "run"</script><img src=x onerror="alert(1)"> a < b && c'

# The page allows no script of its own, so this one frames it and reports on it.
PROBE = """<!doctype html><iframe src="advice.html" width="WIDTH" height="900"></iframe>
<pre id="out"></pre><script>
document.querySelector("iframe").onload = (event) => {
  const page = event.target.contentDocument, all = (query) => [...page.querySelectorAll(query)];
  all("details").forEach((part) => (part.open = true));
  const outside = (part) => {
    const inner = part.getBoundingClientRect(), outer = part.closest("svg").getBoundingClientRect();
    return inner.left < outer.left - 1 || inner.right > outer.right + 1 || inner.bottom > outer.bottom + 1;
  };
  out.textContent = JSON.stringify({
    answer: page.querySelector(".answer").textContent,
    foreign: all("script, img, link, iframe").length,
    sources: all("pre").map((part) => part.textContent),
    charts: ["#speedups", ".breakdown", ".roofline"].map((name) => all(name + " svg").length),
    clipped: all("svg text, svg rect, svg circle").filter(outside).map((part) => part.outerHTML),
    broken: all("a").filter((link) => !page.getElementById(link.hash.slice(1))).length,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
  });
};
</script>"""


@pytest.fixture
def hostile_page(stencil, advisor):
    stencil.nests[1].source = stencil.nests[1].function = stencil.nests[1].evidence = HOSTILE
    stencil.nests[1].file = "<img src=y>.c"
    stencil.arrays["a"].name = "<script>a</script>"
    profile = stencil.profile(command=["./a", "<script>"], warnings=[HOSTILE])
    return page(advisor.advise([profile], Question(target_speedup=5), ["v100", "l40s"]), advisor.devices)


def test_text_is_escaped_and_nothing_is_fetched(hostile_page):
    assert not re.search(r"<(script|img|link)|https?://|url\(", hostile_page)
    assert "a &lt; b &amp;&amp; c" in hostile_page


def test_a_program_with_nothing_to_offload_has_a_page(made, advisor):
    text = page(advisor.advise([made().profile()], Question()), advisor.devices)
    assert "Do not port" in text


@pytest.mark.quick_cases
@pytest.mark.parametrize("width", [420, 1100])
def test_in_a_browser(hostile_page, tmp_path, width):
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on the PATH")
    (tmp_path / "advice.html").write_text(hostile_page)
    (tmp_path / "probe.html").write_text(PROBE.replace("WIDTH", str(width)))
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-sync"
    flags += " disable-component-update allow-file-access-from-files dump-dom" + (
        " no-sandbox" if os.geteuid() == 0 else ""
    )
    command = [chromium, *(f"--{flag}" for flag in flags.split()), f"--user-data-dir={tmp_path / 'user'}"]
    done = subprocess.run(
        [*command, (tmp_path / "probe.html").as_uri()], capture_output=True, text=True, timeout=300
    )
    seen = json.loads(html.unescape(re.search(r'<pre id="out">(.*?)</pre>', done.stdout, re.DOTALL)[1]))
    assert "as fast as on one core" in seen.pop("answer")
    assert [HOSTILE in source for source in seen.pop("sources")] == [True]
    assert seen == {"foreign": 0, "charts": [1, 2, 2], "clipped": [], "broken": 0, "overflow": 0}
