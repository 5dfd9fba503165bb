"""Every function whose calls are recorded."""

from functools import cache

from portcast.profiler.calls import algebra, fftw, mpi
from portcast.profiler.calls.recipes import Recipe
from portcast.profiler.profile.routines import routines


@cache
def recipes() -> dict[str, Recipe]:
    """By symbol."""
    dense = [routine for routine in routines().values() if routine.entry.library != "FFTW"]
    found = [*(one for routine in dense for one in algebra.recipes(routine)), *fftw.recipes(), *mpi.recipes()]
    return {recipe.symbol: recipe for recipe in found}


def recipe_file() -> str:
    """What the plugin reads."""
    return "".join(recipe.line() for recipe in recipes().values())
