"""The advice as one self-contained page."""

import shlex
from collections.abc import Mapping, Sequence

from portcast.advice.result import Advice
from portcast.advice.text import charts, production, remarks, wording
from portcast.advice.text.listing import ShownHunk, listing
from portcast.advice.text.loop_table import loop_rows
from portcast.advice.text.units import count, duration, listed, percent, volume
from portcast.devices import Device
from portcast.report.pages import render_page


def page(whole: Advice, devices: Mapping[str, Device], patch: Sequence[ShownHunk] = ()) -> str:
    advice = whole.shown
    names = list(advice.devices)
    shown = {(row.file, row.line) for one in advice.devices.values() for row in loop_rows(one) if row.file}
    # Of loops that start on one line, the outermost is the hottest and comes first.
    loops = {
        (loop.file, loop.line): loop for loop in reversed([*advice.profile.loops, *advice.profile.nests])
    }
    moved = {(one.file, one.line): one for one in advice.best.offloaded}
    places = sorted(sorted(shown), key=lambda place: (place not in moved, -loops[place].time_share))
    listings = [listing(loops[place], patch) for place in places]
    # A loop around kernels would repeat their hunks.
    listings = [
        one._replace(
            changes=[it for it in one.changes if not any(it in up.changes for up in listings[:index])]
        )
        if place not in moved
        else one
        for index, (place, one) in enumerate(zip(places, listings, strict=True))
    ]
    return render_page(
        "advice.html",
        title=shlex.join(advice.profile.command) or "the program",
        answer=wording.answer(advice),
        recommendation=advice.recommendation,
        rule=wording.rule(advice),
        remarks=[
            *production.remarks(whole),
            *remarks.about_the_run(advice),
            *(("Memory", text) for text in remarks.too_large(advice.devices)),
            *(("Note", text) for text in advice.notes),
        ],
        device_cells=wording.device_cells(advice, names),
        speedups=charts.speedups(advice),
        ports=[_port(advice, name, devices[name]) for name in names],
        anchors={place: number for number, place in enumerate(places)},
        listings=[(one, percent(one.loop.time_share)) for one in listings],
        other_changes=[one for one in patch if not any(one in it.changes for it in listings)],
        has_patch=bool(patch),
    )


def _port(advice: Advice, name: str, device: Device) -> dict[str, object]:
    port = advice.devices[name]
    arrays = [
        [
            array.name,
            volume(array.bytes),
            count(array.copies),
            volume(array.copied_bytes),
            duration(array.transfer_seconds),
            "yes" if array.resident else "no",
            listed([cause.where for cause in array.copied_for]),
        ]
        for array in port.arrays
    ]
    header = ["Array", "Used", "Copies", "Copied", "Time", "Resident", "Copied between kernels for"]
    return {
        "name": name,
        "advice": port,
        "verdict": wording.verdict(port),
        "rows": loop_rows(port),
        "remarks": [
            *remarks.findings(advice, name),
            *(("Caution", warning) for warning in port.warnings),
            *(("Hint", text) for text in remarks.hints(advice, [name])),
        ],
        "breakdown": charts.breakdown(advice, name) if port.offloaded else None,
        "roofline": charts.roofline(port, device.data_sheet),
        "array_cells": [header, *arrays] if arrays and port.transfer_basis != "shared memory" else None,
    }
