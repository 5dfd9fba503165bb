"""Columns such as Run1 to Run4, which hold the repeats of one measurement."""

import re

import numpy as np
import pandas as pd

from portcast.parameters.reading.names import without_unit

_LAST_NUMBER = re.compile(r"(.*?)(\d{1,4})(\D*)")
_REPEAT_WORD = re.compile(
    r"(?i)(run|rep|repeat|repetition|trial|try|sample|measurement|iter|iteration)[\W_]*$"
)
MOST_LEAN = 0.1  # in the logarithm: how far one repeat may lie above another in a typical row


def numbered_columns(names: list[str], stem: str) -> list[str]:
    """The columns whose name is `stem` with a number in it, if there are several."""

    def letters(name: str) -> str:
        return re.sub(r"[\W\d_]", "", name).casefold()

    numbered = [name for name in names if _LAST_NUMBER.fullmatch(name) and not re.search(r"\d", stem)]
    found = [name for name in numbered if letters(stem) in (letters(name), letters(without_unit(name)))]
    return found if len(found) > 1 else []


def repeats_of(target: str, numbers: pd.DataFrame) -> list[str]:
    """The other columns that measure the target again.

    They count up by one. Times at 1, 2 and 3 threads do so too, so the name or the values must say "repeat".
    """
    own = _LAST_NUMBER.fullmatch(target)
    if not own:
        return []
    matches = filter(None, map(_LAST_NUMBER.fullmatch, numbers))
    family = {
        found[0]: int(found[2])
        for found in matches
        if (found[1].casefold(), found[3].casefold()) == (own[1].casefold(), own[3].casefold())
    }
    others = [name for name in family if name != target]
    if _REPEAT_WORD.search(own[1]):
        return others
    if own[1] == "column" or min(family.values()) > 1 or np.ptp(list(family.values())) >= len(family):
        return []
    logarithms = np.log(numbers[list(family)].where(numbers[list(family)] > 0))
    lean = logarithms[others].sub(logarithms[target], axis=0).median().abs()
    return others if (lean < MOST_LEAN).all() else []
