"""The advice as SARIF 2.1.0, from which editors and CI show each verdict at its line."""

import json
import re
from importlib.metadata import version
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import quote

from portcast.advice.result import Advice
from portcast.advice.text import remarks, wording
from portcast.advice.text.citations import citations
from portcast.advice.text.units import percent, times
from portcast.outputs import OutputKind
from portcast.profiler.profile import Loop
from portcast.versioned import MOST_BYTES

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
ROOT = "SRCROOT"
RULES = {
    "advice": "Whether a port of the program pays.",
    "parallel": "The loop's iterations are independent.",
    "reduction": "The loop's iterations are independent but for a sum or the like.",
    "scan": "The loop is a prefix sum or a compaction.",
    "serial": "An iteration of the loop needs an earlier one.",
    "unknown": "The run did not show whether the loop's iterations are independent.",
}


def _objection(content: bytes) -> str:
    try:
        tools = [run["tool"]["driver"]["name"] for run in json.loads(content)["runs"]]
    except (ValueError, LookupError, TypeError, RecursionError):
        return "is not a whole SARIF log"
    return "" if tools == ["portcast"] else "holds the results of another tool"


SARIF_OUTPUT = OutputKind("a SARIF log", re.compile(rb'\{\s*"\$schema":'), MOST_BYTES, _objection)


def sarif(whole: Advice, source: Path) -> str:
    """`source` is the program's folder, to which the files' names are relative."""
    advice = whole.shown
    loops = sorted(whole.profile.loops, key=lambda loop: -loop.time_share)
    main = advice.best.production.main
    top = [(main.file, main.line)] if main else [(loop.file, loop.line) for loop in loops[:1]]
    answer = _result("advice", "note", wording.answer(advice), top)
    driver = {
        "name": "portcast",
        "version": version("portcast"),
        "rules": [{"id": name, "shortDescription": {"text": text}} for name, text in RULES.items()],
    }
    run = {
        "tool": {"driver": driver},
        "originalUriBaseIds": {ROOT: {"uri": source.resolve().as_uri().rstrip("/") + "/"}},
        "results": [answer, *(_verdict(advice, loop) for loop in loops)],
    }
    return json.dumps({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}, indent=1) + "\n"


def _verdict(advice: Advice, loop: Loop) -> dict[str, Any]:
    place, best = f"{loop.file}:{loop.line}", advice.best
    said = [f"{loop.verdict.capitalize()} loop, {percent(loop.time_share)} of the run: {loop.evidence}"]
    said += [
        f"Port it: {times(one.speedup)} on the {best.title}, bound by {one.bound_by}"
        for one in best.offloaded
        if one.place == place
    ]
    said += [
        f"It stays on the host: {one.why}"
        for one in best.on_host
        if one.place == place and one.why != loop.evidence
    ]
    blocked = [remarks.what_if(one, best.speedup) for one in advice.blockers if one.place == place]
    text = ". ".join(said + blocked) + "."
    result = _result(loop.verdict, "warning" if blocked else "note", text, [(loop.file, loop.line)])
    cited = [
        {"id": number, **_location(loop.file, line), "message": _message(finding)}
        for number, (line, finding) in enumerate(citations(loop))
    ]
    return result | ({"relatedLocations": cited} if cited else {})


def _result(rule: str, level: str, text: str, places: list[tuple[str, int]]) -> dict[str, Any]:
    return {
        "ruleId": rule,
        "ruleIndex": list(RULES).index(rule),
        "level": level,
        "message": _message(text),
        "locations": [_location(*place) for place in places],
    }


def _message(text: str) -> dict[str, str]:
    """SARIF reads `{0}` as a placeholder and `[a](b)` as a link (its sections 3.11.5 and 3.11.6)."""
    unlinked = re.sub(r"[\\\[\]]", r"\\\g<0>", text) if "](" in text else text
    return {"text": unlinked.replace("{", "{{").replace("}", "}}")}


def _location(file: str, line: int) -> dict[str, Any]:
    is_absolute = PurePath(file).is_absolute()
    uri = quote(file, errors="surrogateescape")
    artifact = {"uri": f"file://{uri}"} if is_absolute else {"uri": uri, "uriBaseId": ROOT}
    return {"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": max(1, line)}}}
