"""The recipes of FFTW. Making a plan describes it to runtime/plans.c, and executing it asks what it does."""

from collections.abc import Iterator, Mapping

from portcast.profiler.calls.recipes import Recipe, RoutineUse, number, word
from portcast.profiler.profile.routines import TRANSFORMS, read_table, real_kinds

# `length` is the dimension that real data halves.
_KEPT = ("points", "length", "rank", "howmany", "transform", "kind", "arrays", "preserved")
_ARRAYS = ("input", "input_imaginary", "output", "output_imaginary")
_PARTS = [(name, name.startswith("output")) for name in _ARRAYS] + [(name, True) for name in _ARRAYS[:2]]
_REQUEST = (
    *("plan", "transform", "real_bytes", "flags", "rank", "n", "n0", "n1", "n2"),
    *("kinds", "kind0", "kind1", "kind2", *_ARRAYS, "reversed"),
    *("howmany", "inembed", "istride", "idist", "onembed", "ostride", "odist"),
    *("entry_bytes", "integer_bytes", "istrides", "ostrides"),
    *("howmany_rank", "howmany_n", "howmany_istrides", "howmany_ostrides"),
)
# The members of a guru's structures. Legacy Fortran passes a list of each.
_MEMBERS = {
    "dims": ("n", "istrides", "ostrides"),
    "howmany_dims": ("howmany_n", "howmany_istrides", "howmany_ostrides"),
}
_POINTERS = {"plan", "inembed", "onembed", "kinds", *_ARRAYS, *_MEMBERS}.union(*_MEMBERS.values())


def recipes() -> Iterator[Recipe]:
    table = read_table("fftw")
    wide = {name.replace("guru", "guru64"): arguments for name, arguments in table["plans"].items()}
    for prefix, legacy, real_bytes in (("fftw", "dfftw", 8), ("fftwf", "sfftw", 4)):
        for in_c in (True, False):
            pattern = f"{prefix}_{{}}" if in_c else f"{legacy}_{{}}_"
            for name, arguments in (table["plans"] | wide if in_c else table["plans"]).items():
                given = arguments.split()
                if not in_c:
                    given = ["plan", *(part for one in given for part in _MEMBERS.get(one, [one]))]
                yield _planning(Recipe(pattern.format(name), "P", prefix), given, in_c, real_bytes)
            for name, arguments in table["executions"].items():
                yield _execution(Recipe(pattern.format(name), "T", prefix), arguments.split(), in_c)
            recipe = Recipe(pattern.format("destroy_plan"), "P", prefix)
            recipe.code = f"{_values(recipe, ['plan'], in_c)['plan']}hD"
            yield recipe


def described(kept: Mapping[str, int]) -> tuple[str, dict[str, int], dict[str, str]]:
    """The transform, sizes and options of an execution, from what the runtime kept of it."""
    transform = TRANSFORMS[kept["transform"]]
    options = {
        "kind": list(real_kinds())[kept["kind"]] if transform == "r2r" else "",
        "arrays": ("", "split", "nested")[kept["arrays"]],
        "input": "preserved" if kept["preserved"] else "",
    }
    sizes = {name: max(0, kept[name]) for name in ("points", "length", "rank", "howmany")}
    return transform, sizes, {name: option for name, option in options.items() if option}


def _values(recipe: Recipe, given: list[str], in_c: bool) -> dict[str, str]:
    recipe.passed = "".join("v" if in_c and name not in _POINTERS else "p" for name in given)
    values = {
        name: word(position) + ("" if name in _POINTERS else "i" if in_c else "I")
        for position, name in enumerate(given)
    }
    # A function's result follows its arguments.
    return values | {"plan": values.get("plan", word(len(given))) if in_c else f"{word(0)}P"}


def _planning(recipe: Recipe, given: list[str], in_c: bool, real_bytes: int) -> Recipe:
    values = _values(recipe, given, in_c)
    transform = next((kind for kind in TRANSFORMS if kind in recipe.symbol), "c2c")
    fixed = {
        "transform": TRANSFORMS.index(transform),
        "real_bytes": real_bytes,
        "rank": sum(name in given for name in ("n0", "n1", "n2")),
        **dict.fromkeys(("howmany_rank", "howmany", "istride", "ostride"), 1),
    }
    if "guru" in recipe.symbol:
        width = 8 if "guru64" in recipe.symbol else 4
        fixed |= {"integer_bytes": width, "entry_bytes": 3 * width if in_c else width}
        for structure in _MEMBERS.keys() & values.keys():
            for place, member in enumerate(_MEMBERS[structure]):
                values[member] = f"{values[structure]}{number(place * width)}+"
    else:
        fixed["reversed"] = int(not in_c)
    recipe.code = "".join(values.get(name, number(fixed.get(name, 0))) for name in _REQUEST) + "F"
    return recipe


def _execution(recipe: Recipe, given: list[str], in_c: bool) -> Recipe:
    values = _values(recipe, given, in_c)
    recipe.code = f"{values['plan']}h"
    for index, name in enumerate(_KEPT):
        recipe.keep(name, f"{index}g")
    # The input is read before anything is written.
    for part, (name, writes) in enumerate(_PARTS):
        if name in given or given == ["plan"]:
            recipe.uses.append(
                RoutineUse(name.split("_")[0], given.index(name) if name in given else None, writes)
            )
            recipe.code += f"{values.get(name, number(0))}{part}O"
    return recipe
