"""C's and C++'s copies and fills of whole elements, as a loop."""

import re

from portcast.port.facts.types import Type
from portcast.port.flow.formulas import Formula, Path
from portcast.port.flow.scope import Named
from portcast.port.flow.shapes import assigns_a_vector, is_assignment, may_change_shape
from portcast.port.flow.uses import through_pointer
from portcast.port.kernel.body import Body
from portcast.port.kernel.kernel import Expansion
from portcast.port.refusal import RefusalError
from portcast.port.source.statements import Tokens, bracketed, split, words

BY_HAND = "Write it as a `for` loop."
_ZERO = re.compile(r"(0x)?0+[uUlL]*|(0+\.0*|\.0+)[fFlL]?|'\\0'")
_CALL = re.compile(r"(?:std::|::)?(memcpy|memset|copy|fill)\(.*\);")


def copied_arrays(body: Body) -> list[tuple[Path, Named]]:
    """The target, and then the source if it has one."""
    calls = [one for one in body.events if one.kind == "call"]
    begins = [one for one in calls if one.call.name == "begin" and one.call.arguments[0].pointee.is_vector]
    whole = [
        one for one in body.events if one.kind in ("read", "write") and one.type.kind in ("array", "record")
    ]
    if vectors := next((one.call.arguments for one in calls if assigns_a_vector(one)), None):
        paths = [through_pointer(body.stretch.path(one)) for one in vectors]  # if it keeps its length
    elif whole and not calls:  # the compiler copies a constant length by itself
        paths = [body.stretch.path(one.address) for one in reversed(whole)]
    elif begins:
        paths = [
            body.stretch.load_pointer(body.stretch.path(one.call.arguments[0]))
            for one in sorted(begins, key=lambda one: -one.place.column)
        ]
    else:
        paths = (
            [body.stretch.path(one) for one in calls[-1].call.arguments if one.is_pointer] if calls else []
        )
    found = [(one, named) for one in paths if not one.shift and (named := body.scope.spell(one))]
    if not found or len(found) < len(paths):
        raise RefusalError("it copies or fills something other than plain arrays from their starts", BY_HAND)
    return found


def copy_expansion(body: Body) -> Expansion:
    statement, spelling = body.statement, body.listing.source.spelling
    call, is_vector = _CALL.fullmatch(words(statement.tokens)), is_assignment(body.listing, statement)
    if not call and not is_vector:
        raise RefusalError("its loop is in a macro or in a library's function", BY_HAND)
    if may_change_shape(body.listing, statement):
        raise RefusalError("the assignment may give its vector another length", "Use `std::copy`.")
    name = call[1] if call else "copy"
    given = (
        split(bracketed(statement.tokens, [one.text for one in statement.tokens].index("(")), ",")
        if call
        else split((), ",") * 3
    )
    arrays = [named for _, named in copied_arrays(body)]
    elements = [one.type.innermost for one in arrays]
    if (
        len({(one.kind, one.bytes, one.tag) for one in elements}) > 1
        or not elements[0].bytes
        or len(given) != 3
        or elements[0].pointer_offsets
    ):
        raise RefusalError("it copies or fills something other than plain arrays from their starts", BY_HAND)
    count = (
        _bytes_count(body, given[2], arrays[0])
        if name.startswith("mem")
        else _range_count(given, arrays)
        if call
        else f"{arrays[0].container}.size()"
    )
    value = "" if name in ("memcpy", "copy") else spelling(given[1 + (name == "fill")])
    reads = any(one.is_own and one.event.kind == "read" and one.path.shift for one in body.shared)
    if (
        (name == "memset" and not _ZERO.fullmatch(value))
        or (value and not elements[0].is_number)
        or reads
        or len(arrays) != 2 - bool(value)
    ):
        raise RefusalError(
            "it fills an array with bytes other than zero, or with what a kernel cannot work out", BY_HAND
        )
    depth = _depth(arrays[0].type) - (not arrays[0].is_pointer)
    counters = body.scope.new_names("k", 1 + depth)
    rows = [(arrays[0].container or arrays[0].text) + "[0]" * (level + 1) for level in range(depth)]
    counts = [count, *(f"sizeof {row} / sizeof {row}[0]" for row in rows)]
    target, *source = ((one.container or one.text) + "".join(f"[{it}]" for it in counters) for one in arrays)
    ranges = [
        (counter, "0", f"(long)({it})" if not it.isidentifier() else it)
        for counter, it in zip(counters, counts, strict=True)
    ]
    return Expansion(
        ranges, [(statement.tokens, f"{target} = {''.join(source) or value};")], statement.tokens
    )


def _depth(kind: Type) -> int:
    return 1 + _depth(kind.target) if kind.kind == "array" else 0


def _bytes_count(body: Body, length: Tokens, target: Named) -> str:
    size = target.type.bytes if target.is_pointer else target.type.target.bytes
    last = next(one for one in reversed(body.events) if one.kind in ("call", "write"))
    total = (
        body.stretch.number(last.call.arguments[2]) if last.kind == "call" else Formula.of(last.type.bytes)
    )
    if total.divided(size) is None:
        raise RefusalError("its length may not be a whole number of elements", BY_HAND)
    return f"({body.listing.source.spelling(length)}) / sizeof {target.container or target.text}[0]"


def _range_count(given: list[Tokens], arrays: list[Named]) -> str:
    whole = arrays[-1].container.removeprefix("this->")
    forms = [words(one).removeprefix("this->") for one in given[:2]]
    if (
        not whole
        or forms != [f"{whole}.begin()", f"{whole}.end()"]
        or (len(arrays) == 2 and not words(given[2]).endswith(".begin()"))
    ):
        raise RefusalError("it copies or fills something other than whole vectors", BY_HAND)
    return f"{whole}.size()"
