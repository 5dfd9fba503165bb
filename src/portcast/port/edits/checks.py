"""Writes a kernel's error checks. A failed iteration is abandoned, and the host then ends the program."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from portcast.port.edits import directives
from portcast.port.edits.calls import namespaces
from portcast.port.edits.directives import BOTH, DirectiveClauses
from portcast.port.edits.editor import Editor, Layer
from portcast.port.edits.locals import Locals
from portcast.port.edits.ordinals import Ordinals
from portcast.port.facts.code import Event
from portcast.port.facts.types import Type
from portcast.port.flow.code import Listing
from portcast.port.kernel.axes import are_numbered
from portcast.port.kernel.checks import Checked, ErrorCheck
from portcast.port.kernel.kernel import PortedLoop
from portcast.port.patch import Model
from portcast.port.refusal import RefusalError
from portcast.port.source.statements import Statement, bracketed, closing, split, words

BANKS = {"integer": ("long long", "integer(8)"), "real": ("double", "real(8)")}  # in C and in Fortran
_C_TYPES = {"real": {4: "float", 8: "double"}, "integer": {1: "char", 2: "short", 4: "int", 8: "long"}}


def bank_sizes(checked: Checked) -> dict[str, int]:
    """How many integers and reals any one of its messages prints."""
    counts = {
        bank: max(sum(it.kind == bank for it in one.values.values()) for one in checked.every)
        if checked.every
        else 0
        for bank in BANKS
    }
    return {bank: size for bank, size in counts.items() if size}


@dataclass
class FailureRecord:
    """The variables that say which check has failed, and what it prints."""

    number: str
    banks: dict[str, str]
    is_fortran: bool

    def slot(self, bank: str, index: int) -> str:
        return f"{self.banks[bank]}({index + 1})" if self.is_fortran else f"{self.banks[bank]}[{index}]"

    def slots(self, check: ErrorCheck) -> dict[str, str]:
        listed = list(check.values.items())
        return {
            text: self.slot(kind.kind, sum(it.kind == kind.kind for _, it in listed[:at]))
            for at, (text, kind) in enumerate(listed)
        }

    def arguments(self, callee: Checked, number: str = "") -> list[str]:
        """None for a callee that cannot fail."""
        return (
            [number or self.number, *(self.banks[bank] for bank in bank_sizes(callee))]
            if callee.every
            else []
        )


def _site(listing: Listing, call: Event, callee: Checked) -> Statement:
    """A failed call gives a value that means nothing, so it may not lead to a subscript or a branch."""
    statement, routine = listing.statement_of[call.position], callee.listing.function
    tokens = statement.tokens
    if statement.kind in ("simple", "declaration") and not statement.is_pinned:
        last = split(tokens[: len(tokens) - (not routine.is_fortran)], "=", "+=", "-=", "return")[-1]
        is_alone = len(last) > 2 and last[0].text == routine.name and closing(last, 1) == len(last) - 1
        blocks = {one.block for one in listing.events(statement)}
        is_once = len(split(tokens, ",")) == 1 and not any(
            to <= one and to in blocks for one in blocks for to in listing.function.graph.successors[one]
        )
        is_harmless = call.value.type.kind in ("real", "complex") or is_alone or statement.keyword == "call"
        is_followed = call.value.is_pointer and not (is_alone and call.value.type.kind == "pointer")
        if is_once and is_harmless and not is_followed:
            return statement
    raise RefusalError(
        f"`{routine.name}` may end the program, and its call at {listing.where(statement)} leaves no room to "
        "test for that",
        "Call it in a statement of its own.",
    )


def write_sites(editor: Editor, checked: Checked, record: FailureRecord, leave: str) -> None:
    """Each check, and each call that may fail, gets the statement `leave`."""
    listing, is_fortran = checked.listing, record.is_fortran
    sites = [_site(listing, call, callee) for call, callee in checked.calls.items() if callee.every]
    taken = [*sites, *(one.statements[0] for one in checked.checks)]
    if twice := next((one for one in taken if taken.count(one) > 1), None):
        raise RefusalError(
            f"{listing.where(twice)} may end the program in two ways",
            "Give each call a statement of its own.",
        )
    test = f"if ({record.number} /= 0) {leave}" if is_fortran else f"if ({record.number}) {leave};"
    for one in (one for one in sites if one.keyword != "return"):
        editor.around([one], [], editor.statement_lines(editor.indent(one), test), Layer.UPDATE)
    for check in checked.checks:
        first, texts = check.statements[0], {words(one): editor.one_line(one) for one in check.mentions}
        said = (
            [f"{slot} = {texts.get(text, text)}" for text, slot in record.slots(check).items()]
            if record.banks
            else []
        )
        said, indent = [f"{record.number} = {check.number}", *said, leave], editor.indent(first)
        span = [first.tokens[0], check.statements[-1].tokens[-1]]
        if check.is_assert:
            test = editor.one_line(bracketed(first.tokens, 1))
            editor.replace(span, f"if (!({test})) {{ {'; '.join(said)}; }}")
            editor.around([first], ["#ifndef NDEBUG"], ["#endif"], Layer.UPDATE)
        elif is_fortran:
            editor.make_room(first)
            editor.give_lines(first)
            editor.rewrite(
                first, span, [line for one in said for line in editor.statement_lines(indent, one)]
            )
        else:
            text = f"{'; '.join(said)};"
            editor.replace(span, f"{{ {text} }}" if first.is_bare else text)


def _type(kind: Type, is_fortran: bool) -> str:
    if is_fortran:
        return f"{kind.kind}({kind.bytes})"
    is_unsigned = kind.kind == "integer" and re.search(r"unsigned|^u|^(std::)?size_t", kind.name)
    return ("unsigned " if is_unsigned else "") + _C_TYPES[kind.kind][kind.bytes]


def report(
    own: Locals, checked: Checked, record: FailureRecord, known: dict[str, str] | None = None
) -> list[str]:
    """The host's statements. `known` gives the values, if the record does not."""
    rows, is_fortran = list[str](), record.is_fortran
    for check in checked.checks:
        editor, names = Editor(checked.listing.source), {text: text for text in check.values}
        for text in dict.fromkeys(map(words, check.mentions)):
            names[text] = own.new_name(text, "then")
        for one in check.mentions:
            editor.replace(one, names[words(one)])
        for token in (it for one in check.statements for it in one.tokens if it.text == "__func__"):
            editor.replace([token], f'"{checked.listing.function.name}"')
        said = [editor.one_line(one.tokens) for one in check.statements]
        if check.is_assert:
            test = re.sub(r'(["\\])', r"\\\1", editor.one_line(bracketed(check.statements[0].tokens, 1)))
            said = [f'assert(!"{test}");']
        values = known or record.slots(check)
        typed = [(_type(kind, is_fortran), names[text], values[text]) for text, kind in check.values.items()]
        if is_fortran:
            declared = [f"{kind} :: {name}" for kind, name, _ in typed]
            declared += [f"{name} = {value}" for _, name, value in typed]
            said = ["block", *declared, *said, "end block"] if typed else said
            rows += [f"if ({record.number} == {check.number}) then", *_indented(own, said), "end if"]
        else:
            said[:0] = [f"{kind} {name} = {value};" for kind, name, value in typed]
            rows += [f"if ({record.number} == {check.number}) {{", *_indented(own, said), "}"]
    for callee in dict.fromkeys(one for one in checked.calls.values() if one.every):
        call = (
            f"{namespaces(callee.listing.function)}{callee.reporter}({', '.join(record.arguments(callee))})"
        )
        rows.append(f"call {call}" if is_fortran else f"{call};")
    return rows


def _indented(own: Locals, rows: Iterable[str]) -> list[str]:
    return [own.editor.step + one for one in rows]


class CheckWriter:
    """The first failure in the loop's own order is reported, if only the loop's counters are printed.

    No reduction carries other values along, so they are those of whichever iteration fails first in time.
    """

    def __init__(self, own: Locals, ordinals: Ordinals, kernel: PortedLoop, model: Model) -> None:
        assert kernel.copies
        self._own, self._editor, self._checked, self._model = own, own.editor, kernel.copies, model
        self._kernel, self._launch, self._listing = kernel, kernel.launches[0], kernel.listing
        self._is_fortran, self._body, self._ordinals = (
            own.is_fortran,
            self._launch.loops[-1].children,
            ordinals,
        )
        self._loops = self._launch.loops if are_numbered(self._listing, self._launch.loops) else []
        self._needed = {text for one in self._checked.checks for text in one.values}
        counters = {ordinals.axis(one).counter for one in self._loops}
        is_ordered = self._needed <= counters and not any(map(bank_sizes, self._checked.below))
        statuses = {one.status for one in self._checked.every}
        if not (is_ordered and self._loops) and (None in statuses or len(statuses) > 1):
            raise RefusalError(
                "its error checks end the program with different statuses, and print more than its counters",
                "Give them one status, or print only the counters.",
            )
        self._sizes = {} if is_ordered else bank_sizes(self._checked)
        banks = {one: own.new_name(f"check_{one}s", "said") for one in self._sizes}
        self._mine = FailureRecord(own.new_name("check", "failed"), banks, own.is_fortran)

    def arguments(self, callee: Checked) -> list[str]:
        return self._mine.arguments(callee, ("" if self._is_fortran else "&") + self._mine.number)

    def write(self, clauses: DirectiveClauses) -> None:
        self._check_mapping()
        label, mine, sizes = self._label(), self._mine, self._sizes
        write_sites(self._editor, self._checked, mine, f"goto {label}")
        publish = self._by_time(clauses, mine, sizes) if sizes else self._by_order(clauses, mine)
        self._enclose(clauses, mine, sizes, label, publish)

    def _check_mapping(self) -> None:
        """An iteration must be one thread's, and end with the innermost of the shared loops."""
        listing, launch = self._listing, self._launch
        sites = [one.statements[0] for one in self._checked.checks]
        sites += [listing.statement_of[one.position] for one, its in self._checked.calls.items() if its.every]
        others = self._kernel.launches[1:]
        for site in sites:
            is_shared = any(one.level != "lanes" or one.loops[0].holds(site) for one in others)
            if is_shared or launch.kept_inside or launch.loops[-1] not in site.around():
                raise RefusalError(
                    f"an iteration that fails the check at {listing.where(site)} could not be left"
                )
        summed = {*launch.roles.reductions, *("".join(one.named.text.split()) for one in launch.roles.sums)}
        summed |= {name for one in launch.roles.extremes for name in one.variables}
        for check in self._checked.checks:
            if found := summed.intersection(check.values):
                raise RefusalError(
                    f"the message at {listing.where(check.statements[0])} prints `{min(found)}`, of which "
                    "each thread has only a part",
                    "Leave that out of the message.",
                )
        if (self._body[-1].is_pinned and self._is_fortran and not self._body[-1].labels) or self._body[
            -1
        ].shares_end:
            raise RefusalError(
                "it has an error check, and ends at a labelled statement", "End it with `end do`."
            )

    def _label(self) -> str:
        """It is free in the whole procedure, also beside other kernels."""
        source = self._listing.source
        line = source.line_of(self._kernel.statement) - source.line_of(self._listing.root)
        if not self._is_fortran:
            return self._own.new_name(f"checked_{line}", "end")
        if line >= 10_000 or re.search(rf"\b{90_000 + line}\b", source.text):
            raise RefusalError("no label is free for its error check")
        return str(90_000 + line)

    def _by_order(self, clauses: DirectiveClauses, mine: FailureRecord) -> list[str]:
        """The iteration's number and the check's make one key, of which the least is kept."""
        own, is_fortran, ordinals = self._own, self._is_fortran, self._ordinals
        loops = self._loops if len(self._checked.every) > 1 or self._needed else []
        least = own.variable(own.new_name("failure", "first"), ordinals.kind, ordinals.never)
        clauses.reductions[least] = "min"
        radix = str(max(one.number for one in self._checked.every) + 1)
        number = ordinals.rest(least, radix) if loops else least
        found = FailureRecord(f"int({number})" if is_fortran else number, {}, is_fortran)
        rows = report(own, self._checked, found, ordinals.counters_at(loops, f"{least} / {radix}"))
        self._act(f"{least} {'/=' if is_fortran else '!='} {ordinals.never}", rows)
        key = f"{ordinals.of(loops)} * {radix} + {mine.number}" if loops else ordinals.wide(mine.number)
        row = f"{least} = min({least}, {key})" if is_fortran else f"if ({key} < {least}) {least} = {key};"
        return self._lines([row], 1)

    def _by_time(self, clauses: DirectiveClauses, mine: FailureRecord, sizes: dict[str, int]) -> list[str]:
        """Two more integers hold the check's number, and count the iterations that fail."""
        own, is_fortran, last = self._own, self._is_fortran, sizes.get("integer", 0)
        shared = FailureRecord("", {}, is_fortran)
        for bank, size in (sizes | {"integer": last + 2}).items():
            name = shared.banks[bank] = own.new_name(f"failure_{bank}s", "said")
            if is_fortran:
                own.variable(name, f"{BANKS[bank][1]}, dimension({size})", "0")
            else:
                own.declare([f"{BANKS[bank][0]} {name}[{size}] = {{0}};"])
            clauses.copied = clauses.copied | {name: BOTH}
        number, failures = shared.slot("integer", last), shared.slot("integer", last + 1)
        shared.number = f"int({number})" if is_fortran else number
        self._act(f"{failures} > 0", report(own, self._checked, shared))
        rank, form, indent = own.new_name("earlier", "failures"), self._listing.source.form, self._indent(1)
        stores = [f"{number} = {mine.number}"]
        stores += [
            f"{shared.slot(k, at)} = {mine.slot(k, at)}" for k, size in sizes.items() for at in range(size)
        ]
        capture = directives.lay_out(self._model, form, indent, ["atomic capture"])
        if not is_fortran:
            rows = [f"{rank} = {failures}++;", f"if ({rank} == 0) {{ {'; '.join(stores)}; }}"]
            return [*self._lines([f"long long {rank};"], 1), *capture, *self._lines(rows, 1)]
        clauses.private.append(own.variable(rank, BANKS["integer"][1]))
        return [
            *capture,
            *self._lines([f"{rank} = {failures}", f"{failures} = {failures} + 1"], 1),
            *directives.lay_out(self._model, form, indent, ["end atomic"]),
            *self._lines([f"if ({rank} == 0) then", *_indented(own, stores), "end if"], 1),
        ]

    def _act(self, test: str, rows: Sequence[str]) -> None:
        opening, ending = (f"if ({test}) then", "end if") if self._is_fortran else (f"if ({test}) {{", "}")
        self._own.last += [opening, *_indented(self._own, rows), ending]

    def _indent(self, depth: int) -> str:
        return self._editor.indent(self._body[0]) + self._editor.step * depth

    def _lines(self, rows: Iterable[str], depth: int = 0) -> list[str]:
        return [line for row in rows for line in self._editor.statement_lines(self._indent(depth), row)]

    def _enclose(
        self,
        clauses: DirectiveClauses,
        mine: FailureRecord,
        sizes: dict[str, int],
        label: str,
        publish: list[str],
    ) -> None:
        """C++ lets no jump pass a declaration, so the body gets braces of its own."""
        own, number = self._own, mine.number
        if self._is_fortran:
            clauses.private.append(own.variable(number, "integer"))
            for bank, size in sizes.items():
                clauses.private.append(own.variable(mine.banks[bank], f"{BANKS[bank][1]}, dimension({size})"))
            before = self._lines([f"{number} = 0"])
            after = [
                f"{label} continue",
                *self._lines([f"if ({number} /= 0) then"]),
                *publish,
                *self._lines(["end if"]),
            ]
        else:
            banks = [f"{BANKS[bank][0]} {mine.banks[bank]}[{size}] = {{0}};" for bank, size in sizes.items()]
            before = self._lines([f"int {number} = 0;", *banks, "{"])
            after = [*self._lines(["}", f"{label}:", f"if ({number}) {{"]), *publish, *self._lines(["}"])]
        self._editor.around(self._body, before, after, Layer.REGION)
