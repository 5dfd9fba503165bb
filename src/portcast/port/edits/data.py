"""Writes the regions and the updates of a plan."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import PurePath

from portcast.port.data.arrays import MappedArray
from portcast.port.data.marks import Span
from portcast.port.data.plan import DataPlan, Region
from portcast.port.edits import directives
from portcast.port.edits.directives import Ways
from portcast.port.edits.editor import Editor, Editors, Layer
from portcast.port.edits.links import rows_lines
from portcast.port.edits.locals import Locals, type_name
from portcast.port.edits.pins import write_pins
from portcast.port.flow.code import Listing
from portcast.port.patch import Model


def write_data(editors: Editors, plan: DataPlan, model: Model) -> None:
    for source, directive in plan.removed:
        editors[source].remove(directive)
    write_pins(editors, plan)
    places = defaultdict[tuple[Listing, Span, str], list[MappedArray]](list)
    for one in plan.updates:
        for way in (
            (["fetch"] if one.fetches else [])
            + (["send"] if one.sends else [])
            + (["release"] if one.releases else [])
        ):
            places[one.listing, one.span[-1:] if way == "send" else one.span[:1], way].append(one.array)
    for (listing, span, way), arrays in places.items():
        editor = editors[listing.source]
        words = (
            partial(directives.release, model)
            if way == "release"
            else partial(directives.update, model, way == "send")
        )
        plain, rows = _parted(dict.fromkeys(arrays, directives.BOTH))
        lines = _alone(editor, listing, span, plain, model, words)
        if rows:
            lines += rows_lines(
                Locals(editor, listing, span), rows, model, "send" if way == "send" else "fetch"
            )
        editor.around(span, lines * (way != "send"), lines * (way == "send"), Layer.UPDATE)
    for region in sorted(plan.regions, key=lambda one: _is_a_construct(one, plan)):
        editor, (plain, rows) = editors[region.listing.source], _parted(region.arrays)
        if rows:
            before = rows_lines(Locals(editor, region.listing, region.span), rows, model, "enter")
            after = rows_lines(Locals(editor, region.listing, region.span[-1:]), rows, model, "exit")
            editor.around(region.span, before, after, Layer.UPDATE)
        if plain:
            _write_region(editor, replace(region, arrays=plain), model, _is_a_construct(region, plan))


def _parted(ways: Mapping[MappedArray, Ways]) -> tuple[dict[MappedArray, Ways], dict[MappedArray, Ways]]:
    """Plain arrays, and rows."""
    return {k: v for k, v in ways.items() if not k.table}, {k: v for k, v in ways.items() if k.table}


def _is_a_construct(region: Region, plan: DataPlan) -> bool:
    """Otherwise it is an `enter data` and an `exit data`, which need not nest, and hide no declaration."""
    span = region.span
    if region.is_lasting:
        return False
    if not region.listing.function.is_fortran:
        return len(span) == 1 and span[0].kind != "declaration"
    return not any(
        one.listing is region.listing
        and one.span[0].start < span[0].start <= one.span[-1].start < span[-1].start
        and one.span[0].parent is span[0].parent
        for one in plan.regions
    )


def _alone(
    editor: Editor,
    listing: Listing,
    span: Span,
    ways: Mapping[MappedArray, Ways],
    model: Model,
    words: Callable[[Mapping[str, Ways]], list[str]],
) -> list[str]:
    """Directives that stand alone, with the local names that they need. One names an array only once."""
    rows: dict[tuple[int, str], list[MappedArray]] = defaultdict(list)
    arrays = sorted(ways, key=lambda one: (one.text, one.start, one.subscripts))
    for index, one in enumerate(arrays):
        rows[sum(it.text == one.text for it in arrays[:index]), _guard(one)].append(one)
    lines: list[str] = []
    for (_, guard), some in rows.items():
        own = Locals(editor, listing, span)
        names = {one: own.array(one.named, "sent") for one in some if _is_ignored(one, model)}
        items = {own.item(one, names.get(one)): ways[one] for one in some}
        said = directives.lay_out(model, listing.source.form, own.indent, words(items))
        own.use_in_directives_only()
        opening, closing = (own.lines([row] if guard else []) for row in (f"if ({guard}) then", "end if"))
        lines += [*opening, *own.opening(), *said, *own.closing(), *closing]
    return lines


def _is_ignored(array: MappedArray, model: Model) -> bool:
    """GCC 12's OpenACC drops a variable that is declared for the device from an `update` that names it."""
    return model == "openacc" and array.is_declared


def _guard(array: MappedArray) -> str:
    """`associate` takes no array that is not allocated."""
    is_component = (
        array.named.descriptor and array.named.descriptor.is_allocatable and not array.text.isidentifier()
    )
    return f"allocated({array.text})" if array.may_be_absent and is_component else ""


def _write_region(editor: Editor, region: Region, model: Model, is_construct: bool) -> None:
    listing, span, form = region.listing, region.span, region.listing.source.form
    if is_construct:
        own = Locals(editor, listing, span)
        items = {
            own.item(one, own.array(one.named, "held") if own.needs_a_name(one.named) else None): ways
            for one, ways in region.arrays.items()
        }
        opening, closing = (
            directives.lay_out(model, form, own.indent, one)
            for one in (
                directives.region(model, items),
                directives.end_region(model) if own.is_fortran else "",
            )
        )
        own.use_in_directives_only()
        # In OpenMP 5.1, a construct whose first statement is a `block` ends with that block.
        padding = own.lines(
            ["continue"]
            if own.is_fortran and model == "openmp" and len(span) > 1 and editor.may_start_a_block(span[0])
            else []
        )
        if not own.is_fortran and span[0] in editor.several:
            padding, closing = own.lines(["{"]), own.lines(["}"])
        editor.around(
            span, [*own.opening(), *opening, *padding], [*closing, *own.closing()], Layer.REGION, is_one=True
        )
        if own and own.is_fortran:
            own.declare_implicit_variables()
        return
    plain = {one: ways for one, ways in region.arrays.items() if not _has_a_passing_pointer(listing, one)}
    entering = _alone(editor, listing, span, plain, model, partial(directives.enter_data, model))
    for array in (one for one in region.arrays if one not in plain):
        entering += _enter_elements(editor, listing, span, array, model)
    editor.around(span[:1], entering, [], Layer.REGION)
    if not region.is_lasting:
        leaving = _alone(
            editor, listing, span[-1:], region.arrays, model, partial(directives.exit_data, model)
        )
        editor.around(span[-1:], [], leaving, Layer.REGION)


def _has_a_passing_pointer(listing: Listing, array: MappedArray) -> bool:
    """gfortran also maps the descriptor or the pointer by which it knows an array, and never lets go of it.

    One on the stack would then hide the variables of later calls.
    """
    variable, named = array.path.root.variable, array.named
    if not listing.function.is_fortran or not (named.descriptor or named.type.kind == "array"):
        return False
    if not variable or not array.text.isidentifier() or named.is_shared_storage:
        return True
    is_in_place = not named.descriptor and not array.path.steps
    return not (variable.symbol or listing.function.symbol == "MAIN__" or is_in_place)


def _enter_elements(
    editor: Editor, listing: Listing, span: Span, array: MappedArray, model: Model
) -> list[str]:
    """Through a subroutine at the end of the file, whose pointer is static."""
    source, element = listing.source, array.named.type.innermost
    kind = type_name(element, "fortran", "")
    name = re.sub(r"\W+", "_", f"enter_{kind.replace('kind=', '')}{PurePath(source.name).stem}")[:48]
    indent = " " * (6 if source.form == "fixed" else 0)
    statements = [
        f"subroutine {name}(a, n)",
        "  integer(kind=8), intent(in) :: n",
        f"  {kind} :: a(n)",
        "  call enter(a)",
        "contains",
        "  subroutine enter(a)",
        f"    {kind}, target :: a(n)",
        f"    {kind}, pointer, contiguous, save :: elements(:)",
        "    elements => a",
    ]
    rows = [
        "",
        directives.comment(
            source.form, "", "Puts an array's elements on the device, and nothing of the stack."
        ),
        *(indent + one for one in statements),
        *directives.lay_out(
            model, source.form, "    ", directives.enter_data(model, {"elements": directives.IN})
        ),
        f"{indent}  end subroutine",
        f"{indent}end subroutine",
    ]
    editor.before_line(len(source.lines) + 1, rows)
    guard = (
        f"if (allocated({array.text})) "
        if array.may_be_absent and bool(array.named.descriptor and array.named.descriptor.is_allocatable)
        else ""
    )
    return editor.statement_lines(
        editor.indent(span[0]), f"{guard}call {name}({array.text}, size({array.text}, kind=8))"
    )
