"""The advice on one screen of a terminal."""

from collections.abc import Collection, Iterable, Iterator
from itertools import accumulate, chain
from pathlib import PurePath
from textwrap import shorten

import typer

from portcast.advice.result import Advice
from portcast.advice.text import production, remarks, wording
from portcast.advice.text.loop_table import LoopRow, loop_rows
from portcast.advice.text.units import times
from portcast.report.plain_text import WIDEST, paragraph, table

MOST_DEVICES, MOST_LOOPS, MOST_LOOP_LINES, MOST_HINTS = 5, 8, 18, 3
LONGEST_PATH, LONGEST_REASON = 18, 160
COLOURS = {"port": "green", "uncertain": "yellow", "do not port": "red"}


def screen(whole: Advice, every_device: bool = False, width: int = WIDEST, coloured: bool = False) -> str:
    advice = whole.shown
    answer = "\n".join(paragraph(wording.answer(advice), width))
    shown = list(advice.devices) if every_device else _shown_devices(advice)
    parts = [
        [typer.style(answer, fg=COLOURS[advice.recommendation], bold=True) if coloured else answer],
        _loops(advice, width),
        _devices(advice, shown, width),
        _labelled(chain(production.remarks(whole), _remarks(advice, shown)), width),
    ]
    return "\n\n".join(filter(None, ("\n".join(lines) for lines in parts)))


def _remarks(advice: Advice, shown: list[str]) -> Iterator[remarks.Remark]:
    yield from remarks.about_the_run(advice)
    yield from remarks.findings(advice, advice.best_device)
    # Where the best device shares the host's memory, those who have another still need to know what to keep.
    apart = [name for name in shown if advice.devices[name].transfer_basis != "shared memory"]
    if apart and apart[0] != advice.best_device:
        yield from (
            (label, f"on {apart[0]}, {text}") for label, text in remarks.data(advice.devices[apart[0]])
        )
    yield from (("Caution", f"on {name}, {text}") for name in shown for text in advice.devices[name].warnings)
    yield from (("Memory", text) for text in remarks.too_large(advice.devices))
    yield from (("Hint", text) for text in list(remarks.hints(advice, shown))[:MOST_HINTS])
    yield from (("Note", note) for note in advice.notes)


def _shown_devices(advice: Advice) -> list[str]:
    """The first, then those whose forecasts rest on timings, then the next best."""
    names = list(advice.devices)
    wanted = sorted(
        names,
        key=lambda name: (
            name != advice.best_device,
            bool(advice.devices[name].warnings),
            advice.devices[name].basis != "calibrated",
        ),
    )
    return [name for name in names if name in wanted[:MOST_DEVICES]]


def _devices(advice: Advice, shown: list[str], width: int) -> Iterator[str]:
    if not any(device.offloaded for device in advice.devices.values()):
        yield from paragraph(f"Nothing pays on {', '.join(sorted(advice.devices))}.", width)
        return
    yield from chain.from_iterable(table(wording.device_cells(advice, shown), width, right=range(2, 5)))
    rest: dict[str, list[str]] = {}
    for name in (one for one in advice.devices if one not in shown):
        long = advice.devices[name].production
        rest.setdefault(long.baseline.name, []).append(f"{name} {times(long.speedup_baseline)}")
    if rest:
        also = [f"Also, against {rival}: {', '.join(figures)}." for rival, figures in rest.items()]
        yield from paragraph(" ".join(also), width)
    yield from paragraph(wording.rule(advice), width)


def _short_path(file: str, files: Collection[str]) -> str:
    """A long path loses its folders, unless they tell it from another."""
    name = PurePath(file).name
    is_alone = sum(PurePath(other).name == name for other in files) == 1
    return name if len(file) > LONGEST_PATH and is_alone else file


def _loop_cells(row: LoopRow, files: Collection[str]) -> list[str]:
    # The first finding is the weightiest; the JSON and the page have them all.
    reason = shorten(row.remark.split("; ")[0], LONGEST_REASON, placeholder=" ...", break_on_hyphens=False)
    return [
        f"{_short_path(row.file, files)}:{row.line}" if row.file else "others" if row.speedup else "the rest",
        row.function.rpartition("::")[2],
        row.time,
        row.verdict,
        row.speedup or "stays",
        row.remark if row.speedup else reason,
    ]


def _loops(advice: Advice, width: int) -> Iterable[str]:
    """As many loops as leave the rest of the screen in view, once their reasons are wrapped."""
    headings = [
        "Loop",
        "Function",
        "Time",
        "Verdict",
        f"On {advice.best_device}",
        "Bound by, or why it stays",
    ]

    files = {loop.file for loop in (*advice.profile.loops, *advice.profile.nests)}

    def laid_out(most: int) -> list[list[str]]:
        rows = loop_rows(advice.best, most)
        return (
            table([headings, *(_loop_cells(row, files) for row in rows)], width, right=(2, 4)) if rows else []
        )

    fitting = sum(total <= MOST_LOOP_LINES for total in accumulate(map(len, laid_out(MOST_LOOPS)[1:])))
    return chain.from_iterable(laid_out(min(MOST_LOOPS, max(1, fitting))))


def _labelled(said: Iterable[remarks.Remark], width: int) -> Iterable[str]:
    return chain.from_iterable(table(list(said), width))
