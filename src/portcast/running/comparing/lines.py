"""Lines of text as words and numbers."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import filterfalse, takewhile

import numpy as np
from numpy.typing import NDArray

from portcast.running.runs import ERRORS, Run

QUOTED_LETTERS = 80
# A text is compared again with each new witness and in each step, so the last few long ones are kept parsed.
KEPT_TEXTS, FEWEST_KEPT_LETTERS = 16, 10_000
_HEX = r"\b(?:0x[0-9a-f]+|(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{8,})\b(?!\.\d)"
_DECIMAL = r"(?:(?<![\w.])[-+])?(?:(?:\d+\.?\d*|\.\d+)(?:[ed][-+]?\d+)?|\b(?:nan|inf(?:inity)?)\b)|\*{3,}"
_NUMBER = re.compile(rf"((?<![.\w]){_HEX}|{_DECIMAL})", re.IGNORECASE)
_REAL = re.compile(
    r"[-+]?((\d+\.\d*|\.\d+)([ed][-+]?\d+)?|\d+[ed][-+]?\d{1,3}|nan|inf(inity)?)", re.IGNORECASE
)
_ADDRESS = re.compile(r"0x0*(5[56]|7[c-f]|aa|ff)[0-9a-f]{10}")  # where Linux puts heaps, libraries and stacks
_RUNTIME_MESSAGE = re.compile(r"libgomp: |OMP: |Note: The following floating-point exceptions")

Words = tuple[str, ...]


def is_whole(number: str) -> bool:
    return number.lstrip("+-").isdigit()


def is_address(number: str) -> bool:
    return bool(_ADDRESS.fullmatch(number))


def value(number: str) -> float | None:
    """None for what has no size, such as a checksum in hexadecimal or Fortran's stars."""
    return float(number.lower().replace("d", "e")) if is_whole(number) or _REAL.fullmatch(number) else None


def unit(number: str) -> float:
    """What the last digit counts, if there are so many that rounding may tip it over."""
    mantissa, _, exponent = number.lower().replace("d", "e").partition("e")
    if not _REAL.fullmatch(number) or len(mantissa.replace(".", "").lstrip("+-0")) < 3 or "n" in mantissa:
        return 0
    return float(10.0 ** min(300.0, float(exponent or 0) - len(mantissa.partition(".")[2])))


class OutputLine:
    __slots__ = ("numbers", "row", "text", "words")

    def __init__(self, text: str, row: int = 0) -> None:
        parts = _NUMBER.split(text)
        self.text, self.row, self.numbers = text, row, parts[1::2]
        self.words: Words = tuple(["".join(part.split()) for part in parts[::2]])

    def quoted(self, around: int = 0) -> str:
        whole = " ".join(self.text.split())
        start = max(0, around - QUOTED_LETTERS // 2) if len(whole) > QUOTED_LETTERS else 0
        part = "".join(one if one.isprintable() else "?" for one in whole[start : start + QUOTED_LETTERS])
        return ("..." if start else "") + part + ("..." if len(whole) > start + QUOTED_LETTERS else "")


class Numbers:
    """Those in one place of each line of a series."""

    def __init__(self, texts: list[str]) -> None:
        self.texts = np.array(texts, object)

    @cached_property
    def _values(self) -> list[float | None]:
        return list(map(value, self.texts))

    @cached_property
    def values(self) -> NDArray[np.float64]:
        return np.array([math.nan if one is None else one for one in self._values], float)

    @cached_property
    def has_size(self) -> NDArray[np.bool_]:
        return np.array([one is not None for one in self._values], bool)

    @cached_property
    def is_whole(self) -> NDArray[np.bool_]:
        return np.array(list(map(is_whole, self.texts)), bool)

    @cached_property
    def units(self) -> NDArray[np.float64]:
        return np.array(list(map(unit, self.texts)), float)


class Series(list[OutputLine]):
    """Lines that differ only in their numbers."""

    def __init__(self) -> None:
        super().__init__()
        self._columns: dict[int, Numbers] = {}

    def column(self, place: int) -> Numbers:
        if place not in self._columns:
            self._columns[place] = Numbers([line.numbers[place] for line in self])
        return self._columns[place]


def texts_of(run: Run, name: str, ignored: Sequence[re.Pattern[str]]) -> list[str]:
    texts = filter(str.strip, run.output.get(name, b"").decode(errors="replace").splitlines())
    own = filterfalse(_RUNTIME_MESSAGE.match, texts) if name == ERRORS else texts
    return [text for text in own if not any(one.search(text) for one in ignored)] if ignored else list(own)


@lru_cache(KEPT_TEXTS)
def count_numbers(text: str) -> int:
    return len(_NUMBER.findall(text))


def by_words(texts: Sequence[str], ordered: bool) -> Mapping[Words, Series]:
    """The result may be shared, so it must not be changed. Ranks' lines are sorted by their numbers."""
    parse = _parsed if sum(map(len, texts)) >= FEWEST_KEPT_LETTERS else _parsed.__wrapped__
    return parse(tuple(texts), ordered)


@lru_cache(KEPT_TEXTS)
def _parsed(texts: tuple[str, ...], ordered: bool) -> Mapping[Words, Series]:
    series = defaultdict[Words, Series](Series)
    for row, text in enumerate(texts):
        parsed = OutputLine(text, row)
        series[parsed.words].append(parsed)
    for lines in () if ordered else series.values():
        lines.sort(
            key=lambda line: ([*filter(is_whole, line.numbers)], [value(one) or 0 for one in line.numbers])
        )
    return dict(series)


def side_by_side(original: OutputLine | None, other: OutputLine | None, place: int | None = None) -> str:
    """From a little before their difference."""
    lines = [one or OutputLine("(nothing)") for one in (original, other)]
    texts = [" ".join(line.text.split()) for line in lines]
    starts = [sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(*texts, strict=False)))] * 2
    if place is not None:
        starts = [[*_NUMBER.finditer(text)][place].start() for text in texts]
    return ":\n    original: {}\n    patched:  {}".format(*map(OutputLine.quoted, lines, starts))
