"""Local names for members, elements and results, since compilers differ in how a clause takes those."""

import re
from collections.abc import Sequence
from itertools import chain, count

from portcast.port.data.arrays import MEASURED, MappedArray
from portcast.port.edits.editor import Editor, Layer
from portcast.port.facts.types import Type
from portcast.port.flow.code import Listing
from portcast.port.flow.scope import Named, VisibleNames
from portcast.port.refusal import RefusalError
from portcast.port.source.statements import Statement

_INTRINSIC = re.compile(r"\w+\(kind=\d+\)")
_C_NAMES = {
    "long int": "long",
    "long unsigned int": "unsigned long",
    "long long int": "long long",
    "short int": "short",
    "complex double": "double _Complex",
    "complex float": "float _Complex",
}


def type_name(kind: Type, language: str, example: str) -> str:
    """A template's types differ between its instances, so C++ takes that of the `example`."""
    if language == "fortran":
        return kind.name if _INTRINSIC.fullmatch(kind.name) else f"type({kind.tag})"
    if language == "c++" or not kind.name:
        return "auto" if language == "c++" else f"__typeof__({example})"
    return _C_NAMES.get(kind.name, kind.name)


class Locals:
    """They are declared in braces around some statements; in Fortran, in a `block` and an `associate`."""

    def __init__(
        self, editor: Editor, listing: Listing, span: Sequence[Statement], outer: "Locals | None" = None
    ) -> None:
        self.editor, self._listing, self._span = editor, listing, span
        self._scope, self._language = VisibleNames(listing, span[0]), listing.function.unit.language
        self.is_fortran, self.indent = listing.function.is_fortran, editor.indent(span[0])
        self._outer = outer
        self.taken: set[str] = outer.taken if outer else set()
        self._names: dict[str, str] = {}
        self._selectors: list[str] = []
        self._declarations: list[str] = []
        self._variables: dict[str, str] = {}  # of Fortran, with their types
        self.first: list[str] = []  # statements that come before the user's
        self.last: list[str] = []

    def __bool__(self) -> bool:
        return bool(self._selectors or self._declarations or self._variables)

    @property
    def is_inside_a_kernel(self) -> bool:
        return self._outer is not None

    def new_name(self, text: str, ending: str, may_be_bare: bool = True) -> str:
        """After its last member, if that name is free."""
        plain = re.sub(r"\.(data|get)\(\)$|\[[^]]*\]|(?<=\w)\([^()]*\)", "", text).removeprefix("this->")
        parts = [one.strip("_") or "it" for one in re.findall(r"[A-Za-z_]\w*", plain)] or [ending]
        options = chain(
            [parts[-1], "_".join(parts[-2:])] if may_be_bare else [],
            [f"{parts[-1]}_{ending}"],
            (f"{parts[-1]}_{ending}{number}" for number in count(2)),
        )
        name = next(
            one
            for one in options
            if self._scope.is_free(one)
            and one.lower() not in self.taken
            and one not in ("new", "this", "size", "min", "max", "sum")
        )
        self.taken.add(name.lower())
        return name

    def array(self, named: Named, ending: str = "") -> str:
        """A plain name for an array or a struct. One with an ending does not hide the user's own."""
        text = named.text
        if text not in self._names:
            name = self._names[text] = (
                text
                if text.isidentifier() and not ending
                else self.new_name(named.container or text, ending or "data", not ending)
            )
            if self.is_fortran:
                self._selectors.append(f"{name} => {text}")
            elif named.is_pointer or named.type.kind == "array":
                self._declarations.append(self.pointer_declaration(named, name))
            else:
                self._declarations.append(f"{type_name(named.type, self._language, text)} *{name} = &{text};")
        return self._names[text]

    def pointer_declaration(self, named: Named, name: str) -> str:
        """Of a pointer to the elements of an array of C."""
        text, element = named.text, named.type if named.is_pointer else named.type.target
        is_constant = element.is_constant and self._language == "c" and bool(element.name)
        kind = ("const " if is_constant else "") + type_name(element, self._language, f"{text}[0]")
        text = text[1:-1] if text.startswith("(&") else text
        return f"{kind} *{name} = {f'{named.guard} ? {text} : 0' if named.guard else text};"

    def value(self, text: str, kind: Type, ending: str = "value", word: str = "") -> str:
        if f"({text})" not in self._names:
            name = self._names[f"({text})"] = self.new_name(word or text, ending)
            if self.is_fortran and kind.is_number and _INTRINSIC.fullmatch(kind.name):
                self.variable(name, kind.name, text)  # ifx gives a kernel no value for an associated name
            elif self.is_fortran:  # without brackets, GCC would give a kernel only the address on the host
                self._selectors.append(f"{name} => ({text})")
            else:
                self._declarations.append(f"const {type_name(kind, self._language, text)} {name} = {text};")
        return self._names[f"({text})"]

    def variable(self, name: str, kind: str, start: str = "") -> str:
        if self.is_fortran:
            self._variables[name] = kind
            self.first += [f"{name} = {start}"] if start else []
        else:
            self._declarations.append(f"{kind} {name}{f' = {start}' if start else ''};")
        return name

    def renamed(self, text: str) -> str:
        """A piece of our own code, with the local names in place of what they stand for."""
        text = self._outer.renamed(text) if self._outer else text
        for old, name in sorted(self._names.items(), key=lambda pair: -len(pair[0])):
            old = old[1:-1] if old.startswith("(") and old.endswith(")") else old.removesuffix(".data()")
            pattern = r"\s*".join(map(re.escape, re.findall(r"\w+|\S", old.removeprefix("this->"))))
            text = re.sub(
                rf"(?<![\w%.>])(this->)?{pattern}(?!\w)",
                name,
                text,
                flags=re.IGNORECASE if self.is_fortran else 0,
            )
        return text

    def count(self, text: str) -> str:
        """Worked out once, on the host."""
        return text if text.isidentifier() else self.value(text, Type("integer", "long"), word="count")

    def declare(self, lines: Sequence[str]) -> None:
        self._declarations += lines

    def needs_a_name(self, named: Named) -> bool:
        """gfortran would map all of a common block, or of a host's frame."""
        return not named.text.isidentifier() or named.is_shared_storage

    def item(self, array: MappedArray, name: str | None = None) -> str:
        """As a clause takes it."""
        name = name or (self.array(array.named) if self.needs_a_name(array.named) else array.text)
        if self.is_fortran:
            return name + array.subscripts
        length = array.length
        if not length and name != array.text:  # a fixed array or a struct, behind its new pointer
            length = (
                f"sizeof {array.text} / sizeof {array.text}[0]" if array.named.type.kind == "array" else "1"
            )
        if length == MEASURED:
            self.editor.include("malloc.h", self._listing)
            start = name if array.start == "0" else f"({name} + ({name} != 0) * ({array.start}))"
            length = f"malloc_usable_size((void *){start}) / sizeof *{name}"
        elif length and array.may_be_absent:  # Clang crashes on `?:` here
            length = f"({name} != 0) * {length if length.isidentifier() else f'({length})'}"
        return f"{name}[{array.start}:{length}]" if length else name

    def use_in_directives_only(self) -> None:
        """Without the offload flag, the compiler would warn that they are unused."""
        self.first += (
            [", ".join(f"(void){one}" for one in self._names.values()) + ";"]
            if self._names and not self.is_fortran
            else []
        )

    def lines(self, rows: Sequence[str]) -> list[str]:
        return [line for row in rows for line in self.editor.statement_lines(self.indent, row)]

    def opening(self) -> list[str]:
        """ifx loses a kernel's writes if a `block` is inside an `associate`."""
        if not self.is_fortran:
            return self.lines(["{", *self._declarations, *self.first] if self else self.first)
        names = {
            kind: sorted(k for k, v in self._variables.items() if v == kind)
            for kind in self._variables.values()
        }
        rows = ["block", *(f"{kind} :: {', '.join(some)}" for kind, some in names.items())] if names else []
        rows += [f"associate ({', '.join(self._selectors)})"] if self._selectors else []
        return self.lines([*rows, *self.first])

    def closing(self) -> list[str]:
        ends = (["end associate"] if self._selectors else []) + (["end block"] if self._variables else [])
        return self.lines([*self.last, *(ends if self.is_fortran else ["}"] if self else [])])

    def enclose(self, layer: Layer) -> None:
        self.editor.around(self._span, self.opening(), self.closing(), layer, is_one=bool(self))
        if self and self.is_fortran:
            self.declare_implicit_variables()

    def declare_implicit_variables(self) -> None:
        """GCC would make one local to the new construct if it is first named inside it."""
        listing, source = self._listing, self._listing.source
        first, last = source.line_of(self._span[0]), source.line_at(self._span[-1].end - 1)
        inner = {
            one.text
            for top in self._span
            for it in top.walk()
            if it.kind == "declaration" or it.keyword in ("associate", "select")
            for one in it.head
        }
        earlier = {one.text for one in listing.root.tokens if one.start < self._span[0].start}
        for one in listing.function.variables:
            if (
                one.name
                and one.is_local
                and first <= source.own_line(one.place.line) <= last
                and one.name not in inner | earlier
            ):
                if not one.type.is_number:
                    raise RefusalError(f"`{one.name}` must be declared", "Declare it.")
                add_specification(
                    self.editor,
                    listing,
                    self.editor.statement_lines(
                        specification_indent(self.editor, listing), f"{one.type.name} :: {one.name}"
                    ),
                )


def _first_executable(listing: Listing) -> Statement:
    return next(
        (
            one
            for one in listing.root.children
            if one.kind != "declaration" and ((one.keyword != "include" and listing.events(one)) or one.arms)
        ),
        listing.root.children[-1],
    )


def specification_indent(editor: Editor, listing: Listing) -> str:
    return editor.indent(_first_executable(listing))


def add_specification(editor: Editor, listing: Listing, lines: Sequence[str]) -> None:
    """After a Fortran procedure's `use` and `implicit` statements and its declarations."""
    children, source = listing.root.children, listing.source
    before = children[: children.index(_first_executable(listing))]
    last = next((one for one in reversed(before) if one.kind == "declaration"), None)
    line = source.line_at(last.end - 1) + 1 if last else source.line_of(children[0])
    if last and line > source.line_of(_first_executable(listing)) and last is not children[-1]:
        raise RefusalError(
            f"`{listing.function.name}` has no room for a declaration",
            "Give its statements lines of their own.",
        )
    depth = sum(
        one.lstrip().startswith("#if") - one.lstrip().startswith("#endif")
        for one in source.lines[source.line_of(listing.root) : line - 1]
    )
    while depth > 0 and line < source.line_of(_first_executable(listing)):
        depth += source.lines[line - 1].lstrip().startswith("#if") - source.lines[
            line - 1
        ].lstrip().startswith("#endif")
        line += 1
    editor.before_line(line, lines, (0, -3))
