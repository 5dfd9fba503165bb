"""Gives each iteration a slice of a pool, which the host allocates. The loop runs in batches that fit."""

from portcast.port.edits.directives import DirectiveClauses
from portcast.port.edits.editor import Layer
from portcast.port.edits.locals import Locals
from portcast.port.edits.ordinals import Ordinals
from portcast.port.kernel.allocations import MEMORY
from portcast.port.kernel.kernel import POOL_BYTES, Pool, PortedLoop, ScratchArray
from portcast.port.refusal import RefusalError
from portcast.port.source.masks import is_where
from portcast.port.source.statements import Statement, bracketed, closing, split, words

_NEITHER = (False, False)


def _is_there(scratch: ScratchArray) -> str:
    """Fortran's test for that. An input may leave the array out, and the branch that uses it."""
    return (
        f"allocated({scratch.named.text})" if (it := scratch.named.descriptor) and it.is_allocatable else ""
    )


class PoolWriter:
    def __init__(self, own: Locals, ordinals: Ordinals, kernel: PortedLoop) -> None:
        self._own, self._editor, self._ordinals, self._kernel = own, own.editor, ordinals, kernel
        self._launch, self._is_fortran = kernel.launches[0], own.is_fortran
        self._pools: list[Pool | ScratchArray] = [*self._launch.roles.scratch, *kernel.pools]
        self.slices: dict[Pool | ScratchArray, str] = {}  # as a call's argument
        self.names: dict[Pool | ScratchArray, str] = {}
        self.changed: list[Statement] = []  # whose lines have grown

    def write(self, clauses: DirectiveClauses) -> None:
        if not self._pools:
            return
        self._check_mapping()
        own, ordinals, loops = self._own, self._ordinals, self._launch.loops
        one_wide = ordinals.wide("1")
        lengths = {one: self._length(one) for one in self._pools}
        inner = [ordinals.count(one) for one in loops[1:]]
        each = " + ".join(f"{self._bytes(one)} * {length}" for one, length in lengths.items())
        row = ordinals.variable("row_bytes", " * ".join([f"({each})" if inner else each, *inner]))
        fitting = ordinals.variable("rows_that_fit", f"{POOL_BYTES} / {ordinals.most(row, one_wide)}")
        count = ordinals.count(loops[0])
        rows = ordinals.variable("batch_rows", ordinals.most(ordinals.most(fitting, count, True), one_wide))
        slots, done = (
            ordinals.variable("slots", " * ".join([rows, *inner])) if inner else rows,
            own.new_name("rows_done", "so_far"),
        )
        slot, ordinal = (
            own.new_name("slot", "own"),
            ordinals.of(loops, f"({ordinals.index(loops[0])} - {done})"),
        )
        if self._is_fortran:
            clauses.private.append(own.variable(slot, ordinals.kind))
            start = [f"{slot} = {ordinal} + 1"]
        else:
            start = [f"const {ordinals.kind} {slot} = {ordinal};"]
        for one, length in lengths.items():
            self.names[one] = own.new_name(f"{one.word}_pool", "own")
            if self._is_fortran:
                item = self._in_fortran(one, length, slots, slot)
            else:
                item = f"{self.names[one]}[0:{slots} * {length}]"
                start += self._in_c(one, length, slots, slot)
            clauses.copied = clauses.copied | {item: _NEITHER}
        body = loops[-1].children
        indent = self._editor.indent(body[0])
        self._editor.around(
            body,
            [line for one in start for line in self._editor.statement_lines(indent, one)],
            [],
            Layer.REGION,
        )
        self._write_batches(loops[0], done, rows, count)

    def _check_mapping(self) -> None:
        kernel, launch = self._kernel, self._launch
        called = [
            call
            for call, one in (kernel.copies.calls if kernel.copies else {}).items()
            if any(it.kind == "automatic" for it in one.given)
        ]
        sites = [kernel.listing.statement_of[one.position] for one in called]
        starts = [tokens[0].start for one in kernel.pools for tokens, _ in one.rewrites]
        sites += [one for one in kernel.statement.walk() if any(one.start <= at < one.end for at in starts)]
        is_shared = any(
            one.level != "lanes" or one.roles.scratch or any(map(one.loops[0].holds, sites))
            for one in kernel.launches[1:]
        )
        if is_shared or launch.order or launch.kept_inside or launch.moved or launch.roles.extremes:
            raise RefusalError(f"its threads would share `{self._pools[0].word}` with this mapping")

    def _bytes(self, pool: Pool | ScratchArray) -> int:
        """In C, an automatic array's pool is of doubles, whatever its own elements are."""
        return 8 if isinstance(pool, Pool) and not self._is_fortran else pool.element.bytes

    def _length(self, pool: Pool | ScratchArray) -> str:
        ordinals = self._ordinals
        if isinstance(pool, ScratchArray) and (is_there := _is_there(pool)):
            name = ordinals.variable(f"{pool.word}_length", "0")
            self._own.first.append(f"if ({is_there}) {name} = {pool.length}")
            return name
        if isinstance(pool, ScratchArray):
            return ordinals.variable(f"{pool.word}_length", pool.length)
        found = ordinals.wide("1")
        for factors in pool.lengths:
            whole = " * ".join(map(ordinals.wide, factors))
            if not self._is_fortran and pool.element.bytes != 8:
                whole = f"({whole} * {pool.element.bytes} + 7) / 8"
            found = ordinals.variable(f"{pool.word}_length", ordinals.most(whole, found))
        return found

    def _in_c(self, pool: Pool | ScratchArray, length: str, slots: str, slot: str) -> list[str]:
        own, name, listing = self._own, self.names[pool], self._kernel.listing
        text = "" if isinstance(pool, Pool) else pool.named.container or pool.named.text
        kind = own.new_name(f"{pool.word}_element", "type") if text else "double"
        self._editor.include("stdlib.h", listing)
        if isinstance(pool, ScratchArray) and "malloc_usable_size" in pool.length:
            self._editor.include("malloc.h", listing)
        own.declare([f"typedef __typeof__({text}[0]) {kind};"] if text else [])
        own.declare([f"{kind} *{name} = ({kind} *)malloc({slots} * {length} * sizeof *{name});"])
        own.last.insert(0, f"free({name});")
        self.slices[pool] = f"{name} + {slot} * {length}"
        if isinstance(pool, Pool):
            for tokens, new in pool.rewrites:
                self._editor.replace(tokens, own.renamed(new).replace(MEMORY, f"({self.slices[pool]})"))
            return []
        # With the array's own name, the slice also serves the macros that use it.
        mine = text if text.isidentifier() else own.new_name(text, "own")
        for one in pool.mentions if mine != text else ():
            self._editor.replace(one, mine)
        declaration, self.slices[pool] = f"{kind} *{mine} = {self.slices[pool]};", mine
        return [declaration]

    def _in_fortran(self, pool: Pool | ScratchArray, length: str, slots: str, slot: str) -> str:
        own, editor, name, kernel = self._own, self._editor, self.names[pool], self._kernel
        bounds = [length]
        if isinstance(pool, ScratchArray):
            text, rank = pool.named.text, (pool.named.descriptor or pool.named.type).rank
            bounds = [f"lbound({text}, {at}):ubound({text}, {at})" for at in range(1, rank + 1)]
        # ifx may crash on an allocatable of a `block` in a data region. But gfortran 12 takes no element of
        # a pointer for an array dummy, and assigns a pointer's section by way of a temporary.
        is_allocatable = self._hands_on_elements(pool) or self._assigns_sections(pool)
        kind = "allocatable" if is_allocatable else "pointer, contiguous"
        own.variable(name, f"{pool.element.name}, {kind}, dimension({':, ' * len(bounds)}:)")
        own.last.insert(0, f"deallocate ({name})")
        own.first.append(f"allocate ({name}({', '.join(bounds)}, {slots}))")
        if isinstance(pool, ScratchArray) and (is_there := _is_there(pool)):
            own.first[-1] = f"if ({is_there}) {own.first[-1]}"
            own.first.append(f"if (.not. {is_there}) allocate ({name}({'1, ' * len(bounds)}{slots}))")
        self.slices[pool], tokens = f"{name}({':, ' * len(bounds)}{slot})", kernel.statement.tokens
        for one in pool.mentions if isinstance(pool, ScratchArray) else ():
            opening = tokens.index(one[-1]) + 1
            if tokens[opening].text == "(":
                editor.replace([tokens[closing(tokens, opening)]], f", {slot})")
            editor.replace(one, name if tokens[opening].text == "(" else self.slices[pool])
            self.changed += [
                it for it in kernel.statement.walk() if it.head[0].start <= one[0].start < it.head[-1].end
            ]
        return name

    def _hands_on_elements(self, pool: Pool | ScratchArray) -> bool:
        listing, tokens = self._kernel.listing, self._kernel.statement.tokens
        calls = (one for one in listing.events(self._kernel.statement) if one.kind == "call")
        own = (one for one in calls if listing.code.pointers.callees(listing.function, one))
        heads = {token for one in own for token in listing.statement_of[one.position].head}
        mentions = pool.mentions if isinstance(pool, ScratchArray) else ()
        return any(one[0] in heads and tokens[tokens.index(one[-1]) + 1].text == "(" for one in mentions)

    def _assigns_sections(self, pool: Pool | ScratchArray) -> bool:
        """Whether an assignment or a `where` has a section of it, or all of it."""
        tokens = self._kernel.statement.tokens
        assigning = {
            token
            for one in self._kernel.statement.walk()
            if is_where(one) or (one.kind == "simple" and len(split(one.tokens, "=")) == 2)
            for token in one.tokens
        }
        mentions = pool.mentions if isinstance(pool, ScratchArray) else ()
        return any(
            tokens[at].text != "(" or ":" in words(bracketed(tokens, at))
            for at in (tokens.index(one[-1]) + 1 for one in mentions if one[0] in assigning)
        )

    def _write_batches(self, loop: Statement, done: str, rows: str, count: str) -> None:
        own, editor, ordinals = self._own, self._editor, self._ordinals
        axis = ordinals.axis(loop)
        first, limit = (
            own.new_name(f"{axis.counter}_from", "batch"),
            own.new_name(f"{axis.counter}_to", "batch"),
        )
        end = ordinals.most(f"{done} + {rows}", count, True) + (" - 1" if axis.reaches_limit else "")
        values = {first: ordinals.counter_at(loop, done), limit: ordinals.counter_at(loop, end)}
        kind = ordinals.counter_type(loop)
        if self._is_fortran:
            opening = [f"do {own.variable(done, ordinals.kind)} = 0, {count} - 1, {rows}"]
            opening += [f"{own.variable(k, kind)} = int({v}, kind({k}))" for k, v in values.items()]
            self.changed.append(loop)
        else:
            opening = [f"for ({ordinals.kind} {done} = 0; {done} < {count}; {done} += {rows}) {{"]
            opening.append(f"const {kind} {', '.join(f'{k} = {v}' for k, v in values.items())};")
        editor.replace(axis.first, first)
        editor.replace(axis.limit, limit)
        editor.around(
            [loop],
            own.lines(opening),
            own.lines(["end do" if self._is_fortran else "}"]),
            Layer.SYNCHRONISATION,
            is_one=True,
        )
