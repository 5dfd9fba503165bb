"""The program's own directives: those that a kernel replaces, and those that leave no room for one."""

import re
from collections import defaultdict
from collections.abc import Iterator

from portcast.port.facts.code import NOTHING, Function
from portcast.port.flow.code import Code, Listing
from portcast.port.kernel.kernel import PortedLoop
from portcast.port.refusal import RefusalError
from portcast.port.source.files import Source
from portcast.port.source.statements import INERT, Directive, Statement, Token, Tokens, split, words

Removed = list[tuple[Source, Directive]]
_IN_REGIONS = {
    "parallel",
    "for",
    "do",
    "simd",
    "single",
    "master",
    "barrier",
    "critical",
    "atomic",
    "workshare",
    "flush",
}
_CHANGE_RESULTS = {"lastprivate", "copyin", "copyprivate", "linear"}
_ASKS_ITS_NUMBER = re.compile(r"omp_get_thread_num\(\)(?!(==|\.eq\.)0\))")  # one thread is the first


def constructs_around(listing: Listing, statement: Statement) -> list[Directive]:
    """The user's own that share it out or repeat it, on the host or on a device. Data regions do neither."""
    source = listing.source
    if not source.parsed.directives:
        return []
    found = [
        one
        for outer in statement.around()
        for one in outer.directives
        if not one.is_end and (one.is_on_a_loop or (one.is_half_of_a_pair and source.form == "c"))
    ]
    opened: list[Directive] = []
    for one in source.region_around(statement) if source.form != "c" else ():
        if one.first_line < source.line_of(statement):
            opened = source.opened_after(opened, one)
    return [one for one in (*found, *opened) if "data" not in one.names]


def threaded_calls(code: Code) -> dict[Function, list[tuple[Listing, Statement]]]:
    """For each function, the calls inside such constructs that lead to it."""
    found: dict[Function, list[tuple[Listing, Statement]]] = defaultdict(list)
    for function in list(code.pointers.copies):
        source = None if function.is_library else code.sources.get(function.place.file)
        listing = code.listing_if_any(function) if source and source.parsed.directives else None
        for call in function.calls if listing else ():
            if listing and constructs_around(listing, statement := listing.statement_of[call.position]):
                seen, waiting = set[Function](), list(code.pointers.callees(function, call))
                while waiting:
                    if (callee := waiting.pop()) not in seen:
                        seen.add(callee)
                        found[callee].append((listing, statement))
                        waiting += [
                            one for inner in callee.calls for one in code.pointers.callees(callee, inner)
                        ]
    return found


def replace_directives(kernel: PortedLoop) -> None:
    """Notes those that go: its own, and all that would start it from several threads.

    The user's `atomic` stays.
    """
    listing, statement = kernel.listing, kernel.statement
    own = list(_on_and_in(listing, statement))
    if any(
        one.offloads and not {"data", "update"} & set(one.names)
        for one in (*own, *statement.directives)
        if not one.is_end
    ):
        raise RefusalError("it is offloaded already", "")
    if any("critical" in one.names for one in own):
        raise RefusalError("it has a critical section", "Use `atomic`.")
    mine = [
        one
        for one in own
        if one.is_parallel or (one in statement.directives and not one.words.startswith(INERT))
    ]
    removed, kernel.unthreaded = unthreading(listing, statement, is_itself_inside=True)
    kernel.removed = _taken_out(listing, mine, statement.tokens) + removed


def unthreading(listing: Listing, statement: Statement, is_itself_inside: bool) -> tuple[Removed, list[str]]:
    """The directives to take out so that one thread runs the statement, and their constructs' places."""
    removed, places = Removed(), []
    calls = listing.code.shared(threaded_calls).get(listing.function, ())
    for its, inner in (*([(listing, statement)] if is_itself_inside else []), *calls):
        around = constructs_around(its, inner) or [
            one
            for one in inner.directives
            if one.is_half_of_a_pair and not one.is_end and "data" not in one.names
        ]
        if not around:
            continue
        source, region = (
            its.source,
            [one for one in its.source.region_around(inner) if "data" not in one.names],
        )
        loops = [
            one
            for outer in inner.around()
            if any(it.is_on_a_loop for it in outer.directives)
            for one in _on_and_in(its, outer)
            if one.is_parallel
        ]
        first, last = (
            min(one.first_line for one in (*around, *region)),
            max([source.line_at(inner.end), *(one.last_line for one in region)]),
        )
        tokens = next(
            (
                one.tokens
                for one in inner.around()
                if source.form == "c" and region and region[0] in one.directives
            ),
            None,
        )
        tokens = tokens or [
            one for one in its.root.tokens if source.starts[first - 1] <= one.start < source.starts[last]
        ]
        _refuse_numbers_in_callees(its, tokens)
        removed += _taken_out(its, [*region, *loops], _without_harmless_numbers(its, tokens))
        places.append(f"{source.name}:{first}")
    return removed, places


def _statements_in(listing: Listing, region: Tokens) -> tuple[list[Statement], list[Statement]]:
    """All of them, and the loops that threads share."""
    inside = [one for one in listing.root.walk() if region and region[0].start <= one.start < region[-1].end]
    return inside, [one for one in inside if any(it.is_on_a_loop and not it.is_end for it in one.directives)]


def _asking_numbers(code: Code) -> set[Function]:
    """The functions that ask for their thread's number, themselves or through others."""
    found, waiting = set[Function](), list[Function]()
    for function in list(code.pointers.copies):
        if any(one.symbol.rstrip("_") == "omp_get_thread_num" for one in function.calls):
            listing = code.listing_if_any(function)
            asks = not listing or _ASKS_ITS_NUMBER.search(words(listing.root.tokens))
            if asks and not _only_reports(code, function):
                waiting.append(function)
    while waiting:
        if (function := waiting.pop()) not in found:
            found.add(function)
            waiting += [caller for caller, _ in code.pointers.callers(function)]
    return found


def _only_reports(code: Code, function: Function) -> bool:
    """Whether it gives no result, and changes nothing of the program's."""
    summaries = (code.effects.summaries.get(one) for one in code.pointers.copies[function])
    changed = (cell for one in summaries if one for cell in (*one.writes, *one.remakes))
    return not (
        any(one.kind == "return" and one.value is not NOTHING for one in function.events)
        or any(one.type.pointer_offsets for one in function.parameters)
        or any(one.object.kind != "outside" for one in changed)
        or any(
            one.symbol and one.type.pointer_offsets and not one.type.target.is_library
            for one in function.variables
        )
    )


def _is_one_threads(listing: Listing, statement: Statement) -> bool:
    """The first thread runs it, or may be the one that does."""
    around = (*constructs_around(listing, statement), *statement.directives)
    return any(one.names[:1] in (["master"], ["single"]) and not one.is_end for one in around)


def _refuse_numbers_in_callees(listing: Listing, region: Tokens) -> None:
    """Outside a shared loop, they may deal out work in a way that a later region counts on."""
    (inside, shared), code = _statements_in(listing, region), listing.code
    in_loops = {one for loop in shared for one in loop.walk()}
    for statement in (one for one in inside if one not in in_loops and not _is_one_threads(listing, one)):
        for call in (one for one in listing.own.get(statement, ()) if one.kind == "call"):
            if code.shared(_asking_numbers).intersection(code.pointers.callees(listing.function, call)):
                raise RefusalError(
                    f"it runs inside a parallel region whose call at {listing.where(statement)} "
                    "asks for thread numbers"
                )


def _without_harmless_numbers(listing: Listing, region: Tokens) -> Tokens:
    """A thread's number may choose its own buffer in a shared loop. One thread then takes all iterations.

    Anywhere else it may deal out the work, or clear a buffer that is read after the region.
    """
    inside, shared = _statements_in(listing, region)
    bodies = {token for loop in shared for one in loop.children for token in one.tokens}
    harmless = set[Token]()
    for one in (one for one in inside if not one.children):
        if re.fullmatch(r"\w+=omp_get_thread_num\(\)(\+1)?;?", words(one.tokens)):
            name = split(one.tokens, "=")[0][-1].text
            if all(it in bodies or it in one.tokens for it in region if it.text == name):
                harmless.update(one.tokens)
    return [one for one in region if one not in harmless]


def _taken_out(listing: Listing, directives: list[Directive], tokens: Tokens) -> Removed:
    for one in (one for one in directives if one.is_parallel):
        if one.offloads or not _IN_REGIONS & set(one.names[:1]) or _CHANGE_RESULTS & set(one.names):
            raise RefusalError(
                f"it runs with the directive at {listing.source.name}:{one.first_line}, which "
                "cannot be taken out"
            )
    source = listing.source  # the patch's flags switch on the lines under `#if _OPENMP`
    lines = range(source.line_at(tokens[0].start), source.line_at(tokens[-1].start)) if tokens else ()
    dormant = "".join(
        "".join(source.lines[one - 1].lower().split()) for one in lines if one in source.skipped
    )
    if _ASKS_ITS_NUMBER.search(words(tokens) + dormant):
        raise RefusalError("it runs inside a parallel region that asks for thread numbers")
    return [(listing.source, one) for one in directives if "atomic" not in one.names[:1]]


def _on_and_in(listing: Listing, statement: Statement) -> Iterator[Directive]:
    """Those of its own loops, with Fortran's `end` for each."""
    source = listing.source
    first, last = source.line_of(statement), source.line_at(statement.end - 1)
    before = [
        one for one in statement.directives if not one.is_end and (one.is_on_a_loop or not one.is_parallel)
    ]
    yield from before
    yield from (one for one in source.parsed.directives if first < one.first_line < last)
    following = next((one for one in source.parsed.directives if one.first_line > last), None)
    is_next = following and not any(
        last < source.line_at(one.start) < following.first_line for one in listing.root.tokens
    )
    if before and following and is_next and following.is_end and following.is_on_a_loop:
        yield following
