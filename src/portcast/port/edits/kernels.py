"""Writes one kernel: its local names, its small rewrites, and the directive of each launch."""

from collections.abc import Sequence
from functools import partial

from portcast.port.data.plan import DataPlan
from portcast.port.edits import directives, nests
from portcast.port.edits.algorithms import write_algorithm
from portcast.port.edits.asides import write_asides
from portcast.port.edits.atomics import write_atomic, write_atomic_elements
from portcast.port.edits.calls import fit_lines, namespaces, redirect
from portcast.port.edits.checks import CheckWriter
from portcast.port.edits.directives import BOTH, IN, DirectiveClauses, Ways
from portcast.port.edits.editor import Editor, Layer
from portcast.port.edits.links import write_links
from portcast.port.edits.locals import Locals, type_name
from portcast.port.edits.ordinals import Ordinals
from portcast.port.edits.passes import write_passes
from portcast.port.edits.pointer_calls import call_by_name
from portcast.port.edits.pools import PoolWriter
from portcast.port.edits.scans import write_scan
from portcast.port.edits.series import write_counters, write_extremes
from portcast.port.edits.sums import add_struct_sum, add_sum, symbol_of
from portcast.port.kernel.algorithms import Algorithm
from portcast.port.kernel.checks import Checked, Given
from portcast.port.kernel.expansions import range_parts
from portcast.port.kernel.kernel import Handle, Launch, Pool, PortedLoop, ScratchArray
from portcast.port.patch import Model
from portcast.port.refusal import RefusalError
from portcast.port.source.statements import Statement, Tokens, closing, occurrences


class KernelWriter:
    """`plan` is None with unified memory, and in a trial of whether the text has room."""

    def __init__(self, editor: Editor, kernel: PortedLoop, plan: DataPlan | None, model: Model) -> None:
        self._editor, self._kernel, self._plan, self._model = editor, kernel, plan, model
        self._listing, self._statement, self._form = (
            kernel.listing,
            kernel.statement,
            kernel.listing.source.form,
        )
        self._locals = Locals(editor, kernel.listing, kernel.span)
        self._copied: dict[str, Ways] = {}
        self._items: dict[Handle, str] = {}
        self._names: dict[Handle, str] = {}
        self._private: dict[str, str] = {}  # new names for members of common blocks
        self._handles = [one for one in kernel.handles if not one.link or one.link.kind != "rows"]

    def write(self) -> None:
        kernel, editor = self._kernel, self._editor
        self._name_handles()
        self._name_common_scratch()
        for value in sorted(kernel.values, key=lambda one: len(one.text)):
            self._rename(value.mentions, self._locals.value(value.text, value.type, word=value.word))
        for name, mentions in kernel.pointed.items():
            pointer = self._locals.new_name(name, "address")
            self._locals.declare([f"auto *{pointer} = &{name};"])
            self._rename(mentions, f"(*{pointer})")
        write_links(self._locals, kernel, self._model, self._copied, self._plan.extents if self._plan else {})
        self._index_ranges()
        call_by_name(editor, self._listing, self._listing.events(self._statement), kernel.copies)
        for statement, is_store in {
            k: v for one in kernel.launches for k, v in one.roles.atomics.items()
        }.items():
            if expansions := kernel.expansions.get(statement):
                write_atomic_elements(self._locals, self._model, statement, expansions[0], is_store)
            else:
                write_atomic(editor, self._model, statement, is_store)
        found = [self._clauses(one) for one in kernel.launches]
        if isinstance(made := next(iter(kernel.expansions.get(self._statement, ())), None), Algorithm):
            directive = partial(self._directive, self._statement)
            write_algorithm(self._locals, self._statement, made, found[0], directive)
            self._synchronise()
            return
        nests.expand_inner(self._locals, kernel)
        ordinals = Ordinals(self._locals, self._listing)
        write_counters(self._locals, ordinals, kernel, found[0])
        write_extremes(self._locals, ordinals, kernel, found[0])
        self._write_callees(ordinals, found[0])
        write_scan(self._locals, ordinals, kernel, found[0])
        for launch, clauses in reversed(list(zip(kernel.launches, found, strict=True))):
            self._write_launch(launch, clauses, is_first=launch is kernel.launches[0])
        self._locals.enclose(Layer.LOCALS)
        self._synchronise()
        write_asides(editor, kernel)

    def _write_callees(self, ordinals: Ordinals, clauses: DirectiveClauses) -> None:
        """Its pools and its error checks, and the calls that take those along."""
        kernel, own = self._kernel, self._locals
        pools = PoolWriter(own, ordinals, kernel)
        pools.write(clauses)
        checks = CheckWriter(own, ordinals, kernel, self._model) if kernel.failures else None

        def actuals(given: Given) -> list[str]:
            one = kernel.given[given]
            if isinstance(one, ScratchArray | Pool):
                text, whole = pools.slices[one], pools.names[one]
            else:
                text = whole = (
                    self._names[one]
                    if isinstance(one, Handle)
                    else self._private.get(one, one)
                    if isinstance(one, str)
                    else own.value(one.text, one.type)
                )
            if given.kind == "allocatable":
                return [text, *(f"{end}bound({whole}, {at + 1})" for at in range(given.rank) for end in "lu")]
            return [("&" if given.kind == "number" and not own.is_fortran else "") + text]

        def arguments(callee: Checked) -> list[str]:
            noted = checks.arguments(callee) if checks else []
            return [*noted, *(text for one in callee.given for text in actuals(one))]

        if kernel.copies:
            pools.changed += redirect(self._editor, kernel.copies, arguments)
            # A static function that only kernels called would now earn a warning.
            called = dict.fromkeys(one.listing.function for one in kernel.copies.calls.values())
            own.first += [
                f"(void){namespaces(one)}{one.name};"
                for one in called
                if not (one.is_public or one.is_fortran or one.is_inline)
            ]
        if checks:
            checks.write(clauses)
        fit_lines(
            self._editor,
            (one for one in pools.changed if not kernel.copies or not kernel.copies.leaves_out(one.head)),
        )

    def _rename(self, mentions: Sequence[Tokens], name: str) -> None:
        for one in mentions:
            self._editor.replace(one, name)

    def _name_common_scratch(self) -> None:
        """In a nested construct, gfortran would go back to the block's own copy of a private member."""
        kernel, function = self._kernel, self._listing.function
        members = {it.name: it.type for one in function.variables if one.is_common for it in one.type.members}
        if len(kernel.launches) < 2 or self._listing.code.macros.words_behind(self._statement.names, True):
            return
        counters = {name for one in kernel.launches for name in nests.counters(one, self._listing)}
        private = {name for one in kernel.launches for name in one.roles.private} - counters
        for name in sorted(private & members.keys()):
            kind, ranks = members[name], range(1, members[name].rank + 1)
            shape = ", ".join(f"lbound({name}, {at}):ubound({name}, {at})" for at in ranks)
            declared = type_name(kind.innermost, "fortran", name) + (f", dimension({shape})" if shape else "")
            self._private[name] = self._locals.variable(self._locals.new_name(name, "own"), declared)
            self._rename(list(occurrences(self._statement.tokens, name, True)), self._private[name])

    def _name_handles(self) -> None:
        plan, tokens = self._plan, [token for one in self._kernel.span for token in one.tokens]
        zero_sized = 0
        for handle in self._handles:
            named, name = handle.named, handle.named.text
            if self._locals.needs_a_name(named):
                name = self._locals.array(named)
                is_struct = not (self._locals.is_fortran or named.is_pointer or named.type.kind == "array")
                for one in handle.mentions if name != named.text else ():
                    opening = tokens.index(one[-1]) + 1
                    if named.text.startswith("(&") and tokens[opening].text == "(":  # an accessor
                        self._editor.replace([tokens[opening]], "[")
                        self._editor.replace([tokens[closing(tokens, opening)]], "]")
                    self._editor.replace(one, f"(*{name})" if is_struct else name)
            self._names[handle] = name
            if not plan or (handle.link and handle.link.kind == "table"):
                continue
            extent = plan.extents[handle]
            if extent and (handle in plan.unheld or self._is_needed(handle, extent.start)):
                self._items[handle] = self._locals.item(extent, name)
            elif not extent and self._locals.is_fortran:  # a dummy that may declare more than is there
                rank = (named.descriptor or named.type).rank
                is_empty = rank > 1 and not zero_sized  # libgomp takes any two empty sections for the same
                zero_sized += is_empty
                first = f"lbound({name}, {rank})"
                self._items[handle] = (
                    f"{name}({':, ' * (rank - 1)}{'1:0' if is_empty else f'{first}:{first}'})"
                )
            elif not extent and not named.is_pointer:
                raise RefusalError(f"`{named.text}` has no size that a clause could take")
        for handle, item in self._items.items():
            is_written = (
                any(
                    one.is_written
                    and (
                        one is handle
                        or (
                            one.cells & handle.cells
                            and handle in plan.unheld
                            and one.path.pointer != handle.path.pointer
                            and len(one.cells & handle.cells) == len(one.cells) == 1
                        )
                    )
                    for one in self._kernel.handles
                )
                if plan
                else False
            )
            self._copied[item] = BOTH if is_written else IN

    def _is_needed(self, handle: Handle, start: str) -> bool:
        """A pointer to a held array needs no clause, unless it leads to before the array's start."""
        is_declared = (
            not handle.named.is_pointer
            and not self._locals.is_fortran
            and self._names[handle] == handle.named.text
        )
        return start != "0" or (is_declared and self._model == "openmp" and handle.named.type.is_constant)

    def _index_ranges(self) -> None:
        """A range-based `for` gets an index."""
        editor = self._editor
        for loop, over in self._kernel.ranged.items():
            declaration, container = range_parts(loop)
            name = self._names.get(over) if isinstance(over, Handle) else editor.one_line(container)
            named = over.named if isinstance(over, Handle) else over
            whole = named.container or named.text
            is_fixed = named.type.kind == "array" and not named.is_pointer
            length = f"sizeof {whole} / sizeof {whole}[0]" if is_fixed else f"{whole}.size()"
            if isinstance(over, Handle) and not (named.is_pointer or is_fixed or name == named.text):
                name = f"(*{name})"  # a `std::array` behind its new pointer
            index, size = (
                self._locals.new_name(f"{declaration[-1].text}_index", "index"),
                self._locals.value(length, named.type, word=f"{whole}_size"),
            )
            lines = (
                [editor.indent(loop.children[0]) + f"{editor.one_line(declaration)} = {name}[{index}];"]
                if loop.children
                else []
            )
            editor.replace(loop.head, f"for (unsigned long {index} = 0; {index} < {size}; ++{index})")
            editor.around(loop.children, lines, [], Layer.REGION)
            self._locals.first += [  # the table of the row that it runs over would earn a warning
                f"(void){local};"
                for one, local in self._names.items()
                if one is not over
                and local != one.named.text
                and all(mention[0] in loop.head for mention in one.mentions)
            ]

    def _clauses(self, launch: Launch) -> DirectiveClauses:
        roles, editor, language = launch.roles, self._editor, self._listing.function.unit.language
        is_lanes = launch.level == "lanes"
        own = Locals(editor, self._listing, launch.loops[:1], self._locals) if is_lanes else self._locals
        clauses = DirectiveClauses(
            launch.level, private=[*roles.private, *(one.text for one in roles.restored)]
        )
        counters = nests.counters(launch, self._listing)
        clauses.private = [self._private.get(one, one) for one in clauses.private if one not in counters]
        clauses.reductions = {
            name: symbol_of(name, *pair, self._form) for name, pair in roles.reductions.items()
        }
        for one in roles.restored:
            start = own.value(one.text, one.type, "before")
            editor.around(
                launch.loops[-1].children,
                editor.statement_lines(
                    editor.indent(launch.loops[-1].children[0]),
                    f"{one.text} = {start}{';' if language != 'fortran' else ''}",
                ),
                [],
                Layer.REGION,
            )
        for total in roles.sums:
            clauses.reductions |= add_sum(
                own, total, type_name(total.named.type, language, total.named.text), self._form
            )
        for struct in roles.struct_sums:
            clauses.reductions |= add_struct_sum(own, struct)
            clauses.private += [struct.name] if own.is_fortran and not struct.is_by_member else []
        clauses.copied = self._copied | dict.fromkeys(roles.flags, BOTH)
        held = [one for one in self._handles if self._plan and one not in self._items]
        pointers = [
            one
            for one in held
            if not self._locals.is_fortran and (one.named.is_pointer or self._names[one] != one.named.text)
        ]
        clauses.pointers = [f"{self._names[one]}[0:0]" for one in pointers]
        clauses.is_present = len(held) > len(pointers) and not self._has_constants()
        if is_lanes:
            own.enclose(Layer.LOCALS)
        return clauses

    def _has_constants(self) -> bool:
        """A Fortran `parameter` array takes no clause, and is not present."""
        used = (
            one.address for it in self._kernel.span for one in self._listing.events(it) if one.kind == "read"
        )
        return any(
            one.operation == "index"
            and one.inputs[0].operation == "variable"
            and one.inputs[0].detail.is_constant
            for one in used
        )

    def _directive(self, statement: Statement, clauses: DirectiveClauses) -> list[str]:
        return directives.lay_out(
            self._model,
            self._form,
            self._editor.indent(statement),
            directives.loop(self._model, self._form, clauses),
        )

    def _write_launch(self, launch: Launch, clauses: DirectiveClauses, is_first: bool) -> None:
        editor, last = self._editor, launch.loops[-1]
        if launch.level == "single":
            self._write_single(launch.loops, clauses)
            return
        expansions = self._kernel.expansions.get(last, [])
        if len(expansions) > 1:
            directive = partial(self._directive, last)
            write_passes(self._locals, last, expansions, clauses, directive, self._model)
            return
        clauses.collapse = (
            len(launch.loops) - launch.kept_inside + (len(expansions[0].ranges) - 1 if expansions else 0)
        )
        for expansion in expansions:
            nests.expand(self._locals, self._listing, last, expansion)
        nests.move_inwards(self._locals, launch)
        nests.interchange(editor, launch)
        if launch.level == "lanes" or is_first:
            editor.around(
                launch.loops[:1], self._directive(launch.loops[0], clauses), [], Layer.DIRECTIVE, is_one=True
            )
        else:
            nests.split_before(editor, launch, self._directive(launch.loops[0], clauses))

    def _write_single(self, span: Sequence[Statement], clauses: DirectiveClauses) -> None:
        own, before = self._locals, self._directive(span[0], clauses)
        if own.is_fortran:
            after = directives.lay_out(
                self._model, self._form, own.indent, directives.end_single(self._model)
            )
        else:
            before, after = (
                before + own.lines(["{"] if len(span) > 1 else []),
                own.lines(["}"] if len(span) > 1 else []),
            )
        self._editor.around(span, before, after, Layer.DIRECTIVE, is_one=True)

    def _synchronise(self) -> None:
        """Where the user's own directives may hold an array, the kernel must act as the host's loop did."""
        shared = [one for one in self._kernel.handles if self._plan and one in self._plan.synchronised]
        ways = [
            (True, [self._items[one] for one in shared]),
            (False, [self._items[one] for one in shared if one.is_written]),
        ]
        before, after = (
            directives.lay_out(
                self._model, self._form, self._locals.indent, directives.update(self._model, to, items)
            )
            if items
            else []
            for to, items in ways
        )
        self._editor.around([self._statement], before, after, Layer.SYNCHRONISATION)
