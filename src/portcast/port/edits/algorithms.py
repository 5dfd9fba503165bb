"""Writes the loop that takes the place of one of C++'s standard algorithms.

A lambda becomes the loop's own statements, since GCC's OpenACC builds none for a device.
"""

import re
import textwrap
from collections.abc import Callable
from dataclasses import replace

from portcast.port.edits.directives import DirectiveClauses
from portcast.port.edits.editor import Editor, Layer
from portcast.port.edits.locals import Locals
from portcast.port.kernel.algorithms import Algorithm, Start
from portcast.port.kernel.lambdas import Callee
from portcast.port.source.statements import Statement, split

Writing = Callable[[str], list[str]]  # the statements that take a result


def write_algorithm(
    own: Locals,
    statement: Statement,
    made: Algorithm,
    clauses: DirectiveClauses,
    directive: Callable[[DirectiveClauses], list[str]],
) -> None:
    """A reduction comes before its statement, which keeps what it declares outside any braces."""
    editor, is_declaration = own.editor, statement.kind == "declaration"
    if not made.reduction:
        editor.rewrite(statement, statement.tokens, _loop(own, made, ""))
        editor.give_lines(statement)
        editor.around([statement], directive(clauses), [], Layer.DIRECTIVE, is_one=True)
        own.enclose(Layer.LOCALS)
        return
    declared, spelling = split(statement.tokens, "=")[0][-1].text, editor.source.spelling
    total = own.new_name(f"{declared}_total" if is_declaration else "total", "so_far")
    first = spelling(made.value) or f"decltype(+{spelling(made.inputs[0].array)}[0])()"
    loop = directive(replace(clauses, reductions={total: made.reduction[0]})) + _loop(own, made, total)
    opening, closing = (own.lines([] if is_declaration else [one]) for one in "{}")
    before = [*opening, *own.lines([f"auto {total} = {first};"]), *own.opening(), *loop, *own.closing()]
    editor.replace(made.tokens, total)
    editor.around([statement], before, closing, Layer.LOCALS, is_one=not is_declaration)
    editor.give_lines(statement)


def _loop(own: Locals, made: Algorithm, total: str) -> list[str]:
    editor, (counter, _, count), rows = own.editor, made.ranges[0], list[str]()
    head = f"for (long {counter} = 0; {counter} < {_number(own, count, 'count')}; {counter}++)"
    hidden = {name for one in made.callees for name in one.names}

    def element(start: Start) -> str:
        """It gets a name of its own if a lambda's variable would hide its array."""
        array, offset = editor.one_line(start.array), start.offset and _number(own, start.offset, "first")
        said = f"{array}[{offset}{' + ' if offset else ''}{counter}]"
        if hidden.isdisjoint(re.findall(r"\w+", array)):
            return said
        rows.append(f"auto &{(name := own.new_name('element', 'given'))} = {said};")
        return name

    inputs, output = list(map(element, made.inputs)), element(made.output) if made.output else ""

    def use(term: str) -> list[str]:
        if made.fold:
            return _applied(editor, made.fold, [total, term], lambda one: [f"{total} = {one};"])
        if total:
            return [f"{total} += {term};"]
        return [f"{output} = {term};" if output else f"(void)({term});"] if term else []

    if not inputs:
        inputs = [own.new_name("value", "given")]
        own.declare([f"const auto {inputs[0]} = {editor.source.spelling(made.value)};"])
    if made.function and made.fold and made.fold.listing:
        term = own.new_name("term", "given")
        folded = use(term)
        rows += _applied(
            editor,
            made.function,
            inputs,
            lambda one: ["{", f"const auto {term} = {one};", "{", *folded, "}", "}"],
        )
    else:
        rows += _applied(editor, made.function, inputs, use) if made.function else use(" * ".join(inputs))
    inner = own.lines([editor.step + one for one in rows])
    return [*own.lines([f"{head} {{"]), *inner, *own.lines(["}"])]


def _number(own: Locals, text: str, word: str) -> str:
    """Worked out once, on the host."""
    if text.isdecimal():
        return text
    name = own.new_name(word, "given")
    own.declare([f"const long {name} = {text};"])
    return name


def _applied(editor: Editor, callee: Callee, arguments: list[str], use: Writing) -> list[str]:
    """A `return` before its last statement goes on to the next element."""
    if not callee.listing:
        return use(f"{editor.one_line(callee.tokens)}({', '.join(arguments)})")
    root, rows = callee.listing.root, list[str]()
    for parameter, argument in zip(callee.parameters, arguments, strict=True):
        if parameter[-1].text in root.names:
            rows.append(f"{editor.source.spelling(parameter)} = {argument};")
    for one in (one for one in root.walk() if one.keyword == "return"):
        value = editor.one_line(one.tokens[1:-1]) if len(one.tokens) > 2 else ""
        if value and callee.result:
            value = f"static_cast<{editor.source.spelling(callee.result)}>({value})"
        said = " ".join(use(value))
        editor.replace(one.tokens, said if one is root.children[-1] else f"{{ {said} continue; }}")
    first, *others = editor.text(root.tokens)[1:-1].replace("\r", "").split("\n")
    return [
        *rows,
        *(
            one.rstrip()
            for one in (first.strip(), *textwrap.dedent("\n".join(others)).split("\n"))
            if one.strip()
        ),
    ]
