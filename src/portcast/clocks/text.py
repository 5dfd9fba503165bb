"""Clock advice for a terminal."""

from portcast.clocks.advice import ClockAdvice, SettingForecast
from portcast.clocks.counters import printable
from portcast.report.tables import aligned

MOST_KERNELS = 15
_BASIS = {
    "measured": "fitted on measurements of this card",
    "extrapolated": "extrapolated from other cards",
}


def advice_text(advice: ClockAdvice) -> str:
    best = advice.run.recommended
    limit = (
        "" if advice.max_slowdown_percent is None else f" within {advice.max_slowdown_percent:g}% slowdown"
    )
    settings = [
        [
            f"{'*' if _clocks(each) == _clocks(best) else ' '} {_clocks(each)}",
            _amount(each.seconds, "s"),
            f"{_amount(each.low, 's')} to {_amount(each.high, 's')}" if each.low else "unavailable",
            _amount(each.joules, "J"),
            *_changes(each),
        ]
        for each in advice.run.settings
    ]
    kernels = [
        [
            printable(kernel.name, 40),
            str(kernel.launches),
            _amount(kernel.profiled_seconds, "s"),
            f"{kernel.dram_percent:.0f}%",
            f"{kernel.core_percent:.0f}%",
            _clocks(kernel.recommended),
            *_changes(kernel.recommended),
        ]
        for kernel in advice.kernels[:MOST_KERNELS]
    ]
    time, energy = _changes(best)
    base = f"{advice.base_core_mhz}/{advice.base_memory_mhz}"
    lines = [
        f"Least energy{limit} on {advice.device}: core {best.core_mhz} MHz, memory {best.memory_mhz} MHz.",
        f"Forecast against {base} MHz: energy {energy}, time {time}.",
        f"Time is {_BASIS[advice.basis]}. Energy is {_BASIS[advice.energy_basis]}.",
        "",
        f"  To set them:  {best.command}",
        f"  To undo:      {best.undo}",
        f"  Under Slurm:  srun {best.slurm}",
        "",
        f"The whole run ({advice.run.launches} launches, without the time between them):",
        *_table(["  core/memory MHz", "time", "90% interval", "energy", "time", "energy"], settings),
        "",
        f"Kernels, longest first ({len(kernels)} of {len(advice.kernels)}; --json has each at each setting):",
        *_table(["kernel", "launches", "profiled", "DRAM", "core", "best MHz", "time", "energy"], kernels),
        "",
        *advice.warnings,
        "Nothing was changed.",
    ]
    return "\n".join(lines)


def _clocks(outcome: SettingForecast) -> str:
    return f"{outcome.core_mhz}/{outcome.memory_mhz}"


def _changes(outcome: SettingForecast) -> list[str]:
    return [f"{outcome.slowdown_percent:+z.1f}%", f"{-outcome.energy_saving_percent:+z.1f}%"]


def _amount(value: float | None, unit: str) -> str:
    if value is None:
        return "unavailable"
    scale, prefix = (1, "") if value >= 1 else (1e3, "m") if value >= 1e-3 else (1e6, "u")
    return f"{value * scale:#.4g}".rstrip(".") + f" {prefix}{unit}"


def _table(header: list[str], rows: list[list[str]]) -> list[str]:
    return aligned([header, *rows], [False] + [True] * len(header[1:]))
