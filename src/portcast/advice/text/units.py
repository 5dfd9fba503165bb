"""Figures as people read them. A forecast has two significant digits at best."""

from collections.abc import Sequence


def _rounded(value: float, digits: int = 2) -> str:
    return f"{float(f'{value:.{digits}g}'):,.12g}" if value < 1e9 else f"{value:.1e}"


def factor(value: float) -> str:
    return f"{value:.1f}" if 0.995 <= value < 9.95 else _rounded(value)


def times(value: float) -> str:
    return f"{factor(value)}x"


def count(value: float) -> str:
    for scale, word in ((1e9, " billion"), (1e6, " million")):
        if value >= scale:
            return _rounded(value / scale) + word
    return f"{value:,.0f}" if value < 1e4 else _rounded(value)


def size(value: float, digits: int = 3) -> str:
    return _rounded(value, digits)


def percent(share: float) -> str:
    return "<0.1%" if share < 0.0005 else f"{share:.1%}"


def _scaled(value: float, units: dict[str, float]) -> str:
    unit = next((name for name, scale in units.items() if value >= scale), [*units][-1])
    return f"{_rounded(value / units[unit])} {unit}"


def duration(seconds: float) -> str:
    return _scaled(seconds, {"h": 3600, "s": 1, "ms": 1e-3, "us": 1e-6}) if seconds else "0 s"


def volume(size_bytes: float) -> str:
    return _scaled(size_bytes, {"TB": 1e12, "GB": 1e9, "MB": 1e6, "kB": 1e3, "B": 1})


def listed(names: Sequence[str], most: int = 6) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def source_name(array_name: str) -> str:
    """A profile numbers the arrays that share a name, and says where each is from."""
    return array_name.partition(" #")[0]
