"""Writes atomic updates, in the forms that compilers take."""

import re
from itertools import count

from portcast.port.edits import directives
from portcast.port.edits.editor import Editor, Layer
from portcast.port.edits.locals import Locals
from portcast.port.edits.nests import loop_lines, put_in_place, rows_of
from portcast.port.kernel.kernel import Expansion
from portcast.port.patch import Model
from portcast.port.refusal import RefusalError
from portcast.port.source.statements import Statement, Tokens, occurrences, split, words


def write_atomic(editor: Editor, model: Model, statement: Statement, is_store: bool) -> None:
    own = [one for one in statement.directives if "atomic" in one.names[:1] and not one.is_end]
    if statement in editor.atomic or any(
        one.words.startswith("omp" if model == "openmp" else "acc") for one in own
    ):
        return
    editor.atomic.add(statement)
    indent, (opening, closing) = editor.indent(statement), _put_in_form(editor, statement, is_store)
    editor.around([statement], _lines(editor, indent, opening), _lines(editor, indent, closing), Layer.LOCALS)
    for one in own:
        editor.remove(one)
    lines = directives.lay_out(model, editor.source.form, indent, directives.atomic(is_store))
    editor.around([statement], lines, [], Layer.DIRECTIVE, is_one=True)


def write_atomic_elements(
    own: Locals, model: Model, statement: Statement, expansion: Expansion, is_store: bool
) -> None:
    """An array assignment, as loops with the directive inside."""
    editor, indent = own.editor, own.editor.indent(statement)
    if statement.is_bare:
        editor.make_room(statement)
    rows_of(own, statement, expansion)
    opening, closing = _put_in_form(editor, statement, is_store)
    inside = indent + editor.step * len(expansion.ranges)
    directive = directives.lay_out(model, editor.source.form, inside, directives.atomic(is_store))
    rows, first = [editor.one_line(statement.tokens), *closing], _lines(editor, inside, opening) + directive
    put_in_place(own, statement, loop_lines(own, indent, expansion, rows, first))


def _lines(editor: Editor, indent: str, rows: list[str]) -> list[str]:
    return [line for one in rows for line in editor.statement_lines(indent, one)]


def _put_in_form(editor: Editor, statement: Statement, is_store: bool) -> tuple[list[str], list[str]]:
    """Gives the statements that must then go before and after it."""
    sides = _sides(editor, statement)
    if len(sides) != 2 or is_store:
        return [], []
    (target, value), opening = sides, []
    if _adds_its_own_part(editor, target, value):
        name = next(one for one in map("updated{}".format, count(1)) if one not in statement.names)
        opening = [f"associate ({name} => {editor.one_line(target)})"]
        for one in (target, *occurrences(value, words(target), True)):
            editor.replace(one, name)
    _group(editor, statement, target, value)
    return opening, ["end associate"] * len(opening)


def _refusal(editor: Editor, statement: Statement, why: str, *by_hand: str) -> RefusalError:
    where = f"{editor.source.name}:{editor.source.line_of(statement)}"
    return RefusalError(f"the update at {where} must be atomic, and {why}", *by_hand)


def _sides(editor: Editor, statement: Statement) -> list[Tokens]:
    tokens = [one for one in statement.tokens if one.text != ";"]
    sides = split(tokens, "=")
    if (
        statement.kind != "simple"
        or statement.is_pinned
        or len(split(tokens, ",")) > 1
        or len(sides) > 2
        or not any("=" in one.text or one.text in ("++", "--") for one in tokens)
    ):
        raise _refusal(editor, statement, "is not a statement of its own")
    return sides


def _group(editor: Editor, statement: Statement, target: Tokens, value: Tokens) -> None:
    """OpenMP takes `x = x + (a - b)`, and not `x = x + a - b`."""
    rest = value[len(target) :]
    is_first = words(value[: len(target)]) == words(target) and len(rest) > 1
    is_bound = editor.source.form != "c" and value[0].text in ("min", "max", "iand", "ior", "ieor")
    if is_first and rest[0].text in ("+", "-") and len(split(rest[1:], "+", "-")) > 1:
        editor.replace(rest, f"+ ({editor.one_line(rest).removeprefix('+').strip()})")
    elif not (
        is_bound
        or (is_first and (rest[0].text in "+-" or len(split(rest[1:], "+", "-", "*", "/")) == 1))
        or words(split(value, "+")[-1]) == words(target)
    ):
        raise _refusal(editor, statement, "has no form that allows it", "Write it as `x = x + ...`.")


def _adds_its_own_part(editor: Editor, target: Tokens, value: Tokens) -> bool:
    """As `c(i)%sum + c(i)%u(k)` does, which gfortran does not take."""
    variable = editor.one_line(target).partition("(")[0].partition("%")[0].strip().lower()
    found = re.findall(rf"(?<![\w%]){re.escape(variable)}\b", editor.one_line(value).lower())
    return editor.source.form != "c" and len(found) > 1
