"""Arrays that an iteration, or a function that it calls, allocates and frees again. A pool can stand in."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import gcd

from portcast.port.facts.code import Event
from portcast.port.facts.types import Type, Variable
from portcast.port.flow import library
from portcast.port.flow.code import Listing
from portcast.port.flow.copies import Object
from portcast.port.flow.stretch import stretch_of
from portcast.port.source.statements import Statement, Tokens, bracketed, closing, outer, split, words

MEMORY = "@"  # where a rewrite takes the pool's slice
_WIDEST_BYTES = 8  # C's pools are of doubles

_NARROW = r"sizeof(\(?(\*{0}\b|{0}\[0\])|\((unsigned)?(char|short|int|long|longlong|float|double|{1})?\))"


@dataclass(eq=False)
class Automatic:
    name: str
    element: Type
    bounds: list[Tokens]  # of each dimension
    rewrites: list[tuple[Tokens, str]] = field(default_factory=list)
    call: Event | None = None  # that allocates it, in C
    events: set[Event] = field(default_factory=set)  # that make and free it, if it is not on the stack
    objects: set[Object] = field(default_factory=set)
    is_allocatable: bool = False


def allocated_in(listing: Listing, top: Statement) -> list[Automatic]:
    """In Fortran, only a whole procedure has arrays of its own."""
    if listing.function.is_fortran:
        return _allocatables(listing) if top is listing.root else []
    plain = (one for one in top.walk() if one.parent and not (one.arms or one.is_pinned or one.is_bare))
    wanted = (one for one in plain if one.names & {"malloc", "calloc", "new", "vector"})
    return [it for one in wanted for it in (*_block(listing, one), *_vector(listing, one))]


def made_by(listing: Listing, calls: set[Event]) -> set[Object]:
    copies = listing.code.pointers.copies[listing.function]
    return {copy.objects[one] for copy in copies for one in calls if one in copy.objects}


def _calls(listing: Listing, *statements: Statement) -> set[Event]:
    return {one for statement in statements for one in listing.events(statement) if one.kind == "call"}


def _zeroed(size: str) -> str:
    return f"__builtin_memset({MEMORY}, 0, {size})"


def _without_sizeof(size: Tokens) -> Tokens:
    """The other factors of a product that starts or ends with a `sizeof`."""
    at = next((at for at in outer(size) if size[at].text == "sizeof"), None)
    if at is None or any(size[one].text in ("+", "-", "/", "%", "<<", ">>", "?") for one in outer(size)):
        return ()
    end = closing(size, at + 1) if size[at + 1].text == "(" else at + 2
    if not at and words(size[end + 1 : end + 2]) == "*":
        return size[end + 2 :]
    return size[: at - 1] if end == len(size) - 1 and size[at - 1].text == "*" else ()


def _block(listing: Listing, made: Statement) -> Iterator[Automatic]:
    """If every way from its `malloc` or `new` leads to its `free`, nothing can keep it."""
    assert made.parent
    tokens, spell, sides = made.tokens[:-1], listing.source.spelling, split(made.tokens[:-1], "=")
    calls = [one for one in _calls(listing, made) if not one.symbol.startswith("__cxa_throw_bad_array")]
    if len(sides) != 2 or len(calls) != 1 or not library.size_arguments(call := calls[0]):
        return
    name, arm = sides[0][-1].text, next(one for one in made.parent.arms if made in one)
    later = arm[arm.index(made) + 1 :]
    freed = next((one for one in later if words(one.tokens) in (f"free({name});", f"delete[]{name};")), None)
    kinds = [one.type.target for one in listing.function.variables if one.name == name and one.is_register]
    is_plain = kinds and all(one.is_number and one.bytes <= _WIDEST_BYTES for one in kinds)
    at = next((at for at, one in enumerate(tokens) if one.text in ("malloc", "calloc", "new")), None)
    if not freed or not is_plain or not at or listing.can_be_left((made, *later[: later.index(freed) + 1])):
        return
    if tokens[at].text == "new":
        opening = next((it for it in range(at, len(tokens)) if tokens[it].text == "["), at)
        count, ending = bracketed(tokens, opening), words(tokens[closing(tokens, opening) + 1 :])
        kind, replaced = spell(tokens[at + 1 : opening]), tokens[at:]
        if not re.fullmatch(r"[\w: ]+", kind) or ending not in ("", "()", "{}"):
            return
        new = f"({kind} *){_zeroed(f'({spell(count)}) * sizeof({kind})') if ending else MEMORY}"
        size = kinds[0].bytes
    else:
        given, start = split(bracketed(tokens, at + 1), ","), at - 2 * (words(tokens[at - 2 : at]) == "std::")
        replaced, stretch = (
            tokens[start : closing(tokens, at + 1) + 1],
            stretch_of(listing.code, listing.function),
        )
        factors = (stretch.number(one) for one in call.call.arguments[-1:])
        size = gcd(*(factor for one in factors for _, factor in one.terms))
        is_zeroed = tokens[at].text == "calloc" and len(given) == 2
        count = given[0] if is_zeroed and given[1][0].text == "sizeof" else _without_sizeof(given[0])
        new = _zeroed(" * ".join(f"({spell(one)})" for one in given)) if is_zeroed else f"(void *){MEMORY}"
        if is_zeroed and stretch.number(call.call.arguments[1]).constant is None:
            return
        if not is_zeroed and stretch.number(call.call.arguments[0]).constant is not None:
            # The compiler has folded the product, so only the source shows how wide each of `count` is.
            narrow = _NARROW.format(name, re.escape(kinds[0].name))
            size = _WIDEST_BYTES if re.search(narrow, words(given[0])) else 0
    if count and size:
        rewrites = [(replaced, new), (freed.tokens[:-1], f"(void){name}")]
        events = _calls(listing, made, freed)
        yield Automatic(
            name, Type("other", bytes=size), [count], rewrites, call, events, made_by(listing, {call})
        )


def _vector(listing: Listing, made: Statement) -> Iterator[Automatic]:
    """One of zeros, which is only subscripted."""
    assert made.parent
    tokens, code, function = made.tokens[:-1], listing.code, listing.function
    at = next((at for at, one in enumerate(tokens) if one.text == "("), 0)
    head = re.fullmatch(r"(?:std::)?vector<([\w:]+)>\w+", words(tokens[:at]))
    if not head or closing(tokens, at) != len(tokens) - 1:
        return
    name, (count, *value) = tokens[at - 1].text, split(bracketed(tokens, at), ",")
    variables = [
        one for one in function.variables if one.name == name and listing.statement_at(*one.place) is made
    ]
    scope = [one for one in made.parent.tokens if one.start >= made.end]
    is_subscripted = all(
        words(scope[it + 1 : it + 2]) == "[" for it, one in enumerate(scope) if one.text == name
    )
    has_macros = name in code.macros.words_behind(made.parent.names)
    is_zero = all(re.fullmatch(r"0\.?0*f?", words(one)) for one in value)
    elements = {
        one.value.pointee for one in _of_variable(listing, variables) if one.call.name == "operator[]"
    }
    is_plain = len(elements) == 1 and all(one.is_number and one.bytes <= _WIDEST_BYTES for one in elements)
    built = [
        one for one in _calls(listing, made) if one.call.name.startswith("__ct") and one.call.arguments[1:]
    ]
    is_counted = len(built) == 1 and built[0].call.arguments[1].type.kind == "integer"
    if not (is_subscripted and is_zero and is_plain and is_counted) or has_macros or variables[0].symbol:
        return
    calls = _calls(listing, made) | {
        one for one in _of_variable(listing, variables) if one.call.name != "operator[]"
    }
    holders = (code.pointers.object_of(copy, variables[0]) for copy in code.pointers.copies[function])
    objects = {
        it.object for one in holders for some in one.pointers.values() for it in some if it.object.is_data
    }
    if all(_is_made_by(one, calls) for one in objects) and all(_is_library(listing, one) for one in calls):
        kind = listing.source.spelling(tokens[[one.text for one in tokens].index("<") + 1 : at - 2])
        size = f"({listing.source.spelling(count)}) * sizeof({kind})"
        rewrites = [(tokens, f"{kind} *{name} = ({kind} *){_zeroed(size)}")]
        yield Automatic(
            name, Type("other", bytes=elements.pop().bytes), [count], rewrites, None, calls, objects
        )


def _of_variable(listing: Listing, variables: list[Variable]) -> Iterator[Event]:
    """The calls of its methods."""
    for one in listing.function.calls:
        owner = one.call.arguments[0].plain if one.call.arguments else None
        yield from [one] if owner and owner.operation == "variable" and owner.detail in variables else []


def _is_library(listing: Listing, call: Event) -> bool:
    return all(one.is_library for one in listing.code.pointers.callees(listing.function, call))


def _is_made_by(made: Object, calls: set[Event]) -> bool:
    """And by nothing else: an allocator that has one copy stands for the arrays of all its callers."""
    copy = made.owner
    while copy and copy.function.is_library and len(copy.callers) == 1:
        copy, call = copy.callers[0]
        if call in calls:
            return True
    return False


def _allocatables(listing: Listing) -> list[Automatic]:
    """All the procedure's own or none, since one statement may allocate several."""
    function, root = listing.function, listing.root
    own = {
        one.name: one.type.target.innermost
        for one in function.variables
        if one.is_local and one.type.is_allocatable and not one.symbol and one not in function.parameters
    }
    statements = [one for one in root.walk() if one.keyword in ("allocate", "deallocate") and not one.arms]
    items = [(one, it) for one in statements for it in split(bracketed(one.tokens, 1), ",")]
    made = [(one, it) for one, it in items if one.keyword == "allocate"]
    given = (node.pointee for one in function.calls for node in one.call.arguments if node.is_pointer)
    is_plain = all(
        not (one.is_pinned or one.is_bare)
        and it[0].text in own
        and own[it[0].text].is_number
        and (len(it) == 1 if one.keyword == "deallocate" else it[1:] and closing(it, 1) == len(it) - 1)
        for one, it in items
    )
    if not is_plain or sorted(it[0].text for _, it in made) != sorted(own) or not own:
        return []
    if root.names & {"allocated", "move_alloc", "result"} or function.name in own:
        return []
    if any(one.is_allocatable for one in given):
        return []
    events = {one for statement in statements for one in listing.events(statement)}
    events |= {one for one in listing.own.get(root, ()) if one.kind == "call" and library.frees(one)}
    return [
        Automatic(
            it[0].text,
            own[it[0].text],
            split(bracketed(it, 1), ","),
            [(one.tokens, "continue") for one in statements],
            events=events,
            objects=made_by(listing, events),
            is_allocatable=True,
        )
        for _, it in made
    ]
