"""The kernels in the twin of an array-valued function. Its arrays are on the device throughout."""

from collections.abc import Iterator

from portcast.port.flow.code import Code
from portcast.port.kernel.array_functions import BY_HAND, ArrayFunction
from portcast.port.kernel.array_syntax import Expressions, behind
from portcast.port.kernel.body import Body
from portcast.port.kernel.conflicts import target_of
from portcast.port.kernel.inner_statements import rewrite_inner_statements
from portcast.port.kernel.kernel import Launch, PortedLoop, Roles
from portcast.port.kernel.mappings import Layout, Mapper
from portcast.port.kernel.passes import Pass
from portcast.port.kernel.singles import joined
from portcast.port.observed import Observed
from portcast.port.patch import Model
from portcast.port.refusal import RefusalError
from portcast.port.source.masks import is_where, parts_of, pieces_of
from portcast.port.source.statements import Statement, split

_NOT_IN_A_TWIN = ("include", "call", "entry", "associate", "block", "stop", "error")


def functions_of(kernel: PortedLoop) -> list[ArrayFunction]:
    """Those whose twins it calls."""
    passes = (one for some in kernel.expansions.values() for one in some if isinstance(one, Pass))
    return list(dict.fromkeys(one.function for one in passes if one.function))


def twin_kernels(_: Code, function: ArrayFunction, observed: Observed, model: Model) -> list[PortedLoop]:
    """Each statement that uses an element is in one."""
    try:
        _check_variables(function)
        _check_statements(function)
        found = list(_kernels(function, function.listing.root, observed, model))
    except RefusalError as error:
        said = f"in `{function.function.name}`, which gives an array, {error.reason}"
        raise RefusalError(said, error.by_hand or BY_HAND) from None
    singles = [one for one in found if one.launches[0].level == "single"]
    return [*(one for one in found if one not in singles), *joined(singles)]


def _check_variables(function: ArrayFunction) -> None:
    """It may keep nothing from one call to the next, and have no array of its own."""
    listing = function.listing
    for one in (one for one in listing.function.variables if one.name and one.name[0] != "_"):
        is_given = one.name in (*function.dummies, function.result)
        if not is_given and (
            not behind(one.type).is_number or (one.symbol and one.is_local and not one.is_constant)
        ):
            raise RefusalError(f"`{one.name}` is saved, or is neither a dummy nor a plain number")
    for call in listing.function.calls:
        for callee in listing.code.pointers.callees(listing.function, call):
            if not listing.code.listing(callee).purity:
                raise RefusalError(f"`{callee.name}`, which it calls, is not pure")


def _check_statements(function: ArrayFunction) -> None:
    """It may change only its result and its own numbers."""
    listing = function.listing
    own = {one.name for one in listing.function.variables if one.is_local} - set(function.dummies)
    for one in (one for one in listing.root.walk() if one.parent):
        if one.directives or one.is_pinned or one.keyword in _NOT_IN_A_TWIN:
            raise RefusalError(f"{listing.where(one)} has a directive, a label or a `{one.keyword}`")
        pieces = pieces_of(parts_of(one)) if one.kind == "simple" else ()
        assigned = {it[0].text for it, is_mask in pieces if not is_mask and len(split(it, "=")) == 2}
        if not assigned <= {*own, function.result}:
            raise RefusalError(f"{listing.where(one)} changes something other than the result")


def _kernels(
    function: ArrayFunction, top: Statement, observed: Observed, model: Model
) -> Iterator[PortedLoop]:
    listing = function.listing
    for statement in (one for one in top.children if one.kind != "declaration" and listing.events(one)):
        body = Body(listing, statement, observed)
        uses_elements = _uses_elements(function, statement)
        if statement.kind == "branch" and not _uses_elements(function, statement, in_its_arms=False):
            yield from _kernels(function, statement, observed, model)
        elif not uses_elements:
            continue
        elif statement.kind == "loop" or any(map(body.repeats, body.events)) or _assigns_a_range(body):
            yield _widest(body, model)
        elif statement.kind == "simple" and statement.keyword == function.result:
            yield PortedLoop(listing, statement, [Launch("single", [statement], Roles())])
        else:
            raise RefusalError(f"{listing.where(statement)} needs an element on the host")


def _assigns_a_range(body: Body) -> bool:
    """gfortran may make a `memcpy` of it."""
    statement = body.statement
    return is_where(statement) or (
        statement.kind == "simple" and bool(Expressions(body).operands(target_of(statement)))
    )


def _uses_elements(function: ArrayFunction, statement: Statement, in_its_arms: bool = True) -> bool:
    arrays = {function.result, *(name for name, (_, is_array) in function.dummies.items() if is_array)}
    inner = set() if in_its_arms else {token for one in statement.children for token in one.tokens}
    texts = ["", "", *(one.text for one in statement.tokens if one not in inner), ""]
    return any(
        one in arrays
        and not (texts[at - 2] in ("size", "lbound", "ubound", "kind") and texts[at + 1] in ",)")
        for at, one in enumerate(texts)
    )


def _widest(body: Body, model: Model) -> PortedLoop:
    """It collapses as many loops as it can."""
    nest, mapper = [body.statement], Mapper(body, model)
    while nest[-1].kind == "loop" and [one.kind for one in nest[-1].children] == ["loop"]:
        nest += nest[-1].children
    if any(_uses_in_limits(body, one) for one in nest if one.kind == "loop"):
        raise RefusalError(f"{body.listing.where(body.statement)} needs an element on the host")
    while True:
        try:
            kernel = mapper.kernel(Layout(tuple(nest)))
        except RefusalError:
            if len(nest) == 1:
                raise
            nest.pop()
            continue
        passes = (one for one in kernel.expansions.get(body.statement, ()) if isinstance(one, Pass))
        if kernel.launches[0].roles.sums or any(
            one.reads_on_host or one.function or (not one.ranges and _stores_an_element(body))
            for one in passes
        ):
            raise RefusalError(f"{body.listing.where(body.statement)} needs an element on the host")
        rewrite_inner_statements(body, kernel)
        return kernel


def _stores_an_element(body: Body) -> bool:
    return len(target_of(body.statement)) > 1


def _uses_in_limits(body: Body, loop: Statement) -> bool:
    own = body.listing.own.get(loop, [])
    return any(one.event in own and one.path.shift for one in body.shared)
