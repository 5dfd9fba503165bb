"""Whether series of numbers agree, given how far the original's own rounding moves them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from portcast.running.comparing.result import Comparison, Tolerance

Values = NDArray[np.float64]
Mask = NDArray[np.bool_]
MOVES = 8  # a port may differ by this many times the largest move that was seen
NEIGHBOURS = 8  # on each side. One number may not have moved by chance, so theirs count for it too


def gaps(first: Values, second: Values) -> Values:
    """0 where both are the same infinity or not numbers, and infinite where only one is."""
    with np.errstate(invalid="ignore", over="ignore"):
        same = (first == second) | (np.isnan(first) & np.isnan(second))
        return np.where(same, 0, np.nan_to_num(abs(first - second), nan=np.inf, posinf=np.inf))


def allowance(original: Values, rounded: Sequence[Values], unit: Values | float = 0) -> Values:
    """A move of one `unit`, the last digit that is printed, may stand for a far smaller one."""
    moves = np.zeros(len(original))
    for other in rounded:
        move = gaps(original, other)
        moves = np.maximum(moves, np.where(np.isfinite(move) & (move > 1.01 * unit), move, 0))
    if not moves.any():
        return moves
    from scipy.ndimage import maximum_filter1d  # it is slow to import, and most runs never need it

    widest: Values = maximum_filter1d(moves, 2 * NEIGHBOURS + 1)
    return MOVES * widest


def beyond(original: Values, other: Values, tolerance: Tolerance, unit: Values | float = 0) -> Mask:
    size = np.nan_to_num(abs(original), posinf=0)
    floor = np.maximum(np.maximum(tolerance.relative * size, tolerance.absolute), 1.01 * unit)
    return gaps(original, other) > floor


def count_agreeing(found: Comparison, original: Values, other: Values) -> None:
    found.numbers += len(original)
    gap = gaps(original, other)
    if gap.any():
        sizes = np.maximum(abs(original), abs(other))[gap > 0]
        found.largest = max(found.largest, float((gap[gap > 0] / sizes).max()))


def worst(original: Values, other: Values, allowed: Values, where: Mask) -> float:
    """How many times its allowance the largest gap is. It is infinite if rounding cannot explain one."""
    with np.errstate(all="ignore"):  # an infinite gap over an infinite allowance is no number
        ratios = gaps(original, other)[where] / allowed[where]
    return float(np.where(np.isnan(ratios), np.inf, ratios).max())
