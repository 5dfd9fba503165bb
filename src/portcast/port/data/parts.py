"""The part of an array that host code uses, where that is much less than all of it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from portcast.port.data.arrays import MappedArray
from portcast.port.data.blocks import Block
from portcast.port.data.names import Names
from portcast.port.data.prices import RegionPrices
from portcast.port.flow.formulas import Path
from portcast.port.flow.uses import Use
from portcast.port.kernel.conflicts import target_of
from portcast.port.source.statements import Tokens, bracketed, occurrences, split, words

_MOST_PARTS = 4
_SMALL = 0.5  # of the whole array


def part_used(names: Names, uses: Sequence[Use], block: Block, prices: RegionPrices) -> list[MappedArray]:
    """Empty if it is better, or only safe, to copy the whole."""
    paths = {names.base(one, block) for one in uses}
    if len(paths) != 1 or not all(one.is_sure and one.path.is_steady for one in uses):
        return []
    path, whole = paths.pop(), prices.bytes([block])
    written = _as_written(names, uses, block, whole)
    if len(written) > 1:
        written = [replace(one, is_only_read=not _is_assigned(names, one)) for one in written]
    ranges = dict.fromkeys(one.range for one in uses)
    # The two ends of a halo exchange are far apart, and each is small.
    apart = [[one for one in uses if one.range == it] for it in ranges if 1 < len(ranges) <= _MOST_PARTS]
    for found in (written, *(_sections(names, some, path, block, prices) for some in ([uses], apart))):
        if found and sum(one.bytes or whole for one in found) <= _SMALL * whole:
            return found
    return []


def _sections(
    names: Names, groups: Sequence[Sequence[Use]], path: Path, block: Block, prices: RegionPrices
) -> list[MappedArray]:
    """One for each group of uses, or none."""
    runs, whole = max(1, prices.runs(names.listing, names.span[0])), prices.bytes([block])
    has_calls = any(
        one.kind == "call" and block in names.memory.used(names.function, one) for one in names.events
    )
    found = []
    for uses in groups:
        if not (section := names.section(path, block, names.reach(uses))):
            return []
        trips = prices.busiest(names.listing, names.span) / runs * section.named.type.innermost.bytes
        size = section.bytes or (whole if has_calls else min(whole, trips))
        found.append(replace(section, bytes=size, is_only_read=not any(one.writes for one in uses)))
    return found


def _is_assigned(names: Names, part: MappedArray) -> bool:
    """Unless the statement is one assignment, any of its parts may be."""
    target = words(target_of(names.span[0]))
    is_plain = (
        len(names.span) == 1
        and names.span[0].kind == "simple"
        and sum(one.kind in ("write", "call") for one in names.events) == 1
    )
    subscript = "".join((part.subscripts[1:-1].rpartition(":")[2] or part.start).split())
    return not is_plain or subscript.lower() in target.lower()


def _as_written(names: Names, uses: Sequence[Use], block: Block, whole: float) -> list[MappedArray]:
    """By the user's own subscripts, if none of them changes in the statements.

    It is for their own code only.
    """
    function, path = names.function, names.base(uses[0], block)
    events = [one for one in names.events if block in names.memory.used(function, one)]
    is_passed_on = any(
        one.kind == "call"
        and not one.symbol.startswith("_gfortran_transfer")
        and one.call.name != "operator[]"
        for one in events
    )
    named = names.scope.spell(path, "array") or names.scope.spell(path)
    is_passed_on |= not function.is_fortran and any(one.is_inside for one in uses)  # through a table of rows
    if is_passed_on or not named or (not function.is_fortran and (len(names.span) > 1 or names.span[0].arms)):
        return []
    tokens = [one for statement in names.span for one in statement.tokens]
    said = "".join((named.container or named.text).removeprefix("this->").split())
    starts = [tokens.index(one[-1]) + 1 for one in occurrences(tokens, said, function.is_fortran)]
    lists = [
        bracketed(tokens, at)
        for at in starts
        if at < len(tokens) and tokens[at].text == "(["[not function.is_fortran]
    ]
    is_hidden = any(
        one.text in names.code.macros and tokens[at + 1].text == "(" for at, one in enumerate(tokens[:-1])
    )
    if not lists or len(lists) < len(starts) or is_hidden:
        return []
    lasts = [split(one, ",")[-1] if function.is_fortran else one for one in lists]
    if (
        not all(_is_fixed(names, one) for one in lasts)
        or len({names.listing.source.spelling(one) for one in lasts}) > _MOST_PARTS
    ):
        return []
    made = MappedArray(
        named.text,
        named=named,
        path=path,
        blocks=names.memory.of(cell for one in uses for cell in one.cells),
        is_whole=False,
    )
    texts = dict.fromkeys(map(names.listing.source.spelling, lasts))
    if not function.is_fortran:
        element = named.type if named.is_pointer else named.type.target
        return [replace(made, start=one, length="1", bytes=element.bytes) for one in texts]
    rank, each = len(split(lists[0], ",")), named.type.innermost.bytes
    if (not named.descriptor and named.type.kind != "array") or (
        named.descriptor and not named.descriptor.is_allocatable and made.blocks & names.memory.strided
    ):
        return []
    size = each * (whole / each) ** (1 - 1 / rank)  # GCC 12 copies no less than whole columns rightly
    return [replace(made, subscripts=f"({':, ' * (rank - 1)}{one}:{one})", bytes=size) for one in texts]


def _is_fixed(names: Names, subscript: Tokens) -> bool:
    """It has only constants, and plain variables that these statements do not change."""
    is_plain = not any(one.text in (":", "[", "++", "--", "=", "?", "::") for one in subscript)
    has_calls = any(one.is_name and subscript[at + 1].text == "(" for at, one in enumerate(subscript[:-1]))
    stores = [one for one in names.events if one.kind in ("set", "write", "call")]
    changed = {one.address.detail.name for one in stores if one.address.operation == "variable"}
    tokens = [one for top in names.span for one in top.tokens]  # Fortran's counters may have no variable
    assigned = {one.text for one, following in pairwise(tokens) if following.text == "="}
    reads = (
        names.stretch.number(one.value)
        for one in names.events
        if one.kind == "read"
        and one.type.kind == "integer"
        and one.address.operation in ("variable", "member", "named")
    )
    is_steady = len(names.span) == 1 and not names.span[0].arms and all(one.is_steady for one in reads)
    said = {one.text for one in subscript if one.is_name}
    is_local = all(
        (found := names.scope.variables.get(one)) is None
        or found.is_register
        or found in names.function.parameters
        for one in said
    ) and not any(names.scope.type_of(one) and one not in names.scope.variables for one in said)
    return is_plain and not has_calls and not said & (changed | assigned) and (is_steady or is_local)
