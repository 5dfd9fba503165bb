"""Numbers as programs and spreadsheets write them: with a decimal point or comma, and grouped digits."""

import re
from collections.abc import Collection, Iterable, Mapping

import numpy as np

from portcast.errors import InputError
from portcast.stats.encoding import Floats

_OTHER = {".": ",", ",": "."}
_GROUPING = "_' \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}\N{RIGHT SINGLE QUOTATION MARK}"
_SIGN = "[-+\N{MINUS SIGN}]?"


def _number(mark: str) -> re.Pattern[str]:
    """Grouped digits never have an exponent, so 2.858e-05 has one reading."""
    # One sign groups all the digits of a number, so the comma of 1 206,526 starts its decimals.
    grouped = rf"[1-9]\d{{0,2}}([{_OTHER[mark]}{_GROUPING}])\d{{3}}(?:\1\d{{3}})*(?:[{mark}]\d*)?"
    fraction = rf"(?:\d+[{mark}]\d*|[{mark}]\d+)"
    decimal = rf"(?:\d+|{fraction})(?:[edq]{_SIGN}\d+)?"
    bare_exponent = rf"{fraction}[-+][1-9]\d\d"  # Fortran drops the E to make room for a third digit
    hexadecimal = rf"0x[\da-f]+(?:[{mark}][\da-f]*)?p[-+]?\d{{1,4}}"  # printf's %a
    return re.compile(rf"{_SIGN}(?:{decimal}|{grouped}|{bare_exponent}|{hexadecimal})", re.ASCII | re.I)


_NUMBER = {mark: _number(mark) for mark in _OTHER}
_TO_PYTHON = {mark: str.maketrans(f"{mark}\N{MINUS SIGN}", ".-", _OTHER[mark] + _GROUPING) for mark in _OTHER}
_EITHER = re.compile(rf"{_SIGN}[1-9]\d{{0,2}}([.,])\d{{3}}")
_EXPONENT = re.compile(r"[dq]|(?<=[\d.])(?=[-+])", re.I)
_NUMPY_REPR = re.compile(r"np\.(?:float|u?int)\d+\((.*)\)")


def _unwrapped(text: str) -> str:
    """NumPy 2 shows a scalar as np.float64(1.5)."""
    return wrapped[1] if (wrapped := _NUMPY_REPR.fullmatch(text)) else text


def is_number(text: str) -> bool:
    return any(number.fullmatch(_unwrapped(text)) for number in _NUMBER.values())


def parse(texts: Iterable[str], mark: str) -> Floats:
    """The value of each text, or NaN where it is not a finite number with this decimal mark."""
    values = np.array([_value(_unwrapped(text), mark) for text in texts], float)
    return np.where(np.isfinite(values), values, np.nan)


def _value(text: str, mark: str) -> float:
    if not _NUMBER[mark].fullmatch(text):
        return np.nan
    text = text.translate(_TO_PYTHON[mark])
    try:
        return float.fromhex(text) if "x" in text.lower() else float(_EXPONENT.sub("e", text))
    except OverflowError:
        return np.nan


def decimal_marks(columns: Mapping[str, Collection[str]], delimiter: str) -> dict[str, str]:
    """Each column's decimal mark. 1,024 reads either way: its column decides, or else the whole file."""
    certain: dict[str, dict[str, str]] = {name: {} for name in columns}
    doubtful: dict[str, dict[str, str]] = {name: {} for name in columns}
    for name, texts in columns.items():
        for text in map(_unwrapped, texts):
            if "." not in text and "," not in text:
                continue
            if either := _EITHER.fullmatch(text):
                doubtful[name].setdefault(either[1], text)
                continue
            for mark, number in _NUMBER.items():
                if mark not in certain[name] and number.fullmatch(text):
                    certain[name][mark] = text

    in_file = {mark for found in certain.values() for mark in found}
    if not in_file:
        seen = {mark for found in doubtful.values() for mark in found}
        in_file = seen if seen == {"."} or delimiter == ";" else set()
    marks = {}
    for name in columns:
        if len(certain[name]) > 1:
            raise InputError(
                f"column {name} has both {' and '.join(certain[name].values())}: use one decimal mark"
            )
        choices = set(certain[name]) or in_file
        guessed = delimiter == ";" and not any(certain.values())
        if doubtful[name] and (len(choices) != 1 or (guessed and _beside_hundreds(columns[name]))):
            raise InputError(
                f"column {name} has {min(doubtful[name].values())}, whose mark may start decimals or group "
                "thousands: save the table with decimal points and no digit grouping"
            )
        marks[name] = max(choices, default=".")
    return marks


def _beside_hundreds(texts: Collection[str]) -> bool:
    """Whether a value such as 1.210 stands among whole numbers such as 619, and so may well be 1210."""
    wholes = [float(text) for text in texts if text.isascii() and text.isdigit()]
    leading = [
        int(re.sub(r"\D", "", text)[:-3]) for text in map(_unwrapped, texts) if _EITHER.fullmatch(text)
    ]
    return max(wholes, default=0) >= max(100, 10 * max(leading))
