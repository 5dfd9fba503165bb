"""Makes a function's copy use its new arguments, in place of globals and automatic arrays."""

from portcast.port.edits.locals import Locals
from portcast.port.flow.code import Listing
from portcast.port.flow.scope import VisibleNames
from portcast.port.kernel.allocations import MEMORY, Automatic
from portcast.port.kernel.checks import Checked, Given, root_name
from portcast.port.refusal import RefusalError
from portcast.port.source.statements import Statement, Tokens, occurrences, outer


class GivenWriter:
    """In C an argument has the global's own name, and so hides it from macros too."""

    def __init__(self, own: Locals, checked: Checked) -> None:
        self._own, self._checked, self._listing, self._is_fortran = (
            own,
            checked,
            checked.listing,
            own.is_fortran,
        )
        self._names: dict[Given, list[str]] = {}  # and those of its bounds
        self._shapes: dict[Given, str] = {}  # of the function's own allocatables
        for one, mine in checked.given.items():
            if one.kind == "automatic":
                is_kept = own.is_fortran and isinstance(one.key, Automatic) and not one.key.is_allocatable
                name = mine if mine and is_kept else own.new_name(f"{one.word}_given", "here")
            else:
                name = own.new_name(f"{mine or one.word}_given", "here") if own.is_fortran else one.word
            ends = [f"{one.word}_{end}{at + 1}" for at in range(one.rank) for end in ("low", "high")]
            self._names[one] = [
                name,
                *(own.new_name(it, "given") for it in ends if one.kind == "allocatable"),
            ]
        if not own.is_fortran and not self.is_visible_in(self._listing):
            raise self._refusal(next(iter(checked.given)).word, "is not declared there, or is hidden")

    def _refusal(self, name: str, why: str) -> RefusalError:
        return RefusalError(
            f"`{self._listing.function.name}`, which it calls, must be given `{name}`, which {why}",
            "Pass it as an argument.",
        )

    def is_visible_in(self, listing: Listing) -> bool:
        """In C, whether the globals can lend their types to a heading just before this function."""
        names = {one.word for one in self._names if one.kind != "automatic"}
        known = VisibleNames(listing, listing.root.children[-1]).variables
        is_hidden = any(one.is_local and one.name in names for one in listing.function.variables)
        return not is_hidden and names <= known.keys()

    def arguments(self, callee: Checked) -> list[str]:
        return [name for one in callee.given for name in self._names[one]]

    def declarations(self) -> list[str]:
        rows = []
        for one, (name, *bounds) in self._names.items():
            mine = self._checked.given[one]
            if not self._is_fortran:
                star = " *" if one.kind == "number" else " "
                rows.append(f"void *{name}" if one.kind == "automatic" else f"__typeof__({name}){star}{name}")
            elif bounds:
                shape = ", ".join(map(":".join, zip(bounds[::2], bounds[1::2], strict=True)))
                rows += [f"integer :: {', '.join(bounds)}", f"{one.type.name} :: {name}({shape})"]
            elif first := self._first_bound(one):
                editor, said = self._own.editor, f"{one.type.name} :: {name}"
                line = self._listing.source.line_of(first)
                editor.before_line(line, editor.statement_lines(editor.indent(first), said))
            elif one.kind == "number" or not mine:
                rows.append(f"{one.type.name} :: {name}{'(*)' if one.kind != 'number' else ''}")
            elif one.kind == "fixed":
                kind = VisibleNames(self._listing, self._listing.root.children[-1]).type_of(mine)
                ranks = range(1, 1 + (kind.rank if kind else one.rank))
                shape = ", ".join(f"lbound({mine}, {at}):ubound({mine}, {at})" for at in ranks)
                rows.append(f"{one.type.name} :: {name}({shape})")
        return rows + [f"{k.type.name} :: {self._names[k][0]}({v})" for k, v in self._shapes.items()]

    def _first_bound(self, given: Given) -> Statement | None:
        """The first declaration that sizes an array by this number, whose type must be known by then."""
        mine = self._checked.given[given]
        mentions = self._mentions(given, mine) if mine and given.kind == "number" else []
        return next((one for one, _ in mentions if one.kind == "declaration"), None)

    def rewrite(self) -> list[Statement]:
        """Gives the statements that it has changed."""
        editor, changed = self._own.editor, []
        for one, mine in ((k, v) for k, v in self._checked.given.items() if v):
            name = self._names[one][0]
            if isinstance(one.key, Automatic) and not one.key.is_allocatable:
                continue
            mentions = self._mentions(one, mine)
            for _, tokens in mentions if self._is_fortran or one.kind == "number" else ():
                editor.replace(tokens, name if self._is_fortran else f"(*{name})")
            changed += [statement for statement, _ in mentions]
        for one, made in ((k, k.key) for k, v in self._checked.given.items() if v):
            if isinstance(made, Automatic) and made.is_allocatable:
                self._shapes[one] = ", ".join(editor.one_line(it).strip() for it in made.bounds)
        for one, made in ((k, k.key) for k, v in self._checked.given.items() if v):
            for tokens, new in made.rewrites if isinstance(made, Automatic) else ():
                editor.replace(tokens, new.replace(MEMORY, self._names[one][0]))
        return changed

    def _mentions(self, given: Given, name: str) -> list[tuple[Statement, Tokens]]:
        listing, found = self._listing, []
        for statement in list(listing.root.walk())[1:]:
            tokens = _own_tokens(statement)
            for one in occurrences(tokens, name, self._is_fortran):
                at = tokens.index(one[0])
                before, after = (
                    [it.text for it in tokens[max(0, at - 2) : at]],
                    [it.text for it in tokens[at + 1 : at + 2]],
                )
                if self._is_fortran and statement.kind == "declaration":
                    is_bound = at not in outer(tokens)
                    if statement.keyword == "equivalence" or (is_bound and given.kind != "number"):
                        raise self._refusal(name, "a declaration uses")
                    if is_bound:
                        found.append((statement, one))
                elif {"sizeof", "allocated"} & set(before) or (
                    before[-1:] == ["&"] and after != ["["] and given.kind != "number"
                ):
                    raise self._refusal(name, "it uses as a whole")
                elif not (self._is_fortran and after == ["="] and before[-1:] in (["("], [","])):
                    found.append((statement, one))
        using = {
            listing.statement_of[one.position]
            for one in listing.function.events
            if one.kind in ("read", "write") and root_name(one) == name
        }
        is_hidden = (self._is_fortran or given.kind == "number") and any(
            name not in one.names for one in using
        )
        in_macros = listing.code.macros.words_behind(listing.root.names, self._is_fortran)
        has_macros = (self._is_fortran or given.kind == "number") and name in in_macros
        is_qualified = any(
            a.text == "::" and b.text == name
            for a, b in zip(listing.root.tokens, listing.root.tokens[1:], strict=False)
        )
        if (
            is_hidden
            or has_macros
            or (not found and self._is_fortran)
            or (is_qualified and not self._is_fortran)
        ):
            raise self._refusal(name, "it uses in a macro, or by another name")
        return found


def _own_tokens(statement: Statement) -> Tokens:
    """Those that belong to none of the statements inside it, such as an `else if` of Fortran's."""
    inner = [(one.start, one.end) for one in statement.children]
    return [one for one in statement.tokens if not any(start <= one.start < end for start, end in inner)]
