"""The table of the patches that the workflow wrote, and of what their checks showed."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from portcast.port.result import Port
from portcast.report.section import ReportSection

COLUMNS = [
    "program",
    "model",
    "device",
    "share of advised time",
    "forecast",
    "full advice",
    "check",
    "copies checked",
    "not checked",
]


def write_ports(results: Sequence[Path], left_out: Mapping[str, str]) -> None:
    """`left_out` has the examples that could not be built, each with the line that installs what it needs."""
    rows, notes = [], dict[str, None]()
    for path in results:
        port, name = Port.model_validate_json(path.read_bytes()), Path(path.stem).stem
        skipped = [step for step in port.check.steps if step.status == "not checked"] if port.check else []
        rows.append(
            [
                *(name, port.model, port.device, port.share_of_advised),
                *(port.forecast.speedup, port.advice.speedup),
                port.check.verdict if port.check else "no patch",
                "yes" if port.check and port.check.copies_checked else "no",
                "; ".join(step.title for step in skipped),
            ]
        )
        for step in (one for one in skipped if one.name != "gpu"):
            notes[f"A step of a patch's check did not run. {step.title}: {step.text.splitlines()[0]}"] = None
        if port.check and port.check.verdict != "passed":
            notes[f"A patch for {name} did not pass its check: see {path.with_suffix('.txt')}."] = None
    with ReportSection("advice_ports", "advice", "Patches and their checks") as section:
        section.table(
            "advice_ports",
            pd.DataFrame(rows, columns=COLUMNS),
            "The patches in results/port/. Speedups are forecasts, against one core. The check built and ran "
            "each patch on this machine, and compared its output with the original's.",
        )
        for note in notes:
            section.leave_out(note)
        for name, remedy in left_out.items():
            section.leave_out(f"The example {name} is left out, for lack of a tool: {remedy}")
