"""The report on a patch, for a terminal."""

from collections.abc import Iterator
from pathlib import Path
from textwrap import fill

from portcast.advice.text.units import duration, listed, percent, times
from portcast.port.flags import title
from portcast.port.patch import IS_CONCURRENT, NEEDS_UNIFIED
from portcast.port.result import Port, Speedup

WIDTH, MOST_LOOPS, MOST_REGIONS = 100, 12, 8
_MODELS = {"openmp": "OpenMP target directives", "openacc": "OpenACC directives", "concurrent": IS_CONCURRENT}


def _row(label: str, words: str) -> str:
    """Names come from a file, so control characters in them must not reach the terminal."""
    safe = "".join(letter if letter.isprintable() else " " for letter in words)
    return fill(
        safe,
        WIDTH,
        initial_indent=f"{label:<10}" if label else "",
        subsequent_indent=" " * (10 if label else 0),
        break_long_words=False,
        break_on_hyphens=False,
    )


def _speedup(one: Speedup) -> str:
    return f"{times(one.speedup)} ({times(one.low)} to {times(one.high)})"


def standing(port: Port) -> str:
    """What its check has shown of a patch, for the first line of the report and of the patch itself."""
    if port.check is None or not port.check.ran_kernels:
        return "this patch is UNCHECKED"
    return (
        "this patch passed its check" if port.check.verdict == "passed" else "this patch is UNCHECKED in part"
    )


def _kind(port: Port) -> str:
    return _MODELS[port.model] + (f" for {title(port.compiler)}" if port.compiler else "")


def heading(port: Port) -> str:
    """For the patch's first line, where `portcast check` reads it."""
    return f"{standing(port)}. It has {_kind(port)}" + NEEDS_UNIFIED * (port.memory == "unified")


def _rows(port: Port, output: Path) -> Iterator[tuple[str, str]]:
    if not port.files:
        yield "", f"No patch for the {port.title}: {port.why}."
    else:
        loops = f"{len(port.ported)} loop{'s' if len(port.ported) > 1 else ''}"
        yield (
            "",
            (
                f"{standing(port)[0].upper()}{standing(port)[1:]}. "
                f"Wrote {output}: {_kind(port)} on {loops}, "
                f"{port.share_of_advised:.0%} of the advised time. Apply it with `patch -p1`."
            ),
        )
        yield "", ""
        yield (
            "Forecast",
            (
                f"on the {port.title}, this run against one core: this patch {_speedup(port.forecast)}, "
                f"the full advice {_speedup(port.advice)}"
            ),
        )
        run = port.forecast.seconds
        yield (
            "Run",
            f"host {duration(run.host)} + kernels {duration(run.kernels + run.launches)} "
            f"+ transfers {duration(run.transfers)}",
        )
    for one in port.ported[:MOST_LOOPS]:
        simpler = (
            f"; not {one.advised_mapping} as advised, since {one.why_simpler}"
            if one.why_simpler and one.advised_mapping not in (None, one.mapping)
            else f"; fewer loops are collapsed, since {one.why_simpler}"
            if one.why_simpler
            else ""
        )
        code = f"; {one.registers} registers" if one.registers else ""
        code += f", and {one.spilled_bytes} bytes spilled" if one.spilled_bytes else ""
        yield (
            "Ported",
            f"{one.place}, {percent(one.time_share)} of the run, "
            + (
                f"a call of {one.routine}"
                if one.routine
                else f"{one.basis}, {one.mapping} mapping{simpler}{code}"
            ),
        )
    if rest := port.ported[MOST_LOOPS:]:
        yield "Ported", listed([one.place for one in rest])
    longest = sorted(port.regions, key=lambda one: -len(one.arrays))[:MOST_REGIONS]
    for region in (one for one in port.regions if one in longest):
        yield "Resident", f"{listed(region.arrays, 12)} at {region.place}"
    if others := [one for one in port.regions if one not in longest]:
        names = list(dict.fromkeys(name for one in others for name in one.arrays))
        yield "Resident", f"{listed(names, 12)} at {listed([one.place for one in others], 3)}"
    if port.updates:
        yield "Updates", f"around the host code at {listed([one.place for one in port.updates])}"
    for left in port.left:
        yield "Left", f"{left.place}, {percent(left.time_share)} of the run: {left.reason}. {left.by_hand}"
    for note in port.notes:
        yield "Note", note
    for compiler, words in list(port.flags.items())[:1]:
        yield "Flags", f"{compiler}: {words}"


def port_text(port: Port, output: Path) -> str:
    report = "\n".join(_row(*row) for row in _rows(port, output))
    return f"{report}\n\n{port.check.text()}" if port.check else report
